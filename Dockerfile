# docker build --build-arg VERSION="$(git describe --tags --always --dirty)" -t infercard .

FROM node:22-bookworm-slim AS charts
WORKDIR /theme
COPY theme/package.json theme/package-lock.json ./
RUN npm ci --omit=dev

FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
COPY --from=charts /theme/node_modules/echarts/dist/echarts.min.js theme/runtime/
ARG VERSION=devel
# go-nvml calls functions that its own header marks as deprecated.
ENV CGO_CFLAGS="-O2 -g -Wno-deprecated-declarations"
RUN go build -ldflags "-s -w -X main.version=$VERSION" -o bin/infercard ./cmd/infercard

# This has a shell for a Job's script, and the C library that the program was linked to.
FROM debian:bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/bin/infercard /usr/local/bin/
RUN install -d -o 65532 -g 65532 /data
USER 65532:65532
# Results, the cache and the user's settings all go under this folder.
ENV HOME=/data
WORKDIR /data
ENTRYPOINT ["infercard"]
