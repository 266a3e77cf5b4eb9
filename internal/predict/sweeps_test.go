package predict

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"text/tabwriter"

	"infercard/internal/summary"

	"infercard/internal/importer"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/testenv"
)

const targetCard = "silybench-qwen3-8b-bf16-h100.csv"

func sweep(tb testing.TB, name string) []results.Stored {
	tb.Helper()
	runs, _, err := importer.Read([]string{testenv.Shared(tb, "sweeps/"+name)}, importer.Options{})
	if err != nil {
		tb.Fatal(err)
	}
	return runs
}

func mustFit(tb testing.TB, stored results.Stored) *Model {
	tb.Helper()
	m, err := Fit(judge.New(stored, judge.Terms{}))
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

func without(stored results.Stored, profile string) results.Stored {
	isOfProfile := func(l results.Level) bool { return l.Profile == profile }
	stored.Levels = slices.DeleteFunc(slices.Clone(stored.Levels), isOfProfile)
	return stored
}

func profileNames(stored results.Stored) (names []string) {
	for _, level := range stored.Levels {
		names = append(names, level.Profile)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// A tally holds, for each family, each figure's error, and 1 for each that its interval covered.
type tally struct {
	errors, covered [families][]float64
	refused         int
}

func (t *tally) add(other tally) {
	for f := range families {
		t.errors[f] = append(t.errors[f], other.errors[f]...)
		t.covered[f] = append(t.covered[f], other.covered[f]...)
	}
	t.refused += other.refused
}

// leaveOut predicts a profile as the command would, knowing only its lengths and loads.
func leaveOut(stored results.Stored, profile string) (t tally) {
	m, err := Fit(judge.New(without(stored, profile), judge.Terms{}))
	if err != nil {
		return tally{refused: 1}
	}
	for _, level := range judge.Levels(stored, judge.Terms{}) {
		if level.Profile != profile || level.IsVoid() || level.Failing() {
			continue
		}
		asked := results.Level{Protocol: level.Protocol, Users: level.Users, Rate: level.Rate}
		if m.whyOutOfReach(asked) != nil {
			return tally{refused: 1}
		}
		p, _ := m.Predict(m.AsSent(asked))
		for _, r := range readingsOf(level) {
			predicted := results.ColumnNamed[results.Figures](r.column).Number(&p.Figures)
			t.errors[r.family] = append(t.errors[r.family], math.Abs(*predicted/r.value-1))
			var covered float64
			if interval := p.Intervals()[r.column]; interval[0] <= r.value && r.value <= interval[1] {
				covered = 1
			}
			t.covered[r.family] = append(t.covered[r.family], covered)
		}
	}
	return t
}

func leaveEachOut(runs []results.Stored) (t tally) {
	for _, stored := range runs {
		for _, profile := range profileNames(stored) {
			t.add(leaveOut(stored, profile))
		}
	}
	return t
}

func (t *tally) String() (text string) {
	for f := range families {
		median, ninetieth := summary.Percentile(t.errors[f], 50), summary.Percentile(t.errors[f], 90)
		text += fmt.Sprintf("%.1f%% (%.0f%%), %.0f%% of %d\t",
			100*median, 100*ninetieth, 100*mean(t.covered[f]), len(t.covered[f]))
	}
	return text + fmt.Sprint(t.refused)
}

// BenchmarkLeftOut prints the median (90th percentile) error of each sweep, and the share that the intervals cover.
func BenchmarkLeftOut(b *testing.B) {
	entries, _ := os.ReadDir(testenv.Shared(b, "sweeps"))
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Sweep\tTTFT\tTPOT\tThroughput\tProfiles refused")
	var pooled tally
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".tsv" {
			continue
		}
		var own tally
		b.Run(entry.Name(), func(b *testing.B) { own = leaveEachOut(sweep(b, entry.Name())) })
		pooled.add(own)
		fmt.Fprintf(table, "%s\t%s\n", entry.Name(), &own)
	}
	fmt.Fprintf(table, "Pooled\t%s\n", &pooled)
	if err := table.Flush(); err != nil {
		b.Fatal(err)
	}
}

func BenchmarkFit(b *testing.B) {
	stored := sweep(b, "inferno-llama-3.1-8b-rates.csv")[0]
	for b.Loop() {
		mustFit(b, stored)
	}
	b.ReportMetric(float64(len(stored.Levels)), "levels")
}
