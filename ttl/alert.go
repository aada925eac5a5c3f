package ttl

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// The states of an alert.
const (
	AlertUnknown   = "UNKNOWN"
	AlertOK        = "OK"
	AlertTriggered = "TRIGGERED"
	AlertError     = "ERROR"
)

const (
	alertsSetting storage.SettingID = 16
	// checkTimeout keeps one slow query from holding up the other alerts for long.
	checkTimeout = time.Minute
	// maxUndelivered bounds the changes kept for an address that stays down. The oldest go first.
	maxUndelivered = 100
)

// AlertStatus is what is known about an alert. A time is 0 if there is none.
type AlertStatus struct {
	State string `json:"state"`
	// Checked is stored only when something else changes.
	Checked  storage.Time `json:"checked"`
	Notified storage.Time `json:"notified,omitempty"`
	// Error is why the last check or delivery failed. It may quote a value, so it is never stored or sent.
	Error       string         `json:"-"`
	Undelivered []Notification `json:"undelivered,omitempty"`
}

// alertStatuses is stored as one setting, so that a restart neither repeats nor loses a notification.
type alertStatuses struct {
	store *storage.Store
	mu    sync.Mutex
	byID  map[catalog.ID]AlertStatus
}

func (a *alertStatuses) load(store *storage.Store) error {
	a.store, a.byID = store, map[catalog.ID]AlertStatus{}
	data, err := store.Setting(alertsSetting)
	if data == nil {
		return err
	}
	return json.Unmarshal(data, &a.byID)
}

// change keeps the result only if it could be stored, where change asks for that.
func (a *alertStatuses) change(id catalog.ID, change func(*AlertStatus) (store bool)) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	status := a.byID[id]
	if !change(&status) {
		a.byID[id] = status
		return nil
	}
	next := maps.Clone(a.byID)
	if next[id] = status; status.State == "" {
		delete(next, id)
	}
	data, err := json.Marshal(next)
	if err == nil {
		err = a.store.SetSetting(alertsSetting, data)
	}
	if err == nil {
		a.byID = next
	}
	return err
}

// AlertStatus returns an alert's status.
func (s *Scheduler) AlertStatus(id catalog.ID) AlertStatus {
	s.alertStatuses.mu.Lock()
	defer s.alertStatuses.mu.Unlock()
	status := s.alertStatuses.byID[id]
	if status.State == "" {
		status.State = AlertUnknown
	}
	return status
}

// checkAlert is the alerts lane's visit.
func (s *Scheduler) checkAlert(ctx context.Context, id catalog.ID) (storage.Time, error) {
	alert, _ := s.catalog.Present().Object(id).(*catalog.Alert)
	if alert == nil || alert.Dropped {
		return storage.Forever, s.alertStatuses.change(id, func(status *AlertStatus) bool {
			*status = AlertStatus{}
			return true
		})
	}
	limited, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	state, failure := AlertOK, ""
	if exists, err := s.executor.Exists(limited, alert); ctx.Err() != nil {
		return storage.Forever, context.Cause(ctx)
	} else if err != nil {
		state, failure = AlertError, err.Error()
	} else if exists {
		state = AlertTriggered
	}
	before, now := s.AlertStatus(id).State, s.store.Now()
	err := s.alertStatuses.change(id, func(status *AlertStatus) bool {
		if status.State, status.Checked = state, now; failure != "" || len(status.Undelivered) == 0 {
			status.Error = failure
		}
		if state != before && alert.Notify != "" {
			kept := status.Undelivered[max(len(status.Undelivered)+1-maxUndelivered, 0):]
			status.Undelivered = slices.Concat(kept, []Notification{{alert.Name, state, before, now.UTC()}})
		}
		return state != before
	})
	if state != before {
		s.notifications.touch(id)
	}
	return s.clock.now().Add(alert.Every), err
}
