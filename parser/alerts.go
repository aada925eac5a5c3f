package parser

// CreateAlert checks a query on a schedule.
type CreateAlert struct {
	node
	OrReplace bool    `parser:"'CREATE' @('OR' 'REPLACE')? 'ALERT'"`
	Name      string  `parser:"@(Word | Quoted)"`
	Count     string  `parser:"'EVERY' @Number"`
	Unit      string  `parser:"@('SECONDS' | 'MINUTES' | 'HOURS' | 'DAYS' | 'SECOND' | 'MINUTE' | 'HOUR' | 'DAY')"`
	Query     Source  `parser:"'IF' 'EXISTS' '(' @@ ')'"`
	Notify    *string `parser:"('NOTIFY' @String)?"`
}

// DropAlert removes an alert.
type DropAlert struct {
	node
	IfExists bool   `parser:"'DROP' 'ALERT' @('IF' 'EXISTS')?"`
	Name     string `parser:"@(Word | Quoted)"`
}
