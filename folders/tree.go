// Package folders keeps saved queries, notebooks and the like in a tree, with roles that are inherited downwards.
//
// Start with tree.go, the three tables, then request.go: how a request reads, locks and tries again.
// path.go finds an item and the caller's role on it. The other files each hold one family of
// operations. A request costs a few lookups by key for each level of its path, whatever the tree's size.
package folders

import (
	"errors"
	"fmt"

	"github.com/ebbdb/ebb/storage"
)

// Why a request is refused. Each comes with a message of its own.
var (
	ErrRule      = errors.New("a folder rule")
	ErrBusy      = errors.New("folder busy")
	ErrNotFound  = errors.New("no such file or folder")
	ErrRole      = errors.New("role too low")
	ErrNoGrant   = errors.New("no such grant")
	ErrNoAccount = errors.New("no such account")
)

type refusal struct {
	reason  error
	message string
}

func (r refusal) Error() string { return r.message }
func (r refusal) Unwrap() error { return r.reason }

func refuse(reason error, format string, args ...any) error {
	return refusal{reason, fmt.Sprintf(format, args...)}
}

// Kind says what an item is. The numbers are part of the disk format.
type Kind int64

// All but Folder are files.
const (
	Folder Kind = iota
	Query
	Notebook
	DataCanvas
	DataPreparation
)

// KindNames are in the order of the kinds.
var KindNames = []string{"FOLDER", "QUERY", "NOTEBOOK", "DATA CANVAS", "DATA PREPARATION"}

func (k Kind) String() string { return KindNames[k] }

// Role says what someone may do with an item. Each includes those before it. The numbers are part of the disk format.
type Role int64

// NoRole cannot even see the item.
const (
	NoRole Role = iota
	Viewer
	Editor
	Admin
)

// RoleNames are in the order of the roles.
var RoleNames = []string{"NONE", "VIEWER", "EDITOR", "ADMIN"}

func (r Role) String() string { return RoleNames[r] }

// The folders that every region has. They have no rows.
const (
	topID int64 = -iota - 1
	usersID
	teamsID
	sharedID
)

// item is a row of the items table. A private root is stored under its account's id, and not its name.
type item struct {
	id, parent   int64
	region, name string
	kind         Kind
	owner        int64
	// ownerName is for when the owner's account is gone.
	ownerName string
	updated   storage.Time
	version   int64
	// drop is 0, or rises with each drop. Only the top of a dropped subtree has these.
	drop             int64
	dropped, expires storage.Time
}

// The columns of the items table. Those from itemRegion on are text.
const (
	itemID = iota
	itemParent
	itemKind
	itemOwner
	itemUpdated
	itemVersion
	itemIsDropped
	itemDrop
	itemDropped
	itemExpires
	itemRegion
	itemName
	itemOwnerName
	itemColumns
)

// The secondary indexes of the items table.
const (
	byID = iota
	byExpiry
)

func (it item) row() storage.Row {
	return storage.Row{
		itemID: number(it.id), itemParent: number(it.parent), itemKind: number(it.kind), itemOwner: number(it.owner),
		itemUpdated: number(it.updated), itemVersion: number(it.version), itemIsDropped: number(min(it.drop, 1)), itemDrop: number(it.drop),
		itemDropped: number(it.dropped), itemExpires: number(it.expires),
		itemRegion: {Text: it.region}, itemName: {Text: it.name}, itemOwnerName: {Text: it.ownerName},
	}
}

func itemOf(row storage.Row) item {
	return item{
		id: row[itemID].Int, parent: row[itemParent].Int, kind: Kind(row[itemKind].Int), owner: row[itemOwner].Int,
		updated: storage.Time(row[itemUpdated].Int), version: row[itemVersion].Int, drop: row[itemDrop].Int,
		dropped: storage.Time(row[itemDropped].Int), expires: storage.Time(row[itemExpires].Int),
		region: row[itemRegion].Text, name: row[itemName].Text, ownerName: row[itemOwnerName].Text,
	}
}

// key puts a folder's items together, by name, and the dropped ones after them.
func (it item) key() storage.Row {
	return storage.Row{{Text: it.region}, number(it.parent), number(min(it.drop, 1)), {Text: it.name}, number(it.drop)}
}

// grant is a row of the grants table: the roles that one account was given on one item.
type grant struct {
	item, grantee int64
	// roles has a bit for each Role.
	roles   int64
	listing listing
	region  string
}

// listing says where a grantee finds the item.
type listing int64

const (
	unlisted listing = iota // the grant came with the item's creation
	underTeams
	underShared
)

// The columns of the grants table.
const (
	grantItem = iota
	grantGrantee
	grantRoles
	grantListing
	grantRegion
	grantColumns
)

// byGrantee is the secondary index of the grants table.
const byGrantee = 0

func (g grant) row() storage.Row {
	return storage.Row{number(g.item), number(g.grantee), number(g.roles), number(g.listing), {Text: g.region}}
}

func grantOf(row storage.Row) grant {
	return grant{row[grantItem].Int, row[grantGrantee].Int, row[grantRoles].Int, listing(row[grantListing].Int), row[grantRegion].Text}
}

// The columns of the versions table. Those from versionAuthorName on are text.
const (
	versionItem = iota
	versionNumber
	versionSaved
	versionBytes
	versionAuthor
	versionAuthorName
	versionContent
	versionColumns
)

// table is a place in layouts.
type table int

const (
	items table = iota
	grants
	versions
	tableCount
)

var layouts = [tableCount]struct {
	id     storage.TableID
	schema *storage.Schema
}{
	items: {3, indexed(storage.NumbersThenBytes(itemRegion, itemColumns, key(itemRegion, itemParent, itemIsDropped, itemName, itemDrop)...),
		storage.Index{Parts: key(itemID), Unique: true}, storage.Index{Parts: key(itemExpires)})},
	grants: {4, indexed(storage.NumbersThenBytes(grantRegion, grantColumns, key(grantItem, grantGrantee)...),
		storage.Index{Parts: key(grantGrantee, grantListing, grantRegion)})},
	versions: {5, storage.NumbersThenBytes(versionAuthorName, versionColumns, key(versionItem, versionNumber)...)},
}

func key(positions ...int) (parts []storage.KeyPart) {
	for _, position := range positions {
		parts = append(parts, storage.KeyPart{Column: storage.ColumnID(position + 1)})
	}
	return parts
}

func indexed(schema *storage.Schema, indexes ...storage.Index) *storage.Schema {
	schema.Indexes = indexes
	return schema
}

func number[T ~int64](n T) storage.Value { return storage.Value{Int: int64(n)} }

// equal is the range of the keys that start with some values.
func equal(values ...storage.Value) []storage.Range {
	return []storage.Range{{Low: values, High: values}}
}

// Tree holds the folders of all regions. It is safe for concurrent use.
type Tree struct {
	store  *storage.Store
	tables [tableCount]*storage.Table
	moves  moves
	// OnChange is called after a transaction that may have left something to Erase. Set it before the first request.
	OnChange func()
}

// Open makes the tables if the store has none yet.
func Open(store *storage.Store) (t *Tree, err error) {
	t = &Tree{store: store}
	for i, layout := range layouts {
		if t.tables[i], err = store.SystemTable(layout.id, layout.schema); err != nil {
			return nil, fmt.Errorf("open the folders: %w", err)
		}
	}
	return t, nil
}
