package planner

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/planner/delimited"
	"github.com/ebbdb/ebb/storage"
)

const (
	maxLineBytes = 1 << 30

	errorTooFewFields  = 1261
	errorTooManyFields = 1262
)

// loader reads the file of LOAD DATA. It stands in for go-mysql-server's reader, which takes the
// text NULL for a NULL, and ends a line at a newline that is quoted or escaped.
//
// A line whose values need no judgement it writes itself, if it may. Any other it gives to the
// general path's INSERT, which pulls rows from it, so that the lines are still written in order.
type loader struct {
	*plan.LoadData
	file    io.ReadCloser
	reader  *delimited.Reader
	charset sql.CharacterSetID
	// targets has for each field its column, or -1 if it goes to the variable of that name.
	targets []int
	names   []string
	// order has the columns of the rows that INSERT expects.
	order   []int
	lenient bool
	strict  bool // see strictLoadVariable
	line    int

	direct *insertion // nil if every line takes the general path
	row    storage.Row
}

// load runs LOAD DATA.
func (st *statement) load(ctx *sql.Context, node sql.Node, out Sink) (result Result, err error) {
	l := &loader{strict: variable[int8](ctx, strictLoadVariable) != 0}
	eachNode(ctx, node, func(n sql.Node) {
		insert, ok := n.(*plan.InsertInto)
		if !ok {
			return
		}
		eachNode(ctx, insert.Source, func(n sql.Node) {
			if source, ok := n.(*plan.LoadData); ok {
				// The client cannot be told to stop sending, so MySQL turns a LOCAL file's errors into warnings.
				insert.Ignore = insert.Ignore || source.Local && !insert.IsReplace
				if l.strict {
					insert.Ignore = strings.TrimSpace(st.ast.(*ast.Load).IgnoreOrReplace) == strings.TrimSpace(ast.IgnoreStr)
				}
				err = l.plan(ctx, insert, source, insert == node)
			}
		})
	})
	if err != nil {
		return Result{}, err
	}
	st.loader = l
	schema, rows, err := st.start(ctx, node)
	if err == nil {
		result, err = st.deliver(ctx, schema, rows, out)
	}
	if err != nil && l.strict {
		err = atRow(err, l.line)
	}
	if err != nil || l.direct == nil {
		return result, err
	}
	st.session.path = "bulk"
	l.direct.rows += int(result.Affected)
	return l.direct.result(ctx), nil
}

func (l *loader) plan(ctx *sql.Context, insert *plan.InsertInto, source *plan.LoadData, alone bool) (err error) {
	l.LoadData, l.lenient, l.charset = source, insert.Ignore || source.Local && !l.strict, sql.CharacterSet_utf8mb4
	if l.LinesTerminatedBy == "" {
		l.LinesTerminatedBy = l.FieldsTerminatedBy
	}
	if source.Charset != "" {
		if l.charset, err = sql.ParseCharacterSet(source.Charset); err != nil {
			return err
		}
		if l.charset.Encoder() == nil || l.charset.MaxLength() > 1 && !strings.HasPrefix(l.charset.Name(), "utf8") {
			return errUnsupported("LOAD DATA in the character set " + source.Charset)
		}
	}
	for _, name := range insert.ColumnNames {
		l.order = append(l.order, source.DestSch.IndexOfColName(name))
	}
	for _, name := range statementOf(ctx).ast.(*ast.Load).Columns {
		l.targets = append(l.targets, source.DestSch.IndexOfColName(name.String()))
		l.names = append(l.names, strings.TrimPrefix(name.String(), "@"))
	}
	if len(l.order) == 0 { // No list, or one of variables only.
		for column, c := range source.DestSch {
			if !c.HiddenSystem {
				l.order = append(l.order, column)
			}
		}
	}
	if len(l.targets) == 0 {
		l.targets = l.order
	}
	filler, _ := newRowFiller(ctx, insert)
	if !alone || filler == nil || !slices.Equal(l.order, l.targets) || source.SetExprs != nil || l.charset != sql.CharacterSet_utf8mb4 ||
		variable[int8](ctx, bulkVariable) == 0 {
		return nil
	}
	statementOf(ctx).phase, l.row = running, make(storage.Row, len(filler.codecs))
	eachTable(ctx, insert.Destination, func(t *table) { l.direct, err = filler.begin(ctx, t) })
	return err
}

