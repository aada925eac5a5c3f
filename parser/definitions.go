package parser

import (
	"strings"

	"github.com/dolthub/vitess/go/vt/sqlparser"
)

// creation is the note on a CREATE TABLE or CREATE DATABASE that has additions. It stands in the place of the new name.
type creation struct {
	name      string
	orReplace bool
	clauses   *Clauses
}

// createClause is the grammar of one addition to CREATE.
type createClause struct {
	DeleteRows   *DeleteRows  `parser:"  'DELETE' 'ROWS' @@"`
	Properties   []Property   `parser:"| 'TBLPROPERTIES' '(' @@ (',' @@)* ')'"`
	Options      []Option     `parser:"| 'OPTIONS' '(' @@ (',' @@)* ')'"`
	PartitionBy  *PartitionBy `parser:"| 'PARTITION' 'BY' @@"`
	ClusterBy    *ClusterBy   `parser:"| 'CLUSTER' 'BY' @@"`
	LocalFile    string       `parser:"| 'FROM' 'LOCAL' 'INFILE' @String"`
	Using        string       `parser:"| 'USING' @('DELTA' | 'ICEBERG')"`
	Optimization string       `parser:"| @('ENABLE' | 'DISABLE') 'PREDICTIVE' 'OPTIMIZATION'"`
}

// alterAction is the grammar of one action of ALTER.
type alterAction struct {
	DeleteRows      *DeleteRows `parser:"  'DELETE' 'ROWS' @@"`
	Properties      []Property  `parser:"| 'SET' ('TBLPROPERTIES' '(' @@ (',' @@)* ')'"`
	Options         []Option    `parser:"       | 'OPTIONS' '(' @@ (',' @@)* ')')"`
	Unset           []unsetKey  `parser:"| 'UNSET' 'TBLPROPERTIES' ('IF' 'EXISTS')? '(' @@ (',' @@)* ')'"`
	DropRowDeletion bool        `parser:"| 'DROP' (@'ROW' 'DELETION' 'POLICY'?"`
	DropPartitions  []string    `parser:"        | 'PARTITION' @String ((?= ',' String) ',' @String)*)"`
	ClusterBy       *ClusterBy  `parser:"| 'CLUSTER' 'BY' @@"`
	Optimization    string      `parser:"| @('ENABLE' | 'DISABLE' | 'INHERIT') 'PREDICTIVE' 'OPTIMIZATION'"`
}

type unsetKey struct {
	Key string `parser:"@(String | Quoted) | @Word (@'.' @Word)*"`
}

var (
	createClauseGrammar = grammarOf[createClause]()
	alterActionGrammar  = grammarOf[alterAction]()
	tableNameGrammar    = grammarOf[TableName]()
)

// setOnce stores a clause's value, if it has one, and reports false if the clause was given before.
func setOnce[T comparable](field *T, value T) bool {
	var zero T
	if value == zero {
		return true
	}
	first := *field == zero
	*field = value
	return first
}

func readAlterTable(r *rewriter, s span) (Statement, error) {
	name, i, err := read(r, tableNameGrammar(), span{r.tokens.find(s.from, "TABLE") + 1, s.to})
	if err != nil {
		return nil, err
	}
	statement := &AlterTable{Table: *name}
	return statement, r.alterActions(span{i, s.to}, &statement.Clauses)
}

func readAlterSchema(r *rewriter, s span) (Statement, error) {
	l, i := r.tokens, s.from+2
	if strings.EqualFold(unquote(l[i].text), r.parser.config.Project) && l.at(i+1).is(".") {
		i += 2
	}
	statement := &AlterSchema{Name: unquote(l.at(i).text)}
	for action := i + 1; action < s.to; action = l.find(action, ",") + 1 {
		if !l.match(action, "SET", "OPTIONS") && !l.at(action).isAny("ENABLE", "DISABLE", "INHERIT") {
			return nil, r.expected(action, "SET OPTIONS, or ENABLE, DISABLE or INHERIT PREDICTIVE OPTIMIZATION")
		}
	}
	return statement, r.alterActions(span{i + 1, s.to}, &statement.Clauses)
}

