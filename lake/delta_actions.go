package lake

import (
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/cockroachdb/apd/v3"
)

// action is a line of a commit, and a row of a checkpoint. One field is set.
type action struct {
	Info     *commitInfo     `json:"commitInfo,omitempty" parquet:"-"`
	Protocol *protocolAction `json:"protocol,omitempty"   parquet:"protocol"`
	Metadata *metadataAction `json:"metaData,omitempty"   parquet:"metaData"`
	Add      *addAction      `json:"add,omitempty"        parquet:"add"`
	Remove   *removeAction   `json:"remove,omitempty"     parquet:"remove"`
}

type commitInfo struct {
	Timestamp     int64             `json:"timestamp"`
	Operation     string            `json:"operation"`
	Parameters    map[string]string `json:"operationParameters"`
	IsBlindAppend bool              `json:"isBlindAppend"`
	Engine        string            `json:"engineInfo"`
	Version       int64             `json:"ebbVersion"`
}

type protocolAction struct {
	MinReaderVersion int32    `json:"minReaderVersion" parquet:"minReaderVersion"`
	MinWriterVersion int32    `json:"minWriterVersion" parquet:"minWriterVersion"`
	ReaderFeatures   []string `json:"readerFeatures"   parquet:"readerFeatures,list"`
	WriterFeatures   []string `json:"writerFeatures"   parquet:"writerFeatures,list"`
}

// deltaProtocol asks writers for a feature that none has, so that other engines refuse to change the table.
var deltaProtocol = protocolAction{
	MinReaderVersion: 3, MinWriterVersion: 7,
	ReaderFeatures: []string{"columnMapping", "deletionVectors", "timestampNtz"},
	WriterFeatures: []string{"columnMapping", "deletionVectors", "timestampNtz", "ebbIsTheOnlyWriter"},
}

type metadataAction struct {
	ID               string            `json:"id"                    parquet:"id"`
	Description      string            `json:"description,omitempty" parquet:"description,optional"`
	Format           fileFormat        `json:"format"                parquet:"format"`
	Schema           string            `json:"schemaString"          parquet:"schemaString"`
	PartitionColumns []string          `json:"partitionColumns"      parquet:"partitionColumns,list"`
	Configuration    map[string]string `json:"configuration"         parquet:"configuration"`
	CreatedTime      int64             `json:"createdTime"           parquet:"createdTime"`
}

type fileFormat struct {
	Provider string            `json:"provider" parquet:"provider"`
	Options  map[string]string `json:"options"  parquet:"options"`
}

type addAction struct {
	Path             string            `json:"path"                     parquet:"path"`
	PartitionValues  map[string]string `json:"partitionValues"          parquet:"partitionValues"`
	Size             int64             `json:"size"                     parquet:"size"`
	ModificationTime int64             `json:"modificationTime"         parquet:"modificationTime"`
	DataChange       bool              `json:"dataChange"               parquet:"dataChange"`
	Stats            string            `json:"stats"                    parquet:"stats"`
	Vector           *vector           `json:"deletionVector,omitempty" parquet:"deletionVector"`
}

type removeAction struct {
	Path              string  `json:"path"                     parquet:"path"`
	DeletionTimestamp int64   `json:"deletionTimestamp"        parquet:"deletionTimestamp"`
	DataChange        bool    `json:"dataChange"               parquet:"dataChange"`
	Vector            *vector `json:"deletionVector,omitempty" parquet:"deletionVector"`
}

type deltaField struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Nullable bool   `json:"nullable"`
	Metadata struct {
		ID       int    `json:"delta.columnMapping.id"`
		Physical string `json:"delta.columnMapping.physicalName"`
		Comment  string `json:"comment,omitempty"`
	} `json:"metadata"`
}

var deltaTypes = map[kind]string{
	longKind: "long", floatKind: "float", doubleKind: "double", dateKind: "date",
	localTimeKind: "timestamp_ntz", instantKind: "timestamp", stringKind: "string", binaryKind: "binary",
}

func deltaMetadataOf(l *ledger) (*metadataAction, error) {
	var fields []deltaField
	for _, c := range l.schema().Columns {
		f := deltaField{Name: c.Name, Type: deltaTypes[c.Kind], Nullable: true}
		if c.Kind == decimalKind {
			f.Type = fmt.Sprintf("decimal(%d,%d)", c.Precision, c.Scale)
		}
		f.Metadata.ID, f.Metadata.Physical, f.Metadata.Comment = c.ID, c.Physical, c.Comment
		fields = append(fields, f)
	}
	text, err := json.Marshal(map[string]any{"type": "struct", "fields": fields})
	return &metadataAction{
		ID: l.ID.String(), Description: l.schema().Comment, Format: fileFormat{"parquet", map[string]string{}},
		Schema: string(text), PartitionColumns: []string{}, CreatedTime: millis(l.Created),
		Configuration: map[string]string{
			"delta.columnMapping.mode": "name", "delta.columnMapping.maxColumnId": strconv.Itoa(l.LastField), "delta.enableDeletionVectors": "true",
		},
	}, err
}

// exactDigits is the most that survive a reader which takes a JSON number for a double.
const exactDigits = 15

// deltaStats returns a file's statistics. Its bounds may be wider than its rows.
func deltaStats(s schema, f file) (string, error) {
	least, most := map[string]any{}, map[string]any{}
	for _, c := range s.Columns {
		if b, ok := f.Bounds[c.ID]; ok {
			if low, high := deltaBound(c, b.Min, 0), deltaBound(c, b.Max, time.Millisecond-time.Microsecond); low != nil && high != nil {
				least[c.Physical], most[c.Physical] = low, high
			}
		}
	}
	text, err := json.Marshal(map[string]any{"numRecords": f.Rows, "minValues": least, "maxValues": most, "tightBounds": false})
	return string(text), err
}

// deltaBound returns nil for a value that JSON cannot carry. A time is cut to milliseconds after roundUp is added.
func deltaBound(c column, value int64, roundUp time.Duration) any {
	at, layout := time.UnixMicro(value).UTC().Add(roundUp), "2006-01-02T15:04:05.000"
	switch c.Kind {
	case longKind:
		return value
	case decimalKind:
		if c.Precision > exactDigits {
			return nil
		}
		return json.Number(apd.New(value, -int32(c.Scale)).Text('f'))
	case dateKind:
		at, layout = time.Unix(0, 0).UTC().AddDate(0, 0, int(value)), time.DateOnly
	case instantKind:
		layout += "Z"
	default:
	}
	// Readers disagree about the calendar before 1583.
	if at.Year() < 1583 || at.Year() > 9999 {
		return nil
	}
	return at.Format(layout)
}
