package lake

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"
	"github.com/google/uuid"

	"github.com/ebbdb/ebb/storage"
)

// icebergFormat writes Iceberg's format version 2. The library writes the manifests and the schemas. The
// table's metadata is written here, as the library's package for it would bring in a whole query engine.
type icebergFormat struct{}

const (
	icebergVersion = 2
	icebergFolder  = "metadata/"
	versionHint    = icebergFolder + "version-hint.text"
	// keptRevisions gives a reader of the hint the time to open the file that it names.
	keptRevisions = 3
)

func metadataPath(revision int64) string {
	return fmt.Sprintf("%sv%d.metadata.json", icebergFolder, revision)
}

func (icebergFormat) owns(path string) bool { return strings.HasPrefix(path, icebergFolder) }

func (icebergFormat) isEntrance(path string) bool { return strings.HasPrefix(path, icebergFolder+"v") }

func (icebergFormat) announced(l *ledger) []string {
	paths := []string{versionHint}
	for revision := max(l.Revision-keptRevisions+1, l.Trimmed, 1); revision <= l.Revision; revision++ {
		paths = append(paths, metadataPath(revision))
	}
	return paths
}

// snapshotID also keeps apart the files of a table that was published anew, which readers cache by name.
// Like the sequence number, it is never 0.
func snapshotID(l *ledger, number int64) int64 {
	return int64(binary.BigEndian.Uint64(l.ID[8:])>>3) + sequenceOf(number)
}

func sequenceOf(number int64) int64 { return number + 1 }

type tableMetadata struct {
	FormatVersion   int                      `json:"format-version"`
	UUID            uuid.UUID                `json:"table-uuid"`
	Location        string                   `json:"location"`
	LastSequence    int64                    `json:"last-sequence-number"`
	LastUpdated     int64                    `json:"last-updated-ms"`
	LastColumn      int                      `json:"last-column-id"`
	CurrentSchema   int64                    `json:"current-schema-id"`
	Schemas         []*iceberg.Schema        `json:"schemas"`
	DefaultSpec     int                      `json:"default-spec-id"`
	Specs           []*iceberg.PartitionSpec `json:"partition-specs"`
	LastPartition   int                      `json:"last-partition-id"`
	DefaultOrder    int                      `json:"default-sort-order-id"`
	Orders          json.RawMessage          `json:"sort-orders"`
	Properties      map[string]string        `json:"properties"`
	CurrentSnapshot int64                    `json:"current-snapshot-id"`
	Refs            map[string]snapshotRef   `json:"refs"`
	Snapshots       []snapshotMetadata       `json:"snapshots"`
	Log             []snapshotTime           `json:"snapshot-log"`
}

type snapshotRef struct {
	ID   int64  `json:"snapshot-id"`
	Type string `json:"type"`
}

type snapshotTime struct {
	ID        int64 `json:"snapshot-id"`
	Timestamp int64 `json:"timestamp-ms"`
}

type snapshotMetadata struct {
	snapshotTime
	Parent       int64  `json:"parent-snapshot-id,omitempty"`
	Sequence     int64  `json:"sequence-number"`
	Schema       int64  `json:"schema-id"`
	ManifestList string `json:"manifest-list"`
	Summary      struct {
		Operation string `json:"operation"`
		Version   int64  `json:"ebb.version,string"`
	} `json:"summary"`
}

var icebergOperations = map[effect]string{appended: "append", overwritten: "overwrite", reorganized: "replace"}

func (icebergFormat) announce(ctx context.Context, l *ledger, exists map[string]bool) error {
	if path := metadataPath(l.Revision); !exists[path] {
		if err := l.home.writeJSON(ctx, path, metadataOf(l)); err != nil {
			return err
		}
	}
	return l.home.write(ctx, versionHint, strconv.AppendInt(nil, l.Revision, 10))
}

