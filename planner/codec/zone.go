package codec

import (
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Named zones must work on a machine that has none installed.

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
)

var zones sync.Map // by name

// Zone returns the connection's time zone.
func Zone(ctx *sql.Context) (*time.Location, error) {
	name, err := ctx.GetSessionVariable(ctx, "time_zone")
	if err != nil {
		return nil, err
	}
	text, _ := name.(string)
	return LoadZone(text)
}

// LoadZone reads a value of time_zone: SYSTEM, an offset or a name. Every spelling of UTC gives
// time.UTC itself.
func LoadZone(name string) (*time.Location, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	var zone *time.Location
	if strings.EqualFold(name, "SYSTEM") {
		zone = time.Local
	} else if offset, err := sql.MySQLOffsetToDuration(name); err == nil {
		zone = time.FixedZone(name, int(offset.Seconds()))
	} else if zone, err = time.LoadLocation(name); err != nil {
		return nil, sql.ErrInvalidTimeZone.New(name)
	}
	now := time.Now().In(zone)
	start, end := now.ZoneBounds()
	if _, offset := now.Zone(); offset == 0 && start.IsZero() && end.IsZero() {
		zone = time.UTC
	}
	zones.Store(name, zone)
	return zone, nil
}

// WallClock returns what clocks in zone show at an instant, labelled UTC as go-mysql-server expects.
func WallClock(instant time.Time, zone *time.Location) time.Time {
	if zone == time.UTC || instant.Equal(types.ZeroTime) {
		return instant.UTC()
	}
	_, offset := instant.In(zone).Zone()
	return instant.UTC().Add(time.Duration(offset) * time.Second)
}

// Instant is the reverse of WallClock. Like MySQL, it takes the earlier of two instants at which
// the clocks showed that time, and the moment of the change for a time that they skipped.
func Instant(wall time.Time, zone *time.Location) time.Time {
	if zone == time.UTC || wall.Equal(types.ZeroTime) {
		return wall.UTC()
	}
	// No offset reaches a day, so the first period tried begins before the answer.
	period := wall.Add(-24 * time.Hour).In(zone)
	for {
		_, offset := period.Zone()
		start, end := period.ZoneBounds()
		instant := wall.Add(-time.Duration(offset) * time.Second).UTC()
		if !start.IsZero() && instant.Before(start) {
			return start.UTC()
		}
		if end.IsZero() || instant.Before(end) || !end.After(period) {
			return instant
		}
		period = end
	}
}