func (r *rewriter) alterActions(s span, c *Clauses) error {
	for i := s.from; ; i++ {
		if !r.tokens.opens(i, alterActions+"|SET|DROP|ENABLE|DISABLE") {
			return r.expected(i, "another of Ebb's actions; MySQL's need a statement of their own")
		}
		action, end, err := read(r, alterActionGrammar(), span{i, s.to})
		if err != nil {
			return err
		}
		c.Properties = append(c.Properties, action.Properties...)
		c.Options = append(c.Options, action.Options...)
		c.DropPartitions = append(c.DropPartitions, action.DropPartitions...)
		for _, unset := range action.Unset {
			c.Unset = append(c.Unset, unset.Key)
		}
		if !setOnce(&c.DeleteRows, action.DeleteRows) || !setOnce(&c.DropRowDeletion, action.DropRowDeletion) ||
			!setOnce(&c.ClusterBy, action.ClusterBy) || !setOnce(&c.Optimization, strings.ToUpper(action.Optimization)) ||
			c.DeleteRows != nil && c.DropRowDeletion {
			return r.expected(i, "each setting only once")
		}
		if i = end; i == s.to {
			return nil
		}
		if !r.tokens[i].is(",") {
			return r.expected(i, "the end of the statement")
		}
	}
}

func (r *rewriter) createTable(i int) error {
	l := r.tokens
	note := &creation{orReplace: l.match(i+1, "OR", "REPLACE")}
	if note.orReplace {
		r.replace(i+1, i+3, "")
	}
	if err := r.streaming(i, note); err != nil {
		return err
	}
	name := l.skipName(l.skip(l.find(i, "TABLE")+1, "IF", "NOT", "EXISTS")) - 1
	i = name + 1
	hasColumns := l.at(i).is("(") && !l.at(i+1).isAny("SELECT", "WITH", "LIKE", "(")
	switch {
	case hasColumns:
		r.columnTypes(i)
		r.indexMethods(i)
		i = l.step(i)
	case l.match(i, "(", "LIKE"):
		r.replace(i, i+1, " ")
		r.replace(l.step(i)-1, l.step(i), "")
	}
	statementEnd := l.find(i)
	for end := l.find(i, "AS", "SELECT", "LIKE"); i < end; {
		next, err := r.createClause(span{i, end}, note)
		if err != nil {
			return err
		}
		if next == i {
			if l.at(i).is("WITH") { // a query's
				break
			}
			i = l.step(i)
			continue
		}
		r.replace(i, next, " ")
		i = next
	}
	if note.orReplace && l.match(name-3, "IF", "NOT", "EXISTS") {
		return r.expected(name-3, "OR REPLACE or IF NOT EXISTS, not both")
	}
	r.noteCreation(name, statementEnd, note)
	return nil
}

func (r *rewriter) createDatabase(i int) error {
	l := r.tokens
	name := l.skip(i+2, "IF", "NOT", "EXISTS")
	note, end := &creation{}, l.find(name)
	for i = name + 1; l.find(i, "OPTIONS", "ENABLE", "DISABLE") < end; {
		i = l.find(i, "OPTIONS", "ENABLE", "DISABLE")
		next, err := r.createClause(span{i, end}, note)
		if err != nil {
			return err
		}
		if next == i {
			return r.expected(i, "a value")
		}
		r.replace(i, next, " ")
		i = next
	}
	if note.clauses == nil && l.at(name).kind == word { // vitess takes no keyword here, not even one that is not reserved
		r.replace(name, name+1, QuoteName(l[name].text))
	}
	r.noteCreation(name, end, note)
	return nil
}

func (r *rewriter) noteCreation(name, end int, note *creation) {
	if (note.orReplace || note.clauses != nil) && name < end && r.tokens[name].isName() {
		note.name = unquote(r.tokens[name].text)
		r.replace(name, name+1, r.note(note))
	}
}

