package ttl

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// Notification is the JSON that an alert posts. It holds nothing that the query read.
type Notification struct {
	Alert         string    `json:"alert"`
	State         string    `json:"state"`
	PreviousState string    `json:"previous_state"`
	Time          time.Time `json:"time"`
}

// webhooks goes only to the address that an administrator gave.
var webhooks = &http.Client{
	Timeout:       10 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// deliver is the notifications lane's visit. It posts an alert's changes in order, each at least once.
func (s *Scheduler) deliver(ctx context.Context, id catalog.ID) (storage.Time, error) {
	for {
		alert, _ := s.catalog.Present().Object(id).(*catalog.Alert)
		waiting := s.AlertStatus(id).Undelivered
		if alert == nil || alert.Dropped || len(waiting) == 0 {
			return storage.Forever, nil
		}
		failure := post(ctx, alert.Notify, waiting[0])
		err := s.alertStatuses.change(id, func(status *AlertStatus) bool {
			if failure != nil {
				status.Error = failure.Error()
				return false
			}
			status.Notified = s.store.Now()
			status.Undelivered = slices.DeleteFunc(slices.Clone(status.Undelivered), func(n Notification) bool { return n == waiting[0] })
			return true
		})
		if err := errors.Join(failure, err); err != nil {
			return storage.Forever, err
		}
	}
}

func post(ctx context.Context, address string, n Notification) error {
	body, err := json.Marshal(n)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return errors.New("the alert's address is not valid")
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := webhooks.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		// The address often holds a secret.
		return fmt.Errorf("notify: %w", failure.Err)
	} else if err != nil {
		return err
	}
	if response.StatusCode/100 != 2 {
		err = fmt.Errorf("notify: the address answered %s", response.Status)
	}
	return errors.Join(err, response.Body.Close())
}
