package backup

import (
	"context"
	"database/sql"
	"errors"
	"io"

	"github.com/go-sql-driver/mysql"

	"github.com/ebbdb/ebb/storage"
)

// Source starts a Stream that leaves out the named files.
type Source func(ctx context.Context, except string) (Chunks, error)

// Chunks is a Stream, here or at the other end of a connection. A chunk lasts until the next.
type Chunks interface {
	Next() (name string, chunk []byte, err error)
	Close() error
}

// FromStore reads a folder that this process has open.
func FromStore(store *storage.Store) Source {
	return func(_ context.Context, except string) (Chunks, error) { return NewStream(store, except) }
}

// FromServer reads through a connection.
func FromServer(conn *sql.Conn) Source {
	return func(ctx context.Context, except string) (Chunks, error) {
		// The server must wait while a large file is being stored.
		if _, err := conn.ExecContext(ctx, "SET net_write_timeout = 3600, max_execution_time = 0"); err != nil {
			return nil, err
		}
		rows, err := conn.QueryContext(ctx, "DUMP FOLDER EXCEPT '"+except+"'") //nolint:rowserrcheck // Next does.
		return sentChunks{rows}, err
	}
}

type sentChunks struct{ rows *sql.Rows }

func (c sentChunks) Next() (name string, _ []byte, _ error) {
	if c.rows.Next() {
		var chunk sql.RawBytes
		err := c.rows.Scan(&name, &chunk)
		return name, chunk, err
	}
	if err := c.rows.Err(); err != nil {
		return "", nil, err
	}
	return "", nil, io.EOF
}

func (c sentChunks) Close() error { return c.rows.Close() }

// wasOverruled reports that an erasure took files from under a backup.
func wasOverruled(err error) bool {
	const historyGone = 50001
	failure, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && failure.Number == historyGone
}
