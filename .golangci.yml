version: "2"

run:
  build-tags: [capped, engines, fixture, release, soak, warehouse]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # Each layer may import only those below it, in the order of docs/architecture.md. A file must pass every rule
    # that matches it, and a name is a prefix.
    depguard:
      rules:
        bottom:
          list-mode: lax
          files: ["!$test", "${config-path}/{internal/catalog,internal/version,schema,examples}/**"]
          deny: &ours [{ pkg: github.com/precept-gql/precept/, desc: imports point down the layers of docs/architecture.md }]
        memory:
          list-mode: lax
          files: ["!$test", "${config-path}/internal/memory/**"]
          deny: *ours
          allow: [&catalog github.com/precept-gql/precept/internal/catalog]
        store:
          list-mode: lax
          files: ["!$test", "${config-path}/internal/store/**", "!${config-path}/internal/store/*test/**"]
          deny: *ours
          allow:
            - *catalog
            - &memory github.com/precept-gql/precept/internal/memory
            - &version github.com/precept-gql/precept/internal/version
            - &store github.com/precept-gql/precept/internal/store
        loaders:
          list-mode: lax
          files: ["!$test", "${config-path}/{loaders,authz}/**"]
          deny: *ours
          allow: [*catalog, *memory, *store]
        access:
          list-mode: lax
          files: ["!$test", "${config-path}/internal/access/**"]
          deny: *ours
          allow:
            - *catalog
            - *memory
            - *store
            - &loaders github.com/precept-gql/precept/loaders
            - &authz github.com/precept-gql/precept/authz
            - &access github.com/precept-gql/precept/internal/access
        formats:
          list-mode: lax
          files: ["!$test", "${config-path}/internal/formats/**"]
          deny: *ours
          allow:
            - *catalog
            - *access
            - &schema github.com/precept-gql/precept/schema
            - &formats github.com/precept-gql/precept/internal/formats
        reads-and-writes:
          list-mode: lax
          files: ["!$test", "${config-path}/internal/{query,govern}/**"]
          deny: *ours
          allow: [*catalog, *memory, *store, *loaders, *authz, *access, *formats, &govern github.com/precept-gql/precept/internal/govern]
        cli:
          list-mode: lax
          files: ["!$test", "${config-path}/internal/cli/**"]
          deny: *ours
          allow:
            - *catalog
            - *formats
            - *govern
            - github.com/precept-gql/precept/internal/access/sql
            - github.com/precept-gql/precept/internal/cli
        graphql:
          list-mode: lax
          files: ["!$test", "${config-path}/{graph,resolvers}/**"]
          deny: *ours
          allow:
            - *catalog
            - *memory
            - *authz
            - *access
            - *schema
            - *formats
            - *govern
            - github.com/precept-gql/precept/internal/query
            - github.com/precept-gql/precept/graph
        server:
          files: ["!$test", "${config-path}/internal/server/**"]
          deny: [{ pkg: github.com/precept-gql/precept/internal/cli, desc: the server knows nothing of the command line }]

        mongodb:
          files: [$all, "!$test", &tests "!${config-path}/test/**", "!${config-path}/internal/store/{mongo,mongotest}/**"]
          deny: [{ pkg: go.mongodb.org, desc: only store/mongo knows the driver }]
        bbolt:
          files: [$all, "!$test", *tests, "!${config-path}/internal/store/bolt/**"]
          deny: [{ pkg: go.etcd.io/bbolt, desc: only store/bolt knows bbolt }]
        casbin:
          files: [$all, "!$test", *tests, "!${config-path}/authz/**"]
          deny: [{ pkg: github.com/casbin, desc: only authz knows Casbin }]
        gqlgen:
          files: [$all, "!$test", *tests, "!${config-path}/{graph,resolvers,internal/server}/**"]
          deny: [{ pkg: github.com/99designs/gqlgen, desc: only the GraphQL layer and server know gqlgen }]
        test-code:
          files: [$all, "!$test", *tests, "!${config-path}/internal/**/*test/**"]
          deny:
            - { pkg: testing, desc: &shipped the product imports no test code }
            - { pkg: github.com/precept-gql/precept/test, desc: *shipped }
            - { pkg: github.com/precept-gql/precept/internal/server/identity/issuertest, desc: *shipped }
        pure:
          files: ["!$test", "${config-path}/{authz,internal/catalog,internal/access/enforce,internal/access/sql}/**"]
          deny:
            - { pkg: os, desc: &pure this package does no I/O }
            - { pkg: net$, desc: *pure }
            - { pkg: net/http, desc: *pure }
            - { pkg: io/fs, desc: *pure }
            - { pkg: io/ioutil, desc: *pure }
            - { pkg: database, desc: *pure }
            - { pkg: log, desc: *pure }
            - { pkg: syscall, desc: *pure }
            - { pkg: *store, desc: *pure }
            - { pkg: *loaders, desc: *pure }
  exclusions:
    generated: lax
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/precept-gql/precept
