version: "2"
run:
  timeout: 10m
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        core:
          files: ["${base-path}/core/**", "!$test"]
          deny:
            - pkg: github.com/countersign-bot/countersign/adapters
              desc: core imports no adapter
            - pkg: github.com/countersign-bot/countersign/providers
              desc: core imports no provider
            - pkg: github.com/countersign-bot/countersign/store
              desc: core imports no store
        inner:
          files: ["${base-path}/core/internal/**", "!$test"]
          deny:
            - pkg: github.com/countersign-bot/countersign/core$
              desc: core converts the types of its inner packages, which never import it
        approval:
          files: ["${base-path}/core/internal/approval/**", "!$test"]
          deny:
            - pkg: context
              desc: the state machine does no I/O, and has no clock and no chance
            - pkg: github.com/countersign-bot/countersign/internal/clock
              desc: the state machine does no I/O, and has no clock and no chance
            - pkg: github.com/countersign-bot/countersign/internal/random
              desc: the state machine does no I/O, and has no clock and no chance
            - pkg: log
              desc: the state machine does no I/O, and has no clock and no chance
            - pkg: net
              desc: the state machine does no I/O, and has no clock and no chance
            - pkg: os
              desc: the state machine does no I/O, and has no clock and no chance
        ground:
          files: ["${base-path}/internal/**", "!${base-path}/internal/app/**", "!${base-path}/internal/testkit/**"]
          deny:
            - pkg: github.com/countersign-bot/countersign/core
              desc: core is built on the libraries at the top of internal, so they import nothing above them
            - pkg: github.com/countersign-bot/countersign/adapters
              desc: core is built on the libraries at the top of internal, so they import nothing above them
            - pkg: github.com/countersign-bot/countersign/providers
              desc: core is built on the libraries at the top of internal, so they import nothing above them
            - pkg: github.com/countersign-bot/countersign/store
              desc: core is built on the libraries at the top of internal, so they import nothing above them
        applications:
          files: ["$all", "!$test", "!${base-path}/cmd/**", "!${base-path}/internal/app/**", "!${base-path}/internal/testkit/**"]
          deny:
            - pkg: github.com/countersign-bot/countersign/internal/app
              desc: only the command uses what is built on core
        testkit:
          files: ["$all", "!$test", "!${base-path}/internal/testkit/**"]
          deny:
            - pkg: github.com/countersign-bot/countersign/internal/testkit
              desc: only tests use the test kit
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(time\.(Now|Since|Until|After|AfterFunc|Sleep|Tick|NewTimer|NewTicker)|context\.With(Timeout|Deadline)(Cause)?)$
          msg: use the engine's clock, so that a run can be replayed
        - pattern: ^(rand\..*|uuid\.New(String|Random|UUID|V6|V7)?)$
          msg: use the engine's random source, so that a run can be replayed
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      # The engine and the hub are replayed. What talks to a real platform or database keeps real time.
      - linters: [forbidigo]
        path-except: ^(core/.*|adapters/[^/]*)\.go$
      - linters: [forbidigo]
        path: _test\.go$
