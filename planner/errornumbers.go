package planner

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/analyzer/analyzererrors"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/planbuilder"
	"github.com/dolthub/go-mysql-server/sql/types"
	kinds "gopkg.in/src-d/go-errors.v1"

	"github.com/ebbdb/ebb/planner/mend"
)

type numberedKind struct {
	number int
	kinds  []*kinds.Kind
}

func is(number int, list ...*kinds.Kind) numberedKind { return numberedKind{number, list} }

// numberedKinds gives MySQL's number to the errors that go-mysql-server leaves as 1105.
var numberedKinds = []numberedKind{
	is(1044, sql.ErrDatabaseAccessDeniedForUser, sql.ErrCreateTableNotSupported),
	is(1046, sql.ErrNoDatabaseSelected),
	is(1050, sql.ErrTableAlreadyExists, sql.ErrExistingView),
	is(1051, sql.ErrUnknownTable, sql.ErrViewDoesNotExist),
	is(1052, sql.ErrAmbiguousColumnName, sql.ErrAmbiguousColumnOrAliasName, sql.ErrAmbiguousColumnInOrderBy),
	is(1054, sql.ErrColumnNotFound, sql.ErrTableColumnNotFound, sql.ErrMisusedAlias),
	is(1055, analyzererrors.ErrValidationGroupBy, analyzererrors.ErrValidationGroupByOrderBy),
	is(1059, sql.ErrIdentifierIsTooLong),
	is(1060, sql.ErrColumnExists, sql.ErrDuplicateColumn, sql.ErrAddForeignKeyDuplicateColumn, sql.ErrFullTextDuplicateColumn),
	is(1061, sql.ErrDuplicateKey, sql.ErrIndexIDAlreadyRegistered),
	is(1063, sql.ErrInvalidColumnSpecifier),
	is(1064, sql.ErrSyntaxError, sql.ErrInvalidSyntax),
	is(1066, sql.ErrDuplicateAliasOrTable),
	is(1067, sql.ErrInvalidColumnDefaultValue, sql.ErrIncompatibleDefaultType, sql.ErrColumnDefaultDatetimeOnlyFunc),
	is(1070, sql.ErrTooManyKeyParts),
	is(1072, sql.ErrUnknownIndexColumn, sql.ErrFullTextMissingColumn),
	is(1074, types.ErrLengthTooLarge),
	is(1075, sql.ErrInvalidAutoIncCols),
	is(1086, sql.ErrFileExists),
	is(1091, sql.ErrIndexNotFound, plan.ErrIndexNotFound, sql.ErrForeignKeyNotFound),
	is(1096, sql.ErrNoTablesUsed),
	is(1103, sql.ErrInvalidIdentifier),
	is(1111, sql.ErrAggregationUnsupported),
	is(1115, sql.ErrCharSetUnknown),
	is(1136, sql.ErrColValCountMismatch, sql.ErrInsertIntoMismatchValueCount),
	is(1142, sql.ErrTableAccessDeniedForUser),
	is(1171, planbuilder.ErrPrimaryKeyOnNullField),
	is(1172, sql.ErrMoreThanOneRow),
	is(1191, sql.ErrNoFullTextIndexFound),
	is(1193, sql.ErrUnknownSystemVariable),
	is(1210, sql.ErrInvalidArgument, sql.ErrInvalidArgumentDetails, sql.ErrInvalidArgumentType, sql.ErrFullTextMatchAgainstNotColumns, sql.ErrFullTextMatchAgainstSameTable),
	is(1215, sql.ErrTemporaryTablesForeignKeySupport, sql.ErrForeignKeySetDefault, sql.ErrStoredGeneratedColumnForeignKeyConflict),
	is(1222, sql.ErrColumnNumberDoesNotMatch, planbuilder.ErrUnionSchemasDifferentLength),
	is(1227, sql.ErrPrivilegeCheckFailed),
	is(1228, sql.ErrSystemVariableSessionOnly),
	is(1229, sql.ErrSystemVariableGlobalOnly),
	is(1231, sql.ErrInvalidSystemVariableValue),
	is(1235, sql.ErrUnsupportedFeature, sql.ErrUnsupportedSyntax, sql.ErrAsOfNotSupported, sql.ErrSessionDoesNotSupportPersistence,
		sql.ErrCollationNotYetImplementedTemp, sql.ErrCharSetNotYetImplementedTemp),
	is(1238, sql.ErrSystemVariableReadOnly),
	is(1239, sql.ErrForeignKeyColumnCountMismatch),
	is(1243, sql.ErrUnknownPreparedStatement),
	is(1252, sql.ErrNullableSpatialIdx),
	is(1253, sql.ErrCollationInvalidForCharSet),
	is(1264, sql.ErrValueOutOfRange, types.ErrConvertToDecimalLimit),
	is(1265, types.ErrDataTruncatedForColumn, types.ErrDataTruncatedForColumnAtRow, types.ErrConvertingToEnum, sql.ErrInvalidSetValue, sql.ErrConvertingToSet),
	is(1267, sql.ErrCollationIllegalMix),
	is(1273, sql.ErrCollationUnknown),
	is(1280, sql.ErrInvalidIndexName),
	is(1283, sql.ErrFullTextInvalidColumnType, sql.ErrFullTextDifferentCollations),
	is(1288, plan.ErrUpdateNotSupported, plan.ErrDeleteFromNotSupported),
	is(1290, sql.ErrSecureFilePriv),
	is(1291, sql.ErrDuplicateEntrySet),
	is(1292, sql.ErrTruncatedIncorrect, types.ErrConvertingToTime, types.ErrConvertingToTimeOutOfRange, types.ErrConvertingToTimeType),
	is(1294, sql.ErrInvalidOnUpdate),
	is(1295, sql.ErrUnsupportedPreparedStatement),
	is(1298, sql.ErrInvalidTimeZone),
	is(1304, sql.ErrStoredProcedureAlreadyExists),
	is(1305, sql.ErrStoredProcedureDoesNotExist, sql.ErrFunctionNotFound, sql.ErrTableFunctionNotFound, sql.ErrSavepointDoesNotExist),
	is(1308, sql.ErrLoopLabelNotFound),
	is(1309, sql.ErrLoopRedefinition),
	is(1318, sql.ErrCallIncorrectParameterCount),
	is(1319, sql.ErrDeclareConditionNotFound),
	is(1324, sql.ErrCursorNotFound),
	is(1325, sql.ErrCursorAlreadyOpen),
	is(1326, sql.ErrCursorNotOpen),
	is(1327, sql.ErrUndeclaredVariable),
	is(1328, sql.ErrFetchIncorrectCount),
	is(1331, sql.ErrDeclareVariableDuplicate),
	is(1332, sql.ErrDeclareConditionDuplicate),
	is(1333, sql.ErrDeclareCursorDuplicate),
	is(1347, sql.ErrExpectedTableFoundView),
	is(1353, sql.ErrColumnCountMismatch),
	is(1356, sql.ErrInvalidRefInView),
	is(1360, sql.ErrTriggerDoesNotExist),
	is(1362, sql.ErrInvalidUpdateOfOldRow, sql.ErrInvalidUpdateInAfterTrigger),
	is(1363, sql.ErrInvalidUseOfOldNew),
	is(1364, sql.ErrInsertIntoNonNullableDefaultNullColumn),
	is(1366, mend.ErrBlankNumber, types.ErrBadCharsetString, types.ErrConvertingToDecimal),
	is(1406, types.ErrLengthBeyondLimit),
	is(1413, sql.ErrDeclareHandlerDuplicate),
	is(1416, sql.ErrSpatialTypeConversion),
	is(1442, sql.ErrTriggerTableInUse),
	is(1452, sql.ErrForeignKeyNotResolved),
	is(1456, sql.ErrProcedureRecursiveCall),
	is(1471, plan.ErrInsertIntoNotSupported),
	is(1537, sql.ErrEventAlreadyExists),
	is(1539, sql.ErrEventDoesNotExist, sql.ErrUnknownEvent),
	is(1553, sql.ErrForeignKeyDropIndex),
	is(1582, sql.ErrInvalidArgumentNumber),
	is(1646, sql.ErrSignalOnlySqlState),
	is(1690, mend.ErrOverflow),
	is(1701, sql.ErrTruncateReferencedFromForeignKey),
	is(1822, sql.ErrForeignKeyMissingReferenceIndex),
	is(1826, sql.ErrForeignKeyDuplicateName),
	is(1828, sql.ErrForeignKeyDropColumn),
	is(1830, sql.ErrForeignKeySetNullNonNullable, sql.ErrForeignKeyTypeChangeSetNull),
	is(3008, sql.ErrForeignKeyDepthLimit),
	is(3037, sql.ErrInvalidGISData),
	is(3105, sql.ErrGeneratedColumnValue),
	is(3140, sql.ErrInvalidJson),
	is(3152, sql.ErrJSONIndex),
	is(3568, sql.ErrUnresolvedTableLock),
	is(3579, sql.ErrUnknownWindowName),
	is(3593, sql.ErrWindowUnsupported),
	is(3636, sql.ErrCteRecursionLimitExceeded),
	is(3643, sql.ErrNotMatchingSRIDWithColName),
	is(3685, mend.ErrRegexpArgument),
	is(3686, mend.ErrRegexpIndex),
	is(3688, mend.ErrRegexpSyntax),
	is(3699, mend.ErrRegexpTimeout),
	is(3730, sql.ErrForeignKeyDropTable),
	is(3780, sql.ErrForeignKeyColumnTypeMismatch, sql.ErrForeignKeyTypeChange),
	is(3819, sql.ErrCheckConstraintViolated),
	is(3822, sql.ErrDuplicateCheckName),
	is(3940, sql.ErrUnknownConstraint),
	is(3959, sql.ErrCheckConstraintInvalidatedByColumnAlter),
	is(50002, sql.ErrInvalidAsOfExpression),
}

