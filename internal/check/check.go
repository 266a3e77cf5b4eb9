// Package check tells whether a stored run is fit to publish: whole, finished,
// free of keys, and with figures that follow from its raw rows. It shows that a
// run is consistent, which is not proof that its rows were measured.
package check

import (
	"context"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"

	"infercard/internal/redact"
	"infercard/internal/results"
	"infercard/internal/task"
)

// maxProblems keeps a report on a badly broken run readable.
const maxProblems = 50

// unknownVersion ends the message for a version by which nothing can be recomputed.
const unknownVersion = "which no release up to this one wrote; restore the file, or upgrade infercard"

// A Report is what was found in one run.
type Report struct {
	Dir      string   `json:"dir"`
	Problems []string `json:"problems"`
	// Unverified lists what could be neither confirmed nor faulted.
	Unverified []string `json:"unverified"`
	// These count what was recomputed.
	Levels   int `json:"levels"`
	Scores   int `json:"scores"`
	Regraded int `json:"regraded"`
}

// MarshalJSON writes every key.
func (r Report) MarshalJSON() ([]byte, error) { return results.MarshalRow(r), nil }

// Failed reports whether the run is unfit to publish.
func (r Report) Failed() bool { return len(r.Problems) > 0 }

// CountFailed counts the runs that are.
func CountFailed(reports []Report) (failed int) {
	for _, report := range reports {
		if report.Failed() {
			failed++
		}
	}
	return failed
}

// Counts says how much was recomputed.
func (r Report) Counts() string {
	return fmt.Sprintf("%d levels and %d scores recomputed, %d replies regraded", r.Levels, r.Scores, r.Regraded)
}

func (r *Report) problem(format string, args ...any) {
	if len(r.Problems) < maxProblems {
		r.Problems = append(r.Problems, fmt.Sprintf(format, args...))
	}
}

func (r *Report) unverified(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if !slices.Contains(r.Unverified, text) {
		r.Unverified = append(r.Unverified, text)
	}
}

// Graders is how stored replies are graded again.
type Graders struct {
	Find task.Finder
	// Regrade gives this build's verdicts and scores. old is the task's stored headline score.
	Regrade func(
		ctx context.Context, t *task.Task, run results.Run, old results.Score, stored task.AnswerFinder,
	) ([]results.Answer, []results.Score, error)
}

// Run checks one run's folder, which must hold none of the keys that the redactor knows. It never writes.
func Run(ctx context.Context, dir string, graders Graders, redactor redact.Redactor) Report {
	r := Report{Dir: dir}
	run, err := results.ReadRun(dir)
	if err != nil {
		r.problem("%v", err)
		return r
	}
	r.checkRunRow(run)
	r.checkFiles(run)
	readable := true
	stored, err := results.ReadRest(dir, run)
	if err != nil {
		r.problem("%v", err)
		readable = false
	}
	raw, err := stored.ReadRaw()
	if err != nil {
		r.problem("%v", err)
		readable = false
	}
	r.checkForKeys(stored, raw, redactor)
	switch {
	case !readable:
		r.unverified("its figures, since a file cannot be read")
	case run.Source == results.Imported:
		r.checkImport(raw)
	default:
		r.checkLevels(stored.Levels, raw)
		r.checkReplicas(run, stored.Levels)
		r.checkScores(stored.Scores, raw.Samples)
		r.checkReplies(ctx, stored, raw, graders)
	}
	return r
}

// checkRunRow wants a finished run of a real server, in a folder of its own name.
func (r *Report) checkRunRow(run results.Run) {
	if run.Status != results.Complete {
		r.problem("the run is %s; run the same collect again to finish it", run.Status)
	}
	if run.Source == results.Simulated || run.Engine == "simulator" {
		r.problem("the run is simulated, and measures no real model; leave it out")
	}
	if !slices.Contains([]string{results.Measured, results.Imported, results.Simulated}, run.Source) {
		r.problem("%s: source is %.20q, which no release writes; restore the file", results.RunFile, run.Source)
	}
	folder, _ := filepath.Abs(r.Dir)
	if filepath.Base(folder) != run.RunID {
		r.problem("the folder holds the run %s; give it that name", run.RunID)
	}
}

// checkImport tests the claim that there is nothing to recompute.
func (r *Report) checkImport(raw results.Raw) {
	rows := raw.Requests.Len() + len(raw.Gaps) + len(raw.Telemetry) + len(raw.Samples) + len(raw.Replies)
	if rows > 0 {
		r.problem("%s: source is imported, but it has raw rows, and an import has none; restore it", results.RunFile)
		return
	}
	r.unverified("its figures, which were imported with no raw rows; only the files' checksums were compared")
}

func (r *Report) checkFiles(run results.Run) {
	err := fs.WalkDir(os.DirFS(r.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() || name == results.RunFile || IsIncidental(entry.Name()) {
			return nil
		}
		return r.checkFile(run, name, entry)
	})
	if err != nil {
		r.problem("%v", err)
	}
}

// IsIncidental reports whether a file of this name may lie in a run's folder, and be no part of the run.
func IsIncidental(name string) bool { return name == ".DS_Store" || name == results.IgnoreFile }

// checkFile holds one file to the run's checksums. It returns an error only if the file cannot be read.
func (r *Report) checkFile(run results.Run, name string, entry fs.DirEntry) error {
	if name == results.JournalFile {
		r.problem("%s: a collect is writing this run, or was killed; run it again", name)
		return nil
	}
	checksum, listed := run.Checksums[name]
	if !listed || !entry.Type().IsRegular() {
		r.problem("%s: is no file of the run, as %s lists them; remove it", name, results.RunFile)
		return nil
	}
	data, err := results.ReadFile(filepath.Join(r.Dir, name))
	if err != nil {
		return err
	}
	if results.Checksum(data) != checksum {
		r.problem("%s: has changed since the run was saved (its checksum differs); restore it", name)
	}
	return nil
}

// repliesFile is where a run keeps a task's replies.
func repliesFile(task string) string { return results.RepliesFolder + "/" + task + ".parquet" }

// compare reports each column in which a stored row differs from the recomputed one.
func compare[Row any](r *Report, place string, stored, recomputed Row) {
	for _, column := range results.Columns[Row]() {
		got := column.Value(&stored)
		want := column.Value(&recomputed)
		if differs(got, want) {
			r.problem("%s: %s is %s, and the raw rows give %s", place, column.Name, shown(got), shown(want))
		}
	}
}

// differs allows floats a small error, as processors differ in the last digits of a sum.
func differs(got, want any) bool {
	gotFloat, gotIsFloat := got.(float64)
	wantFloat, wantIsFloat := want.(float64)
	if !gotIsFloat || !wantIsFloat {
		return got != want
	}
	tolerance := 1e-9*math.Abs(wantFloat) + 1e-12
	return math.Abs(gotFloat-wantFloat) > tolerance
}

// shown prints a value for a message, cut short if it is long.
func shown(value any) string {
	if value == nil {
		return "null"
	}
	return fmt.Sprintf("%.60s", fmt.Sprint(value))
}
