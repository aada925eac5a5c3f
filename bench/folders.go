package main

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	driver "github.com/go-sql-driver/mysql"
)

const (
	fewFolders     = 500
	foldersPerTrip = 500
	folderSamples  = 400
)

// folders times a user's requests on two servers, one with a small tree and one with a large.
// They take turns, so that whatever else the machine does slows both alike.
func (b *bench) folders() error {
	var trees [2]folderTree
	for i, size := range []int{fewFolders, b.Folders} {
		s := &system{name: ebb, dir: filepath.Join(b.dir, fmt.Sprint("folders", i))}
		if err := b.startEbb(s, fmt.Sprint(memory, "GiB")); err != nil {
			return err
		}
		defer s.stop()
		reader, err := b.growFolders(s, size)
		if err != nil {
			return err
		}
		defer reader.db.Close()
		trees[i] = folderTree{reader, size}
	}
	few, d := fmt.Sprint(fewFolders, " folders"), b.dice(7)
	for _, request := range folderRequests {
		var times [2][]float64
		for n := range 2 * folderSamples {
			took, err := b.timeFolderRequest(trees[n%2], request, d)
			if err != nil {
				return err
			}
			times[n%2] = append(times[n%2], took)
		}
		rate := func(times []float64) float64 { return 1 / slices.Sorted(slices.Values(times))[len(times)/2] }
		b.report.add(fmt.Sprintf("%s among %d folders", request.name, b.Folders), perSecond, figures{ebb: rate(times[1]), few: rate(times[0])}, within(few, 2))
	}
	return nil
}

type folderTree struct {
	reader *system
	size   int
}

// growFolders makes a fifth of the folders as team folders, and the rest in one of them. It returns an admin of that one.
func (b *bench) growFolders(s *system, size int) (*system, error) {
	config := s.config.Clone()
	config.MultiStatements = true
	builder, err := connectAs(config)
	if err != nil {
		return nil, err
	}
	defer builder.db.Close()
	err = builder.exec(b.ctx, "CREATE USER reader", "CREATE TEAM FOLDER 'big'", "GRANT ADMIN ON FOLDER '/Teams/big' TO reader",
		"CREATE FOLDER '/Teams/big/a'", "CREATE FOLDER '/Teams/big/a/b'", "CREATE FOLDER '/Teams/big/a/b/c'")
	for made := 0; made < size && err == nil; made += foldersPerTrip {
		err = builder.exec(b.ctx, folderScript(made))
	}
	if err != nil {
		return nil, err
	}
	config.User, config.Passwd, config.DBName = "reader", "", ""
	return connectAs(config)
}

func connectAs(config *driver.Config) (*system, error) {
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

// timeFolderRequest chooses the folder at random.
func (b *bench) timeFolderRequest(tree folderTree, request folderRequest, d dice) (float64, error) {
	name := fmt.Sprintf("f%07d", d.between(0, (tree.size-2*request.rows)/teamEvery-1)*teamEvery+1)
	return timed(func() error {
		for _, statement := range request.statements {
			answer, err := tree.reader.query(b.ctx, fmt.Sprintf(statement, name))
			if err != nil {
				return err
			}
			if len(answer) != request.rows {
				return fmt.Errorf("%s gave %d rows, not %d", request.name, len(answer), request.rows)
			}
		}
		return nil
	})
}
