package folders

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/storage"
)

// Rows name accounts by id, so a renamed user keeps everything, and a new user of an old name gets nothing.

// account returns nil for one that was dropped.
func (r *Request) account(id int64) *access.Account {
	if id == r.self().ID {
		return r.self()
	}
	if r.byID == nil {
		r.byID = make(map[int64]*access.Account, len(r.Accounts))
		for _, a := range r.Accounts {
			r.byID[a.ID] = a
		}
	}
	return r.byID[id]
}

// namesakes returns the accounts of one user name, which differ in their hosts.
func (r *Request) namesakes(user string) []*access.Account {
	first, _ := slices.BinarySearchFunc(r.Accounts, user, func(a *access.Account, user string) int { return cmp.Compare(a.Name.User, user) })
	end := first
	for end < len(r.Accounts) && r.Accounts[end].Name.User == user {
		end++
	}
	return r.Accounts[first:end]
}

// label names an account: the oldest of its user name by that name, and any other as name#id.
func (r *Request) label(a *access.Account) string {
	user := a.Name.User
	if checkName(user) != nil || strings.Contains(user, "#") ||
		slices.ContainsFunc(r.namesakes(user), func(other *access.Account) bool { return other.ID < a.ID }) {
		return numbered(user, a.ID)
	}
	return user
}

func numbered(user string, id int64) string {
	return strings.ReplaceAll(user, "/", "_") + "#" + strconv.FormatInt(id, 10)
}

// person is label for an account that may be gone.
func (r *Request) person(id int64, formerName string) string {
	if a := r.account(id); a != nil {
		return r.label(a)
	}
	return numbered(formerName, id)
}

func (r *Request) rootLabel(root item) string { return r.person(root.owner, root.ownerName) }

// storedRootName turns a label into an account's id, as text.
func (r *Request) storedRootName(label string) string {
	if i := strings.LastIndexByte(label, '#'); i >= 0 {
		return label[i+1:]
	}
	if namesakes := r.namesakes(label); len(namesakes) > 0 {
		return r.unmadeRoot(slices.MinFunc(namesakes, func(a, b *access.Account) int { return cmp.Compare(a.ID, b.ID) })).name
	}
	return ""
}

func (r *Request) accountLabelled(label string) *access.Account {
	id, _ := strconv.ParseInt(r.storedRootName(label), 10, 64)
	return r.account(id)
}

func (r *Request) unmadeRoot(a *access.Account) item {
	return item{id: unmade, parent: usersID, region: r.Region, name: strconv.FormatInt(a.ID, 10), owner: a.ID, ownerName: a.Name.User}
}

// makeRoot gives a private root its row, if the place is one that has none. The row is committed at
// once, so that the caller's open transaction holds up none of the user's other connections.
func (r *Request) makeRoot(p place) error {
	root := p.last().item
	if root.id != unmade {
		return nil
	}
	own := r.tree.Request(r.ctx, Caller{Tx: r.tree.store.Begin()})
	defer own.Tx.Rollback()
	root.id, root.updated = r.newID(), r.tree.store.Now()
	err := own.write(items, nil, root.row())
	if err == nil {
		_, err = own.Tx.Commit(storage.Author{})
	}
	if err == nil || errors.Is(err, errAgain) {
		return errAgain
	}
	return err
}

func (r *Request) newID() int64 { return int64(r.tree.store.NewID()) }

// Home returns the path of the caller's private root.
func (r *Request) Home() string { return "/Users/" + r.label(r.self()) }
