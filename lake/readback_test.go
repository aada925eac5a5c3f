package lake_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/apache/iceberg-go"
	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/objects"
)

// The tests that stop a publication at each step read what it left themselves, since the real readers cannot see a
// disk in memory. Their tables have the columns (id BIGINT, v TEXT).

// shown is a snapshot that a reader can reach.
type shown struct {
	version int64
	rows    []string
}

func (s *site) object(name string) []byte {
	s.t.Helper()
	store := s.Store().Objects()
	data, err := objects.Read(s.t.Context(), store, strings.TrimPrefix(name, store.URL("")+"/"))
	require.NoError(s.t, err, "metadata names %s", name)
	return data
}

func readParquet[T any](s *site, name string) []T {
	data := s.object(name)
	rows, err := parquet.Read[T](bytes.NewReader(data), int64(len(data)))
	require.NoError(s.t, err)
	return rows
}

// rowsOf takes each data file's deleted positions.
func (s *site) rowsOf(files map[string]*roaring64.Bitmap) (lines []string) {
	type row struct {
		ID int64  `parquet:"c1"`
		V  string `parquet:"c2"`
	}
	for name, deleted := range files {
		for i, r := range readParquet[row](s, name) {
			if !deleted.ContainsInt(i) {
				lines = append(lines, fmt.Sprint(r.ID, " | ", r.V))
			}
		}
	}
	slices.Sort(lines)
	return lines
}

type deltaFile struct {
	Path   string `json:"path" parquet:"path"`
	Vector *struct {
		ID string `json:"pathOrInlineDv" parquet:"pathOrInlineDv"`
	} `json:"deletionVector" parquet:"deletionVector"`
}

type deltaAction struct {
	Info *struct {
		Version int64 `json:"ebbVersion"`
	} `json:"commitInfo" parquet:"-"`
	Add    *deltaFile `json:"add"    parquet:"add"`
	Remove *deltaFile `json:"remove" parquet:"remove"`
}

// deltaSnapshots replays the log from its first checkpoint, and holds each later checkpoint to the result.
func (s *site) deltaSnapshots(home string) (all []shown) {
	var files map[string]*deltaFile
	log := s.objects(home + "_delta_log/")
	for _, name := range log {
		number, isCommit := strings.CutSuffix(name, ".json")
		if !isCommit {
			continue
		}
		if strings.Trim(number, "0") == "" {
			files = map[string]*deltaFile{}
		}
		var snapshot shown
		for lines := json.NewDecoder(bytes.NewReader(s.object(home + "_delta_log/" + name))); ; {
			var a deltaAction
			if err := lines.Decode(&a); errors.Is(err, io.EOF) {
				break
			} else if require.NoError(s.t, err); a.Info != nil {
				snapshot.version = a.Info.Version
			} else if a.Add != nil && files != nil {
				files[a.Add.Path] = a.Add
			} else if a.Remove != nil && files != nil {
				require.Equal(s.t, files[a.Remove.Path], a.Remove)
				delete(files, a.Remove.Path)
			}
		}
		if checkpoint := number + ".checkpoint.parquet"; slices.Contains(log, checkpoint) {
			whole := map[string]*deltaFile{}
			for _, a := range readParquet[deltaAction](s, home+"_delta_log/"+checkpoint) {
				if a.Add != nil {
					whole[a.Add.Path] = a.Add
				}
			}
			if files != nil {
				require.Equal(s.t, files, whole)
			}
			files = whole
		}
		if files != nil {
			deleted := map[string]*roaring64.Bitmap{}
			for f := range maps.Values(files) {
				deleted[home+f.Path] = s.deletionVector(home, f)
			}
			snapshot.rows = s.rowsOf(deleted)
			all = append(all, snapshot)
		}
	}
	return all
}

func (s *site) deletionVector(home string, f *deltaFile) *roaring64.Bitmap {
	const alphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
	deleted := roaring64.New()
	if f.Vector == nil {
		return deleted
	}
	var id []byte
	for digits := range slices.Chunk([]byte(f.Vector.ID), 5) {
		var word uint32
		for _, digit := range digits {
			word = word*85 + uint32(strings.IndexByte(alphabet, digit))
		}
		id = binary.BigEndian.AppendUint32(id, word)
	}
	const header = 1 + 4 + 4
	require.NoError(s.t, deleted.UnmarshalBinary(s.object(home + "deletion_vector_" + uuid.UUID(id).String() + ".bin")[header:]))
	return deleted
}

// icebergSnapshots reads every metadata file, and returns the snapshots of the one that the hint names.
func (s *site) icebergSnapshots(home string) (hinted []shown) {
	names, hint := s.objects(home+"metadata/"), ""
	if slices.Contains(names, "version-hint.text") {
		hint = fmt.Sprintf("v%s.metadata.json", s.object(home+"metadata/version-hint.text"))
	}
	for _, name := range names {
		if !strings.HasSuffix(name, ".metadata.json") {
			continue
		}
		var metadata struct {
			Snapshots []struct {
				List    string `json:"manifest-list"`
				Summary struct {
					Version int64 `json:"ebb.version,string"`
				}
			}
		}
		require.NoError(s.t, json.Unmarshal(s.object(home+"metadata/"+name), &metadata))
		for _, snapshot := range metadata.Snapshots {
			if rows := s.rowsOf(s.icebergFiles(snapshot.List)); name == hint {
				hinted = append(hinted, shown{snapshot.Summary.Version, rows})
			}
		}
	}
	return hinted
}

func (s *site) manifestEntries(list string, liveOnly bool) (all []iceberg.ManifestEntry) {
	manifests, err := iceberg.ReadManifestList(bytes.NewReader(s.object(list)))
	require.NoError(s.t, err)
	for _, manifest := range manifests {
		entries, err := iceberg.ReadManifest(manifest, bytes.NewReader(s.object(manifest.FilePath())), liveOnly)
		require.NoError(s.t, err)
		all = append(all, entries...)
	}
	return all
}

func (s *site) icebergFiles(list string) map[string]*roaring64.Bitmap {
	type position struct {
		Path string `parquet:"file_path"`
		Row  int64  `parquet:"pos"`
	}
	files := map[string]*roaring64.Bitmap{}
	for _, e := range s.manifestEntries(list, true) {
		if f := e.DataFile(); f.ContentType() == iceberg.EntryContentData {
			files[f.FilePath()] = roaring64.New()
		} else {
			for _, p := range readParquet[position](s, f.FilePath()) {
				files[p.Path].Add(uint64(p.Row))
			}
		}
	}
	return files
}
