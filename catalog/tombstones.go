package catalog

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/ebbdb/ebb/storage"
)

const tombstonesSetting storage.SettingID = 17

// tombstone stands for the name of a forgotten table or database, so that asking for it gives the reason.
type tombstone [8]byte

func tombstoneOf(database, table string) tombstone {
	sum := sha256.Sum256([]byte(strings.ToLower(database + "\x00" + table)))
	return tombstone(sum[:])
}

func (c *Catalog) loadTombstones() error {
	data, err := c.store.Setting(tombstonesSetting)
	c.tombstones = map[tombstone]bool{}
	for t := range slices.Chunk(data, len(tombstone{})) {
		c.tombstones[tombstone(t)] = true
	}
	return err
}

// bury comes before the objects are forgotten.
func (c *Catalog) bury(ids []ID) error {
	present := c.Present()
	var buried []tombstone
	for _, id := range ids {
		for _, version := range present.Versions(id) {
			switch o := version.(type) {
			case *Database:
				buried = append(buried, tombstoneOf(o.Name, ""))
			case *Table:
				buried = append(buried, tombstoneOf(present.DatabaseByID(o.Database).Name, o.Name))
			}
		}
	}
	var data []byte
	c.mu.Lock()
	for _, t := range buried {
		c.tombstones[t] = true
	}
	for t := range c.tombstones {
		data = append(data, t[:]...)
	}
	c.mu.Unlock()
	return c.store.SetSetting(tombstonesSetting, data)
}

// CheckForgotten fails for a name that an erased table had or, with no table, an erased database.
func (c *Catalog) CheckForgotten(database, table string) error {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if !c.tombstones[tombstoneOf(database, table)] {
		return nil
	}
	return fmt.Errorf("%w: %s was dropped, and has since been erased", ErrTooEarly, strings.TrimSuffix(database+"."+table, "."))
}
