package sqltests

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
)

// lifeTest does random work, undoes it, moves the clock and cuts the power. After each step, what
// is inside its deadline can be read or recovered, and what is past it is in no file.
type lifeTest struct {
	*testing.T
	*rand.Rand
	server *servertest.Server
	root   *servertest.Conn
	world  world
	// moments are the times at which the steps ended.
	moments []time.Time
	counter int
	// publishes has tables published, so that their metadata holds on to files.
	publishes bool
}

// action is a statement, and what it does to the model if it commits at a time.
type action struct {
	statement string
	apply     func(w world, at time.Time)
}

func TestUndoAndErasureFollowTheModel(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			lt := &lifeTest{T: t, Rand: rand.New(rand.NewPCG(seed, 7)), world: world{}, publishes: seed >= 8}
			lt.server = servertest.Start(t, servertest.Options{SealEveryCommit: seed%2 == 1})
			lt.root = lt.server.Connect("root", "test")
			for range 120 {
				lt.step()
				lt.moments = append(lt.moments, lt.now())
				require.Empty(t, lt.differences(lt.world))
				lt.comparePast()
				lt.searchDisk()
			}
		})
	}
}

func (lt *lifeTest) now() time.Time {
	now, err := time.Parse(time.DateTime, lt.root.Rows("SELECT NOW(6)")[0])
	require.NoError(lt, err)
	return now
}

var markerPattern = regexp.MustCompile(`mark\d{5}z`)

