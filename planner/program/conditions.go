package program

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"
)

// condition is what a handler catches. One field is set.
type condition struct {
	number int
	state  string
	class  ast.DeclareHandlerConditionValue
}

// warning is a condition that ends nothing if no handler catches it.
type warning struct{ *mysql.SQLError }

func classOf(state string) ast.DeclareHandlerConditionValue {
	switch {
	case strings.HasPrefix(state, "01"):
		return ast.DeclareHandlerCondition_SqlWarning
	case strings.HasPrefix(state, "02"):
		return ast.DeclareHandlerCondition_NotFound
	}
	return ast.DeclareHandlerCondition_SqlException
}

type handler struct {
	catches condition
	exits   bool
	body    step
}

func (c *compiler) explicit(number *ast.SQLVal, state string) condition {
	if number != nil {
		n, err := strconv.Atoi(string(number.Val))
		if err != nil || n == 0 {
			c.fail(failure(1525, "HY000", "Incorrect CONDITION value: '%s'", number.Val))
		}
		return condition{number: n}
	}
	if len(state) != len("45000") || strings.HasPrefix(state, "00") {
		c.fail(failure(1407, "42000", "Bad SQLSTATE: '%s'", state))
	}
	return condition{state: state}
}

func (c *compiler) declareCondition(d *ast.DeclareCondition) {
	name := strings.ToLower(d.Name)
	if _, taken := c.scope.conditions[name]; taken {
		c.fail(sql.ErrDeclareConditionDuplicate.New(d.Name))
	}
	c.scope.conditions[name] = c.explicit(d.MysqlErrorCode, d.SqlStateValue)
}

func (c *compiler) named(name string) condition {
	found, ok := find(c.scope, name, func(s *scope) map[string]condition { return s.conditions })
	if !ok {
		c.fail(sql.ErrDeclareConditionNotFound.New(name))
	}
	return found
}

func (c *compiler) declareHandler(d *ast.DeclareHandler) {
	if d.Action == ast.DeclareHandlerAction_Undo {
		c.fail(sql.ErrDeclareHandlerUndo.New())
	}
	// The body sees its block's names, but not its handlers, nor any label.
	block, labels := c.scope, c.labels
	names := *block
	names.handlers = nil
	c.scope, c.labels = &names, nil
	body := c.statement(d.Statement)
	c.scope, c.labels = block, labels
	for _, value := range d.ConditionValues {
		catches := condition{class: value.ValueType}
		switch value.ValueType { //nolint:exhaustive // The others are classes.
		case ast.DeclareHandlerCondition_MysqlErrorCode, ast.DeclareHandlerCondition_SqlState:
			catches = c.explicit(value.MysqlErrorCode, value.String)
		case ast.DeclareHandlerCondition_ConditionName:
			catches = c.named(value.String)
		}
		if block.handlerOf(catches) != nil {
			c.fail(sql.ErrDeclareHandlerDuplicate.New())
		}
		block.handlers = append(block.handlers, &handler{catches, d.Action == ast.DeclareHandlerAction_Exit, body})
	}
}

func (s *scope) handlerOf(wanted condition) *handler {
	if i := slices.IndexFunc(s.handlers, func(h *handler) bool { return h.catches == wanted }); i >= 0 {
		return s.handlers[i]
	}
	return nil
}

// guarded hands a step's errors to the handlers in scope.
func (c *compiler) guarded(run step) step {
	scope := c.scope
	return func(f *frame) error { return scope.raise(f, run(f)) }
}

// raise runs the innermost and most specific handler for err, which may be nil. It returns nil if
// the program goes on with the next statement.
func (s *scope) raise(f *frame, err error) error {
	if err == nil {
		return nil
	}
	mild, isWarning := errors.AsType[warning](err)
	raised := mild.SQLError
	if !isWarning {
		if raised = f.host.Condition(err); raised == nil {
			return err
		}
	}
	for ; s != nil; s = s.outer {
		for _, wanted := range []condition{{number: raised.Num}, {state: raised.State}, {class: classOf(raised.State)}} {
			if h := s.handlerOf(wanted); h != nil {
				return h.run(f, raised, s.exit)
			}
		}
	}
	if isWarning {
		f.ctx.Warn(raised.Num, "%s", raised.Message)
		return nil
	}
	return err
}

func (h *handler) run(f *frame, raised *mysql.SQLError, exit *jump) error {
	defer func(outer *mysql.SQLError) { f.handling = outer }(f.handling)
	f.handling = raised
	if err := h.body(f); err != nil || !h.exits {
		return err
	}
	return exit
}

// unhandled is what SIGNAL says unless it is told more.
var unhandled = map[ast.DeclareHandlerConditionValue]mysql.SQLError{
	ast.DeclareHandlerCondition_SqlWarning:   {Num: 1642, Message: "Unhandled user-defined warning condition"},
	ast.DeclareHandlerCondition_NotFound:     {Num: 1643, Message: "Unhandled user-defined not found condition"},
	ast.DeclareHandlerCondition_SqlException: {Num: 1644, Message: "Unhandled user-defined exception condition"},
}

func (c *compiler) signal(s *ast.Signal, again bool) step {
	var state string
	if s.ConditionName != "" {
		if state = c.named(s.ConditionName).state; state == "" {
			c.fail(sql.ErrSignalOnlySqlState.New())
		}
	} else if s.SqlStateValue != "" || !again {
		state = c.explicit(nil, s.SqlStateValue).state
	}
	items := map[ast.SignalConditionItemName]evaluator{}
	for _, item := range s.Info {
		if items[item.ConditionItemName] != nil {
			c.fail(failure(1641, "42000", "Duplicate condition information item '%s'", item.ConditionItemName))
		}
		items[item.ConditionItemName] = c.expression(item.Value)
	}
	return func(f *frame) error {
		raised := unhandled[classOf(state)]
		switch {
		case !again:
		case f.handling == nil:
			return failure(1645, "0K000", "RESIGNAL when handler not active")
		case state == "":
			raised = *f.handling
		default:
			raised.Message = f.handling.Message
		}
		if state != "" {
			raised.State = state
		}
		if err := describe(f, &raised, items); err != nil {
			return err
		}
		if classOf(raised.State) == ast.DeclareHandlerCondition_SqlWarning {
			return warning{&raised}
		}
		return &raised
	}
}

// describe sets the items of a condition that a client gets.
func describe(f *frame, raised *mysql.SQLError, items map[ast.SignalConditionItemName]evaluator) error {
	for name, evaluate := range items {
		value, from, err := evaluate(f)
		if err != nil {
			return err
		}
		text, _, err := types.ConvertToCollatedString(f.ctx, value, from)
		valid := value != nil && err == nil
		switch name {
		case ast.SignalConditionItemName_MessageText:
			raised.Message = text
		case ast.SignalConditionItemName_MysqlErrno:
			raised.Num, err = strconv.Atoi(text)
			valid = err == nil && raised.Num > 0 && raised.Num <= 0xffff
		}
		if !valid {
			return sql.ErrInvalidSystemVariableValue.New(strings.ToUpper(string(name)), value)
		}
	}
	return nil
}
