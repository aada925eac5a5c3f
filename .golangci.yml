version: "2"

run:
  build-tags: [gms_pure_go]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nolintlint
    - predeclared
    - rowserrcheck
    - testifylint
    - thelper
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      # These only read, or write to a buffer whose Flush reports the error.
      exclude-functions:
        - (*database/sql.Rows).Close
        - (*database/sql.Conn).Close
        - (*database/sql.DB).Close
        - (*database/sql.Stmt).Close
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    testifylint:
      disable: [require-error]
    thelper:
      tb: {name: false}
    # Imports point down the list in docs/architecture.md. Tests may use a whole server.
    depguard:
      rules:
        leaves:
          files: ["${base-path}/parser/**", "${base-path}/objects/**", "${base-path}/render/**", "!$test"]
          list-mode: lax
          deny: &module [{pkg: github.com/ebbdb/ebb}]
          allow:
            - github.com/ebbdb/ebb/objects
        storage:
          files: ["${base-path}/storage/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/ebbdb/ebb/objects
        catalog:
          files: ["${base-path}/catalog/**", "${base-path}/backup/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/ebbdb/ebb/objects
            - github.com/ebbdb/ebb/storage
        access:
          files: ["${base-path}/access/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/ebbdb/ebb/parser
            - github.com/ebbdb/ebb/storage
            - github.com/ebbdb/ebb/catalog
        lake:
          files: ["${base-path}/lake/**", "${base-path}/stream/**", "${base-path}/folders/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/ebbdb/ebb/objects
            - github.com/ebbdb/ebb/storage
            - github.com/ebbdb/ebb/catalog
            - github.com/ebbdb/ebb/access
            - github.com/ebbdb/ebb/planner/codec
        ttl:
          files: ["${base-path}/ttl/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/ebbdb/ebb/storage
            - github.com/ebbdb/ebb/catalog
            - github.com/ebbdb/ebb/planner/codec
            - github.com/ebbdb/ebb/lake
        planner:
          files: ["${base-path}/planner/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/ebbdb/ebb/parser
            - github.com/ebbdb/ebb/storage
            - github.com/ebbdb/ebb/catalog
            - github.com/ebbdb/ebb/backup
            - github.com/ebbdb/ebb/access
            - github.com/ebbdb/ebb/lake
            - github.com/ebbdb/ebb/stream
            - github.com/ebbdb/ebb/folders
            - github.com/ebbdb/ebb/ttl
            - github.com/ebbdb/ebb/planner
        server:
          files: ["${base-path}/server/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/ebbdb/ebb/parser
            - github.com/ebbdb/ebb/storage
            - github.com/ebbdb/ebb/catalog
            - github.com/ebbdb/ebb/access
            - github.com/ebbdb/ebb/lake
            - github.com/ebbdb/ebb/planner
            - github.com/ebbdb/ebb/server
        console:
          files: ["${base-path}/console/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/ebbdb/ebb/planner
            - github.com/ebbdb/ebb/server
        importer:
          files: ["${base-path}/importer/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/ebbdb/ebb/parser

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
