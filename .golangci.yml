version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (*gh-safe/internal/exit.Error).Hint
        - (*gh-safe/internal/exit.Error).List
        - (*gh-safe/verify_test.fixture).answer # it has checked the error itself
    misspell:
      ignore-rules: [licence]
    nolintlint:
      require-explanation: true
      require-specific: true

formatters:
  enable: [gofumpt, goimports]
  settings:
    gofumpt:
      module-path: gh-safe
    goimports:
      local-prefixes: [gh-safe]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
