// Package importer turns other tools' result files into runs. It maps figures by
// meaning and unit, and leaves null whatever a file does not say.
package importer

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/dataset"
	"infercard/internal/results"
)

// Limits on what one import reads.
const (
	maxFileMiB = 256
	maxFiles   = 10_000
	maxRows    = 10_000
	maxDepth   = 64
	// What is read of a report costs many times its size in memory.
	maxKeys    = 100_000
	maxValues  = 16_000_000
	maxObjects = 2_000_000
)

// Options say what the files do not.
type Options struct {
	// Each column that Run sets wins over the files'.
	Run results.Run
	// Join, if set, replaces the whole setup of each run.
	Join *results.Setup
	// Profile names the workload. In a form such as chat-128-128, it gives its lengths too.
	Profile string
	// Start says how closed-loop levels began.
	Start string
}

// A part is what one report, or one row of a CSV file, says.
// One with neither levels nor scores describes the run that the others belong to.
type part struct {
	place  string // the file, with the line or record, for messages
	run    results.Run
	levels []results.Level
	scores []results.Score
	// fileModel and fileGPU are what the file itself names, whatever the flags put in their place.
	fileModel, fileGPU string
}

func (p part) describesRun() bool { return len(p.levels) == 0 && len(p.scores) == 0 }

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
	r.noteUnknownFailures(parts)
	runs, err = r.merge(parts)
	return runs, r.notes, badinput.Mark(err)
}

func (r *reader) readPath(path string) ([]part, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return r.readFolder(path)
	}
	return r.readFile(path)
}

func (r *reader) readFile(path string) (parts []part, err error) {
	if isTable(path) {
		return r.readTable(path)
	}
	text, err := dataset.ReadText(path, maxFileMiB)
	if err != nil {
		return nil, err
	}
	if !hasEnding(path, ".json", ".jsonl") && strings.Contains(text, printedHeading) {
		return r.readPrinted(path, text)
	}
	if isLog(path) && !strings.HasPrefix(strings.TrimSpace(text), "{") {
		return nil, fmt.Errorf("%s: %w: it has no line with %q", path, errNoReport, printedHeading)
	}
	err = readDocuments(path, text, func(place string, doc node) error {
		p, err := r.readReport(path, doc)
		if err != nil {
			return fmt.Errorf("%s: %w", place, err)
		}
		if p.describesRun() {
			return fmt.Errorf("%s: holds no figures", place)
		}
		p.place = place
		parts = append(parts, p)
		return nil
	})
	return parts, err
}

// readReport tells a format by its keys.
func (r *reader) readReport(path string, doc node) (part, error) {
	countsRequests := doc.has("request_count") || doc.has("error_request_count")
	switch {
	case doc.has("model_id", "duration", "completed"):
		return readVLLM(doc)
	case doc.has("total_output_tokens_retokenized", "duration", "completed"):
		return readSGLang(doc)
	case doc.has("load_summary", "successes"):
		return readInferencePerf(doc)
	case doc.has("aggregated_metrics"):
		return readGenAIBench(path, doc)
	case doc.has("benchmarks"):
		return r.readGuideLLM(doc)
	case doc.has("input_config") && countsRequests:
		return r.readAIPerf(doc)
	case doc.has("results", "configs"):
		return r.readLMEval(path, doc)
	}
	return part{}, fmt.Errorf("%w: %s", errNoReport, whyNoReport(doc))
}

// whyNoReport points to the right file where this one is a tool's side file.
func whyNoReport(doc node) string {
	switch {
	case doc.has("api_model_name", "traffic_scenario"):
		return "it is genai-bench's metadata, which is read with the level files in its folder"
	case doc.has("metadata.request_start_ns"):
		const remedy = "import the profile_export_aiperf.json of that run"
		return "it holds AIPerf's records, which name no model or load; " + remedy
	case doc.has("doc_id", "resps"):
		const remedy = "import the results_*.json of that run"
		return "it holds lm-eval's samples, whose questions are not ours to publish; " + remedy
	}
	return "it is not from vllm bench serve, SGLang, inference-perf, genai-bench, GuideLLM, AIPerf or lm-eval"
}
