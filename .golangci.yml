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
    # Each package may import only the project's packages that it lists. One that has no rule may import none.
    depguard:
      rules:
        unlisted:
          list-mode: lax
          deny: &project [{ pkg: infercard/, desc: "see the packages in docs/architecture.md" }]
          files: ["$all", "!$test", "!**/cmd/**", "!**/collect/*.go", "!**/collect/internal/estimate/*.go",
            "!**/collect/internal/gpu/*.go", "!**/collect/internal/gpu/gputest/*.go",
            "!**/collect/internal/load/*.go", "!**/collect/internal/modelled/*.go",
            "!**/collect/internal/process/*.go", "!**/collect/internal/resume/*.go",
            "!**/collect/internal/search/*.go", "!**/collect/internal/spend/*.go",
            "!**/collect/internal/telemetry/*.go", "!**/collect/internal/tune/*.go", "!**/evals/*.go",
            "!**/evals/internal/ifeval/*.go", "!**/evals/internal/scorer/*.go", "!**/evals/internal/tools/*.go",
            "!**/internal/bench/*.go", "!**/internal/board/*.go", "!**/internal/card/*.go", "!**/internal/check/*.go",
            "!**/internal/compare/*.go", "!**/internal/dataset/*.go", "!**/internal/diagnose/*.go",
            "!**/internal/drift/*.go", "!**/internal/engine/*.go", "!**/internal/figure/*.go",
            "!**/internal/fits/*.go", "!**/internal/hub/*.go", "!**/internal/importer/*.go",
            "!**/internal/judge/*.go", "!**/internal/llm/*.go", "!**/internal/plan/*.go", "!**/internal/predict/*.go",
            "!**/internal/reproduce/*.go", "!**/internal/results/*.go", "!**/internal/review/*.go",
            "!**/internal/sim/*.go", "!**/internal/sim/batched/*.go", "!**/internal/sim/simtest/*.go",
            "!**/internal/slo/*.go", "!**/internal/slurm/*.go", "!**/internal/summary/*.go", "!**/internal/task/*.go",
            "!**/internal/terminal/*.go", "!**/internal/workload/*.go", "!**/render/*.go",
            "!**/render/internal/fixture/*.go"]
        pure:
          deny: [{ pkg: os, desc: "rows in, values out" }, { pkg: net, desc: "rows in, values out" }]
          files: ["!$test", "**/internal/stats/*.go", "**/internal/figure/*.go", "**/internal/slo/*.go",
            "**/internal/summary/*.go", "**/internal/judge/*.go", "**/internal/diagnose/*.go",
            "**/internal/compare/*.go", "**/internal/reproduce/*.go", "**/internal/card/*.go",
            "**/internal/board/*.go", "**/internal/drift/*.go", "**/internal/predict/*.go"]
        collect:
          <<: &listed { list-mode: lax, deny: *project }
          files: ["**/collect/*.go", "!$test"]
          allow: [infercard/collect/internal/estimate$, infercard/collect/internal/gpu$,
            infercard/collect/internal/load$, infercard/collect/internal/process$, infercard/collect/internal/resume$,
            infercard/collect/internal/search$, infercard/collect/internal/spend$,
            infercard/collect/internal/telemetry$, infercard/collect/internal/tune$, infercard/evals$,
            infercard/internal/badinput$, infercard/internal/compare$, infercard/internal/dataset$,
            infercard/internal/diagnose$, infercard/internal/engine$, infercard/internal/figure$,
            infercard/internal/fits$, infercard/internal/hub$, infercard/internal/judge$, infercard/internal/llm$,
            infercard/internal/plan$, infercard/internal/predict$, infercard/internal/redact$,
            infercard/internal/results$, infercard/internal/slo$, infercard/internal/summary$,
            infercard/internal/task$, infercard/internal/workload$]
        collect-estimate:
          <<: *listed
          files: ["**/collect/internal/estimate/*.go", "!$test"]
          allow: [infercard/collect/internal/load$, infercard/collect/internal/resume$,
            infercard/collect/internal/search$, infercard/collect/internal/tune$, infercard/internal/judge$,
            infercard/internal/plan$, infercard/internal/predict$, infercard/internal/results$]
        collect-gpu:
          <<: *listed
          files: ["**/collect/internal/gpu/*.go", "!$test"]
          allow: [infercard/internal/badinput$]
        collect-gpu-gputest:
          <<: *listed
          files: ["**/collect/internal/gpu/gputest/*.go", "!$test"]
          allow: [infercard/internal/testenv$]
        collect-load:
          <<: *listed
          files: ["**/collect/internal/load/*.go", "!$test"]
          allow: [infercard/internal/llm$, infercard/internal/results$, infercard/internal/slo$,
            infercard/internal/summary$, infercard/internal/workload$]
        collect-modelled:
          <<: *listed
          files: ["**/collect/internal/modelled/*.go", "!$test"]
          allow: [infercard/collect/internal/load$, infercard/collect/internal/search$, infercard/internal/judge$,
            infercard/internal/plan$, infercard/internal/predict$, infercard/internal/results$,
            infercard/internal/slo$, infercard/internal/summary$, infercard/internal/workload$]
        collect-process:
          <<: *listed
          files: ["**/collect/internal/process/*.go", "!$test"]
          allow: [infercard/internal/badinput$]
        collect-resume:
          <<: *listed
          files: ["**/collect/internal/resume/*.go", "!$test"]
          allow: [infercard/collect/internal/search$, infercard/evals$, infercard/internal/plan$,
            infercard/internal/results$, infercard/internal/task$]
        collect-search:
          <<: *listed
          files: ["**/collect/internal/search/*.go", "!$test"]
          allow: [infercard/collect/internal/load$, infercard/internal/figure$, infercard/internal/judge$,
            infercard/internal/plan$, infercard/internal/predict$, infercard/internal/results$,
            infercard/internal/slo$, infercard/internal/summary$]
        collect-spend:
          <<: *listed
          files: ["**/collect/internal/spend/*.go", "!$test"]
          allow: [infercard/internal/badinput$, infercard/internal/llm$, infercard/internal/results$]
        collect-telemetry:
          <<: *listed
          files: ["**/collect/internal/telemetry/*.go", "!$test"]
          allow: [infercard/collect/internal/gpu$, infercard/internal/badinput$, infercard/internal/engine$,
            infercard/internal/llm$, infercard/internal/results$]
        collect-tune:
          <<: *listed
          files: ["**/collect/internal/tune/*.go", "!$test"]
          allow: [infercard/collect/internal/search$, infercard/internal/judge$]
        evals:
          <<: *listed
          files: ["**/evals/*.go", "!$test"]
          allow: [infercard/evals/internal/generated$, infercard/evals/internal/scorer$,
            infercard/evals/internal/tools$, infercard/internal/badinput$, infercard/internal/dataset$,
            infercard/internal/drift$, infercard/internal/hub$, infercard/internal/llm$, infercard/internal/results$,
            infercard/internal/summary$, infercard/internal/task$]
        evals-ifeval:
          <<: *listed
          files: ["**/evals/internal/ifeval/*.go", "!$test"]
          allow: [infercard/internal/badinput$]
        evals-scorer:
          <<: *listed
          files: ["**/evals/internal/scorer/*.go", "!$test"]
          allow: [infercard/evals/internal/ifeval$, infercard/evals/internal/maths$, infercard/evals/internal/tools$,
            infercard/internal/dataset$, infercard/internal/results$, infercard/internal/task$]
        evals-tools:
          <<: *listed
          files: ["**/evals/internal/tools/*.go", "!$test"]
          allow: [infercard/internal/results$]
        bench:
          <<: *listed
          files: ["**/internal/bench/*.go", "!$test"]
          allow: [infercard/internal/sim$, infercard/internal/wiretime$]
        board:
          <<: *listed
          files: ["**/internal/board/*.go", "!$test"]
          allow: [infercard/internal/card$, infercard/internal/compare$, infercard/internal/judge$,
            infercard/internal/results$, infercard/internal/slo$, infercard/internal/task$]
        card:
          <<: *listed
          files: ["**/internal/card/*.go", "!$test"]
          allow: [infercard/internal/diagnose$, infercard/internal/drift$, infercard/internal/figure$,
            infercard/internal/judge$, infercard/internal/predict$, infercard/internal/results$,
            infercard/internal/slo$]
        check:
          <<: *listed
          files: ["**/internal/check/*.go", "!$test"]
          allow: [infercard/internal/hub$, infercard/internal/redact$, infercard/internal/results$,
            infercard/internal/summary$, infercard/internal/task$]
        compare:
          <<: *listed
          files: ["**/internal/compare/*.go", "!$test"]
          allow: [infercard/internal/drift$, infercard/internal/figure$, infercard/internal/judge$,
            infercard/internal/results$, infercard/internal/slo$, infercard/internal/stats$]
        dataset:
          <<: *listed
          files: ["**/internal/dataset/*.go", "!$test"]
          allow: [infercard/internal/badinput$]
        diagnose:
          <<: *listed
          files: ["**/internal/diagnose/*.go", "!$test"]
          allow: [infercard/internal/figure$, infercard/internal/judge$, infercard/internal/results$,
            infercard/internal/slo$]
        drift:
          <<: *listed
          files: ["**/internal/drift/*.go", "!$test"]
          allow: [infercard/internal/figure$, infercard/internal/results$, infercard/internal/stats$]
        engine:
          <<: *listed
          files: ["**/internal/engine/*.go", "!$test"]
          allow: [infercard/internal/badinput$, infercard/internal/diagnose$, infercard/internal/fits$,
            infercard/internal/llm$, infercard/internal/redact$, infercard/internal/results$, infercard/internal/sim$]
        figure:
          <<: *listed
          files: ["**/internal/figure/*.go", "!$test"]
          allow: [infercard/internal/results$]
        fits:
          <<: *listed
          files: ["**/internal/fits/*.go", "!$test"]
          allow: [infercard/internal/figure$]
        hub:
          <<: *listed
          files: ["**/internal/hub/*.go", "!$test"]
          allow: [infercard/internal/badinput$]
        importer:
          <<: *listed
          files: ["**/internal/importer/*.go", "!$test"]
          allow: [infercard/internal/badinput$, infercard/internal/dataset$, infercard/internal/engine$,
            infercard/internal/llm$, infercard/internal/redact$, infercard/internal/results$, infercard/internal/slo$,
            infercard/internal/summary$, infercard/internal/task$, infercard/internal/workload$]
        judge:
          <<: *listed
          files: ["**/internal/judge/*.go", "!$test"]
          allow: [infercard/internal/drift$, infercard/internal/figure$, infercard/internal/results$,
            infercard/internal/slo$, infercard/internal/stats$, infercard/internal/summary$]
        llm:
          <<: *listed
          files: ["**/internal/llm/*.go", "!$test"]
          allow: [infercard/internal/redact$, infercard/internal/results$, infercard/internal/wiretime$]
        plan:
          <<: *listed
          files: ["**/internal/plan/*.go", "!$test"]
          allow: [infercard/internal/badinput$, infercard/internal/dataset$, infercard/internal/engine$,
            infercard/internal/figure$, infercard/internal/llm$, infercard/internal/redact$,
            infercard/internal/results$, infercard/internal/slo$, infercard/internal/task$,
            infercard/internal/workload$]
        predict:
          <<: *listed
          files: ["**/internal/predict/*.go", "!$test"]
          allow: [infercard/internal/figure$, infercard/internal/judge$, infercard/internal/results$,
            infercard/internal/slo$, infercard/internal/summary$, infercard/internal/workload$]
        reproduce:
          <<: *listed
          files: ["**/internal/reproduce/*.go", "!$test"]
          allow: [infercard/internal/judge$, infercard/internal/redact$, infercard/internal/results$]
        results:
          <<: *listed
          files: ["**/internal/results/*.go", "!$test"]
          allow: [infercard/internal/badinput$]
        review:
          <<: *listed
          files: ["**/internal/review/*.go", "!$test"]
          allow: [infercard/internal/board$, infercard/internal/card$, infercard/internal/check$,
            infercard/internal/figure$, infercard/internal/judge$, infercard/internal/results$]
        sim:
          <<: *listed
          files: ["**/internal/sim/*.go", "!$test"]
          allow: [infercard/internal/badinput$]
        sim-batched:
          <<: *listed
          files: ["**/internal/sim/batched/*.go", "!$test"]
          allow: [infercard/internal/predict$, infercard/internal/sim$]
        sim-simtest:
          <<: *listed
          files: ["**/internal/sim/simtest/*.go", "!$test"]
          allow: [infercard/internal/llm$]
        slo:
          <<: *listed
          files: ["**/internal/slo/*.go", "!$test"]
          allow: [infercard/internal/badinput$, infercard/internal/results$]
        slurm:
          <<: *listed
          files: ["**/internal/slurm/*.go", "!$test"]
          allow: [infercard/internal/badinput$, infercard/internal/plan$, infercard/internal/results$]
        summary:
          <<: *listed
          files: ["**/internal/summary/*.go", "!$test"]
          allow: [infercard/internal/results$, infercard/internal/slo$, infercard/internal/stats$]
        task:
          <<: *listed
          files: ["**/internal/task/*.go", "!$test"]
          allow: [infercard/internal/badinput$, infercard/internal/dataset$, infercard/internal/drift$,
            infercard/internal/hub$, infercard/internal/results$]
        terminal:
          <<: *listed
          files: ["**/internal/terminal/*.go", "!$test"]
          allow: [infercard/internal/board$, infercard/internal/card$, infercard/internal/compare$,
            infercard/internal/figure$, infercard/internal/judge$, infercard/internal/results$,
            infercard/internal/review$, infercard/internal/task$]
        workload:
          <<: *listed
          files: ["**/internal/workload/*.go", "!$test"]
          allow: [infercard/internal/badinput$, infercard/internal/dataset$, infercard/internal/llm$,
            infercard/internal/redact$, infercard/internal/results$]
        render:
          <<: *listed
          files: ["**/render/*.go", "!$test"]
          allow: [infercard/docs$, infercard/internal/badinput$, infercard/internal/board$, infercard/internal/card$,
            infercard/internal/compare$, infercard/internal/dataset$, infercard/internal/drift$,
            infercard/internal/engine$, infercard/internal/figure$, infercard/internal/judge$,
            infercard/internal/predict$, infercard/internal/reproduce$, infercard/internal/results$,
            infercard/internal/slo$, infercard/internal/task$, infercard/internal/terminal$,
            infercard/render/internal/picture$, infercard/theme$]
        render-fixture:
          <<: *listed
          files: ["**/render/internal/fixture/*.go", "!$test"]
          allow: [infercard/internal/results$]
  exclusions:
    rules:
      # The column table is struct tags, and a tag cannot span lines.
      - { linters: [lll], source: '`json:".* doc:"' }
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [infercard]
