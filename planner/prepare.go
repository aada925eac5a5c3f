package planner

import (
	"context"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/sqltypes"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/parser"
)

// Prepared is a statement that was parsed once. It belongs to the session that made it.
type Prepared struct {
	Text   string
	Params int
	// Columns is nil if there is no result set, or if it is only known by running the statement.
	Columns sql.Schema

	ast ast.Statement
}

// What a connection may keep prepared. The count is MySQL's default for a server.
const maxPrepared, maxPreparedBytes = 16382, 16 << 20

// Keep counts a statement as one that the session holds until Drop, unless it holds too many.
func (s *Session) Keep(p *Prepared) error {
	if s.kept.count >= maxPrepared || s.kept.bytes >= maxPreparedBytes {
		return numbered(1461, "Can't hold more than %d prepared statements, or %d MiB of them: close those no longer used", maxPrepared, maxPreparedBytes>>20)
	}
	s.kept.count, s.kept.bytes = s.kept.count+1, s.kept.bytes+len(p.Text)
	return nil
}

// Drop undoes Keep.
func (s *Session) Drop(p *Prepared) {
	s.kept.count, s.kept.bytes = s.kept.count-1, s.kept.bytes-len(p.Text)
}

// dropNamed reports whether there was a statement of that name.
func (s *Session) dropNamed(name string) bool {
	p := s.prepared[strings.ToLower(name)]
	if p != nil {
		s.Drop(p)
		delete(s.prepared, strings.ToLower(name))
	}
	return p != nil
}

// Prepare checks a statement and describes it.
func (s *Session) Prepare(ctx context.Context, text string) (p *Prepared, err error) {
	_, err = s.command(ctx, text, func(ctx *sql.Context) (Result, error) {
		s.ClearWarnings()
		p, err = s.prepare(ctx, text)
		return Result{}, err
	})
	return p, err
}

func (s *Session) prepare(ctx *sql.Context, text string) (*Prepared, error) {
	parsed, err := s.parse(ctx, text, false)
	if err != nil {
		return nil, err
	}
	stmt, text := parsed.Statement, parsed.Text
	p := &Prepared{Text: text, ast: stmt, Params: parsed.Params}
	switch stmt := stmt.(type) {
	case nil:
		return p, nil
	case *ast.Prepare, *ast.Execute, *ast.Deallocate:
		return nil, sql.ErrUnsupportedPreparedStatement.New()
	case *ast.DDL:
		if stmt.EventSpec != nil || stmt.ProcedureSpec != nil {
			return nil, sql.ErrUnsupportedPreparedStatement.New()
		}
	}
	st := s.newStatement(request{text: text, ast: stmt})
	st.catalog, s.statement = s.engine.catalog.Present(), st
	defer func() { s.statement = st.parent }()
	if isStoredCall(stmt) {
		return p, st.authorize(ctx)
	}
	node, err := st.bind(ctx.WithQuery(text))
	if err != nil {
		return nil, err
	}
	if schema := announcedSchema(ctx, node); hasRows(schema) {
		p.Columns = schema
	}
	return p, nil
}

func announcedSchema(ctx *sql.Context, bound sql.Node) sql.Schema {
	switch n := bound.(type) {
	case *plan.InsertInto:
		if len(n.Returning) == 0 {
			return nil
		}
	case *plan.Update:
		if len(n.Returning) == 0 {
			return nil
		}
	case *plan.DeleteFrom:
		if len(n.Returning) == 0 {
			return nil
		}
	case *plan.Call:
		return nil
	}
	if plan.IsDDLNode(bound) {
		return nil
	}
	return bound.Schema(ctx)
}

// ExecutePrepared is Execute for a prepared statement.
func (s *Session) ExecutePrepared(ctx context.Context, p *Prepared, args []sqltypes.Value, out Sink) (Result, error) {
	return s.command(ctx, p.Text, func(ctx *sql.Context) (Result, error) {
		if result, done, err := s.runCached(ctx, p.Text, args, out); done {
			return result, err
		}
		values := make([]sql.Expression, len(args))
		for i, arg := range args {
			var err error
			if values[i], err = literalOf(ctx, arg); err != nil {
				return Result{}, err
			}
		}
		return s.runPrepared(ctx, p, values, out)
	})
}

