package parser

// DumpFolder streams a backup, for sqlserver backup. Except names the files that the client has.
type DumpFolder struct {
	node
	Except string `parser:"'DUMP' 'FOLDER' ('EXCEPT' @String)?"`
}

// CheckFolder verifies the data folder, for sqlserver check.
type CheckFolder struct {
	node
	Folder bool `parser:"'CHECK' @'FOLDER'"`
}