// states gives the SQLSTATE of each error whose state is not HY000.
var states = func() map[int]string {
	byNumber := map[int]string{}
	for state, numbers := range map[string][]int{
		"08S01": {1053},
		"0A000": {1314},
		"01000": {1265},
		"21000": {1222, 1241, 1242},
		"21S01": {1136},
		"22001": {1406},
		"22003": {1264, 1416, 1690},
		"22007": {1292},
		"22023": {3037},
		"22032": {3140, 3141},
		"23000": {1048, 1052, 1062, 1451, 1452},
		"24000": {1325, 1326},
		"25001": {1568},
		"25006": {1792},
		"3D000": {1046},
		"40001": {1213},
		"42000": {
			1044, 1049, 1055, 1059, 1061, 1063, 1064, 1065, 1066, 1067, 1068, 1070, 1072, 1074, 1075, 1090, 1091, 1103, 1110, 1115, 1140, 1142,
			1171, 1172, 1227, 1231, 1235, 1239, 1252, 1253, 1280, 1304, 1305, 1308, 1318, 1324, 1327, 1461, 1582, 1701, 3152,
		},
		"42S01": {1050},
		"42S02": {1051, 1146},
		"42S21": {1060},
		"42S22": {1054},
		"70100": {1317},
	} {
		for _, number := range numbers {
			byNumber[number] = state
		}
	}
	return byNumber
}()
