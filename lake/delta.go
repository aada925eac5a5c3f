package lake

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// delta writes Delta Lake's transaction log. A snapshot's number is its version, and each has a
// checkpoint, so that any of them can become the oldest and no reader replays the log.
type delta struct{}

const (
	deltaLog            = "_delta_log/"
	deltaLastCheckpoint = deltaLog + "_last_checkpoint"
)

func deltaCommitPath(version int64) string { return fmt.Sprintf("%s%020d.json", deltaLog, version) }

func deltaCheckpointPath(version int64) string {
	return fmt.Sprintf("%s%020d.checkpoint.parquet", deltaLog, version)
}

func (d delta) owns(path string) bool {
	// A folder writes a file under a name that starts with a dot, which a crash may leave.
	return d.isEntrance(path) || strings.HasPrefix(strings.TrimPrefix(path, "."), vectorPrefix)
}

func (delta) isEntrance(path string) bool { return strings.HasPrefix(path, deltaLog) }

func (delta) snapshotPaths(_ *ledger, version int64) []string {
	return []string{deltaCommitPath(version), deltaCheckpointPath(version)}
}

func (d delta) announced(l *ledger) []string {
	return append(d.snapshotPaths(l, l.newest().Number), deltaLastCheckpoint)
}

func (d delta) stage(ctx context.Context, l *ledger) error {
	return l.writeDeletions(ctx, func(f file) ([]byte, error) { return encodeVector(f.positions) })
}

func (delta) announce(ctx context.Context, l *ledger, exists map[string]bool) error {
	version := l.newest().Number
	whole, err := deltaState(l)
	if err != nil {
		return err
	}
	if path := deltaCommitPath(version); !exists[path] {
		var lines bytes.Buffer
		for _, a := range deltaChanges(l, whole) {
			if err := json.NewEncoder(&lines).Encode(a); err != nil {
				return err
			}
		}
		if err := l.home.write(ctx, path, lines.Bytes()); err != nil {
			return err
		}
	}
	if path := deltaCheckpointPath(version); !exists[path] {
		var checkpoint bytes.Buffer
		err := parquet.Write(&checkpoint, whole, parquet.DataPageVersion(1), parquet.DefaultEncoding(&parquet.Plain), parquet.Compression(&parquet.Snappy))
		if err != nil {
			return err
		}
		if err := l.home.write(ctx, path, checkpoint.Bytes()); err != nil {
			return err
		}
	}
	return l.home.writeJSON(ctx, deltaLastCheckpoint, map[string]int64{"version": version, "size": int64(len(whole))})
}

// deltaState returns the newest snapshot's actions: the protocol, the metadata, and then one for each of its files.
func deltaState(l *ledger) ([]action, error) {
	metadata, err := deltaMetadataOf(l)
	if err != nil {
		return nil, err
	}
	actions := []action{{Protocol: &deltaProtocol}, {Metadata: metadata}}
	for _, f := range l.Files {
		stats, err := deltaStats(l.schema(), f)
		if err != nil {
			return nil, err
		}
		actions = append(actions, action{Add: &addAction{
			Path: f.Path, PartitionValues: map[string]string{}, Size: f.Size, ModificationTime: millis(f.AddedAt), Stats: stats, Vector: vectorOf(l, f),
		}})
	}
	return actions, nil
}

var deltaOperations = map[effect]string{appended: "WRITE", overwritten: "MERGE", reorganized: "OPTIMIZE"}

// deltaChanges returns the newest snapshot's commit.
func deltaChanges(l *ledger, whole []action) []action {
	s := l.newest()
	changesRows := s.Effect != reorganized
	actions := []action{{Info: &commitInfo{
		Timestamp: millis(s.Committed), Operation: deltaOperations[s.Effect], Parameters: map[string]string{},
		IsBlindAppend: s.Effect == appended, Engine: "Ebb", Version: s.Version,
	}}}
	if s.Number == 0 {
		actions = append(actions, whole[0])
	}
	if s.Schema == s.Number {
		actions = append(actions, whole[1])
	}
	replaced := map[uint64]bool{}
	for _, f := range l.Replaced {
		replaced[f.ID] = true
		actions = append(actions, action{Remove: &removeAction{
			Path: f.Path, DeletionTimestamp: millis(s.At), DataChange: changesRows, Vector: vectorOf(l, f),
		}})
	}
	for i, f := range l.Files {
		if add := *whole[2+i].Add; f.Added == s.Number || replaced[f.ID] {
			add.DataChange = changesRows
			actions = append(actions, action{Add: &add})
		}
	}
	return actions
}