func metadataOf(l *ledger) tableMetadata {
	newest := l.newest()
	m := tableMetadata{
		FormatVersion: icebergVersion, UUID: l.ID, Location: l.Location, LastSequence: sequenceOf(newest.Number), LastUpdated: millis(l.Changed),
		LastColumn: l.LastField, CurrentSchema: newest.Schema, CurrentSnapshot: snapshotID(l, newest.Number),
		Specs: []*iceberg.PartitionSpec{iceberg.UnpartitionedSpec}, LastPartition: iceberg.PartitionDataIDStart - 1,
		Orders: json.RawMessage(`[{"order-id":0,"fields":[]}]`),
		Refs:   map[string]snapshotRef{"main": {snapshotID(l, newest.Number), "branch"}},
		Properties: map[string]string{
			// The data files are the table's own, so no engine may clean them up.
			"gc.enabled": "false",
			// Spark's vectorized reader for Iceberg lacks Parquet's delta encodings.
			"read.parquet.vectorization.enabled": "false",
		},
		Snapshots: make([]snapshotMetadata, len(l.snapshots)), Log: make([]snapshotTime, len(l.snapshots)),
	}
	if comment := l.schema().Comment; comment != "" {
		m.Properties["comment"] = comment
	}
	for _, number := range slices.Sorted(maps.Keys(l.Schemas)) {
		m.Schemas = append(m.Schemas, icebergSchema(l, number))
	}
	for i, s := range l.snapshots {
		m.Log[i] = snapshotTime{snapshotID(l, s.Number), millis(s.Committed)}
		entry := &m.Snapshots[i]
		entry.snapshotTime, entry.Sequence, entry.Schema = m.Log[i], sequenceOf(s.Number), s.Schema
		entry.ManifestList = l.Location + "/" + manifestListPath(l, s.Number)
		entry.Summary.Operation, entry.Summary.Version = icebergOperations[s.Effect], s.Version
		if s.Number > 0 {
			entry.Parent = snapshotID(l, s.Number-1)
		}
	}
	return m
}

var icebergTypes = map[kind]iceberg.Type{
	longKind: iceberg.Int64Type{}, floatKind: iceberg.Float32Type{}, doubleKind: iceberg.Float64Type{}, dateKind: iceberg.DateType{},
	localTimeKind: iceberg.TimestampType{}, instantKind: iceberg.TimestampTzType{}, stringKind: iceberg.StringType{}, binaryKind: iceberg.BinaryType{},
}

func icebergSchema(l *ledger, number int64) *iceberg.Schema {
	var fields []iceberg.NestedField
	for _, c := range l.Schemas[number].Columns {
		f := iceberg.NestedField{ID: c.ID, Name: c.Name, Doc: c.Comment, Type: icebergTypes[c.Kind]}
		if c.Kind == decimalKind {
			f.Type = iceberg.DecimalTypeOf(c.Precision, c.Scale)
		}
		fields = append(fields, f)
	}
	return iceberg.NewSchema(int(number), fields...)
}

// IcebergTable is a table as a catalog hands it out.
type IcebergTable struct {
	Location string          `json:"metadata-location"`
	Metadata json.RawMessage `json:"metadata"`
}

// LoadIceberg reads a table's newest metadata, without waiting for a publication. It returns fs.ErrNotExist if there is none.
func LoadIceberg(ctx context.Context, store *storage.Store, stored *storage.Table) (IcebergTable, error) {
	h := homeOf(store, stored)
	for tried := int64(0); ; {
		hint, err := h.read(ctx, versionHint)
		if err != nil {
			return IcebergTable{}, err
		}
		revision, err := strconv.ParseInt(string(hint), 10, 64)
		if err != nil {
			return IcebergTable{}, fmt.Errorf("%s is damaged", h.url(versionHint))
		}
		metadata, err := h.read(ctx, metadataPath(revision))
		// A newer file may have just replaced it.
		if !errors.Is(err, fs.ErrNotExist) || revision == tried {
			return IcebergTable{h.url(metadataPath(revision)), metadata}, err
		}
		tried = revision
	}
}
