package results

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"infercard/internal/badinput"
)

func encode[Row any](t *testing.T, rows ...Row) []byte {
	data, err := Encode(rows)
	must(t, err)
	return data
}

func TestColumnsAreReadByName(t *testing.T) {
	type other struct {
		Novel   string  `json:"novel"`
		Watts   float64 `json:"watts"`
		Users   float64 `json:"users"` // as pandas saves integers with nulls
		LevelID string  `json:"level_id"`
	}
	data := encode(t, other{Novel: "x", Watts: math.NaN(), Users: 4, LevelID: "a\xff"})
	got, err := decodeAll[Level](data, "level_id")
	if want := []Level{{LevelID: "a\uFFFD", Users: new(4)}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestSeveralRowGroups(t *testing.T) {
	rows := make([]Gap, rowGroupRows+2)
	for i := range rows {
		rows[i].Count = i
	}
	if got, err := decodeAll[Gap](encode(t, rows...), "count"); err != nil || !reflect.DeepEqual(got, rows) {
		t.Errorf("got %d rows, %v", len(got), err)
	}
}

func TestBadFilesGiveErrors(t *testing.T) {
	type textVersion struct {
		Version string `json:"format_version"`
	}
	good := encode(t, Run{RunID: "a"})
	for name, data := range map[string][]byte{
		"empty":         nil,
		"text":          []byte("version https://git-lfs.github.com/spec/v1\n"),
		"truncated":     good[:len(good)-9],
		"headless":      good[len(good)/2:],
		"another table": encode(t, Gap{}),
		"another type":  encode(t, textVersion{"one"}),
		"no rows":       encode[Run](t),
		"newer":         encode(t, Run{RunID: "a", FormatVersion: FormatVersion + 1}),
	} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, RunFile), data, 0o644))
		if _, err := Read(dir); !badinput.Is(err) || !strings.Contains(err.Error(), RunFile) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestASmallFileCannotClaimManyRows(t *testing.T) {
	data := encode(t, make([]Reply, 50*rowGroupRows)...)
	if _, err := decodeAll[Level](data, "run_id"); err == nil || !strings.Contains(err.Error(), "rows in") {
		t.Errorf("got %v", err)
	}
}

func TestDamageNeverPanics(t *testing.T) {
	good := encode(t, Gap{RunID: "run", LevelID: "level", UpperUS: 100, Count: 3})
	refused := 0
	for i := range good {
		damaged := bytes.Clone(good)
		damaged[i] ^= 0x15
		if _, err := decodeAll[Gap](damaged, "count"); err != nil {
			refused++
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}

func TestMarshalRowOmitsNothing(t *testing.T) {
	row := string(MarshalRow(Run{}))
	for _, want := range []string{`"gpu_count":null`, `"model":null`, `"profiles":[]`, `"checksums":{}`} {
		if !strings.Contains(row, want) {
			t.Errorf("no %s in %s", want, row)
		}
	}
}

func decodeAll[Row any](data []byte, required string) (rows []Row, err error) {
	err = decode(data, required, func(group ...Row) { rows = append(rows, group...) })
	return rows, err
}