func (s *Session) runPrepared(ctx *sql.Context, p *Prepared, values []sql.Expression, out Sink) (Result, error) {
	if len(values) != p.Params {
		return Result{}, errArguments(p.Params, len(values))
	}
	bindings := make(map[string]sql.Expression, len(values))
	for i, value := range values {
		bindings["v"+strconv.Itoa(i+1)] = value
	}
	return s.run(ctx, request{text: p.Text, ast: p.ast, bindings: bindings}, out)
}

// literalOf types a parameter as the same value would be typed in a statement's text.
func literalOf(ctx *sql.Context, arg sqltypes.Value) (sql.Expression, error) {
	text := arg.ToString()
	switch typ := arg.Type(); {
	case arg.IsNull():
		return expression.NewLiteral(nil, types.Null), nil
	case sqltypes.IsIntegral(typ):
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return expression.NewLiteral(n, types.Int64), nil
		}
		n, err := strconv.ParseUint(text, 10, 64)
		return expression.NewLiteral(n, types.Uint64), err
	case sqltypes.IsFloat(typ):
		f, err := strconv.ParseFloat(text, 64)
		return expression.NewLiteral(f, types.Float64), err
	case typ == sqltypes.Decimal && len(text) > parser.MaxNumberLength:
		return nil, parser.ErrLongNumber
	case typ == sqltypes.Decimal:
		d, _, err := apd.NewFromString(text)
		if err != nil || d.Form != apd.Finite {
			return nil, sql.ErrInvalidValue.New(text, "decimal")
		}
		scale := min(max(-int64(d.Exponent), 0), types.DecimalTypeMaxScale)
		// The precision is MySQL's, and does what keepDecimals does.
		return expression.NewLiteral(d, types.CreateLiteralDecimalType(types.DecimalTypeMaxPrecision, uint8(scale))), nil
	case typ == sqltypes.Blob, !utf8.ValidString(text):
		return expression.NewLiteral([]byte(text), types.LongBlob), nil
	}
	return expression.NewLiteral(text, types.CreateLongText(ctx.GetCollation())), nil
}

// runNamed runs PREPARE, EXECUTE and DEALLOCATE.
func (s *Session) runNamed(ctx *sql.Context, stmt ast.Statement, out Sink) (Result, error) {
	switch stmt := stmt.(type) {
	case *ast.Prepare:
		return s.prepareNamed(ctx, stmt)
	case *ast.Execute:
		p := s.prepared[strings.ToLower(stmt.Name)]
		if p == nil {
			return Result{}, sql.ErrUnknownPreparedStatement.New(stmt.Name)
		}
		values := make([]sql.Expression, len(stmt.VarList))
		for i, name := range stmt.VarList {
			typ, value, err := s.GetUserVariable(ctx, strings.TrimPrefix(name, "@"))
			if err != nil {
				return Result{}, err
			}
			if value == nil {
				typ = types.Null
			}
			values[i] = expression.NewLiteral(value, typ)
		}
		return s.runPrepared(ctx, p, values, out)
	}
	name := stmt.(*ast.Deallocate).Name
	if !s.dropNamed(name) {
		return Result{}, sql.ErrUnknownPreparedStatement.New(name)
	}
	return Result{ok: &types.OkResult{}}, nil
}

func (s *Session) prepareNamed(ctx *sql.Context, stmt *ast.Prepare) (Result, error) {
	name, text := strings.ToLower(stmt.Name), stmt.Expr
	s.dropNamed(name)
	if variable, ok := strings.CutPrefix(text, "@"); ok {
		typ, value, err := s.GetUserVariable(ctx, variable)
		if text = "NULL"; err == nil && value != nil {
			text, _, err = types.ConvertToCollatedString(ctx, value, typ)
		}
		if err != nil {
			return Result{}, err
		}
	}
	p, err := s.prepare(ctx, text)
	if err == nil {
		err = s.Keep(p)
	}
	if err != nil {
		return Result{}, err
	}
	if s.prepared == nil {
		s.prepared = map[string]*Prepared{}
	}
	s.prepared[name] = p
	info := plan.PrepareInfo{}
	return Result{Info: info.String(), ok: &types.OkResult{Info: info}}, nil
}
