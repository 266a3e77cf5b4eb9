package importer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// readFolder reads every result file below root, and notes those that it skips.
func (r *reader) readFolder(root string) ([]part, error) {
	reports, tables, err := listFolder(root)
	if err != nil {
		return nil, err
	}
	var parts []part
	holdsReport := map[string]bool{} // by folder
	// Reports come first, since a table is skipped where a report lies beside it.
	for _, file := range slices.Concat(reports, tables) {
		dir, name := filepath.Dir(file), filepath.Base(file)
		isRunTable := strings.EqualFold(name, "run.csv")
		if isTable(file) && holdsReport[dir] && !isRunTable {
			r.note("Skipped %s: a table beside a report is taken for the tool's own; name it to import it", file)
			continue
		}
		if name == genAIMetadata {
			continue
		}
		found, err := r.readFile(file)
		switch {
		case errors.Is(err, errNoReport):
			r.note("Skipped %v", err)
		case err != nil:
			return nil, err
		case !isTable(file):
			holdsReport[dir] = true
		}
		parts = append(parts, found...)
	}
	if len(parts) == 0 {
		return nil, fmt.Errorf("%s: holds no result file that can be imported", root)
	}
	return parts, nil
}

// listFolder finds the JSON files, the logs and the tables below root, leaving out what is hidden.
func listFolder(root string) (reports, tables []string, err error) {
	seen := 0
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", root, err)
		}
		seen++
		if seen > maxFiles {
			return fmt.Errorf("%s: holds over %d files; name a smaller folder", root, maxFiles)
		}
		hidden := name != "." && strings.HasPrefix(filepath.Base(name), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if hidden || entry.IsDir() {
			return nil
		}
		path := filepath.Join(root, name)
		switch {
		case isTable(name):
			tables = append(tables, path)
		case hasEnding(name, ".json", ".jsonl") || isLog(name):
			reports = append(reports, path)
		}
		return nil
	})
	return reports, tables, err
}

func isTable(path string) bool { return hasEnding(path, ".csv", ".tsv") }

func isLog(path string) bool { return hasEnding(path, ".txt", ".log", ".out", ".md") }

func hasEnding(path string, endings ...string) bool {
	return slices.Contains(endings, strings.ToLower(filepath.Ext(path)))
}
