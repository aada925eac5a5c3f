package planner

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"

	grants "github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/folders"
	"github.com/ebbdb/ebb/parser"
)

const (
	codeRegion         = "code_region"
	folderMaxDepth     = "folder_max_depth"
	folderMaxMoveItems = "folder_max_move_items"
	folderCreatorRole  = "folder_creator_role"

	defaultRegion   = "default"
	maxRegionLength = 64
)

func folderVariables() []sql.SystemVariable {
	global := sql.GetMysqlScope(sql.SystemVariableScope_Global)
	limit := func(name string, standard, most int64) sql.SystemVariable {
		return &sql.MysqlSystemVariable{Name: name, Scope: global, Dynamic: true, Default: standard, Type: types.NewSystemIntType(name, 1, most, false)}
	}
	return []sql.SystemVariable{
		limit(folderMaxDepth, 5, 100), limit(folderMaxMoveItems, 100, math.MaxInt32),
		&sql.MysqlSystemVariable{
			Name: folderCreatorRole, Scope: global, Dynamic: true, Default: "",
			Type: types.NewSystemEnumType(folderCreatorRole, append([]string{""}, folders.RoleNames...)...),
		},
		&sql.MysqlSystemVariable{
			Name: codeRegion, Scope: sql.GetMysqlScope(sql.SystemVariableScope_Both), Dynamic: true, Default: defaultRegion,
			Type: types.NewSystemStringType(codeRegion),
		},
	}
}

func globalVariable[T any](name string) T {
	_, value, _ := sql.SystemVariables.GetGlobal(name)
	typed, _ := value.(T)
	return typed
}

func roleNamed(name string) folders.Role {
	return folders.Role(max(slices.Index(folders.RoleNames, strings.ToUpper(name)), 0))
}

func init() {
	changesFolders(func(f *folderCall, s *parser.CreateFolder) func() error {
		path := f.text(&s.Path)
		if s.Team {
			return func() error { return f.CreateTeam(path) }
		}
		return func() error { return f.Create(path, folders.Folder, "", false) }
	})
	changesFolders(func(f *folderCall, s *parser.CreateFile) func() error {
		kind := folders.Kind(slices.Index(folders.KindNames, strings.ToUpper(strings.Join(s.Kind, " "))))
		path, content := f.text(&s.Path), f.text(&s.Content)
		if after := f.number(s.After); after != nil && s.OrReplace {
			return func() error { return f.Replace(path, kind, content, *after) }
		} else if after != nil {
			return func() error { return numbered(mysql.ERWrongUsage, "AFTER VERSION needs OR REPLACE") }
		}
		return func() error { return f.Create(path, kind, content, s.OrReplace) }
	})
	changesFolders(func(f *folderCall, s *parser.MoveItem) func() error {
		from, to := f.text(&s.Item.Path), f.text(&s.To)
		return func() error { return f.Move(from, to, s.Item.Folder) }
	})
	changesFolders(func(f *folderCall, s *parser.DropItem) func() error {
		path := f.text(&s.Item.Path)
		return func() error { return f.Drop(path, s.Item.Folder, s.Cascade) }
	})
	changesFolders(func(f *folderCall, s *parser.UndropItem) func() error {
		path, newName := f.text(&s.Item.Path), (*string)(nil)
		if s.NewName != nil {
			newName = new(f.text(s.NewName))
		}
		return func() error { return f.Undrop(path, s.Item.Folder, s.FailSafe, newName) }
	})
	changesFolders(func(f *folderCall, s *parser.GrantOnItem) func() error {
		return f.forEach(s.To, (*folders.Request).Grant, s.Item, s.Role)
	})
	changesFolders(func(f *folderCall, s *parser.RevokeOnItem) func() error {
		return f.forEach(s.From, (*folders.Request).Revoke, s.Item, s.Role)
	})
}

// checkTeamsKeepAdmins comes before accounts are dropped. It tells nothing to a user who may drop none.
func checkTeamsKeepAdmins(ctx *sql.Context, accounts []parser.Account) error {
	if SessionOf(ctx).Acting().On(grants.Object{})&(grants.CreateUser|grants.DropRole) == 0 {
		return nil
	}
	f := &folderCall{ctx: ctx}
	if err := f.start(); err != nil {
		return err
	}
	return f.RequireOtherAdmins(accounts)
}

