package enginetest

import (
	"testing"

	suite "github.com/dolthub/go-mysql-server/enginetest"
	"github.com/dolthub/go-mysql-server/sql"
)

var groups = []struct {
	name string
	run  func(*testing.T, suite.Harness)
}{
	{"AddColumn", suite.TestAddColumn},
	{"AddDropPks", suite.TestAddDropPks},
	{"AlterTable", suite.TestAlterTable},
	{"AmbiguousColumnResolution", suite.TestAmbiguousColumnResolution},
	{"AnsiQuotesSqlMode", suite.TestAnsiQuotesSqlMode},
	{"Blobs", suite.TestBlobs},
	{"CharsetCollationEngine", suite.TestCharsetCollationEngine},
	{"ChecksOnInsert", suite.TestChecksOnInsert},
	{"ChecksOnUpdate", suite.TestChecksOnUpdate},
	{"ClearWarnings", suite.TestClearWarnings},
	{"ColumnAliases", suite.TestColumnAliases},
	{"ColumnDefaults", suite.TestColumnDefaults},
	{"ComplexIndexQueries", suite.TestComplexIndexQueries},
	{"Convert", suite.TestConvert},
	{"CreateCheckConstraints", suite.TestCreateCheckConstraints},
	{"CreateDatabase", suite.TestCreateDatabase},
	{"CreateForeignKeys", suite.TestCreateForeignKeys},
	{"CreateTable", suite.TestCreateTable},
	{"CurrentTimestamp", suite.TestCurrentTimestamp},
	{"DateParse", suite.TestDateParse},
	{"Delete", suite.TestDelete},
	{"DeleteErrors", suite.TestDeleteErrors},
	{"DerivedTableOuterScopeVisibility", suite.TestDerivedTableOuterScopeVisibility},
	{"DisallowedCheckConstraints", suite.TestDisallowedCheckConstraints},
	{"DropCheckConstraints", suite.TestDropCheckConstraints},
	{"DropColumn", suite.TestDropColumn},
	{"DropColumnKeylessTables", suite.TestDropColumnKeylessTables},
	{"DropDatabase", suite.TestDropDatabase},
	{"DropForeignKeys", suite.TestDropForeignKeys},
	{"DropTable", suite.TestDropTable},
	{"Events", suite.TestEvents},
	{"ForeignKeys", suite.TestForeignKeys},
	{"FulltextIndexes", suite.TestFulltextIndexes},
	{"GeneratedColumns", suite.TestGeneratedColumns},
	{"IgnoreIntoWithDuplicateUniqueKeyKeyless", suite.TestIgnoreIntoWithDuplicateUniqueKeyKeyless},
	{"IndexPrefix", suite.TestIndexPrefix},
	{"IndexedExpressions", suite.TestIndexedExpressions},
	{"Indexes", suite.TestIndexes},
	{"InfoSchema", suite.TestInfoSchema},
	{"InnerNestedInNaturalJoins", suite.TestInnerNestedInNaturalJoins},
	{"InsertDuplicateKeyKeyless", suite.TestInsertDuplicateKeyKeyless},
	{"InsertIgnoreInto", suite.TestInsertIgnoreInto},
	{"InsertInto", suite.TestInsertInto},
	{"InsertIntoErrors", suite.TestInsertIntoErrors},
	{"JSONTableQueries", suite.TestJSONTableQueries},
	{"JSONTableScripts", suite.TestJSONTableScripts},
	{"JoinQueries", suite.TestJoinQueries},
	{"LargeGeometryScripts", suite.TestLargeGeometryScripts},
	{"LateralJoinQueries", suite.TestLateralJoinQueries},
	{"ModifyColumn", suite.TestModifyColumn},
	{"NamedWindows", suite.TestNamedWindows},
	{"NaturalJoin", suite.TestNaturalJoin},
	{"NaturalJoinDisjoint", suite.TestNaturalJoinDisjoint},
	{"NaturalJoinEqual", suite.TestNaturalJoinEqual},
	{"NoDatabaseSelected", suite.TestNoDatabaseSelected},
	{"NullRanges", suite.TestNullRanges},
	{"NumericErrorScripts", suite.TestNumericErrorScripts},
	{"OnUpdateExprScripts", suite.TestOnUpdateExprScripts},
	{"OrderByGroupBy", suite.TestOrderByGroupBy},
	{"PkOrdinalsDDL", suite.TestPkOrdinalsDDL},
	{"PkOrdinalsDML", suite.TestPkOrdinalsDML},
	{"Prepared", suite.TestPrepared},
	{"PreparedInsert", suite.TestPreparedInsert},
	{"PreparedStatements", suite.TestPreparedStatements},
	{"Queries", suite.TestQueries},
	{"QueryErrors", suite.TestQueryErrors},
	{"RecursiveViewDefinition", suite.TestRecursiveViewDefinition},
	{"RenameColumn", suite.TestRenameColumn},
	{"RenameTable", suite.TestRenameTable},
	{"ReplaceInto", suite.TestReplaceInto},
	{"ReplaceIntoErrors", suite.TestReplaceIntoErrors},
	{"RollbackTriggers", suite.TestRollbackTriggers},
	{"RowLimit", suite.TestRowLimit},
	{"SQLLogicTests", suite.TestSQLLogicTests},
	{"Scripts", suite.TestScripts},
	{"SessionSelectLimit", suite.TestSessionSelectLimit},
	{"ShowTableStatus", suite.TestShowTableStatus},
	{"ShowTriggers", suite.TestShowTriggers},
	{"SpatialDelete", suite.TestSpatialDelete},
	{"SpatialIndexScripts", suite.TestSpatialIndexScripts},
	{"SpatialInsertInto", suite.TestSpatialInsertInto},
	{"SpatialQueries", suite.TestSpatialQueries},
	{"SpatialScripts", suite.TestSpatialScripts},
	{"SpatialUpdate", suite.TestSpatialUpdate},
	{"StoredProcedures", suite.TestStoredProcedures},
	{"TimeQueries", suite.TestTimeQueries},
	{"TransactionScripts", suite.TestTransactionScripts},
	{"TriggerErrors", suite.TestTriggerErrors},
	{"Triggers", suite.TestTriggers},
	{"Truncate", suite.TestTruncate},
	{"TupleQueries", suite.TestTupleQueries},
	{"Update", suite.TestUpdate},
	{"UpdateErrors", suite.TestUpdateErrors},
	{"UpdateIgnore", suite.TestUpdateIgnore},
	{"Use", suite.TestUse},
	{"VariableErrors", suite.TestVariableErrors},
	{"Variables", suite.TestVariables},
	{"VectorFunctions", suite.TestVectorFunctions},
	{"VectorIndexes", suite.TestVectorIndexes},
	{"VectorType", suite.TestVectorType},
	{"Views", suite.TestViews},
	{"Warnings", suite.TestWarnings},
	{"WindowFunctions", suite.TestWindowFunctions},
	{"WindowRangeFrames", suite.TestWindowRangeFrames},
	{"WindowRowFrames", suite.TestWindowRowFrames},
	{"JoinOps", func(t *testing.T, h suite.Harness) { t.Helper(); suite.TestJoinOps(t, h, suite.DefaultJoinOpTests) }},
	{"JsonScripts", func(t *testing.T, h suite.Harness) { t.Helper(); suite.TestJsonScripts(t, h, nil) }},
}

func TestFresh(t *testing.T)  { runSuite(t, false) }
func TestSealed(t *testing.T) { runSuite(t, true) }

// runSuite runs one group at a time, since the suite changes the process's global variables.
func runSuite(t *testing.T, sealed bool) {
	t.Helper()
	for _, group := range groups {
		t.Run(group.name, func(t *testing.T) {
			skipListed(t)
			before := sql.SystemVariables.GetAllGlobalVariables()
			defer func() {
				for name, value := range sql.SystemVariables.GetAllGlobalVariables() {
					if was, known := before[name]; known && was != value {
						_ = sql.SystemVariables.AssignValues(map[string]any{name: was}) // Some, like uptime, cannot be set.
					}
				}
			}()
			group.run(t, &harness{sealed: sealed})
		})
	}
}
