package planner

import (
	"cmp"
	"io"
	"os"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
	"github.com/dolthub/go-mysql-server/sql/types"

	grants "github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/parser"
)

func init() {
	changesAccounts[*parser.CreateUser]()
	changesAccounts[*parser.AlterUser]()
	changesAccounts[*parser.SetPassword]()
	changesAccounts[*parser.RenameUser]()
	changesAccounts[*parser.CreateRole]()
	changesAccounts[*parser.DropAccounts]()
	changesAccounts[*parser.Grant]()
	changesAccounts[*parser.Revoke]()
	changesAccounts[*parser.GrantRoles]()
	changesAccounts[*parser.RevokeRoles]()
	changesAccounts[*parser.SetDefaultRole]()
	handleAccounts(describes, "", setRole)
	handleAccounts(describes, "Grants", func(_ *sql.Context, s *Session, stmt *parser.ShowGrants) ([]string, error) {
		return s.engine.config.Accounts.ShowGrants(s.Acting(), stmt)
	})
	handleAccounts(describes, "CREATE USER", func(_ *sql.Context, s *Session, stmt *parser.ShowCreateUser) ([]string, error) {
		line, err := s.engine.config.Accounts.ShowCreateUser(s.Acting(), stmt.Account)
		return []string{line}, err
	})
	addFunctions(
		loginFunction("current_user", currentUser),
		sql.NewFunction0("session_user", function.NewUser), sql.NewFunction0("system_user", function.NewUser),
		loginFunction("current_role", currentRole),
		sql.Function1{Name: "load_file", Fn: func(_ *sql.Context, path sql.Expression) sql.Expression {
			return &sessionCall{"load_file", types.LongBlob, []sql.Expression{path}, loadFile}
		}},
	)
}

// handleAccounts is handle for a statement that needs accounts, and whose result is one column of text if it has a title.
func handleAccounts[T parser.Statement](k kind, title string, run func(*sql.Context, *Session, T) ([]string, error)) {
	var schema sql.Schema
	if title != "" {
		schema = sql.Schema{{Name: title, Type: types.Text}}
	}
	handle(k, schema, func(ctx *sql.Context, stmt T, _ []sql.Expression) (sql.RowIter, error) {
		s := SessionOf(ctx)
		if s.Login == nil {
			return nil, errUnsupported("accounts in a session without a login")
		}
		lines, err := run(ctx, s, stmt)
		if err != nil || schema == nil {
			return nil, err
		}
		rows := make([]sql.Row, len(lines))
		for i, line := range lines {
			rows[i] = sql.Row{line}
		}
		return sql.RowsToRowIter(rows...), nil
	})
}

func changesAccounts[T parser.Statement]() {
	handleAccounts(defines, "", func(ctx *sql.Context, s *Session, stmt T) ([]string, error) {
		if drop, ok := parser.Statement(stmt).(*parser.DropAccounts); ok {
			if err := checkTeamsKeepAdmins(ctx, drop.Accounts); err != nil {
				return nil, err
			}
		}
		return nil, s.engine.config.Accounts.Apply(s.Acting(), ctx.GetCurrentDatabase(), stmt)
	})
}

func setRole(_ *sql.Context, s *Session, stmt *parser.SetRole) ([]string, error) {
	return nil, s.Acting().SetRoles(stmt.Roles)
}

func currentUser(ctx *sql.Context) string {
	if login := grants.Acting(ctx); login != nil {
		return login.Account.User + "@" + login.Account.Host
	}
	return ctx.Client().User + "@" + ctx.Client().Address
}

func currentRole(ctx *sql.Context) string {
	var names []string
	if login := grants.Acting(ctx); login != nil {
		for _, role := range login.ActiveRoles() {
			names = append(names, role.String())
		}
	}
	return cmp.Or(strings.Join(names, ","), "NONE")
}

func loginFunction(name string, value func(*sql.Context) string) sql.Function {
	return sql.Function0{Name: name, Fn: func(*sql.Context) sql.Expression {
		return &sessionCall{name: name, typ: types.LongText, eval: func(ctx *sql.Context, _ []any) (any, error) { return value(ctx), nil }}
	}}
}

// loadFile gives NULL for a file that may not or cannot be read, or is too large, as MySQL does.
func loadFile(ctx *sql.Context, args []any) (any, error) {
	path, ok := args[0].(string)
	if !ok || grants.Acting(ctx).RequireFile(SessionOf(ctx).engine.config.FileDir, path) != nil {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, nil
	}
	limit, _, _ := types.Int64.Convert(ctx, variable[any](ctx, "max_allowed_packet"))
	most, _ := limit.(int64)
	data, err := io.ReadAll(io.LimitReader(file, most+1))
	if err != nil || int64(len(data)) > most {
		return nil, file.Close()
	}
	return data, file.Close()
}

// sessionCall is a function whose value depends on who asks.
type sessionCall struct {
	name string
	typ  sql.Type
	args []sql.Expression
	eval func(*sql.Context, []any) (any, error)
}

var _ sql.NonDeterministicExpression = (*sessionCall)(nil)

func (c *sessionCall) Resolved() bool               { return true }
func (c *sessionCall) IsNonDeterministic() bool     { return true }
func (c *sessionCall) FunctionName() string         { return c.name }
func (c *sessionCall) Description() string          { return "depends on the session." }
func (c *sessionCall) Type(*sql.Context) sql.Type   { return c.typ }
func (c *sessionCall) IsNullable(*sql.Context) bool { return len(c.args) > 0 }
func (c *sessionCall) Children() []sql.Expression   { return c.args }

func (c *sessionCall) String() string {
	args := make([]string, len(c.args))
	for i, arg := range c.args {
		args[i] = arg.String()
	}
	return c.name + "(" + strings.Join(args, ", ") + ")"
}

func (c *sessionCall) WithChildren(_ *sql.Context, args ...sql.Expression) (sql.Expression, error) {
	return &sessionCall{c.name, c.typ, args, c.eval}, nil
}

func (c *sessionCall) Eval(ctx *sql.Context, row sql.Row) (_ any, err error) {
	values := make([]any, len(c.args))
	for i, arg := range c.args {
		if values[i], err = arg.Eval(ctx, row); err != nil {
			return nil, err
		}
	}
	return c.eval(ctx, values)
}