// createClause adds the clause at the start of s to the note, and returns the place after it: s.from if there is none.
func (r *rewriter) createClause(s span, note *creation) (int, error) {
	l, i := r.tokens, s.from
	if !l.at(i).isAny("DELETE", "TBLPROPERTIES", "OPTIONS", "PARTITION", "CLUSTER", "USING", "ENABLE", "DISABLE", "FROM") && !l.match(i, "WITH", "SYSTEM", "VERSIONING") ||
		l.at(i-1).is("=") {
		return i, nil
	}
	if note.clauses == nil {
		note.clauses = &Clauses{}
	}
	c := note.clauses
	switch {
	case l[i].is("WITH"):
		c.Ignored = append(c.Ignored, "WITH SYSTEM VERSIONING")
		return i + 3, nil
	case l.opens(i, "PARTITION BY [LINEAR] RANGE|LIST|HASH|KEY|SYSTEM_TIME"):
		c.Ignored = append(c.Ignored, strings.ToUpper("PARTITION BY "+l[l.skip(i+2, "LINEAR")].text))
		return min(s.to, l.find(i, "DELETE", "TBLPROPERTIES", "OPTIONS", "CLUSTER", "USING", "FROM")), nil
	}
	clause, end, err := read(r, createClauseGrammar(), s)
	if err != nil {
		return 0, err
	}
	if p := clause.PartitionBy; p != nil {
		p.Function, p.Unit = strings.ToUpper(p.Function), strings.ToUpper(p.Unit)
		if strings.HasSuffix(p.Function, "_TRUNC") != (p.Unit != "") || (p.Function != "") != l[end-1].is(")") {
			return 0, r.expected(i+2, "a column, DATE(column) or TIMESTAMP_TRUNC(column, HOUR|DAY|MONTH|YEAR)")
		}
		if p.Unit == "" {
			p.Unit = "DAY"
		}
	}
	if l[i].is("FROM") && (clause.LocalFile == "" || l.at(end).kind != endOfText && !l.at(end).is(";")) {
		return 0, r.expected(i, "a file's name, and then the end of the statement")
	}
	setOnce(&c.LocalFile, clause.LocalFile)
	c.Properties = append(c.Properties, clause.Properties...)
	c.Options = append(c.Options, clause.Options...)
	if !setOnce(&c.DeleteRows, clause.DeleteRows) || !setOnce(&c.PartitionBy, clause.PartitionBy) ||
		!setOnce(&c.ClusterBy, clause.ClusterBy) || !setOnce(&c.Using, strings.ToUpper(clause.Using)) ||
		!setOnce(&c.Optimization, strings.ToUpper(clause.Optimization)) {
		return 0, r.expected(i, "each clause only once")
	}
	return end, nil
}

// createFunction rewrites a function as a procedure whose last parameter has the result's type.
func (r *rewriter) createFunction(keyword int) error {
	l := r.tokens
	name := l.skip(keyword+1, "IF", "NOT", "EXISTS")
	r.function = &CreateFunction{IfNotExists: name > keyword+1, Text: strings.TrimRight(r.src, blanks)}
	r.replace(keyword, name, "PROCEDURE ")
	open := l.skipName(name)
	if !l.at(open).is("(") {
		return r.expected(open, `"("`)
	}
	returns := l.step(open)
	if !l.at(returns).is("RETURNS") {
		return r.expected(returns, "RETURNS")
	}
	separator := ","
	if returns == open+2 {
		separator = ""
	}
	end := l.find(returns+2, "DETERMINISTIC", "NOT", "READS", "MODIFIES", "NO", "CONTAINS", "LANGUAGE", "SQL", "COMMENT",
		"BEGIN", "RETURN", "IF", "CASE", "WHILE", "LOOP", "REPEAT", ":")
	if l.at(end).is(":") { // a label
		end--
	}
	r.replace(returns-1, returns+1, separator+r.parameterName("result", span{returns + 1, end})+" ")
	r.insertAfter(end-1, ") ")
	return nil
}

func (r *rewriter) finishFunction(statement sqlparser.Statement) sqlparser.Statement {
	ddl, ok := statement.(*sqlparser.DDL)
	if !ok || ddl.ProcedureSpec == nil {
		return statement
	}
	f, last := r.function, len(ddl.ProcedureSpec.Params)-1
	f.Procedure, f.Returns = ddl.ProcedureSpec, ddl.ProcedureSpec.Params[last].Type
	f.Procedure.Params = f.Procedure.Params[:last]
	f.Body = strings.Trim(r.src[ddl.SubStatementPositionStart:ddl.SubStatementPositionEnd], blanks)
	return r.parser.inject(f, nil)
}

// triggerBody puts a compound statement at i into a block, the only place where vitess takes one in a trigger.
func (r *rewriter) triggerBody(i int) {
	l := r.tokens
	if l.at(i).isAny("FOLLOWS", "PRECEDES") {
		i += 2
	}
	if l.at(i).isAny("IF", "CASE", "WHILE", "LOOP", "REPEAT") {
		r.insertAfter(i-1, " BEGIN")
		r.insertAfter(len(l)-1, "; END")
	}
}
