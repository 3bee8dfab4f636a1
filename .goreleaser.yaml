version: 2
project_name: precept

before:
  hooks:
    # With the flags of the builds below, so that they share Go's cache.
    - >-
      sh -c 'mkdir -p completions && for shell in bash zsh fish powershell; do
      CGO_ENABLED=0 go run -trimpath ./cmd/precept completion $shell > completions/precept.$shell || exit; done &&
      mv completions/precept.powershell completions/precept.ps1'

builds:
  - main: ./cmd/precept
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/precept-gql/precept/internal/version.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, docs/*, completions/*]

checksum:
  name_template: checksums.txt

# There is nowhere to publish to yet, so a release ends in dist/.
release:
  disable: true
