package storage

import "strings"

// keyBounds are a file's least and greatest primary keys.
type keyBounds struct{ first, last string }

func (f *file) keyBounds(primary *keySpec) (*keyBounds, error) {
	if bounds := f.keys.Load(); bounds != nil {
		return bounds, nil
	}
	ix, err := f.index(primary)
	if err != nil {
		return nil, err
	}
	bounds := &keyBounds{strings.Clone(ix.firsts.At(0)), strings.Clone(ix.lasts.At(ix.lasts.Len() - 1))}
	f.keys.Store(bounds)
	return bounds, nil
}

// ceiling is the greatest primary key in a transaction's first parts, which are files. It keeps a
// load in key order from asking each file that it has spilled about each new row.
type ceiling struct {
	parts int
	last  *part // tells whether they are still the same parts
	key   string
}

// ownBelow returns how many of the transaction's first parts surely lack the key.
func (w *Writer) ownBelow(k *keySpec, key string) (int, error) {
	if k.name != primaryName {
		return 0, nil
	}
	c := &w.ceiling
	if c.parts > len(w.own) || c.parts > 0 && w.own[c.parts-1] != c.last {
		*c = ceiling{}
	}
	for _, p := range w.own[c.parts:] {
		if p.file() == nil || p.Layout != w.shape.Layout {
			break
		}
		bounds, err := p.file().keyBounds(k)
		if err != nil {
			return 0, err
		}
		*c = ceiling{c.parts + 1, p, max(c.key, bounds.last)}
	}
	if key <= c.key {
		return 0, nil
	}
	return c.parts, nil
}