// open is where the general path starts to read. The guard has checked the file's path.
func (l *loader) open(ctx *sql.Context) (_ sql.RowIter, err error) {
	if l.Local {
		l.file, err = openLocal(ctx, l.File)
	} else if l.file, err = os.Open(l.File); err != nil {
		const errorFileNotFound = 29
		err = mysql.NewSQLError(errorFileNotFound, mysql.SSUnknownSQLState, "%v", err)
	}
	if err != nil {
		return nil, err
	}
	l.reader = delimited.NewReader(l.file, delimited.Format{
		FieldEnd: l.FieldsTerminatedBy, Enclosure: l.FieldsEnclosedBy, Escape: l.FieldsEscapedBy,
		LineStart: l.LinesStartingBy, LineEnd: l.LinesTerminatedBy,
	}, maxLineBytes)
	return l, nil
}

func (l *loader) Close(*sql.Context) error {
	file := l.file
	if l.file = nil; file == nil {
		return nil
	}
	return file.Close()
}

func (l *loader) Next(ctx *sql.Context) (sql.Row, error) {
	for ; l.IgnoreNum > 0; l.IgnoreNum-- {
		if err := l.reader.Skip(); err != nil {
			return nil, err
		}
	}
	for {
		fields, err := l.reader.Read()
		if l.line++; err == nil && l.line%storage.BatchRows == 0 {
			err = ctx.Err()
		}
		if err != nil {
			return nil, err
		}
		if !l.parse(ctx, fields) {
			return l.generalRow(ctx, fields)
		}
		// What a bad key means, such as a warning or a replaced row, is for the general path to say.
		switch err := l.direct.insert(ctx, l.row); {
		case sql.ErrPrimaryKeyViolation.Is(err), sql.ErrUniqueKeyViolation.Is(err), sql.ErrForeignKeyChildViolation.Is(err):
			return l.generalRow(ctx, fields)
		case err != nil:
			return nil, err
		}
	}
}

// parse reports whether it could make the stored row.
func (l *loader) parse(ctx *sql.Context, fields []delimited.Field) bool {
	if l.direct == nil || len(fields) != len(l.targets) {
		return false
	}
	zone := statementOf(ctx).timeZone(ctx)
	for i, column := range l.targets {
		value, ok := storage.Null, true
		if !fields[i].Null {
			if value, ok = l.direct.codecs[column].Parse(fields[i].Text, zone); !ok {
				value, ok = l.direct.storeUnusual(ctx, column, fields[i].Text)
			}
		}
		if l.row[column] = value; !ok {
			return false
		}
	}
	return l.direct.complete(ctx, l.row)
}

func (l *loader) generalRow(ctx *sql.Context, fields []delimited.Field) (_ sql.Row, err error) {
	switch {
	case len(fields) < len(l.targets):
		err = l.complain(ctx, errorTooFewFields, "Row %d doesn't contain data for all columns")
	case len(fields) > len(l.targets):
		err = l.complain(ctx, errorTooManyFields, "Row %d was truncated; it contained more data than there were input columns")
	}
	whole := make(sql.Row, len(l.DestSch))
	for i := 0; i < len(l.targets) && err == nil; i++ {
		var value any
		if i < len(fields) && !fields[i].Null {
			value, err = l.decode(fields[i].Text)
		}
		switch column := l.targets[i]; {
		case err != nil:
		case column < 0 && value == nil:
			err = ctx.SetUserVariable(ctx, l.names[i], nil, types.Null)
		case column < 0:
			err = ctx.SetUserVariable(ctx, l.names[i], value, types.CreateLongText(ctx.GetCollation()))
		case i < len(fields):
			whole[column] = value
		default:
			whole[column], err = l.DestSch[column].Default.Eval(ctx, whole)
		}
	}
	for column := 0; column < len(l.SetExprs) && err == nil; column++ {
		if e := l.SetExprs[column]; e != nil {
			whole[column], err = e.Eval(ctx, whole)
		}
	}
	row := make(sql.Row, len(whole))
	for i, column := range l.order {
		if err == nil && len(l.ColNames) == 0 && len(l.names) > 0 && (l.SetExprs == nil || l.SetExprs[column] == nil) {
			whole[column], err = l.DestSch[column].Default.Eval(ctx, whole) // INSERT expects every column.
		}
		row[i] = whole[column]
	}
	return row, err
}

func (l *loader) decode(text string) (string, error) {
	if l.charset.MaxLength() > 1 || l.charset == sql.CharacterSet_binary {
		return text, nil
	}
	decoded, ok := l.charset.Encoder().Decode([]byte(text))
	if !ok {
		return "", errors.New("the file is not in the character set " + l.charset.Name())
	}
	return string(decoded), nil
}

func (l *loader) complain(ctx *sql.Context, number int, format string) error {
	if !l.lenient && (l.strict || sql.LoadSqlMode(ctx).Strict()) {
		return mysql.NewSQLError(number, "01000", format, l.line)
	}
	ctx.Warn(number, format, l.line)
	return nil
}
