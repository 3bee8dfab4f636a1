version: "2"

run:
  build-tags: [capped, fixture, soak, trino, warehouse]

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
    # Imports follow the arrows in docs/architecture.md. A file must pass every rule that matches it.
    # A name is a prefix, unless it ends in $.
    depguard:
      rules:
        base:
          list-mode: lax
          files: ["!$test", "${config-path}/internal/{catalog,version}/**", "${config-path}/schema/**"]
          deny: &ours
            - pkg: github.com/precept-gql/precept/
              desc: imports follow the arrows in docs/architecture.md; .golangci.yml lists what each layer may use
        stores:
          list-mode: lax
          files:
            - "!$test"
            - "${config-path}/internal/store/*/**"
            - "${config-path}/internal/store/backup/**"
            - "!${config-path}/internal/store/*test/**"
          deny: *ours
          allow: [
            &catalog github.com/precept-gql/precept/internal/catalog,
            &store github.com/precept-gql/precept/internal/store$,
            &version github.com/precept-gql/precept/internal/version,
          ]
        record:
          list-mode: lax
          files: ["!$test", "${config-path}/internal/store/record/**"]
          deny: *ours
          allow: [*catalog, *store]
        loaders:
          list-mode: lax
          files: ["!$test", "${config-path}/loaders/**"]
          deny: *ours
          allow: [
            *catalog, *store,
            &record github.com/precept-gql/precept/internal/store/record,
          ]
        rights:
          list-mode: lax
          files: ["!$test", "${config-path}/internal/access/rights/**"]
          deny: *ours
          allow: [
            *catalog,
            &authz github.com/precept-gql/precept/authz,
            &loaders github.com/precept-gql/precept/loaders,
          ]
        enforce:
          list-mode: lax
          files: ["!$test", "${config-path}/internal/access/enforce/**"]
          deny: *ours
          allow: [
            *catalog, *authz,
            &sqlguard github.com/precept-gql/precept/internal/access/sql,
          ]
        protection:
          list-mode: lax
          files: ["!$test", "${config-path}/internal/access/protection/**"]
          deny: *ours
          allow: [
            *catalog, *authz, *loaders, *record,
            &rights github.com/precept-gql/precept/internal/access/rights,
            &enforce github.com/precept-gql/precept/internal/access/enforce,
          ]
        audit:
          list-mode: lax
          files: ["!$test", "${config-path}/internal/access/accesslog/**"]
          deny: *ours
          allow: [*catalog, *authz, *store]
        formats:
          list-mode: lax
          files: ["!$test", "${config-path}/internal/{bundle,foreign,policyfiles}/**"]
          deny: *ours
          allow: [
            *catalog, *sqlguard,
            &schema github.com/precept-gql/precept/schema,
            &document github.com/precept-gql/precept/internal/formats/document,
            &textfile github.com/precept-gql/precept/internal/formats/textfile,
            &bundle github.com/precept-gql/precept/internal/formats/bundle,
            &foreign github.com/precept-gql/precept/internal/formats/foreign,
          ]
        reads-and-writes:
          list-mode: lax
          files: ["!$test", "${config-path}/internal/{query,govern}/**"]
          deny: *ours
          allow: [
            *catalog, *authz, *store, *record, *loaders, *rights, *sqlguard, *enforce, *document, *bundle,
            &protection github.com/precept-gql/precept/internal/access/protection,
            &audit github.com/precept-gql/precept/internal/access/accesslog,
          ]
        compat:
          list-mode: lax
          files: ["!$test", "${config-path}/internal/server/compat/**"]
          deny: *ours
          allow: [
            *catalog, *authz, *sqlguard, *document, *foreign,
            &query github.com/precept-gql/precept/internal/query,
            &govern github.com/precept-gql/precept/internal/govern,
            &compat github.com/precept-gql/precept/internal/server/compat,
          ]
        graphql:
          list-mode: lax
          files: ["!$test", "${config-path}/graph/**", "${config-path}/resolvers/**"]
          deny: *ours
          allow: [
            *catalog, *authz, *schema, *sqlguard, *enforce, *audit, *query, *govern,
            &graph github.com/precept-gql/precept/graph,
          ]
        demo:
          list-mode: lax
          files: ["!$test", "${config-path}/internal/cli/demo/**"]
          deny: *ours
          allow: [*catalog, *govern]
        console:
          list-mode: lax
          files: ["!$test", "${config-path}/internal/server/console/**"]
          deny: *ours
          allow: [
            &identity github.com/precept-gql/precept/internal/server/identity,
          ]
        inventory:
          list-mode: lax
          files: ["!$test", "${config-path}/internal/formats/inventory/**"]
          deny: *ours
          allow: [
            *catalog, *textfile,
            &client github.com/precept-gql/precept/internal/cli/client,
          ]
        telemetry:
          list-mode: lax
          files: ["!$test", "${config-path}/internal/server/telemetry/**"]
          deny: *ours
          allow: [*catalog, *store, *loaders, *version]
        server:
          list-mode: lax
          files: ["!$test", "${config-path}/internal/server/**"]
          deny: *ours
          allow: [
            *catalog, *version, *authz, *store, *loaders, *audit, *query, *govern, *compat, *graph, *identity,
            &resolvers github.com/precept-gql/precept/resolvers,
            &executor github.com/precept-gql/precept/internal/server/executor,
            &console github.com/precept-gql/precept/internal/server/console,
            &telemetry github.com/precept-gql/precept/internal/server/telemetry,
            &backup github.com/precept-gql/precept/internal/store/backup,
          ]
        commands:
          list-mode: lax
          files: ["!$test", "${config-path}/cmd/**"]
          deny: *ours
          allow: [
            *catalog, *version, *authz, *schema, *store, *document, *textfile, *bundle, *identity, *client, *telemetry, *backup,
            &bolt github.com/precept-gql/precept/internal/store/bolt,
            &mongo github.com/precept-gql/precept/internal/store/mongo$,
            &server github.com/precept-gql/precept/internal/server,
            &demo github.com/precept-gql/precept/internal/cli/demo,
            &inventory github.com/precept-gql/precept/internal/formats/inventory,
            &policyfiles github.com/precept-gql/precept/internal/formats/policyfiles,
            &tlsfiles github.com/precept-gql/precept/internal/server/tlsfiles,
          ]
        # Every other package, and so a new one until it is given a layer above.
        leaves:
          list-mode: lax
          files:
            - $all
            - "!$test"
            - "!${config-path}/{cmd,examples,graph,loaders,resolvers,test}/**"
            - "!${config-path}/internal/{audit,backup,bundle,compat,console,demo,enforce,foreign,govern,inventory}/**"
            - "!${config-path}/internal/{policyfiles,protection,query,record,rights,server,telemetry}/**"
            - "!${config-path}/internal/store/*/**"
          deny: *ours
          allow: [*catalog]
        examples:
          list-mode: lax
          files: ["!$test", "${config-path}/examples/**"]
          deny: *ours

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
          files: [$all, "!$test", *tests, "!${config-path}/internal/*/*test/**"]
          deny:
            - { pkg: testing, desc: the product imports no test code }
            - { pkg: github.com/precept-gql/precept/internal/server/identity/issuertest, desc: the product imports no test code }
        no-io:
          files: ["!$test", "${config-path}/authz/**", "${config-path}/internal/{catalog,enforce,sqlguard}/**"]
          deny:
            - { pkg: os, desc: this package does no I/O }
            - { pkg: net$, desc: this package does no I/O }
            - { pkg: net/http, desc: this package does no I/O }
            - { pkg: io/fs, desc: this package does no I/O }
            - { pkg: io/ioutil, desc: this package does no I/O }
            - { pkg: database, desc: this package does no I/O }
            - { pkg: log, desc: this package does no I/O }
            - { pkg: syscall, desc: this package does no I/O }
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
