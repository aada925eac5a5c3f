package parser

// CreateRowPolicy lets some accounts see the rows that pass a filter.
type CreateRowPolicy struct {
	node
	OrReplace   bool      `parser:"'CREATE' @('OR' 'REPLACE')? 'ROW' 'ACCESS' 'POLICY'"`
	IfNotExists bool      `parser:"@('IF' 'NOT' 'EXISTS')?"`
	Name        string    `parser:"@(Word | Quoted)"`
	Table       TableName `parser:"'ON' @@"`
	Grantees    []Account `parser:"('GRANT' 'TO' '(' @@ (',' @@)* ')')?"`
	Filter      Source    `parser:"'FILTER' 'USING' '(' @@ ')'"`
}

// DropRowPolicy drops one row access policy, or All.
type DropRowPolicy struct {
	node
	All      bool      `parser:"'DROP' (@'ALL' 'ROW' 'ACCESS' 'POLICIES'"`
	IfExists bool      `parser:"       | 'ROW' 'ACCESS' 'POLICY' @('IF' 'EXISTS')?"`
	Name     string    `parser:"         @(Word | Quoted))"`
	Table    TableName `parser:"'ON' @@"`
}

// ShowRowPolicies lists a table's row access policies.
type ShowRowPolicies struct {
	node
	Table TableName `parser:"'SHOW' 'ROW' 'ACCESS' 'POLICIES' 'ON' @@"`
}
