package template

import (
	"fmt"
	"testing"

	"github.com/dolthub/vitess/go/sqltypes"
	"github.com/stretchr/testify/assert"
)

func TestSplit(t *testing.T) {
	const refused = ""
	for text, want := range map[string]string{
		"SELECT a, 1 FROM t1 WHERE b = -2 AND c > 'it''s\\n' ORDER BY 1 LIMIT 5;": "SELECT a, 1 FROM t1 WHERE b = ? AND c > ? ORDER BY 1 LIMIT 5 [{-2 1} {it's\n 3}]",
		"update `a 1` set n = n-1.5 where id between -1 and 2":                    "update `a 1` set n = n-? where id between ? and ? [{1.5 1} {-1 1} {2 1}]",
		"INSERT INTO t (a, b) VALUES (1, NULL), (2,'x')":                          "INSERT INTO t (a, b) VALUES (?,?) [{1 1} { 0} {2 1} {x 3}]",
		"/* app */ SELECT * FROM t":                                               "/* app */ SELECT * FROM t []",

		"INSERT INTO t VALUES (1, 2), (3)":                     refused,
		"INSERT INTO t VALUES (1), (2) (3)":                    refused,
		"INSERT INTO t VALUES (1),":                            refused,
		"INSERT INTO t VALUES (1), (NOW())":                    refused,
		"INSERT INTO t VALUES (1) ON DUPLICATE KEY UPDATE a=2": refused,
		"SELECT * FROM t WHERE a = 1e3":                        refused,
		"SELECT * FROM t WHERE a = 'open":                      refused,
		"SELECT * FROM t WHERE a = 'x\\":                       refused,
		"SELECT * FROM t WHERE a = @v":                         refused,
		"SELECT * FROM t WHERE a = ?":                          refused,
		"SELECT * FROM t WHERE a = 1 -- 2":                     refused,
		"SELECT 1; DELETE FROM t":                              refused,
		"DROP TABLE t":                                         refused,
	} {
		var split Template
		got := refused
		if split.Split(text, nil) {
			got = fmt.Sprintf("%s %v", split.Key, split.Values)
		}
		assert.Equal(t, want, got, text)
	}
}

func TestArgumentsThatShapeThePlanAreInTheKey(t *testing.T) {
	key := func(id, limit int64) string {
		var split Template
		assert.True(t, split.Split("SELECT * FROM t WHERE id > ? LIMIT ?", []sqltypes.Value{sqltypes.NewInt64(id), sqltypes.NewInt64(limit)}))
		return string(split.Key)
	}
	assert.Equal(t, key(1, 5), key(2, 5))
	assert.NotEqual(t, key(1, 5), key(1, 6))
}
