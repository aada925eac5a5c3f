package parser

import "github.com/alecthomas/participle/v2/lexer"

// Operand is an Expr that stands between the keywords of a statement about files and folders.
type Operand struct{ Expr Expr }

// Parse implements participle.Parseable.
func (o *Operand) Parse(tokens *lexer.PeekingLexer) (err error) {
	o.Expr.tokens, err = take(tokens, func(l tokenList) int {
		return l.find(0, "AS", "TO", "FROM", "AFTER", "LIMIT", "VERSION", "CASCADE", "RENAME")
	})
	return err
}

// Item names a file or a folder.
type Item struct {
	Folder bool    `parser:"(@'FOLDER' | 'FILE')"`
	Path   Operand `parser:"@@"`
}

// CreateFolder makes a folder at a path, or a team folder with a name.
type CreateFolder struct {
	node
	Team bool    `parser:"'CREATE' @'TEAM'? 'FOLDER'"`
	Path Operand `parser:"@@"`
}

// CreateFile saves a file. Kind has its words as they were written.
type CreateFile struct {
	node
	OrReplace bool     `parser:"'CREATE' @('OR' 'REPLACE')?"`
	Kind      []string `parser:"@('QUERY' | 'NOTEBOOK' | 'DATA' ('CANVAS' | 'PREPARATION'))"`
	Path      Operand  `parser:"@@"`
	Content   Operand  `parser:"'AS' @@"`
	// After is the version that must still be the latest.
	After *Operand `parser:"('AFTER' 'VERSION' @@)?"`
}

// ShowFiles lists a folder; without In, the user's own root.
type ShowFiles struct {
	node
	In    *Operand `parser:"'SHOW' 'FILES' ('IN' @@)?"`
	After *Operand `parser:"('AFTER' @@)?"`
	Limit *Operand `parser:"('LIMIT' @@)?"`
}

// ShowDroppedFiles lists what UNDROP FILE and UNDROP FOLDER can bring back.
type ShowDroppedFiles struct {
	node
	Dropped bool `parser:"'SHOW' 'FILES' @'DROPPED'"`
}

// ShowFile shows a version of a file.
type ShowFile struct {
	node
	Path    Operand  `parser:"'SHOW' 'FILE' @@"`
	Version *Operand `parser:"('VERSION' 'AS' 'OF' @@)?"`
}

// ShowFileVersions lists a file's versions.
type ShowFileVersions struct {
	node
	Path Operand `parser:"'SHOW' 'FILE' 'VERSIONS' @@"`
}

// RunFile runs a saved query, or a notebook's SQL cells.
type RunFile struct {
	node
	Path    Operand  `parser:"'RUN' 'FILE' @@"`
	Version *Operand `parser:"('VERSION' 'AS' 'OF' @@)?"`
}

// MoveItem moves or renames a file or a folder.
type MoveItem struct {
	node
	Item Item    `parser:"'MOVE' @@"`
	To   Operand `parser:"'TO' @@"`
}

// DropItem drops a file or a folder.
type DropItem struct {
	node
	Item    Item `parser:"'DROP' @@"`
	Cascade bool `parser:"@'CASCADE'?"`
}

// UndropItem brings back a file or a folder.
type UndropItem struct {
	node
	Item     Item     `parser:"'UNDROP' @@"`
	FailSafe bool     `parser:"@('FROM' 'FAIL_SAFE')?"`
	NewName  *Operand `parser:"('RENAME' 'TO' @@)?"`
}

// GrantOnItem gives a role on a file or a folder.
type GrantOnItem struct {
	node
	Role string    `parser:"'GRANT' @('VIEWER' | 'EDITOR' | 'ADMIN')"`
	Item Item      `parser:"'ON' @@"`
	To   []Account `parser:"'TO' @@ (',' @@)*"`
}

// RevokeOnItem takes such a role away.
type RevokeOnItem struct {
	node
	Role string    `parser:"'REVOKE' @('VIEWER' | 'EDITOR' | 'ADMIN')"`
	Item Item      `parser:"'ON' @@"`
	From []Account `parser:"'FROM' @@ (',' @@)*"`
}

// ShowItemGrants lists the roles on a file or a folder.
type ShowItemGrants struct {
	node
	Item Item `parser:"'SHOW' 'GRANTS' 'ON' @@"`
}
