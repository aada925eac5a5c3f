package folders_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/folders"
	"github.com/ebbdb/ebb/server/servertest"
)

const (
	ruleBroken, busy, notFound, roleTooLow = 50007, 50008, 50009, 50010
	noGrant, deadlock                      = 1141, 1213
	maxDepth                               = 5
)

var users = []string{"ada", "bob", "cyd", "dan"}

type held struct {
	user string
	role folders.Role
}

// model is the tree as plain paths, each with the grants on it.
type model map[string]map[held]bool

func (m model) role(user, at string) (role folders.Role) {
	for ; at != "/" && m[at] != nil; at = path.Dir(at) {
		for h := range m[at] {
			if h.user == user {
				role = max(role, h.role)
			}
		}
	}
	return role
}

func within(inner, outer string) bool { return strings.HasPrefix(inner+"/", outer+"/") }
func rootOf(at string) string         { return strings.Join(strings.Split(at, "/")[:3], "/") }
func inTeam(at string) bool           { return within(at, "/Teams") }

func depth(at string) int {
	if inTeam(at) {
		return strings.Count(at, "/") - 1
	}
	return strings.Count(at, "/") - 2
}

func (m model) below(at string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m)), func(other string) bool { return !within(other, at) })
}

func (m model) need(user, at string, role folders.Role) int {
	switch has := m.role(user, at); {
	case has == folders.NoRole:
		return notFound
	case has < role:
		return roleTooLow
	}
	return 0
}

type operation struct {
	verb, user, at, to string
	held
}

func (o operation) String() string {
	switch o.verb {
	case "MOVE":
		return fmt.Sprintf("MOVE FOLDER '%s' TO '%s'", o.at, o.to)
	case "GRANT":
		return fmt.Sprintf("GRANT %s ON FOLDER '%s' TO %s", o.role, o.at, o.held.user)
	case "REVOKE":
		return fmt.Sprintf("REVOKE %s ON FOLDER '%s' FROM %s", o.role, o.at, o.held.user)
	case "DROP":
		return fmt.Sprintf("DROP FOLDER '%s' CASCADE", o.at)
	}
	return fmt.Sprintf("CREATE FOLDER '%s'", o.at)
}

// objections returns each error that the operation may get. If there is none, it must succeed.
func (m model) objections(o operation) []int {
	var all []int
	object := func(condition bool, number int) {
		if condition && number != 0 {
			all = append(all, number)
		}
	}
	if o.verb == "CREATE" {
		object(true, m.need(o.user, path.Dir(o.at), folders.Editor))
		object(m[o.at] != nil || depth(o.at) > maxDepth, ruleBroken)
		return all
	}
	object(true, m.need(o.user, o.at, folders.Admin))
	notTeamAdmin := inTeam(o.at) && m.role(o.user, rootOf(o.at)) < folders.Admin
	switch o.verb {
	case "MOVE":
		object(true, m.need(o.user, path.Dir(o.to), folders.Editor))
		object(notTeamAdmin && rootOf(o.at) != rootOf(o.to), roleTooLow)
		object(m[o.to] != nil || within(o.to, o.at), ruleBroken)
		for _, inner := range m.below(o.at) {
			object(depth(o.to+inner[len(o.at):]) > maxDepth, ruleBroken)
		}
	case "GRANT", "REVOKE":
		object(notTeamAdmin, roleTooLow)
		object(o.verb == "REVOKE" && !m[o.at][o.held], noGrant)
	}
	return all
}

func (m model) apply(o operation) {
	switch o.verb {
	case "CREATE":
		if m[o.at] = map[held]bool{}; !inTeam(o.at) && depth(o.at) == 1 {
			m[o.at][held{path.Base(path.Dir(o.at)), folders.Admin}] = true
		}
	case "GRANT":
		m[o.at][o.held] = true
	case "REVOKE":
		delete(m[o.at], o.held)
	default:
		for _, inner := range m.below(o.at) {
			if o.verb == "MOVE" {
				m[o.to+inner[len(o.at):]] = m[inner]
			}
			delete(m, inner)
		}
	}
}

// pick leans towards what the user can see, and leaves the roots as they are.
func (m model) pick(random *rand.Rand, user string) operation {
	paths := slices.Sorted(maps.Keys(m))
	somewhere := func() (at string) {
		for range 3 {
			if at = paths[random.IntN(len(paths))]; m.role(user, at) >= folders.Editor {
				break
			}
		}
		return at
	}
	name := func() string { return "/" + string(rune('a'+random.IntN(3))) }
	verbs := strings.Fields("CREATE CREATE CREATE CREATE MOVE MOVE MOVE MOVE MOVE MOVE GRANT GRANT GRANT REVOKE REVOKE DROP")
	o := operation{verbs[random.IntN(len(verbs))], user, somewhere(), somewhere() + name(), held{users[random.IntN(len(users))], folders.Role(1 + random.IntN(3))}}
	if o.verb == "CREATE" || o.at == rootOf(o.at) {
		o.at += name()
	}
	return o
}

