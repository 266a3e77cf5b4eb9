// Package importer turns other tools' result files into runs. It maps figures by
// meaning and unit, and leaves null whatever a file does not say.
package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/results"
)

// Limits on what one import reads.
const (
	maxFileMiB = 256
	maxFiles   = 10_000
	maxRows    = 10_000
	maxDepth   = 64
)

// Options say what the files do not.
type Options struct {
	// Each column that Run sets wins over the files'.
	Run results.Run
	// Join, if set, is the setup that the runs take, whole.
	Join *results.Setup
	// Profile names the workload. In a form such as chat-128-128, it gives its lengths too.
	Profile string
	// Start says how closed-loop levels began.
	Start string
}

// A part is what one report, or one row of a CSV file, says.
// One with neither levels nor scores describes the run that the others belong to.
type part struct {
	place  string
	run    results.Run
	levels []results.Level
	scores []results.Score
}

func (p part) describesRun() bool { return len(p.levels)+len(p.scores) == 0 }

// A reader reads the files of one import.
type reader struct {
	Options
	notes []string
}

func (r *reader) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// errNoReport marks a file that is refused when it is named, and passed over in a folder.
var errNoReport = errors.New("is no report that can be imported")

// Read returns a run for each setup and tool in the files and folders, and notes on what it left out.
func Read(paths []string, options Options) (runs []results.Stored, notes []string, err error) {
	r := reader{Options: options}
	var parts []part
	for _, path := range paths {
		found, err := r.readPath(path)
		if err != nil {
			return nil, r.notes, badinput.Mark(err)
		}
		parts = append(parts, found...)
	}
	runs, err = r.merge(parts)
	return runs, r.notes, badinput.Mark(err)
}

func (r *reader) readPath(path string) ([]part, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	} else if !info.IsDir() {
		return r.readFile(path)
	}
	reports, tables, err := listFolder(path)
	if err != nil {
		return nil, err
	}
	var parts []part
	holdsReport := map[string]bool{}
	for _, file := range slices.Concat(reports, tables) {
		if isTable(file) && holdsReport[filepath.Dir(file)] && !strings.EqualFold(filepath.Base(file), "run.csv") {
			r.note("Skipped %s: a table beside a report is taken for the tool's own; name it to import it", file)
			continue
		}
		if filepath.Base(file) == genAIMetadata {
			continue
		}
		found, err := r.readFile(file)
		switch {
		case errors.Is(err, errNoReport):
			r.note("Skipped %v", err)
		case err != nil:
			return nil, err
		case !isTable(file):
			holdsReport[filepath.Dir(file)] = true
		}
		parts = append(parts, found...)
	}
	if len(parts) == 0 {
		return nil, fmt.Errorf("%s: holds no result file that can be imported", path)
	}
	return parts, nil
}

func listFolder(root string) (reports, tables []string, err error) {
	seen := 0
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		path, hidden := filepath.Join(root, name), name != "." && strings.HasPrefix(filepath.Base(name), ".")
		switch seen++; {
		case err != nil:
			return fmt.Errorf("%s: %w", root, err)
		case seen > maxFiles:
			return fmt.Errorf("%s: holds over %d files; name a smaller folder", root, maxFiles)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir():
		case isTable(name):
			tables = append(tables, path)
		case hasEnding(name, ".json", ".jsonl"):
			reports = append(reports, path)
		}
		return nil
	})
	return reports, tables, err
}

func isTable(path string) bool { return hasEnding(path, ".csv", ".tsv") }

func hasEnding(path string, endings ...string) bool {
	return slices.Contains(endings, strings.ToLower(filepath.Ext(path)))
}

func (r *reader) readFile(path string) (parts []part, err error) {
	if isTable(path) {
		return readTable(path)
	}
	err = readDocuments(path, func(place string, doc node) error {
		p, err := r.readReport(path, doc)
		if err == nil && p.describesRun() {
			err = errors.New("holds no figures")
		}
		if err != nil {
			return fmt.Errorf("%s: %w", place, err)
		}
		p.place = place
		parts = append(parts, p)
		return nil
	})
	return parts, err
}

// readReport tells a format by its keys.
func (r *reader) readReport(path string, doc node) (part, error) {
	var instead string
	switch {
	case doc.has("model_id", "duration", "completed"):
		return readVLLM(doc)
	case doc.has("aggregated_metrics"):
		return readGenAIBench(path, doc)
	case doc.has("benchmarks"):
		return r.readGuideLLM(doc)
	case doc.has("input_config") && (doc.has("request_count") || doc.has("error_request_count")):
		return r.readAIPerf(doc)
	case doc.has("results", "configs"):
		return r.readLMEval(path, doc)
	case doc.has("api_model_name", "traffic_scenario"):
		instead = "it is genai-bench's metadata, which is read with the level files in its folder"
	case doc.has("metadata.request_start_ns"):
		instead = "it holds AIPerf's records, which name no model or load; import the profile_export_aiperf.json of that run"
	case doc.has("doc_id", "resps"):
		instead = "it holds lm-eval's samples, whose questions are not ours to publish; import the results_*.json of that run"
	}
	return part{}, fmt.Errorf("%w: %s", errNoReport, cmp.Or(instead, "it is not from vllm bench serve, genai-bench, GuideLLM, AIPerf or lm-eval"))
}
