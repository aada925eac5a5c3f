package importer

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-sql-driver/mysql"

	"github.com/ebbdb/ebb/parser"
)

// describe reads the table's columns, if it has any yet.
func (j *job) describe(ctx context.Context) (hasDatabase bool, err error) {
	const noDatabase, noTable = 1049, 1146
	rows, err := j.db.QueryContext(ctx, "SHOW COLUMNS FROM "+j.table.quoted())
	if failure, ok := errors.AsType[*mysql.MySQLError](err); ok && (failure.Number == noDatabase || failure.Number == noTable) {
		return failure.Number == noTable, nil
	} else if err != nil {
		return false, err
	}
	defer rows.Close()
	for rows.Next() {
		var name, sqlType, nullable, key, fallback, extra sql.NullString
		if err := rows.Scan(&name, &sqlType, &nullable, &key, &fallback, &extra); err != nil {
			return false, err
		}
		c := columnOfType(name.String, sqlType.String)
		c.notNull, c.generated = nullable.String == "NO", strings.Contains(extra.String, " GENERATED")
		j.existing = append(j.existing, c)
	}
	if len(j.Text)+len(j.PrimaryKey) > 0 {
		return false, errors.New("the table exists, and --text and --primary-key are for a new one")
	}
	return true, rows.Err()
}

// statement returns the one statement that loads the rows, and the columns if it makes the table.
func (j *job) statement(p plan, file string) (text string, created []string) {
	var names, key []string
	for _, t := range p.targets {
		names, created = append(names, parser.QuoteName(t.name)), append(created, parser.QuoteName(t.name)+" "+t.sqlType)
	}
	if j.existing != nil {
		return fmt.Sprintf("LOAD DATA LOCAL INFILE '%s' INTO TABLE %s (%s)", file, j.table.quoted(), strings.Join(names, ", ")), nil
	}
	for _, name := range j.PrimaryKey {
		key = append(key, parser.QuoteName(name))
	}
	if key != nil {
		created = append(created, "PRIMARY KEY ("+strings.Join(key, ", ")+")")
	}
	return fmt.Sprintf("CREATE TABLE %s (%s) FROM LOCAL INFILE '%s'", j.table.quoted(), strings.Join(created, ", "), file), created
}

// load sends the file by a plan. It fails with otherPlan, having changed nothing, if the whole file calls for one.
func (j *job) load(ctx context.Context, p plan) (report Report, err error) {
	// The driver closes a connection whose load fails, so each load takes its own.
	conn, err := j.db.Conn(ctx)
	if err != nil {
		return report, err
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, "SET ebb_strict_load = ON, autocommit = ON, sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'NO_AUTO_VALUE_ON_ZERO')"); err != nil {
		return report, err
	}
	var sending sync.WaitGroup
	var sendErr error
	name := rand.Text()
	mysql.RegisterReaderHandler(name, func() io.Reader {
		sending.Wait() // The server asks again if a definition changed under it.
		rows, out := io.Pipe()
		sending.Go(func() {
			if report.Notes, sendErr = j.send(ctx, p, out); sendErr != nil {
				// The driver ends a file in the same way whether or not it could be read, so a line that no table takes stops the commit.
				_, _ = io.WriteString(out, strings.Repeat("\t", len(p.targets))+"stop\n")
			}
			_ = out.Close()
		})
		return upload{bufio.NewReaderSize(rows, 2*chunkBytes), rows}
	})
	defer mysql.DeregisterReaderHandler(name)
	text, created := j.statement(p, "Reader::"+name)
	// The answer is awaited even after an interrupt, so that the outcome is known.
	result, err := conn.ExecContext(context.WithoutCancel(ctx), text)
	sending.Wait()
	if _, answered := errors.AsType[*mysql.MySQLError](err); err != nil && !answered {
		return report, fmt.Errorf("%w: %w", ErrUnknownOutcome, err)
	} else if sendErr != nil {
		return report, sendErr
	} else if err != nil {
		return report, j.locate(ctx, err)
	}
	report.Created = created
	report.Rows, err = result.RowsAffected()
	return report, err
}

// chunkBytes of lines go to the driver at a time.
const chunkBytes = 256 << 10

// upload takes a whole chunk from the pipe, so that the next is converted while the driver sends this one.
type upload struct {
	chunk *bufio.Reader
	io.Closer
}

// Read leaves room for a packet's header in one record of TLS. The driver's own size takes two, and two writes.
func (u upload) Read(p []byte) (int, error) {
	const record, header = 16 << 10, 4
	return u.chunk.Read(p[:min(len(p), record-header)])
}

// ErrUnknownOutcome is the one error after which the rows may have been committed.
var ErrUnknownOutcome = errors.New("the connection was lost, so the table has all of the file or none; DESCRIBE HISTORY tells which")

// send writes whole lines only. After a value that it cannot convert it only surveys, as the plan may be at fault.
func (j *job) send(ctx context.Context, p plan, out io.Writer) (notes []string, err error) {
	var lines []byte
	var refusal error
	s, err := j.survey(ctx, allRows, func(s *survey, cells []cell) (err error) {
		if refusal != nil {
			return nil
		}
		if lines, refusal = p.appendLine(lines, s, cells); refusal == nil && len(lines) >= chunkBytes {
			_, err = out.Write(lines)
			lines = lines[:0]
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	switch final, err := j.plan(s); {
	case err != nil:
		return nil, err
	case !slices.Equal(final.targets, p.targets):
		return nil, otherPlan{final}
	case refusal != nil:
		return nil, refusal
	default:
		_, err = out.Write(lines)
		return final.notes, cmp.Or(err, context.Cause(ctx))
	}
}

func (p plan) appendLine(lines []byte, s *survey, cells []cell) (_ []byte, err error) {
	for i := range p.targets {
		t := &p.targets[i]
		if t.from >= len(cells) { // a key that only later objects have
			lines = append(lines, `\N`...)
		} else if v := &s.profiles[t.from].last; t.takesAsItIs(v) {
			lines = append(lines, trim(cells[t.from].text)...)
		} else if lines, err = t.appendField(lines, cells[t.from], v); err != nil {
			return nil, s.errorAt(s.at, "%s in %s %v", show(cells[t.from].text), show(s.columns[t.from].name), err)
		}
		lines = append(lines, '\t')
	}
	lines[len(lines)-1] = '\n'
	return lines, nil
}

var inputRow = regexp.MustCompile(`(?s)^(.*) \(input row (\d+)\)$`)

// locate turns the row that the server refused into the file's line.
func (j *job) locate(ctx context.Context, err error) error {
	found := inputRow.FindStringSubmatch(err.Error())
	if found == nil {
		return err
	}
	row, _ := strconv.Atoi(found[2])
	s, readErr := j.survey(ctx, row, func(*survey, []cell) error { return nil })
	if readErr != nil || s.rows < row {
		return err
	}
	return s.errorAt(s.at, "%s", found[1])
}
