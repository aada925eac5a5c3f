package planner

import (
	"errors"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/folders"
	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/planner/system"
)

func init() {
	text := func(name string) system.Column { return system.Column{Name: name, Type: system.Text} }
	word := func(name string) system.Column { return system.Column{Name: name, Type: system.Word} }
	number := func(name string) system.Column { return system.Column{Name: name, Type: system.Number} }
	instant := func(name string) system.Column { return system.Column{Name: name, Type: system.Timestamp} }
	showsFolders(showFiles, word("name"), word("kind"), word("owner"), instant("updated_at"), text("path"), word("role"))
	showsFolders(showDroppedFiles, text("path"), word("kind"), instant("dropped_at"), instant("recoverable_until"), word("state"), instant("erased_at"))
	showsFolders(showFile, text("path"), word("kind"), number("version"), text("content"))
	showsFolders(showFileVersions, number("version"), word("author"), instant("saved_at"), number("bytes"))
	showsFolders(showItemGrants, text("grantee"), word("role"), text("granted_on"))
	// statement.runFile runs it. The plan only carries the operands.
	handle(calls, nil, func(*sql.Context, *parser.RunFile, []sql.Expression) (sql.RowIter, error) {
		return nil, errUnsupported("RUN FILE inside another statement")
	})
	addFunctions(sql.Function0{Name: "home_folder", Fn: func(*sql.Context) sql.Expression {
		return &sessionCall{name: "home_folder", typ: types.LongText, eval: func(ctx *sql.Context, _ []any) (any, error) {
			f := &folderCall{ctx: ctx}
			if err := f.start(); err != nil {
				return nil, err
			}
			return f.Home(), nil
		}}
	}})
}

func showsFolders[T parser.Statement](show func(*folderCall, T, system.Reading) ([]sql.Row, error), columns ...system.Column) {
	handle(describes, system.Schema("", "", columns...), func(ctx *sql.Context, stmt T, args []sql.Expression) (sql.RowIter, error) {
		r, err := system.Read(ctx)
		if err != nil {
			return nil, err
		}
		rows, err := show(&folderCall{ctx: ctx, args: args}, stmt, r)
		return sql.RowsToRowIter(rows...), err
	})
}

func rowsOf[T any](list []T, row func(T) sql.Row) []sql.Row {
	rows := make([]sql.Row, len(list))
	for i, element := range list {
		rows[i] = row(element)
	}
	return rows
}

func showFiles(f *folderCall, s *parser.ShowFiles, r system.Reading) ([]sql.Row, error) {
	path, after, limit := f.text(s.In), f.text(s.After), f.number(s.Limit)
	if err := f.start(); err != nil {
		return nil, err
	}
	if s.In == nil {
		path = f.Home()
	}
	if limit == nil {
		limit = new(int64(folders.NoLimit))
	} else if *limit < 0 {
		return nil, numbered(mysql.ERWrongArguments, "LIMIT cannot be negative")
	}
	list, err := f.List(path, after, int(*limit))
	return rowsOf(list, func(e folders.Entry) sql.Row {
		return sql.Row{e.Name, e.Kind.String(), e.Owner, r.Time(e.Updated), e.Path, e.Role.String()}
	}), err
}

func showDroppedFiles(f *folderCall, _ *parser.ShowDroppedFiles, r system.Reading) ([]sql.Row, error) {
	if err := f.start(); err != nil {
		return nil, err
	}
	list, err := f.Dropped()
	return rowsOf(list, func(d folders.Dropped) sql.Row {
		return sql.Row{d.Path, d.Kind.String(), r.Time(d.At), r.Time(d.Until), string(d.State), r.Time(d.ErasureAt)}
	}), err
}

func (f *folderCall) read(pathOperand, versionOperand *parser.Operand) (folders.File, error) {
	path, version := f.text(pathOperand), f.number(versionOperand)
	if err := f.start(); err != nil {
		return folders.File{}, err
	}
	return f.Read(path, version)
}

func showFile(f *folderCall, s *parser.ShowFile, _ system.Reading) ([]sql.Row, error) {
	file, err := f.read(&s.Path, s.Version)
	return []sql.Row{{file.Path, file.Kind.String(), file.Version, file.Content}}, err
}

func showFileVersions(f *folderCall, s *parser.ShowFileVersions, r system.Reading) ([]sql.Row, error) {
	path := f.text(&s.Path)
	if err := f.start(); err != nil {
		return nil, err
	}
	list, err := f.Versions(path)
	return rowsOf(list, func(v folders.Version) sql.Row { return sql.Row{v.Number, v.Author, r.Time(v.Saved), v.Bytes} }), err
}

func showItemGrants(f *folderCall, s *parser.ShowItemGrants, _ system.Reading) ([]sql.Row, error) {
	path := f.text(&s.Item.Path)
	if err := f.start(); err != nil {
		return nil, err
	}
	list, err := f.Grants(path, s.Item.Folder)
	return rowsOf(list, func(g folders.Granted) sql.Row {
		return sql.Row{strings.TrimSuffix(g.Grantee.User+"@"+g.Grantee.Host, "@%"), g.Role.String(), g.On}
	}), err
}

// runFile runs a file's statements as if the client had sent them, once all of them parse.
func (st *statement) runFile(ctx *sql.Context, stmt *parser.RunFile, out Sink) (Result, error) {
	if s := st.session; s.definer != nil && s.Login != nil && s.definer.Account != s.Login.Account {
		return Result{}, numbered(1227, "RUN FILE runs with its caller's privileges, so it cannot stand in another account's routine; use SQL SECURITY INVOKER")
	}
	node, err := st.bind(ctx)
	if err != nil {
		return Result{}, err
	}
	file, err := (&folderCall{ctx: ctx, args: node.(*ownNode).args}).read(&stmt.Path, stmt.Version)
	if err != nil {
		return Result{}, err
	}
	requests, err := st.session.parseFile(ctx, file)
	if err != nil {
		return Result{}, err
	} else if len(requests) == 0 {
		ctx.Warn(1065, "The file holds no SQL to run")
		return Result{}, nil
	}
	st.phase, st.answered = running, true // What the file has committed cannot be tried again.
	h, last := &host{session: st.session, out: out}, len(requests)-1
	for _, r := range requests[:last] {
		if err := h.Execute(ctx, r.ast, r.text); err != nil {
			return Result{}, err
		}
	}
	return h.run(ctx, requests[last], out)
}

func (s *Session) parseFile(ctx *sql.Context, file folders.File) (requests []request, err error) {
	scripts, err := file.Scripts()
	var statements []string
	for _, script := range scripts {
		statements = append(statements, parser.Split(script)...)
	}
	for _, rest := range statements {
		for strings.TrimSpace(rest) != "" {
			parsed, err := s.engine.parser.first(ctx, rest, true, sql.LoadSqlMode(ctx).ParserOptions())
			if err == nil {
				requests = append(requests, request{text: parsed.Text, ast: parsed.Statement})
			} else if !errors.Is(err, ast.ErrEmpty) {
				return nil, err
			}
			rest = parsed.Rest
		}
	}
	return requests, err
}
