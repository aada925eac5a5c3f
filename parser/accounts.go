package parser

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
)

// Account names a user or a role. Host is in lower case, and "%" if it was left out. CURRENT_USER is the zero value.
type Account struct{ User, Host string }

// String quotes the name so that it is read back.
func (a Account) String() string { return QuoteName(a.User) + "@" + QuoteName(a.Host) }

// Parse implements participle.Parseable.
func (a *Account) Parse(tokens *lexer.PeekingLexer) error {
	_, err := take(tokens, func(l tokenList) (n int) {
		*a, n = readAccount(l)
		return n
	})
	return err
}

// readAccount leaves the quotes on, and also returns how many tokens the name has.
func readAccount(l tokenList) (Account, int) {
	isPart := func(t token) bool { return t.isName() || t.kind == text }
	switch user := l.at(0); {
	case user.is("CURRENT_USER"), l.match(0, "USER", "(", ")"):
		return Account{}, l.skip(1, "(", ")")
	case !isPart(user):
		return Account{}, 0
	case l.at(1).kind == variable:
		return Account{user.text, strings.ToLower(l[1].text[1:])}, 2
	case l.at(1).is("@") && isPart(l.at(2)):
		return Account{user.text, strings.ToLower(l[2].text)}, 3
	default:
		return Account{user.text, "%"}, 1
	}
}

// ParseAccount reads a name such as a definer's. What is no name gives the zero value.
func ParseAccount(name string) Account {
	tokens, _ := scanStatement(&scanner{src: name})
	a, _ := readAccount(tokens)
	return Account{unquote(a.User), unquote(a.Host)}
}

// UserSpec is an account and how it logs in. Hash is a string, or hexadecimal digits after "0x".
type UserSpec struct {
	Account  Account `parser:"@@"`
	Plugin   string  `parser:"('IDENTIFIED' (('WITH' | 'VIA') @(Word | Quoted | String))?"`
	Password *string `parser:"  ('BY' @String"`
	Hash     *string `parser:"  | 'AS' @(String | Number))?"`
	Current  *string `parser:"  ('REPLACE' @String)?)?"`
}

// UserOptions end CREATE USER and ALTER USER. The rules for passwords that Ebb takes are those that demand nothing.
type UserOptions struct {
	RequireTLS  bool `parser:"('REQUIRE' (@'SSL'"`
	RequireNone bool `parser:"          | @'NONE'))?"`
	Lock        bool `parser:"('ACCOUNT' (@'LOCK'"`
	Unlock      bool `parser:"          | @'UNLOCK') | 'PASSWORD' ('EXPIRE' ('NEVER' | 'DEFAULT') | ('HISTORY' | 'REUSE' 'INTERVAL' | 'REQUIRE' 'CURRENT') 'DEFAULT'))*"`
}

// Roles is a choice among an account's roles. With nothing set it is NONE.
type Roles struct {
	Default bool      `parser:"  'NONE' | @'DEFAULT'"`
	All     bool      `parser:"| @'ALL'"`
	Except  []Account `parser:"  ('EXCEPT' @@ (',' @@)*)?"`
	Named   []Account `parser:"| @@ (',' @@)*"`
}

// CreateUser makes accounts.
type CreateUser struct {
	node
	IfNotExists  bool        `parser:"'CREATE' 'USER' @('IF' 'NOT' 'EXISTS')?"`
	Users        []UserSpec  `parser:"@@ (',' @@)*"`
	DefaultRoles []Account   `parser:"('DEFAULT' 'ROLE' @@ (',' @@)*)?"`
	Options      UserOptions `parser:"@@?"`
}

// AlterUser changes accounts.
type AlterUser struct {
	node
	IfExists     bool        `parser:"'ALTER' 'USER' @('IF' 'EXISTS')?"`
	Users        []UserSpec  `parser:"@@ (',' @@)*"`
	DefaultRoles *Roles      `parser:"('DEFAULT' 'ROLE' @@)?"`
	Options      UserOptions `parser:"@@?"`
}

// SetPassword changes a password.
type SetPassword struct {
	node
	Account  Account `parser:"'SET' 'PASSWORD' ('FOR' @@)? '='"`
	Password string  `parser:"(@String | 'PASSWORD' '(' @String ')')"`
	Current  *string `parser:"('REPLACE' @String)?"`
}

