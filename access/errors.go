package access

import (
	"strings"

	"github.com/dolthub/vitess/go/mysql"
)

// MySQL's error numbers.
const (
	errDatabaseDenied   = 1044
	errNoDatabase       = 1046
	errNotOwner         = 1095
	errNoSuchGrant      = 1141
	errTableDenied      = 1142
	errIllegalGrant     = 1144
	errNoSuchTableGrant = 1147
	errWrongLevel       = 1221
	errNeedsPrivilege   = 1227
	errUnsupported      = 1235
	errNotUpdatable     = 1288
	errDynamicSQL       = 1336
	errFileFolder       = 1290
	errInvalidView      = 1356
	errRoutineDenied    = 1370
	errCannotUser       = 1396
	errGrantMakesNoUser = 1410
	errNoDefiner        = 1449
	errNameTooLong      = 1470
	errNoSuchPlugin     = 1524
	errBadPassword      = 1819
	errHashFormat       = 1827
	errAccountLocked    = 3118
	errUnknownRole      = 3523
	errRoleNotGranted   = 3530
	errUnknownPrivilege = 3619
	errWrongPassword    = 3891
	errRoleLoop         = 4027
)

func failure(number int, format string, args ...any) error {
	state := mysql.SSUnknownSQLState
	switch number {
	case errDatabaseDenied, errNoSuchGrant, errTableDenied, errIllegalGrant, errNoSuchTableGrant,
		errNeedsPrivilege, errUnsupported, errRoutineDenied, errGrantMakesNoUser:
		state = "42000"
	case errNoDatabase:
		state = "3D000"
	}
	return mysql.NewSQLError(number, state, format, args...)
}

func quoted(n Name) string { return "'" + n.User + "'@'" + n.Host + "'" }

// denied is the error for an account that lacks privileges on an object.
func denied(who Name, o Object, lacking Privilege) error {
	switch {
	case o.Database == "":
		return failure(errNeedsPrivilege, "Access denied; you need (at least one of) the %s privilege(s) for this operation", lacking)
	case o.Name == "":
		return failure(errDatabaseDenied, "Access denied for user %s to database '%s'", quoted(who), o.Database)
	case o.Kind == Table:
		return failure(errTableDenied, "%s command denied to user %s for table '%s'", lacking, quoted(who), o.Name)
	}
	return failure(errRoutineDenied, "%s command denied to user %s for routine '%s.%s'",
		strings.ToLower(lacking.String()), quoted(who), o.Database, o.Name)
}
