package storage

import "slices"

// RecordID names a document that has a version for each commit that changed it. The catalog is made of them.
type RecordID uint64

type record struct {
	id   RecordID
	data []byte
}

// PutRecord stores a version of a record with the commit.
func (tx *Tx) PutRecord(id RecordID, data []byte) { tx.records = append(tx.records, record{id, data}) }

// DeleteRecords removes every version of some records. Scrub finishes the job.
func (s *Store) DeleteRecords(ids []RecordID) error {
	return s.write(func(e *edit) {
		for _, id := range ids {
			e.deleteTree(numbers(recordSpace, uint64(id)))
		}
		e.holdsRows = true
	})
}

// Records visits every version of every record, by id and then by time.
func (s *Store) Records(visit func(id RecordID, at Time, data []byte) error) error {
	return s.scanLog(numbers(recordSpace), func(path []uint64, data []byte) error {
		return visit(RecordID(path[0]), Time(path[1]), slices.Clone(data))
	})
}

// SettingID names a document that has no history, such as the accounts.
type SettingID uint8

// Setting returns nil if the setting was never set.
func (s *Store) Setting(id SettingID) (data []byte, err error) {
	err = s.scanLog(numbers(settingSpace, uint64(id)), func(_ []uint64, value []byte) error {
		data = slices.Clone(value)
		return nil
	})
	return data, err
}

// SetSetting is durable when it returns, and does not tick the clock.
func (s *Store) SetSetting(id SettingID, data []byte) error {
	return s.write(func(e *edit) { e.set(numbers(settingSpace, uint64(id)), data) })
}
