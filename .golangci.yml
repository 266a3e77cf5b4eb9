version: "2"
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocognit, gocritic, lll, misspell, nilerr, nolintlint, revive, unconvert, unparam]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, (io.Closer).Close, (io.ReadCloser).Close, (*os.File).Close, (*hash/maphash.Hash).WriteString]
    gocritic:
      disable-all: true
      enabled-checks: [initClause]
    lll:
      line-length: 120
      tab-width: 4
    gocognit:
      min-complexity: 35
    depguard:
      rules:
        only-cmd-drives:
          files: ["$all", "!$test", "!**/cmd/**", "!**/collect/**", "!**/render/**"]
          deny:
            - { pkg: infercard/collect, desc: only cmd imports collect }
            - { pkg: infercard/render, desc: only cmd imports render }
        below-the-plan:
          files: ["**/internal/workload/**", "**/internal/engine/**", "**/internal/slo/**", "**/evals/**", "!$test"]
          deny:
            - { pkg: infercard/internal/plan, desc: the plan imports these packages }
        pure:
          files: ["**/internal/summary/**", "**/internal/slo/**", "**/internal/card/**", "!$test"]
          deny:
            - { pkg: os, desc: "rows in, values out" }
            - { pkg: net, desc: "rows in, values out" }
            - { pkg: infercard/internal/plan, desc: "rows in, values out" }
            - { pkg: infercard/internal/llm, desc: "rows in, values out" }
  exclusions:
    rules:
      # The column table is struct tags, and a tag cannot span lines.
      - { linters: [lll], source: '`json:".* doc:"' }
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [infercard]
