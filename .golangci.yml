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
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
