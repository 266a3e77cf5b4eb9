package render_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"infercard/internal/results"
	"infercard/render"
	"infercard/render/internal/fixture"
)

func TestTheDefaultAnswerIsOfRealPublishedRuns(t *testing.T) {
	o := project(t)
	add := func(id string, price float64, change func(*results.Run)) {
		addRun(t, o, id, 100, func(s *results.Stored) {
			s.Run.Model, s.Run.Hardware, s.Run.PricePerHour = "mine", id, &price
			change(&s.Run)
		})
	}
	add("cheap", 1, func(*results.Run) {})
	add("dear", 1.5, func(*results.Run) {})
	add("pretend", 0.1, func(run *results.Run) { run.Source = results.Simulated })
	add("withdrawn", 0.1, func(run *results.Run) { run.Retracted = "a wrong driver" })
	add("private", 0.1, func(run *results.Run) { run.Publish = new(false) })
	addRun(t, o, "another-model", 100, nil)

	site := build(t, o)
	// 100 users, at 4 a machine less 20% headroom, take 32 machines.
	holds(t, plainText(site["index.html"]),
		"mine for 100 users at once", "The cheapest setup is", "32 machines", "$23,360 a month",
		"each machine is 78% full. The next, dear, costs 50% more.", "another-model")
	for _, id := range []string{"pretend", "withdrawn", "private"} {
		if strings.Contains(site["index.html"]+site["front/mine.js"], "runs/"+id) {
			t.Errorf("%s may give the answer", id)
		}
	}
}

func TestACalibrationSpeaksForItsSetupWhateverBefallsTheCache(t *testing.T) {
	o := project(t)
	o.Fits = &render.FitCache{Dir: t.TempDir(), Build: "one"}
	sample, _ := filepath.Glob("../content/results/*llama*fp8*h100*")
	stored, err := results.Read(sample[0])
	must(t, err)
	stored.Run.Model, stored.Run.MaxLen, stored.Run.Profiles, stored.Run.Checksums = "mine", new(600), nil, nil
	for i := range stored.Levels {
		stored.Levels[i].PromptSource = results.Calibration
	}
	fixture.Store(t, filepath.Join(o.Results, "calibrated"), stored)

	first := build(t, o)
	holds(t, first["front/mine.js"], `"grid":{`, `"maxLen":600`, `"workloads":[]`)
	holds(t, first["runs/"+stored.Run.RunID+"/index.html"], "How this machine works")

	cached, _ := filepath.Glob(filepath.Join(o.Fits.Dir, "*"))
	wasFittedAgain := func() bool {
		before, err := os.Stat(cached[0])
		must(t, err)
		if !maps.Equal(build(t, o), first) {
			t.Error("the site has changed")
		}
		after, err := os.Stat(cached[0])
		must(t, err)
		return !after.ModTime().Equal(before.ModTime())
	}
	if wasFittedAgain() {
		t.Error("the cache was not used")
	}
	must(t, os.Truncate(cached[0], 200))
	if !wasFittedAgain() {
		t.Error("a damaged fit was kept")
	}
	o.Fits.Build = "another"
	if !wasFittedAgain() {
		t.Error("another build's fit was used")
	}
}
