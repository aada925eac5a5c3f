package parser

// typeSynonym returns MySQL's name for a type of BigQuery or Databricks, or nothing.
func typeSynonym(t token) string {
	switch {
	case t.is("STRING"):
		return "LONGTEXT"
	case t.is("BYTES"):
		return "LONGBLOB"
	case t.is("INT64"):
		return "BIGINT"
	case t.is("FLOAT64"):
		return "DOUBLE"
	case t.is("TIMESTAMP_NTZ"):
		return "DATETIME(6)"
	}
	return ""
}

var (
	sizedTypes = map[string]string{"LONGTEXT": "VARCHAR", "LONGBLOB": "VARBINARY", "DATETIME(6)": "DATETIME"}
	castTypes  = map[string]string{"LONGTEXT": "CHAR", "LONGBLOB": "BINARY", "BIGINT": "SIGNED", "DOUBLE": "DOUBLE", "DATETIME(6)": "DATETIME(6)"}
)

// columnType replaces the type of the column whose name is at i. The synonyms are common names too, so only the place tells.
func (r *rewriter) columnType(i int) {
	l := r.tokens
	if l.at(i).isAny("KEY", "INDEX", "UNIQUE", "CONSTRAINT", "FULLTEXT", "SPATIAL") {
		return
	}
	if l.match(i+1, "YEAR", "(") && l.at(i+3).text == "4" && l.at(i+4).is(")") { // as MariaDB and MySQL 5 dump it
		r.replace(i+2, i+5, " ")
	}
	name := typeSynonym(l.at(i + 1))
	if name == "" {
		return
	}
	if sized, ok := sizedTypes[name]; ok && l.at(i+2).is("(") {
		name = sized
	}
	r.replace(i+1, i+2, name)
}

// columnTypes replaces the types in the list of columns that opens at i.
func (r *rewriter) columnTypes(i int) {
	for l := r.tokens; l.at(i).isAny("(", ","); i = l.find(i+1, ",", ")") {
		r.columnType(i + 1)
	}
}

// declaredTypes replaces the types of a routine's parameters, of its result or of its variables, after the keyword at i.
func (r *rewriter) declaredTypes(i int) {
	switch l := r.tokens; {
	case l[i].is("RETURNS"):
		r.columnType(i)
	case l[i].is("DECLARE"):
		for l.at(i + 2).is(",") {
			i += 2
		}
		r.columnType(i + 1)
	default:
		for i = l.find(i, "("); l.at(i).isAny("(", ",") && l.at(i+1).isName(); {
			name := l.skip(l.skip(l.skip(i+1, "IN"), "OUT"), "INOUT")
			i = l.find(name, ",", ")")
			r.columnType(name)
			r.replace(name, name+1, r.parameterName(unquote(l.at(name).text), span{name + 1, i}))
		}
	}
}

// alteredColumnTypes replaces the types in the actions of ALTER TABLE that start at i.
func (r *rewriter) alteredColumnTypes(i int) {
	for l := r.tokens; ; i++ {
		switch name := l.skip(i+1, "COLUMN"); {
		case l.at(i).is("ADD") && l.at(name).is("("):
			r.columnTypes(name)
		case l.at(i).isAny("ADD", "MODIFY"):
			r.columnType(name)
		case l.at(i).is("CHANGE"):
			r.columnType(name + 1)
		}
		if i = l.find(i, ","); !l.at(i).is(",") {
			return
		}
	}
}

// castType replaces the type in the CAST whose parenthesis opens at i.
func (r *rewriter) castType(i int) {
	last := r.tokens.step(i) - 2
	if name := typeSynonym(r.tokens.at(last)); name != "" && r.tokens.at(last-1).is("AS") {
		r.replace(last, last+1, castTypes[name])
	}
}

// indexMethods drops USING BTREE and USING HASH before an index's columns, where vitess does not take them.
// Like InnoDB, Ebb has one kind of index.
func (r *rewriter) indexMethods(open int) {
	for l, i, end := r.tokens, open+1, r.tokens.step(open); i < end; i = l.step(i) {
		if l.opens(i, "USING BTREE|HASH (") {
			r.replace(i, i+2, " ")
		}
	}
}
