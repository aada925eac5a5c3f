package catalog

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ebbdb/ebb/storage"
)

// The names of options.
const (
	DefaultWindowHours             = "default_max_time_travel_hours"
	WindowHours                    = "max_time_travel_hours"
	BillingModel                   = "storage_billing_model"
	DefaultTableExpirationDays     = "default_table_expiration_days"
	DefaultPartitionExpirationDays = "default_partition_expiration_days"
	ExpirationTimestamp            = "expiration_timestamp"
	PartitionExpirationDays        = "partition_expiration_days"
	Description                    = "description"
)

// The values of BillingModel.
const (
	Logical  = "LOGICAL"
	Physical = "PHYSICAL"
)

// OptionSet says which options something takes. Each function checks a value and returns its stored form.
type OptionSet map[string]func(value string) (string, error)

// The options of each kind of object. An ExpirationTimestamp is given as FormatTime writes it in UTC.
var (
	ProjectOptions  = OptionSet{DefaultWindowHours: checkWindowHours}
	DatabaseOptions = OptionSet{
		WindowHours: checkWindowHours, BillingModel: checkBillingModel, Description: anyText,
		DefaultTableExpirationDays: checkDays, DefaultPartitionExpirationDays: checkDays,
	}
	TableOptions = OptionSet{ExpirationTimestamp: anyText, PartitionExpirationDays: checkDays, Description: anyText}
)

// The types of options, as BigQuery names them.
const (
	StringOption    = "STRING"
	TimestampOption = "TIMESTAMP"
)

// OptionType returns the type of an option's value.
func OptionType(name string) string {
	switch name {
	case DefaultWindowHours, WindowHours:
		return "INT64"
	case BillingModel, Description:
		return StringOption
	case ExpirationTimestamp:
		return TimestampOption
	}
	return "FLOAT64"
}

// Set returns a copy of options with one set, or unset if value is nil.
func (set OptionSet) Set(options map[string]string, name string, value *string) (map[string]string, error) {
	check := set[name]
	if check == nil {
		return nil, fmt.Errorf("%w: there is no option %s here; use %s", ErrBadPolicy, name, strings.Join(slices.Sorted(maps.Keys(set)), ", "))
	}
	next := map[string]string{}
	maps.Copy(next, options)
	delete(next, name)
	if value != nil {
		stored, err := check(*value)
		if err != nil {
			return nil, fmt.Errorf("%w: %s cannot be %s: %w", ErrBadPolicy, name, *value, err)
		}
		next[name] = stored
	}
	return next, nil
}

func anyText(value string) (string, error) { return value, nil }

func checkWindowHours(value string) (string, error) {
	hours, err := strconv.ParseFloat(value, 64)
	if err != nil || hours < 48 || hours > 168 || math.Mod(hours, 24) != 0 {
		return "", fmt.Errorf("it takes 48, 72, 96, 120, 144 or 168; for another length, set the table property %s", windowProperties[0])
	}
	return strconv.Itoa(int(hours)), nil
}

func checkBillingModel(value string) (string, error) {
	if model := strings.ToUpper(value); model == Logical || model == Physical {
		return model, nil
	}
	return "", fmt.Errorf("it takes '%s' or '%s'", Logical, Physical)
}

// maxDays keeps every length of time within a time.Duration.
const maxDays = 100_000

func checkDays(value string) (string, error) {
	days, err := strconv.ParseFloat(value, 64)
	if err != nil || !(days > 0 && days <= maxDays) {
		return "", fmt.Errorf("it takes a number of days above 0, up to %d", maxDays)
	}
	return strconv.FormatFloat(days, 'f', -1, 64), nil
}

// Days reads an option that holds a number of days. It returns false if that is unset.
func Days(options map[string]string, name string) (time.Duration, bool) {
	days, err := strconv.ParseFloat(options[name], 64)
	return time.Duration(days * float64(24*time.Hour)), err == nil
}

// Expiration returns when the table is to be dropped, or storage.Forever.
func (t *Table) Expiration() storage.Time {
	at, err := time.Parse(time.DateTime, t.Options[ExpirationTimestamp])
	if err != nil {
		return storage.Forever
	}
	return storage.TimeOf(at)
}

var durationUnits = map[string]time.Duration{
	"second": time.Second, "minute": time.Minute, "hour": time.Hour, "day": 24 * time.Hour, "week": 7 * 24 * time.Hour,
}

// ParseDuration reads text such as "3 days" or "interval 1 week 12 hours".
func ParseDuration(text string) (total time.Duration, err error) {
	words := strings.Fields(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "interval"))
	valid := len(words) > 0 && len(words)%2 == 0
	for ; valid && len(words) > 0; words = words[2:] {
		n, err := strconv.ParseFloat(words[0], 64)
		unit := durationUnits[strings.TrimSuffix(words[1], "s")]
		valid = err == nil && unit != 0 && n >= 0 && float64(total)+n*float64(unit) <= float64(maxDays*24*time.Hour)
		total += time.Duration(n * float64(unit))
	}
	if !valid {
		return 0, fmt.Errorf("%w: '%s' is no length of time; write a number and seconds, minutes, hours, days or weeks, up to %d days", ErrBadPolicy, text, maxDays)
	}
	return total, nil
}
