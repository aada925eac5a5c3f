package main

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	driver "github.com/go-sql-driver/mysql"
)

const (
	fewFolders     = 500
	foldersPerTrip = 500
	folderSamples  = 400
)

// folders times a user's requests in a small tree, grows the tree, and times them again.
// A fifth of the folders are team folders, and the rest lie in one of them.
func (b *bench) folders() error {
	if err := b.ebb.exec(b.ctx, "CREATE USER reader", "CREATE TEAM FOLDER 'big'", "GRANT ADMIN ON FOLDER '/Teams/big' TO reader",
		"CREATE FOLDER '/Teams/big/a'", "CREATE FOLDER '/Teams/big/a/b'", "CREATE FOLDER '/Teams/big/a/b/c'"); err != nil {
		return err
	}
	config := b.ebb.config.Clone()
	config.MultiStatements = true
	builder, err := b.connectAs(config)
	if err != nil {
		return err
	}
	defer builder.db.Close()
	config = config.Clone()
	config.User, config.Passwd, config.DBName = "reader", "", ""
	reader, err := b.connectAs(config)
	if err != nil {
		return err
	}
	defer reader.db.Close()

	var times [2][]float64
	made := 0
	for i, size := range []int{fewFolders, b.Folders} {
		for ; made < size; made += foldersPerTrip {
			if err := builder.exec(b.ctx, folderScript(made)); err != nil {
				return err
			}
		}
		for _, request := range folderRequests {
			took, err := b.timeFolderRequest(reader, request, size)
			if err != nil {
				return err
			}
			times[i] = append(times[i], took)
		}
	}
	few := fmt.Sprint(fewFolders, " folders")
	for i, request := range folderRequests {
		b.report.add(fmt.Sprintf("%s among %d folders", request.name, b.Folders), perSecond, figures{ebb: 1 / times[1][i], few: 1 / times[0][i]}, within(few, 2))
	}
	return nil
}

func (b *bench) connectAs(config *driver.Config) (*system, error) {
	connector, err := driver.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return &system{name: ebb, db: sql.OpenDB(connector)}, nil
}

const teamEvery = 5

func folderScript(first int) string {
	script := []string{"BEGIN"}
	for n := first; n < first+foldersPerTrip; n++ {
		if n%teamEvery == 0 {
			script = append(script, fmt.Sprintf("CREATE TEAM FOLDER 'f%07d'", n))
		} else {
			script = append(script, fmt.Sprintf("CREATE FOLDER '/Teams/big/f%07d'", n))
		}
	}
	return strings.Join(append(script, "COMMIT"), ";")
}

type folderRequest struct {
	name string
	rows int
	// statements have the name of a folder in /Teams/big at each %[1]s.
	statements []string
}

var folderRequests = []folderRequest{
	{"list a page of 50", 50, []string{"SHOW FILES IN '/Teams/big' AFTER '%[1]s' LIMIT 50"}},
	{"check access", 2, []string{"SHOW GRANTS ON FOLDER '/Teams/big/%[1]s'"}},
	{"move a folder and back", 0, []string{
		"MOVE FOLDER '/Teams/big/%[1]s' TO '/Teams/big/a/b/c/%[1]s'", "MOVE FOLDER '/Teams/big/a/b/c/%[1]s' TO '/Teams/big/%[1]s'",
	}},
}

// timeFolderRequest returns the median time for folders chosen at random.
func (b *bench) timeFolderRequest(s *system, request folderRequest, size int) (float64, error) {
	d, times := b.dice(7), make([]float64, folderSamples)
	for i := range times {
		name, start := fmt.Sprintf("f%07d", d.between(0, (size-2*request.rows)/teamEvery-1)*teamEvery+1), time.Now()
		for _, statement := range request.statements {
			answer, err := s.query(b.ctx, fmt.Sprintf(statement, name))
			if err != nil {
				return 0, err
			}
			if len(answer) != request.rows {
				return 0, fmt.Errorf("%s gave %d rows, not %d", request.name, len(answer), request.rows)
			}
		}
		times[i] = time.Since(start).Seconds()
	}
	slices.Sort(times)
	return times[len(times)/2], nil
}