func start(t *testing.T, options servertest.Options) (*servertest.Server, model) {
	t.Helper()
	s, m := servertest.Start(t, options), model{}
	root := s.Connect("root", "test")
	for _, user := range users {
		root.Run("CREATE USER " + user + " IDENTIFIED BY 'secret'")
		m["/Users/"+user] = map[held]bool{{user, folders.Admin}: true}
	}
	for i, team := range []string{"x", "y"} {
		s.Connect(users[i], "").Run("CREATE TEAM FOLDER '"+team+"'", "GRANT EDITOR ON FOLDER '/Teams/"+team+"' TO cyd", "GRANT ADMIN ON FOLDER '/Teams/"+team+"' TO dan")
		m["/Teams/"+team] = map[held]bool{{users[i], folders.Admin}: true, {"cyd", folders.Editor}: true, {"dan", folders.Admin}: true}
	}
	return s, m
}

// compare finds every folder of the model from the top, so none is in a cycle or has lost its parent,
// and checks that each user has on each exactly the role that the path's grants give.
func compare(t *testing.T, s *servertest.Server, m model) {
	t.Helper()
	for _, user := range users {
		c := s.Connect(user, "")
		for at := range m {
			var want, got []string
			for _, inner := range m.below(at) {
				if path.Dir(inner) == at {
					want = append(want, inner+" "+m.role(user, inner).String())
				}
			}
			list, err := c.Try("SHOW FILES IN ?", at)
			require.Equal(t, m.need(user, at, folders.Viewer), servertest.ErrorNumber(err), "%s lists %s: %v", user, at, err)
			for _, row := range list.Rows {
				got = append(got, row[4]+" "+row[5])
			}
			if err == nil {
				require.Equal(t, want, got, "%s lists %s", user, at)
			}
		}
	}
}

func TestOneAtATimeAgreesWithTheModel(t *testing.T) {
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s, m := start(t, servertest.Options{SealEveryCommit: seed == 1})
			random, connections := rand.New(rand.NewPCG(seed, 0)), map[string]*servertest.Conn{}
			for _, user := range users {
				connections[user] = s.Connect(user, "")
			}
			for range 800 {
				o := m.pick(random, users[random.IntN(len(users))])
				got := connections[o.user].Fails(o.String())
				if objections := m.objections(o); objections != nil {
					require.Contains(t, objections, got, "%s: %s", o.user, o)
				} else {
					require.Zero(t, got, "%s: %s", o.user, o)
					m.apply(o)
				}
			}
			s.Crash()
			compare(t, s, m)
		})
	}
}

// Transactions run at once, and commit one at a time. In that order, the model must allow all that they did.
func TestConcurrentTransactionsAgreeWithTheModel(t *testing.T) {
	s, m := start(t, servertest.Options{})
	var mu sync.Mutex
	var wg sync.WaitGroup
	counts := map[string]int{}
	for seed := range 2 * len(users) {
		user, random := users[seed%len(users)], rand.New(rand.NewPCG(uint64(seed), 1))
		c := s.Connect(user, "")
		transaction := func() {
			var done []operation
			assert.Zero(t, c.Fails("BEGIN"))
			for range 1 + random.IntN(3) {
				mu.Lock()
				o := m.pick(random, user)
				mu.Unlock()
				switch got := c.Fails(o.String()); got {
				case 0:
					done = append(done, o)
				case deadlock:
					return
				default:
					assert.Contains(t, []int{ruleBroken, busy, notFound, roleTooLow, noGrant}, got, "seed %d: %s", seed, o)
				}
			}
			if random.IntN(8) == 0 {
				assert.Zero(t, c.Fails("ROLLBACK"))
				return
			}
			mu.Lock()
			defer mu.Unlock()
			assert.Zero(t, c.Fails("COMMIT"))
			for _, o := range done {
				if assert.Empty(t, m.objections(o), "seed %d: %s", seed, o) {
					m.apply(o)
					counts[o.verb]++
				}
			}
		}
		wg.Go(func() {
			for range 250 {
				transaction()
			}
		})
	}
	wg.Wait()
	t.Log(counts, len(m), "folders")
	assert.Greater(t, min(counts["MOVE"], counts["GRANT"]), 20)
	compare(t, s, m)
	s.Crash()
	compare(t, s, m)
}
