package catalog

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// windowProperties are two names for a table's window. At most one is set.
var windowProperties = []string{"delta.deletedFileRetentionDuration", "iceberg.deletedFileRetentionDuration"}

// reservedPrefixes begin the properties that mean something to an engine. One that Ebb would not act on is refused.
var reservedPrefixes = []string{"autottl.", "delta.", "iceberg.", "publish."}

func windowProperty(key string) int {
	return slices.IndexFunc(windowProperties, func(known string) bool { return strings.EqualFold(known, key) })
}

// SetProperty changes a table that is being edited.
func (t *Table) SetProperty(key, value string) (err error) {
	if at := windowProperty(key); at >= 0 {
		if _, err := ParseDuration(value); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
		key = windowProperties[at]
	} else if IsFormatsProperty(key) {
		key = FormatsProperty
		if value, err = tidyFormats(value); err != nil {
			return err
		}
	}
	if err := t.UnsetProperty(key); err != nil || key == FormatsProperty && value == "" {
		return err
	}
	if t.Properties == nil {
		t.Properties = map[string]string{}
	}
	t.Properties[key] = value
	return nil
}

// UnsetProperty changes a table that is being edited.
func (t *Table) UnsetProperty(key string) error {
	reserved := func(prefix string) bool { return strings.HasPrefix(strings.ToLower(key), prefix) }
	switch {
	case windowProperty(key) >= 0:
		maps.DeleteFunc(t.Properties, func(key, _ string) bool { return windowProperty(key) >= 0 })
	case IsFormatsProperty(key):
		delete(t.Properties, FormatsProperty)
	case reserved(reservedPrefixes[0]):
		return fmt.Errorf("%w: %s follows the row deletion policy; use DELETE ROWS n DAYS AFTER column, or DROP ROW DELETION", ErrBadPolicy, key)
	case slices.ContainsFunc(reservedPrefixes, reserved):
		return fmt.Errorf("%w: the property %s would have no effect; the window is set by %s, and publishing by %s", ErrBadPolicy, key, windowProperties[0], FormatsProperty)
	default:
		delete(t.Properties, key)
	}
	return nil
}

// ShownProperties returns the properties that were set, and those that describe the row deletion policy.
func (t *Table) ShownProperties() map[string]string {
	shown := map[string]string{}
	maps.Copy(shown, t.Properties)
	if policy := t.RowDeletion; policy != nil {
		shown["autottl.expireInDays"] = strconv.FormatInt(policy.Days, 10)
		shown["autottl.timestampColumn"] = t.Columns[t.Position(policy.Column)].Name
		if policy.TimeZone != "" {
			shown[TimeZoneProperty] = policy.TimeZone
		}
	}
	return shown
}

// TimeZoneProperty shows the zone of a row deletion policy. CREATE TABLE takes it beside a policy, so that a dump keeps the zone.
const TimeZoneProperty = "autottl.timeZone"
