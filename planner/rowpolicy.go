package planner

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"

	grants "github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
)

func init() {
	handle(defines, nil, createRowPolicy)
	handle(defines, nil, dropRowPolicy)
	handle(describes, textColumns("name", "grantees", "filter"), showRowPolicies)
}

func findPolicy(def *catalog.Table, name string) int {
	return slices.IndexFunc(def.RowPolicies, func(p catalog.RowPolicy) bool { return strings.EqualFold(p.Name, name) })
}

// changePolicies is open to a filtered user who has the privileges, unlike any other change to the definition.
func (st *statement) changePolicies(ctx *sql.Context, name parser.TableName, change func(*catalog.Table) error) error {
	def, _, err := st.baseTable(ctx, name)
	if err == nil {
		err = st.lockDefinition(ctx, def)
	}
	if err != nil {
		return err
	}
	def = def.Clone()
	if err := change(def); err != nil {
		return err
	}
	return st.putTable(def)
}

func createRowPolicy(ctx *sql.Context, stmt *parser.CreateRowPolicy, _ []sql.Expression) (sql.RowIter, error) {
	st := statementOf(ctx)
	return nil, st.changePolicies(ctx, stmt.Table, func(def *catalog.Table) error {
		if err := st.checkNothingPublishedFrom(def); err != nil {
			return err
		}
		policy, err := st.rowPolicyOf(ctx, def, stmt)
		switch at := findPolicy(def, stmt.Name); {
		case err != nil:
			return err
		case at < 0:
			def.RowPolicies, def.Guarded = append(def.RowPolicies, policy), true
		case stmt.OrReplace:
			def.RowPolicies[at] = policy
		case stmt.IfNotExists:
			note(ctx, mysql.ERTableExists, "Row access policy '%s' already exists", stmt.Name)
		default:
			return badPolicy("%s already has a row access policy called %s; CREATE OR REPLACE changes it", def.Name, stmt.Name)
		}
		return nil
	})
}

func (st *statement) rowPolicyOf(ctx *sql.Context, def *catalog.Table, stmt *parser.CreateRowPolicy) (catalog.RowPolicy, error) {
	s, policy := st.session, catalog.RowPolicy{Name: stmt.Name, Filter: stmt.Filter.Text}
	for _, grantee := range stmt.Grantees {
		if grantee == (parser.Account{}) && s.Login != nil {
			grantee = s.Login.Account
		}
		if _, err := s.engine.config.Accounts.Definer(grantee.String()); err != nil {
			return policy, badPolicy("there is no user or role %s", grantee)
		}
		policy.Grantees = append(policy.Grantees, grantee.String())
	}
	sh, err := newShape(def, st.catalog.DatabaseByID(def.Database).Name, false)
	if err := cmp.Or(err, checkName(stmt.Name)); err != nil {
		return policy, err
	}
	judging, err := s.judgeContext(ctx)
	if err != nil {
		return policy, err
	}
	filter, err := bindFilter(judging, sh, policy.Filter)
	if err != nil {
		return policy, err
	}
	for _, at := range fieldsOf(ctx, filter) {
		policy.Columns = append(policy.Columns, def.Columns[at].Name)
	}
	return policy, nil
}

func dropRowPolicy(ctx *sql.Context, stmt *parser.DropRowPolicy, _ []sql.Expression) (sql.RowIter, error) {
	return nil, statementOf(ctx).changePolicies(ctx, stmt.Table, func(def *catalog.Table) error {
		switch at := findPolicy(def, stmt.Name); {
		case stmt.All:
			def.RowPolicies = nil
		case at >= 0:
			if def.RowPolicies = slices.Delete(def.RowPolicies, at, at+1); len(def.RowPolicies) == 0 {
				ctx.Warn(mysql.ERUnknownError, "That was the last row access policy of %s: whoever may read the table now sees every row", def.Name)
			}
		case !stmt.IfExists:
			return badPolicy("%s has no row access policy called %s; SHOW ROW ACCESS POLICIES lists them", def.Name, stmt.Name)
		}
		return nil
	})
}

// showRowPolicies shows a user who may not manage them only those that name the user.
func showRowPolicies(ctx *sql.Context, stmt *parser.ShowRowPolicies, _ []sql.Expression) (sql.RowIter, error) {
	def, database, err := statementOf(ctx).baseTable(ctx, stmt.Table)
	if err != nil {
		return nil, err
	}
	policies := def.RowPolicies
	if s := SessionOf(ctx); s.Filtered(def) && grants.Require(ctx, database, def.Name, grants.Alter|grants.GrantOption) != nil {
		policies = s.policiesOn(def)
	}
	var rows []sql.Row
	for _, p := range policies {
		rows = append(rows, sql.Row{p.Name, strings.Join(p.Grantees, ", "), p.Filter})
	}
	slices.SortFunc(rows, func(a, b sql.Row) int { return strings.Compare(a[0].(string), b[0].(string)) })
	return sql.RowsToRowIter(rows...), nil
}

// keepPolicyColumns refuses a definition in which a policy's column is gone. If before is not nil, each must be the one it was there.
func keepPolicyColumns(def, before *catalog.Table) error {
	for _, policy := range def.RowPolicies {
		for _, name := range policy.Columns {
			if at := def.Find(name); at < 0 || before != nil && def.Columns[at].ID != before.Columns[before.Find(name)].ID {
				return badPolicy("the row access policy %s of %s needs the column %s; replace or drop the policy first", policy.Name, def.Name, name)
			}
		}
	}
	return nil
}

// checkCascades keeps a user from setting rows to expire whose deletion would cascade to rows that are hidden from the user.
func (st *statement) checkCascades(def *catalog.Table) error {
	old := st.catalog.TableByID(def.ID)
	if old == nil || (def.RowDeletion == nil || reflect.DeepEqual(old.RowDeletion, def.RowDeletion)) &&
		old.Options[catalog.PartitionExpirationDays] == def.Options[catalog.PartitionExpirationDays] {
		return nil
	}
	reached := []catalog.ID{def.ID}
	for i := 0; i < len(reached); i++ {
		for _, child := range st.catalog.Children(reached[i]) {
			if slices.Contains(reached, child.ID) || !slices.ContainsFunc(child.ForeignKeys, func(key catalog.ForeignKey) bool {
				return key.Parent == reached[i] && !sql.ForeignKeyReferentialAction(key.OnDelete).IsEquivalentToRestrict()
			}) {
				continue
			}
			if err := st.session.checkWhole(child); err != nil {
				return err
			}
			reached = append(reached, child.ID)
		}
	}
	return nil
}
