package review

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"infercard/internal/check"
	"infercard/internal/figure"
	"infercard/internal/results"
)

// changedFiles says what became of each file that differs between two copies of a run.
func changedFiles(before, after string) (changes []string) {
	was, now := checksumsOf(before), checksumsOf(after)
	inEither := maps.Clone(was)
	maps.Copy(inEither, now)
	for _, name := range slices.Sorted(maps.Keys(inEither)) {
		switch {
		case was[name] == "":
			changes = append(changes, name+": added")
		case now[name] == "":
			changes = append(changes, name+": removed")
		case was[name] == unreadable || now[name] == unreadable:
			changes = append(changes, name+": "+unreadable)
		case was[name] != now[name]:
			changes = append(changes, name+": "+changeIn(name, before, after))
		}
	}
	return changes
}

// unreadable stands for the checksum of a file that cannot be shown to be the same.
const unreadable = "is no plain, readable file"

// checksumsOf reads the files themselves, since a run's own list may be out of date.
func checksumsOf(dir string) map[string]string {
	checksums := map[string]string{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err == nil && (entry.IsDir() || check.IsIncidental(entry.Name())):
		case err == nil && entry.Type().IsRegular():
			checksums[name] = checksumOf(filepath.Join(dir, name))
		default:
			checksums[name] = unreadable
		}
		return nil // so the walk has no error either
	})
	return checksums
}

func checksumOf(path string) string {
	data, err := results.ReadFile(path)
	if err != nil {
		return unreadable
	}
	return results.Checksum(data)
}

// changeIn names the columns that differ, in the tables that the site ranks by.
func changeIn(name, beforeDir, afterDir string) string {
	before, after := filepath.Join(beforeDir, name), filepath.Join(afterDir, name)
	var columns []string
	switch name {
	case results.RunFile:
		columns = changedColumns[results.Run](before, after)
	case results.LevelsFile:
		columns = changedColumns[results.Level](before, after)
	case results.ScoresFile:
		columns = changedColumns[results.Score](before, after)
	}
	return figure.Join(" ", "changed", strings.Join(columns, ", "))
}

// quotedColumns are short, and hold no free text, which may be a secret that the change takes out.
var quotedColumns = []string{
	"status", "source", "publish", "started_at", "imported_at", "model", "precision", "hardware", "gpu_count",
	"engine", "price_per_hour", "slo", "credit",
}

// changedColumns is empty where either table cannot be read.
func changedColumns[Row any](beforePath, afterPath string) (changes []string) {
	before, beforeErr := results.ReadTable[Row](beforePath, "run_id")
	after, afterErr := results.ReadTable[Row](afterPath, "run_id")
	if beforeErr != nil || afterErr != nil {
		return nil
	}
	if len(before) != len(after) {
		return []string{fmt.Sprintf("from %s to %d", figure.Plural(len(before), "row"), len(after))}
	}
	for _, column := range results.Columns[Row]() {
		for i := range before {
			was, now := column.Value(&before[i]), column.Value(&after[i])
			if reflect.DeepEqual(was, now) {
				continue
			}
			change := column.Name
			if slices.Contains(quotedColumns, column.Name) {
				change += " (" + fromTo(valueText(was), valueText(now)) + ")"
			}
			changes = append(changes, change)
			break
		}
	}
	return changes
}

func valueText(value any) string {
	if value == nil {
		return figure.Dash
	}
	return fmt.Sprint(value)
}