// RenameUser renames accounts, one after another.
type RenameUser struct {
	node
	Pairs []Renaming `parser:"'RENAME' 'USER' @@ (',' @@)*"`
}

// Renaming is one step of RENAME USER.
type Renaming struct {
	From Account `parser:"@@"`
	To   Account `parser:"'TO' @@"`
}

// CreateRole makes roles.
type CreateRole struct {
	node
	IfNotExists bool      `parser:"'CREATE' 'ROLE' @('IF' 'NOT' 'EXISTS')?"`
	Roles       []Account `parser:"@@ (',' @@)*"`
}

// DropAccounts is DROP USER or DROP ROLE.
type DropAccounts struct {
	node
	Roles    bool      `parser:"'DROP' ('USER' | @'ROLE')"`
	IfExists bool      `parser:"@('IF' 'EXISTS')?"`
	Accounts []Account `parser:"@@ (',' @@)*"`
}

// Privilege is a privilege's name, word by word as written.
type Privilege struct {
	Words   []string `parser:"((?! 'ON' | 'FROM') @Word)+"`
	Columns []string `parser:"('(' @(Word | Quoted) (',' @(Word | Quoted))* ')')?"`
}

// Level is what a privilege applies to. Without Global, an empty Database is the current one, and an empty Name all that is in it.
type Level struct {
	Procedure bool   `parser:"('TABLE' | @'PROCEDURE'"`
	Function  bool   `parser:"         | @'FUNCTION')?"`
	Global    bool   `parser:"((?= '*' '.') @('*' '.' '*')"`
	Database  string `parser:"| ((?= (Word | Quoted) '.') @(Word | Quoted) '.')?"`
	Name      string `parser:"  ('*' | @(Word | Quoted)))"`
}

// Grant gives privileges.
type Grant struct {
	node
	Privileges      []Privilege `parser:"'GRANT' @@ (',' @@)*"`
	On              Level       `parser:"'ON' @@"`
	To              []Account   `parser:"'TO' @@ (',' @@)*"`
	WithGrantOption bool        `parser:"@('WITH' 'GRANT' 'OPTION')?"`
}

// Revoke takes privileges away. On is nil in REVOKE ALL, GRANT OPTION FROM, which takes all at every level.
type Revoke struct {
	node
	IfExists      bool        `parser:"'REVOKE' @('IF' 'EXISTS')?"`
	Privileges    []Privilege `parser:"@@ (',' @@)*"`
	On            *Level      `parser:"('ON' @@)?"`
	From          []Account   `parser:"'FROM' @@ (',' @@)*"`
	IgnoreUnknown bool        `parser:"@('IGNORE' 'UNKNOWN' 'USER')?"`
}

// GrantRoles gives roles.
type GrantRoles struct {
	node
	Roles           []Account `parser:"'GRANT' @@ (',' @@)*"`
	To              []Account `parser:"'TO' @@ (',' @@)*"`
	WithAdminOption bool      `parser:"@('WITH' 'ADMIN' 'OPTION')?"`
}

// RevokeRoles takes roles away.
type RevokeRoles struct {
	node
	Roles []Account `parser:"'REVOKE' @@ (',' @@)*"`
	From  []Account `parser:"'FROM' @@ (',' @@)*"`
}

// SetRole chooses the connection's active roles.
type SetRole struct {
	node
	Roles Roles `parser:"'SET' 'ROLE' @@"`
}

// SetDefaultRole chooses the roles that are active at login.
type SetDefaultRole struct {
	node
	Roles Roles     `parser:"'SET' 'DEFAULT' 'ROLE' @@"`
	To    []Account `parser:"(('TO' | 'FOR') @@ (',' @@)*)?"`
}

// ShowGrants lists an account's privileges, with those of the roles after USING.
type ShowGrants struct {
	node
	For   Account   `parser:"'SHOW' 'GRANTS' ('FOR' @@"`
	Using []Account `parser:"('USING' @@ (',' @@)*)?)?"`
}

// ShowCreateUser shows the statement that makes an account.
type ShowCreateUser struct {
	node
	Account Account `parser:"'SHOW' 'CREATE' 'USER' @@"`
}
