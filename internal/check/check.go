// Package check tells whether a stored run is fit to publish: whole, finished,
// free of keys, and with figures that follow from its raw rows. It shows that a
// run is consistent, which is not proof that its rows were measured.
package check

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"infercard/evals"
	"infercard/internal/results"
)

// maxProblems keeps a report on a badly broken run readable.
const maxProblems = 50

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

func (r *Report) problem(format string, args ...any) {
	if len(r.Problems) < maxProblems {
		r.Problems = append(r.Problems, fmt.Sprintf(format, args...))
	}
}

func (r *Report) unverified(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.Unverified, text) {
		r.Unverified = append(r.Unverified, text)
	}
}

// Graders is how stored replies are graded again.
type Graders struct {
	Find   evals.TaskFinder
	Source evals.Source
}

// Run checks one run's folder. It never writes.
func Run(ctx context.Context, dir string, graders Graders) Report {
	r := Report{Dir: dir}
	run, err := results.ReadRun(dir)
	if err != nil {
		r.problem("%v", err)
		return r
	}
	r.checkStanding(run)
	r.checkFiles(run)
	stored, err := results.ReadRest(dir, run)
	raw, rawErr := stored.ReadRaw()
	for _, err := range []error{err, rawErr} {
		if err != nil {
			r.problem("%v", err)
		}
	}
	r.checkForKeys(stored, raw)
	switch {
	case err != nil || rawErr != nil:
		r.unverified("its figures, since a file cannot be read")
	case run.Source == results.Imported:
		r.unverified("its figures, which were imported with no raw rows; only the files' checksums were compared")
	default:
		r.checkLevels(stored.Levels, raw)
		r.checkScores(stored.Scores, raw.Samples)
		r.checkReplies(ctx, stored, raw, graders)
	}
	return r
}

func (r *Report) checkStanding(run results.Run) {
	if run.Status != results.Complete {
		r.problem("the run is %s; run the same collect again to finish it", run.Status)
	}
	if run.Source == results.Simulated || run.Engine == "simulator" {
		r.problem("the run is simulated, and measures no real model; leave it out")
	}
	if folder, _ := filepath.Abs(r.Dir); filepath.Base(folder) != run.RunID {
		r.problem("the folder holds the run %s; give it that name", run.RunID)
	}
}

func (r *Report) checkFiles(run results.Run) {
	present := map[string]bool{}
	err := fs.WalkDir(os.DirFS(r.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == results.RunFile || entry.Name() == ".DS_Store" {
			return err
		}
		present[name] = true
		want, listed := run.Checksums[name]
		switch {
		case name == results.JournalFile:
			r.problem("%s: a collect is writing this run, or was killed; run it again", name)
		case !listed || !entry.Type().IsRegular():
			r.problem("%s: is no file of the run, as %s lists them; remove it", name, results.RunFile)
		default:
			data, err := results.ReadFile(filepath.Join(r.Dir, name))
			if err == nil && results.Checksum(data) != want {
				r.problem("%s: has changed since the run was saved (its checksum differs); restore it", name)
			}
			return err
		}
		return nil
	})
	if err != nil {
		r.problem("%v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(run.Checksums)) {
		if !present[name] && strings.HasPrefix(name, results.RepliesFolder+"/") {
			r.unverified("the grading of %s, which is not there", name)
		}
	}
}

// compare reports each column in which a stored row differs from its recomputed twin.
func compare[Row any](r *Report, place string, stored, recomputed Row) {
	for _, column := range results.Columns[Row]() {
		got, want := column.Value(&stored), column.Value(&recomputed)
		x, isFloat := got.(float64)
		y, bothFloat := want.(float64)
		// Processors differ in the last digits of a sum.
		if got != want && (!isFloat || !bothFloat || math.Abs(x-y) > 1e-9*math.Abs(y)+1e-12) {
			r.problem("%s: %s is %s, and the raw rows give %s", place, column.Name, shown(got), shown(want))
		}
	}
}

func shown(value any) string {
	if value == nil {
		return "null"
	}
	return fmt.Sprintf("%.60s", fmt.Sprint(value))
}
