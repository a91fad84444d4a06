version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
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
    depguard: # Imports point down the table in docs/architecture.md.
      rules:
        internal:
          files: ["**/internal/**", "**/origin/*", "!$test", "!**/internal/testing/**"]
          deny: [{pkg: gh-safe/cmd}, {pkg: gh-safe/verify}, {pkg: gh-safe/internal/testing}]
        verify:
          files: ["**/verify/**", "!$test"]
          deny: [{pkg: gh-safe/cmd}, {pkg: gh-safe/internal/testing}]
        protocol:
          files: ["**/verify/protocol/*", "!$test"]
          deny: [{pkg: gh-safe/internal/review}, {pkg: gh-safe/internal/lanes}]
        below-guard:
          files: ["**/internal/proxy/**", "**/internal/lanes/**", "!$test"]
          deny: [{pkg: gh-safe/internal/guard}]
        lanes:
          files: ["**/internal/lanes/**", "!$test"]
          deny: [{pkg: gh-safe/internal/proxy/}]
        shared:
          files: ["**/internal/*/*.go", "**/internal/review/**", "**/origin/*", "!**/internal/guard/*", "!$test"]
          deny: [{pkg: gh-safe/internal/guard}, {pkg: gh-safe/internal/proxy}, {pkg: gh-safe/internal/lanes}]
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (*gh-safe/internal/exit.Error).Hint
        - (*gh-safe/internal/exit.Error).List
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
