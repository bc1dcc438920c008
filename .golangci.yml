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
          files: ["**/core/**", "!$test"]
          deny:
            - pkg: github.com/countersign-bot/countersign/adapters
              desc: core imports no adapter
            - pkg: github.com/countersign-bot/countersign/providers
              desc: core imports no provider
            - pkg: github.com/countersign-bot/countersign/store
              desc: core imports no store
        inner:
          files: ["**/core/internal/**", "!$test"]
          deny:
            - pkg: github.com/countersign-bot/countersign/core$
              desc: core converts the types of its inner packages, which never import it
        ground:
          files: ["${base-path}/internal/**", "!**/internal/app/**", "!**/internal/testkit/**"]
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
          files: ["$all", "!$test", "!**/cmd/**", "!**/internal/app/**", "!**/internal/testkit/**"]
          deny:
            - pkg: github.com/countersign-bot/countersign/internal/app
              desc: only the command uses what is built on core
        testkit:
          files: ["$all", "!$test", "!**/internal/testkit/**"]
          deny:
            - pkg: github.com/countersign-bot/countersign/internal/testkit
              desc: only tests use the test kit
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
