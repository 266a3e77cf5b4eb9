VERSION := $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
LDFLAGS := -s -w -X main.version=$(VERSION) -X main.buildSource=$(shell scripts/build-source)
CHARTS := theme/runtime/echarts.min.js
REAL_ENGINES := try-vllm try-triton try-ollama try-nginx try-routers try-conversations bench-people compare-vllm-bench
# go-nvml calls functions that its own header marks as deprecated.
export CGO_CFLAGS ?= -O2 -g -Wno-deprecated-declarations

.PHONY: bench dist try-install try-slurm measure site build charts test lint demo $(REAL_ENGINES)

build: charts ## bin/infercard
	go build -ldflags '$(LDFLAGS)' -o bin/infercard ./cmd/infercard

# Without the chart script the build goes on, and sites link to a pinned copy of it.
charts:
	@$(MAKE) --no-print-directory -s $(CHARTS) || echo "Building without the chart script, which needs npm."

$(CHARTS): theme/package-lock.json
	cd theme && npm ci --omit=dev --silent
	cp theme/node_modules/echarts/dist/echarts.min.js $@

# The browser tests are a module of their own, which ./... does not reach.
test:
	go test -timeout 18m ./...
	cd render/browsertest && go test ./...

lint: charts
	scripts/lint

# Measures the sample leaderboard's plan on this machine. Describe the machine in infercard.toml first.
measure: build
	for precision in f16 q8_0 q4_0; do scripts/small-model $$precision || exit; done
	PATH="$$PATH:$$HOME/.cache/infercard/engine/bin" bin/infercard collect

site: build
	bin/infercard render

# Needs root and Slurm's packages, and so is outside CI.
try-slurm: build
	scripts/try-slurm

# Sets infercard against other load generators; BENCH='--users 256 --runs 1' does less.
bench: build
	scripts/bench $(BENCH)

dist: $(CHARTS)
	scripts/dist $(VERSION)

# Installs from an archive and from a git URL, and uses each in an empty folder.
try-install: dist
	scripts/try-install

demo: build
	scripts/demo

# These install real engines and take minutes, so CI leaves them out.
$(REAL_ENGINES): build
	scripts/$@
