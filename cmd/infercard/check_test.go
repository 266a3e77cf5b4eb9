package main

import (
	"os"
	"path/filepath"
	"testing"

	"infercard/internal/results"
)

// passingRun stores a run with levels of each kind and a score, and relabels it as measured so that it passes check.
func passingRun(f *folder) (dir string) {
	config := quick
	config.Reply = func(string) string { return "2" }
	f.write("sums.toml", ownTask)
	f.write("sums.csv", "question,answer,kind\n1+1,2,easy\n2+2,4,hard\n")
	f.write("infercard.toml", `
profiles = ["chat-16-32", "E(8)", "open"]
tasks = ["sums.toml"]
users = [2]
duration = "300ms"
profile.open = { input = 16, output = 4, rates = [50] }
attach.a.url = "`+serve(f.t, config)+`"`)
	f.run(exitDone, "collect")
	out, _ := f.run(exitFailed, "check")
	contains(f.t, out, "is simulated")
	dir = f.runs()[0].Dir
	edit(f.t, dir, func(s *results.Store) {
		s.Run.Source = results.Measured
		s.Run.Engine = "vllm"
	})
	return dir
}

// edit changes a run and renews its checksums, so that only recomputing it can show the change.
func edit(t *testing.T, dir string, change func(*results.Store)) {
	store, err := results.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	change(store)
	if err := store.Close(); err != nil {
		t.Fatal(err)
	}
}

func (f *folder) copyOf(dir string) string {
	copied := filepath.Join(f.t.TempDir(), filepath.Base(dir))
	if err := os.CopyFS(copied, os.DirFS(dir)); err != nil {
		f.t.Fatal(err)
	}
	return copied
}

func TestCheckNamesWhatWasEdited(t *testing.T) {
	f := newFolder(t)
	dir := passingRun(f)
	out, _ := f.run(exitDone, "check")
	contains(t, out, "ok (3 levels and 3 scores recomputed, 2 replies regraded)")

	const commandWithKey = "serve --api-key hunter2"
	changes := map[string]func(*results.Store){
		"ttft_p99_ms is 1, and the raw rows give": func(s *results.Store) { s.Levels[0].TTFT.P99 = new(1.0) },
		"watts is 9, and the raw rows give null":  func(s *results.Store) { s.Levels[0].Watts = new(9.0) },
		"users is 1, and the raw rows have 2":     func(s *results.Store) { s.Levels[0].Users = new(1) },
		"rate is 90":                              func(s *results.Store) { s.Levels[2].Rate = new(90.0) },
		"input is 4096":                           func(s *results.Store) { s.Levels[0].Input = "4096" },
		"lacks the level":                         func(s *results.Store) { s.Levels = s.Levels[1:] },
		"sums accuracy: score is 0.9":             func(s *results.Store) { s.Scores[0].Score = new(0.9) },
		"verdicts is 11":                          func(s *results.Store) { s.Scores[0].Verdicts = "11" },
		"its reply grades as no-answer":           func(s *results.Store) { s.Replies["sums"][0].Response = "" },
		"the run is unfinished":                   func(s *results.Store) { s.Run.Status = results.Unfinished },
		"launch_command holds what looks like":    func(s *results.Store) { s.Run.LaunchCommand = commandWithKey },
	}
	for want, change := range changes {
		copied := f.copyOf(dir)
		edit(t, copied, change)
		out, _ := f.run(exitFailed, "check", copied)
		contains(t, out, want)
	}
}

func TestADamagedOrForeignFileIsAClearErrorInEveryCommand(t *testing.T) {
	f := newFolder(t)
	dir := passingRun(f)
	id := filepath.Base(dir)
	inRun := func(name string) string { return filepath.Join(defaultResults, id, name) }
	exitCodes := map[string]int{
		"show " + id:               exitBadInput,
		"compare " + id + " " + id: exitBadInput,
		"score " + id:              exitBadInput,
		"render":                   exitBadInput,
		"check":                    exitFailed,
	}
	for _, name := range []string{results.RunFile, results.LevelsFile, results.ScoresFile} {
		whole := f.read(inRun(name))
		cutShort := whole[:len(whole)/2]
		withHole := whole[:100] + whole[300:]
		anotherTable := f.read(inRun(results.GapsFile))
		for _, damaged := range []string{cutShort, withHole, anotherTable} {
			f.write(inRun(name), damaged)
			for line, code := range exitCodes {
				stdout, stderr := f.run(code, line)
				contains(t, stdout+stderr, name)
			}
		}
		f.write(inRun(name), whole)
	}
	// With its true labels back, collect continues the run.
	edit(t, dir, func(s *results.Store) {
		s.Run.Source = results.Simulated
		s.Run.Engine = "simulator"
	})
	f.write(inRun(results.RequestsFile), "PAR1")
	_, stderr := f.run(exitBadInput, "collect")
	contains(t, stderr, results.RequestsFile)
	if err := os.Remove(filepath.Join(dir, results.RequestsFile)); err != nil {
		t.Fatal(err)
	}
	out, _ := f.run(exitFailed, "check")
	contains(t, out, "requests.parquet: missing")
}
