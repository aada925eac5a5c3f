package catalog

import (
	"fmt"
	"slices"
	"strings"
)

// Format is an open table format that a table can be published in.
type Format string

// The formats.
const (
	Delta   Format = "delta"
	Iceberg Format = "iceberg"
)

// FormatsProperty lists a table's formats, sorted and with commas between. It is absent if there are none.
const FormatsProperty = "publish.formats"

// IsFormatsProperty reports whether a key means FormatsProperty.
func IsFormatsProperty(key string) bool { return strings.EqualFold(key, FormatsProperty) }

// Formats returns the formats that the table is to be published in while it is live.
func (t *Table) Formats() []Format {
	formats, _ := parseFormats(t.Properties[FormatsProperty]) // SetProperty has checked it.
	return formats
}

// PublishedAs reports whether a format is among Formats.
func (t *Table) PublishedAs(f Format) bool { return slices.Contains(t.Formats(), f) }

func parseFormats(list string) (formats []Format, _ error) {
	for word := range strings.SplitSeq(list, ",") {
		switch f := Format(strings.ToLower(strings.TrimSpace(word))); f {
		case "":
		case Delta, Iceberg:
			formats = append(formats, f)
		default:
			return nil, fmt.Errorf("%w: %s takes '%s', '%s', or both with a comma between", ErrBadPolicy, FormatsProperty, Delta, Iceberg)
		}
	}
	slices.Sort(formats)
	return slices.Compact(formats), nil
}

// tidyFormats returns a list as FormatsProperty keeps it.
func tidyFormats(list string) (string, error) {
	formats, err := parseFormats(list)
	words := make([]string, len(formats))
	for i, f := range formats {
		words[i] = string(f)
	}
	return strings.Join(words, ","), err
}

// GuardedSource returns a table that has or had a row access policy and that t was made from, at any remove, or nil.
func (s Snapshot) GuardedSource(t *Table) *Table {
	sources := slices.Clone(t.Sources)
	for i := 0; i < len(sources); i++ {
		source := s.TableByID(sources[i])
		if source == nil {
			continue
		} else if source.Guarded {
			return source
		}
		for _, id := range source.Sources {
			if !slices.Contains(sources, id) {
				sources = append(sources, id)
			}
		}
	}
	return nil
}
