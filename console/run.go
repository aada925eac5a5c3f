package console

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
	"unicode/utf8"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"
	"github.com/dolthub/vitess/go/sqltypes"

	"github.com/ebbdb/ebb/planner"
	"github.com/ebbdb/ebb/server"
)

// What one answer may hold. Rows beyond that are only counted, as stopping a statement would undo it.
const (
	maxRows        = 50_000
	maxAnswerBytes = 32 << 20
	// cellBytes and columnBytes are about what each costs besides its text.
	cellBytes, columnBytes = 24, 256
)

// order is SQL to run in a session of its own. With Args it is one statement, and otherwise a script.
type order struct {
	SQL                    string
	Args                   []string
	Database, Region, AsOf string
}

type answer struct {
	Results []*result `json:"results"`
	// Error ended the script. What came before it stands.
	Error    *failure `json:"error,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// Database is the current one, at the end.
	Database string  `json:"database"`
	Seconds  float64 `json:"seconds"`
	Affected uint64  `json:"affected"`

	session *server.Session
	schema  sql.Schema
	open    *result
	bytes   int
}

type result struct {
	Columns []column    `json:"columns"`
	Rows    [][]*string `json:"rows"`
	// Count includes the rows that were left out.
	Count int64 `json:"count"`
}

type column struct {
	Name    string `json:"name"`
	Numeric bool   `json:"numeric"`
}

// serveRun stops the statement when the browser hangs up, which is how the page cancels.
func serveRun(w http.ResponseWriter, r *http.Request, visitor server.Visitor) {
	var o order
	if !readJSON(w, r, server.MaxStatementBytes(), &o) {
		return
	}
	ctx, hangUp := context.WithCancel(r.Context())
	defer hangUp()
	a, err := run(ctx, hangUp, visitor, o)
	switch {
	case errors.Is(err, server.ErrLoginEnded):
		refuse(w, http.StatusUnauthorized, err)
	case err != nil:
		refuse(w, http.StatusServiceUnavailable, err)
	default:
		writeJSON(w, http.StatusOK, a)
	}
}

func run(ctx context.Context, hangUp func(), visitor server.Visitor, o order) (*answer, error) {
	s, err := visitor.Connect(hangUp)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	a, start := &answer{session: s, Results: []*result{}}, time.Now()
	switch err = a.settle(ctx, o); {
	case err != nil:
	case o.Args == nil:
		err = s.RunScript(ctx, o.SQL, a, a.finish)
	default:
		var outcome planner.Result
		if outcome, err = s.RunWith(ctx, o.SQL, o.Args, a); err == nil {
			a.finish(outcome)
		}
	}
	if a.open != nil { // Half a result must not pass for a whole one.
		a.Results = a.Results[:len(a.Results)-1]
	}
	if s.Status()&mysql.ServerInTransaction != 0 {
		a.Warnings = append(a.Warnings, "The transaction was still open at the end, and was rolled back. Put its COMMIT in the same run.")
	}
	a.Error, a.Database, a.Seconds = failureOf(err), s.GetCurrentDatabase(), time.Since(start).Seconds()
	return a, nil
}

// settle gives the session the page's settings.
func (a *answer) settle(ctx context.Context, o order) error {
	for variable, value := range map[string]string{"autocommit": "ON", "code_region": o.Region, "system_time_as_of": o.AsOf} {
		if value != "" {
			if _, err := a.session.RunWith(ctx, "SET "+variable+" = ?", []string{value}, a); err != nil {
				return err
			}
		}
	}
	if o.Database == "" {
		return nil
	}
	return a.session.SelectDatabase(ctx, o.Database)
}

func (a *answer) finish(outcome planner.Result) {
	const maxWarnings = 20
	a.More()
	a.Affected += outcome.Affected
	for _, warning := range a.session.Warnings() {
		if len(a.Warnings) < maxWarnings {
			a.Warnings = append(a.Warnings, warning.Message)
		}
	}
}

var _ planner.MultiSink = (*answer)(nil)

// Columns implements planner.Sink.
func (a *answer) Columns(_ *sql.Context, schema sql.Schema) error {
	if a.bytes += columnBytes * len(schema); a.bytes > 2*maxAnswerBytes {
		return errors.New("the script gives more results than the console can show; use a MySQL client")
	}
	a.schema, a.open = schema, &result{Rows: [][]*string{}}
	for _, c := range schema {
		t := c.Type.Type()
		a.open.Columns = append(a.open.Columns, column{c.Name, sqltypes.IsIntegral(t) || sqltypes.IsFloat(t) || t == sqltypes.Decimal})
	}
	a.Results = append(a.Results, a.open)
	return nil
}

// More implements planner.MultiSink.
func (a *answer) More() { a.open = nil }

// Row implements planner.Sink.
func (a *answer) Row(ctx *sql.Context, values sql.Row) error {
	if a.open.Count++; len(a.open.Rows) >= maxRows || a.bytes > maxAnswerBytes {
		return nil
	}
	row := make([]*string, len(a.schema))
	for i, c := range a.schema {
		if a.bytes += cellBytes; values[i] == nil {
			continue
		}
		value, err := c.Type.SQL(ctx, nil, values[i])
		if err != nil {
			return err
		}
		if !value.IsNull() {
			row[i] = new(cellText(value))
			a.bytes += len(*row[i])
		}
	}
	a.open.Rows = append(a.open.Rows, row)
	return nil
}

// cellText writes in hexadecimal what is not text.
func cellText(value sqltypes.Value) string {
	if t := value.Type(); t == sqltypes.Bit || t == sqltypes.Geometry || !utf8.Valid(value.Raw()) {
		return fmt.Sprintf("0x%X", value.Raw())
	}
	return string(value.Raw())
}
