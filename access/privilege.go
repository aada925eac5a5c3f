// Package access keeps accounts, roles and grants, and decides what each connection may do.
//
// Start with Require in login.go, which code that reaches a table calls, and with check.go, which works out what a
// statement needs. accounts.go stores the accounts; users.go and grants.go change them.
package access

import "strings"

// Privilege is a set of privileges. The bits are stored: add new ones at the end.
type Privilege uint64

// MySQL's privileges in the order in which it lists them, then Ebb's.
const (
	Select Privilege = 1 << iota
	Insert
	Update
	Delete
	Create
	Drop
	Reload
	Shutdown
	Process
	File
	References
	Index
	Alter
	ShowDatabases
	Super
	CreateTemporaryTables
	LockTables
	Execute
	ReplicationSlave
	ReplicationClient
	CreateView
	ShowView
	CreateRoutine
	AlterRoutine
	CreateUser
	Event
	Trigger
	CreateTablespace
	CreateRole
	DropRole
	GrantOption
	Erase
	OverrideTimeTravel
	endOfPrivileges
)

var privilegeNames = strings.Split("SELECT,INSERT,UPDATE,DELETE,CREATE,DROP,RELOAD,SHUTDOWN,PROCESS,FILE,REFERENCES,INDEX,ALTER,"+
	"SHOW DATABASES,SUPER,CREATE TEMPORARY TABLES,LOCK TABLES,EXECUTE,REPLICATION SLAVE,REPLICATION CLIENT,CREATE VIEW,SHOW VIEW,"+
	"CREATE ROUTINE,ALTER ROUTINE,CREATE USER,EVENT,TRIGGER,CREATE TABLESPACE,CREATE ROLE,DROP ROLE,GRANT OPTION,ERASE,"+
	"OVERRIDE TIME TRAVEL", ",")

// What can be granted at each level, GRANT OPTION aside.
const (
	globalPrivileges = (endOfPrivileges - 1) &^ GrantOption
	tablePrivileges  = Select | Insert | Update | Delete | Create | Drop | References | Index | Alter | CreateView | ShowView |
		Trigger | Erase | OverrideTimeTravel
	routinePrivileges  = Execute | AlterRoutine
	databasePrivileges = tablePrivileges | routinePrivileges | CreateTemporaryTables | LockTables | CreateRoutine | Event

	modify = Insert | Update | Delete | Alter
)

// Names lists the privileges in the set.
func (p Privilege) Names() []string {
	var names []string
	for bit, name := range privilegeNames {
		if p&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return names
}

func (p Privilege) String() string { return strings.Join(p.Names(), ", ") }

// Kind tells tables from routines, which have names of their own.
type Kind uint8

// The kinds of object. They are stored.
const (
	Table Kind = iota
	Procedure
	Function
)

// Object is what a privilege applies to: everything if Database is empty, else a whole database if Name is.
type Object struct {
	Database string `json:"database,omitempty"`
	Name     string `json:"name,omitempty"`
	Kind     Kind   `json:"kind,omitempty"`
}

func (o Object) grantable() Privilege {
	switch {
	case o.Database == "":
		return globalPrivileges
	case o.Name == "":
		return databasePrivileges
	case o.Kind == Table:
		return tablePrivileges
	}
	return routinePrivileges
}

// Grant is what an account holds on one object, whose names are in lower case.
// In a grant on a whole database, as in MySQL, the name is a LIKE pattern.
type Grant struct {
	Object
	Privileges Privilege `json:"privileges"`
}

func (g Grant) inDatabase(database string) bool {
	if g.Name == "" {
		return g.Database == "" || like(g.Database, strings.ToLower(database))
	}
	return strings.EqualFold(g.Database, database)
}

// rights are an account's grants together with those of its active roles.
type rights []Grant

func (r rights) on(o Object) Privilege {
	var held Privilege
	for _, g := range r {
		if g.Database == "" || o.Database != "" && g.inDatabase(o.Database) &&
			(g.Name == "" || g.Kind == o.Kind && strings.EqualFold(g.Name, o.Name)) {
			held |= g.Privileges
		}
	}
	return held
}

// within reports any privilege on a database or on something in it.
func (r rights) within(database string) bool {
	for _, g := range r {
		if g.Privileges&databasePrivileges != 0 && g.inDatabase(database) {
			return true
		}
	}
	return false
}

// like matches s against a LIKE pattern, byte by byte.
func like(pattern, s string) bool {
	p, i, retryPattern, retry := 0, 0, -1, 0
	for i < len(s) {
		switch {
		case p < len(pattern) && pattern[p] == '%':
			p++
			retryPattern, retry = p, i
		case p+1 < len(pattern) && pattern[p] == '\\' && pattern[p+1] == s[i]:
			p, i = p+2, i+1
		case p < len(pattern) && pattern[p] != '\\' && (pattern[p] == '_' || pattern[p] == s[i]):
			p, i = p+1, i+1
		case retryPattern >= 0:
			retry++
			p, i = retryPattern, retry
		default:
			return false
		}
	}
	return strings.Trim(pattern[p:], "%") == ""
}
