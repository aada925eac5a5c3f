package folders

import (
	"encoding/json"
	"strings"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// File is one version of a file.
type File struct {
	Path    string
	Kind    Kind
	Version int64
	Content string
}

// Read returns a version of a file, or its latest for nil.
func (r *Request) Read(path string, version *int64) (File, error) {
	p, err := r.find(path, false)
	if err != nil {
		return File{}, err
	}
	it := p.last()
	file := File{Path: p.String(), Kind: it.kind, Version: it.version}
	if version != nil {
		if file.Version = *version; file.Version < 0 || file.Version > it.version {
			return File{}, refuse(catalog.ErrNoSuchAge, "'%s' has no version %d; its versions are 0 to %d", p, file.Version, it.version)
		}
	}
	seek := storage.Seek{Index: storage.Primary, Ranges: equal(number(it.id), number(file.Version)), Columns: []int{versionContent}}
	err = r.each(versions, seek, func(row storage.Row) bool {
		file.Content = row[0].Text
		return false
	})
	return file, err
}

// Version says who saved a version of a file.
type Version struct {
	Number, Bytes int64
	Author        string
	Saved         storage.Time
}

// Versions lists a file's versions, newest first.
func (r *Request) Versions(path string) (list []Version, err error) {
	p, err := r.find(path, false)
	if err != nil {
		return nil, err
	}
	withoutContent := []int{versionItem, versionNumber, versionSaved, versionBytes, versionAuthor, versionAuthorName}
	seek := storage.Seek{Index: storage.Primary, Ranges: equal(number(p.last().id)), Reverse: true, Columns: withoutContent}
	err = r.each(versions, seek, func(row storage.Row) bool {
		author := r.person(row[versionAuthor].Int, row[versionAuthorName].Text)
		list = append(list, Version{row[versionNumber].Int, row[versionBytes].Int, author, storage.Time(row[versionSaved].Int)})
		return true
	})
	return list, err
}

// Scripts returns what running the file runs: a query's text, or each SQL cell of a Jupyter notebook.
func (f File) Scripts() (scripts []string, err error) {
	switch f.Kind {
	case Query:
		return []string{f.Content}, nil
	case Notebook:
		var notebook struct{ Cells []cell }
		if err := json.Unmarshal([]byte(f.Content), &notebook); err != nil {
			return nil, refuse(ErrRule, "'%s' cannot run, as it is not in Jupyter's format: %v", f.Path, err)
		}
		for _, c := range notebook.Cells {
			if script, ok := c.sql(); ok {
				scripts = append(scripts, script)
			}
		}
		return scripts, nil
	default:
		return nil, refuse(ErrRule, "'%s' is a %s; only a query and a notebook's SQL cells can run", f.Path, f.Kind)
	}
}

type cell struct {
	Type     string `json:"cell_type"`
	Metadata struct{ Language string }
	Source   source
}

// source is a string, or a list of lines.
type source string

// UnmarshalJSON implements json.Unmarshaler.
func (s *source) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) != nil {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = source(strings.Join(lines, ""))
	return nil
}

func (c cell) sql() (string, bool) {
	first, rest, _ := strings.Cut(string(c.Source), "\n")
	switch magic, line, _ := strings.Cut(strings.TrimSpace(first), " "); magic {
	case "%sql":
		return line + "\n" + rest, c.Type == "code"
	case "%%sql", "%%bigquery": // The rest of their line names a variable for the result.
		return rest, c.Type == "code"
	}
	return string(c.Source), c.Type == "code" && c.Metadata.Language == "sql"
}
