version: "2"
run:
  build-tags: [hadoop, full]
  allow-parallel-runners: true
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nolintlint, unconvert]
  settings:
    staticcheck:
      # Error texts repeat Hadoop's, capitals and full stops included.
      checks: [all, -ST1005]
  exclusions:
    generated: strict
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