// folderCall is a statement about files and folders.
type folderCall struct {
	*folders.Request
	ctx  *sql.Context
	args []sql.Expression
	// err is the first operand that had no good value.
	err error
}

// changesFolders is handle for a change. operands reads the operands, and returns the change, which is made if they are all good.
func changesFolders[T parser.Statement](operands func(*folderCall, T) func() error) {
	handle(changes, nil, func(ctx *sql.Context, stmt T, args []sql.Expression) (sql.RowIter, error) {
		s := SessionOf(ctx)
		if err := s.checkWritable(ctx); err != nil {
			return nil, err
		}
		s.transaction(ctx)
		f := &folderCall{ctx: ctx, args: args}
		change := operands(f, stmt)
		if err := f.start(); err != nil {
			return nil, err
		}
		return nil, change()
	})
}

// start makes the Request, unless an operand was bad. A read outside a transaction starts none.
func (f *folderCall) start() error {
	st := statementOf(f.ctx)
	e, login := st.session.engine, st.session.Acting()
	switch {
	case f.err != nil:
		return f.err
	case login == nil:
		return errUnsupported("folders in a session without a login")
	}
	caller := folders.Caller{
		Region: strings.ToLower(cmp.Or(variable[string](f.ctx, codeRegion), defaultRegion)), Zone: st.timeZone(f.ctx),
		Principals: login.Principals(), Administrator: login.On(grants.Object{})&grants.Super != 0, Accounts: e.config.Accounts.All(),
		MaxDepth: int(globalVariable[int64](folderMaxDepth)), MaxMoveItems: int(globalVariable[int64](folderMaxMoveItems)),
		CreatorRole: roleNamed(globalVariable[string](folderCreatorRole)), Window: st.catalog.Window(&catalog.Database{}, nil),
	}
	switch {
	case len(caller.Principals) == 0:
		return numbered(mysql.ERAccessDeniedError, "The account %s was dropped or renamed; connect again", login.Account)
	case len(caller.Region) > maxRegionLength:
		return numbered(mysql.ERWrongValueForVar, "A region's name has at most %d bytes; SET %s to another", maxRegionLength, codeRegion)
	case st.session.tx != nil:
		caller.Tx = st.session.tx.Tx
	default:
		caller.Tx = e.store.Begin()
		st.cleanups = append(st.cleanups, caller.Tx.Rollback)
	}
	f.Request = e.folders.Request(f.ctx, caller)
	return nil
}

func (f *folderCall) value(o *parser.Operand, as sql.Type) any {
	var value any
	err := errUnsupported("a subquery here; put its result in a variable")
	if arg := f.args[o.Expr.Child]; !contains[*plan.Subquery](f.ctx, arg) {
		value, err = arg.Eval(f.ctx, nil)
	}
	if err == nil && value == nil {
		err = numbered(mysql.ERWrongArguments, "A path, a content or a number cannot be NULL")
	}
	if err == nil {
		value, _, err = as.Convert(f.ctx, value)
	}
	f.err = cmp.Or(f.err, err)
	return value
}

// text is empty for an operand that was left out.
func (f *folderCall) text(o *parser.Operand) string {
	if o == nil {
		return ""
	}
	text, _ := f.value(o, types.LongBlob).([]byte)
	return string(text)
}

// number is nil for an operand that was left out.
func (f *folderCall) number(o *parser.Operand) *int64 {
	if o == nil {
		return nil
	}
	n, _ := f.value(o, wholeNumber{types.Int64}).(int64)
	return &n
}

type grantChange func(r *folders.Request, path string, folder bool, role folders.Role, account grants.Name) error

func (f *folderCall) forEach(accounts []parser.Account, change grantChange, item parser.Item, role string) func() error {
	path := f.text(&item.Path)
	return func() error {
		for _, account := range accounts {
			// Each has a Request of its own, which sees the writes of those before.
			if err := f.start(); err != nil {
				return err
			}
			if err := change(f.Request, path, item.Folder, roleNamed(role), account); err != nil {
				return err
			}
		}
		return nil
	}
}
