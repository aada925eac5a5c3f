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
        parser:
          files: ["${base-path}/parser/**", "!$test"]
          deny:
            - pkg: github.com/ebbdb/ebb/storage
            - pkg: github.com/ebbdb/ebb/catalog
            - pkg: github.com/ebbdb/ebb/access
            - pkg: github.com/ebbdb/ebb/ttl
            - pkg: github.com/ebbdb/ebb/planner
            - pkg: github.com/ebbdb/ebb/server
        storage:
          files: ["${base-path}/storage/**", "!$test"]
          deny:
            - pkg: github.com/ebbdb/ebb/parser
            - pkg: github.com/ebbdb/ebb/catalog
            - pkg: github.com/ebbdb/ebb/access
            - pkg: github.com/ebbdb/ebb/ttl
            - pkg: github.com/ebbdb/ebb/planner
            - pkg: github.com/ebbdb/ebb/server
        catalog:
          files: ["${base-path}/catalog/**", "!$test"]
          deny:
            - pkg: github.com/ebbdb/ebb/access
            - pkg: github.com/ebbdb/ebb/ttl
            - pkg: github.com/ebbdb/ebb/planner
            - pkg: github.com/ebbdb/ebb/server
        access:
          files: ["${base-path}/access/**", "!$test"]
          deny:
            - pkg: github.com/ebbdb/ebb/ttl
            - pkg: github.com/ebbdb/ebb/planner
            - pkg: github.com/ebbdb/ebb/server
        ttl:
          files: ["${base-path}/ttl/**", "${base-path}/stream/**", "${base-path}/folders/**", "!$test"]
          list-mode: lax
          allow: [github.com/ebbdb/ebb/planner/codec]
          deny:
            - pkg: github.com/ebbdb/ebb/planner
            - pkg: github.com/ebbdb/ebb/server
        server:
          files: ["${base-path}/server/**", "!$test"]
          deny:
            - pkg: github.com/ebbdb/ebb/console
        planner:
          files: ["${base-path}/planner/**", "!$test"]
          deny:
            - pkg: github.com/ebbdb/ebb/server

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