func (lt *lifeTest) marker() string {
	lt.counter++
	return fmt.Sprintf("mark%05dz", lt.counter)
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func (lt *lifeTest) anyTable() *life {
	return lt.world[pick(lt.Rand, slices.Sorted(maps.Keys(lt.world)))]
}

func asOf(t time.Time) string {
	return " FOR SYSTEM_TIME AS OF '" + t.Format("2006-01-02 15:04:05.000000") + "'"
}

func (lt *lifeTest) step() {
	if lt.IntN(7) == 0 {
		lt.advance()
		return
	}
	var a action
	for a.statement == "" {
		a = lt.choose()
	}
	lt.Log(a.statement)
	after := lt.world.clone()
	if lt.IntN(6) > 0 {
		lt.root.Run(a.statement)
		a.apply(lt.world, lt.now())
		return
	}
	early := lt.server.CrashDuring(1+lt.Int64N(12), func() { lt.root.Run(a.statement) })
	lt.root = lt.server.Connect("root", "test")
	if erases := a.statement[0] == 'E'; erases && early {
		// Its client heard nothing, and asks again.
		lt.root.Run(a.statement)
	}
	if a.apply(after, lt.now()); !early || lt.differences(after) == "" {
		lt.world = after
	}
}

func (lt *lifeTest) advance() {
	from := lt.now()
	for {
		by := time.Duration(120+lt.IntN(pick(lt.Rand, []int{3600, 86400, 6 * 86400}))) * time.Second
		after, unsure := lt.world.clone(), false
		for _, l := range after {
			unsure = l.expire(from, from.Add(by)) || unsure
		}
		if !unsure {
			lt.Log("advance ", by)
			lt.root.Run(fmt.Sprintf("CALL advance_clock('%d seconds')", int(by.Seconds())))
			lt.world = after
			return
		}
	}
}

func (lt *lifeTest) create() action {
	l := life{name: fmt.Sprint("t", len(lt.world)), window: time.Duration(1+lt.IntN(3)) * day, policy: lt.IntN(3) == 0}
	text := fmt.Sprintf("CREATE TABLE %s (k VARCHAR(20) PRIMARY KEY, v VARCHAR(20), at DATETIME, KEY (v)) "+
		"TBLPROPERTIES ('delta.deletedFileRetentionDuration' = 'interval %d days')", l.name, l.window/day)
	if l.policy {
		text += fmt.Sprintf(" DELETE ROWS %d DAYS AFTER at", policyDays)
	}
	if lt.publishes {
		text += pick(lt.Rand, []string{" USING DELTA", " USING ICEBERG"})
	}
	return action{text, func(w world, at time.Time) {
		l.states = []state{{from: at, rows: map[string]cells{}}}
		w[l.name] = &l
	}}
}

// choose returns no statement if its choice does not suit the table that it picked.
func (lt *lifeTest) choose() action {
	if len(lt.world) < 2 || lt.IntN(25) == 0 {
		return lt.create()
	}
	l, now := lt.anyTable(), lt.now()
	changes := func(text string, change func(*state)) action {
		return action{fmt.Sprintf(text, l.name), func(w world, at time.Time) { w[l.name].change(at, change) }}
	}
	then := pick(lt.Rand, lt.moments[max(len(lt.moments)-12, 0):])
	reachable := !then.Before(l.states[0].from) && now.Sub(then) < l.window-time.Minute && !l.at(then).dropped
	switch last, choice := l.last(), lt.IntN(20); {
	case choice < 2 && reachable && l.snapshotOf == "":
		return lt.clone(l, then, choice == 0)
	case last.dropped && choice < 12 && now.Sub(last.from) < l.window-time.Minute:
		return changes("UNDROP TABLE %s", func(s *state) { s.dropped = false })
	case last.dropped:
	case choice == 2 && l.snapshotOf != "":
		return changes("DROP SNAPSHOT TABLE %s", func(s *state) { s.dropped = true })
	case l.snapshotOf != "":
	case choice == 2:
		return changes("DROP TABLE %s", func(s *state) { s.dropped = true })
	case choice < 5 && reachable:
		old := l.at(then)
		return changes("RESTORE TABLE %s TO TIMESTAMP"+asOf(then)[len(" FOR SYSTEM_TIME"):], func(s *state) { s.rows, s.hasExtra = old.rows, old.hasExtra })
	case choice == 5 && last.hasExtra:
		return changes("ALTER TABLE %s DROP COLUMN extra", func(s *state) { s.hasExtra = false })
	case choice == 5:
		return changes("ALTER TABLE %s ADD COLUMN extra VARCHAR(20)", func(s *state) {
			s.hasExtra = true
			for key, row := range s.rows {
				s.rows[key] = cells{row.value, "NULL", row.at}
			}
		})
	case choice == 7 && lt.publishes:
		formats := pick(lt.Rand, []string{"", "delta", "delta,iceberg", "delta,iceberg"})
		return action{fmt.Sprintf("ALTER TABLE %s SET TBLPROPERTIES ('publish.formats' = '%s')", l.name, formats), func(world, time.Time) {}}
	case (choice == 8 || choice == 9) && lt.publishes && !l.policy:
		return action{"CALL run_maintenance('test." + l.name + "')", func(world, time.Time) {}}
	case choice == 6:
		return action{fmt.Sprintf(pick(lt.Rand, []string{"OPTIMIZE %s", "VACUUM %s", "REORG TABLE %s APPLY (PURGE)"}), l.name), func(world, time.Time) {}}
	case choice < 14 && len(last.rows) > 0:
		return lt.changeRow(l, changes)
	default:
		key, row := lt.marker(), cells{lt.marker(), "NULL", now.Truncate(time.Second)}
		return changes(fmt.Sprintf("INSERT INTO %%s (k, v, at) VALUES ('%s', '%s', '%s')", key, row.value, row.at.Format(time.DateTime)),
			func(s *state) { s.rows[key] = row })
	}
	return action{}
}

func (lt *lifeTest) changeRow(l *life, changes func(string, func(*state)) action) action {
	key := pick(lt.Rand, slices.Sorted(maps.Keys(l.last().rows)))
	row, where := l.last().rows[key], " WHERE k = '"+key+"'"
	switch choice := lt.IntN(12); {
	case choice == 0:
		return changes("TRUNCATE TABLE %s", func(s *state) { clear(s.rows) })
	case choice < 3:
		return action{"ERASE FROM " + l.name + " WHERE v = '" + row.value + "'", func(w world, _ time.Time) { w.erase(l.name, key) }}
	case choice < 6:
		return changes("DELETE FROM %s"+where, func(s *state) { delete(s.rows, key) })
	case choice < 9 && l.last().hasExtra:
		row.extra = lt.marker()
		return changes("UPDATE %s SET extra = '"+row.extra+"'"+where, func(s *state) { s.rows[key] = row })
	}
	row.value = lt.marker()
	return changes("UPDATE %s SET v = '"+row.value+"'"+where, func(s *state) { s.rows[key] = row })
}

func (lt *lifeTest) clone(source *life, then time.Time, snapshot bool) action {
	l, kind := life{name: fmt.Sprint("t", len(lt.world)), window: source.window, policy: source.policy}, "TABLE"
	if snapshot {
		l.snapshotOf, l.policy, kind = source.name, false, "SNAPSHOT TABLE"
	}
	first := source.at(then)
	return action{fmt.Sprintf("CREATE %s %s CLONE %s%s", kind, l.name, source.name, asOf(then)), func(w world, at time.Time) {
		first.from = at
		l.states = []state{first}
		w[l.name] = &l
	}}
}

// differences compares the present with a model's.
func (lt *lifeTest) differences(w world) string {
	var live []string
	for _, name := range slices.Sorted(maps.Keys(w)) {
		if last := w[name].last(); !last.dropped {
			live = append(live, name)
			got, err := lt.root.Try("SELECT * FROM " + name + " ORDER BY k")
			if err != nil || !slices.Equal(got.Lines(), last.lines()) || (len(got.Columns) == 4) != last.hasExtra {
				return fmt.Sprintf("%s has %q, %v; want %q", name, got, err, last.lines())
			}
		}
	}
	if got := lt.root.Rows("SHOW TABLES"); !slices.Equal(got, live) {
		return fmt.Sprintf("the tables are %q; want %q", got, live)
	}
	return ""
}

func (lt *lifeTest) comparePast() {
	now := lt.now()
	for range min(len(lt.world), 4) {
		l, then := lt.anyTable(), pick(lt.Rand, lt.moments)
		if then.Before(l.states[0].from) || l.at(then).dropped {
			continue
		}
		source := l.name + asOf(then)
		switch age := now.Sub(then); {
		case age < l.window-time.Minute:
			require.Equal(lt, l.at(then).lines(), lt.root.Rows("SELECT * FROM "+source+" ORDER BY k"), source)
		case age > l.window+time.Minute && age < l.kept()-time.Minute:
			require.Equal(lt, 50003, lt.root.Fails("SELECT * FROM "+source), source)
			lt.recoverFromFailSafe(l, then)
		case age > l.kept()+time.Minute:
			require.Equal(lt, 50001, lt.root.Fails("SELECT * FROM "+source), source)
		}
	}
}

// recoverFromFailSafe now and then adds a recovered copy to the model, which the next step compares.
func (lt *lifeTest) recoverFromFailSafe(l *life, then time.Time) {
	if l.snapshotOf == "" && lt.IntN(8) == 0 {
		a := lt.clone(l, then, false)
		lt.Log(a.statement)
		lt.root.Run("CALL allow_fail_safe_recovery('test', '1 minute')", a.statement)
		a.apply(lt.world, lt.now())
	}
}

func (lt *lifeTest) searchDisk() {
	allowed := lt.world.allowed(lt.now())
	eachFile(lt.T, lt.server.FS, lt.server.Dir, func(path string, data []byte) {
		for _, marker := range markerPattern.FindAll(data, -1) {
			require.True(lt, allowed[string(marker)], "%s is past its deadline, but in %s", marker, path)
		}
	})
}
