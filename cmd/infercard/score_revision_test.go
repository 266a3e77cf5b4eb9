package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"infercard/internal/results"
)

func TestAnEarlierRevisionExcusesOnlyWhatDoesNotFlatter(t *testing.T) {
	f := newFolder(t)
	dir := passingRun(f)
	setReplies := func(toOnePlusOne, toTwoPlusTwo string) {
		edit(t, dir, func(s *results.Store) {
			for i, reply := range s.Replies["sums"] {
				s.Replies["sums"][i].Response = toTwoPlusTwo
				if answer, _ := s.Answer("sums", reply.Key()); answer.Sample.Outcome == results.Right {
					s.Replies["sums"][i].Response = toOnePlusOne
				}
			}
			s.Scores[0].ScorerRevision = 0
		})
	}
	setReplies("2", "4") // the second is stored as wrong
	out, _ := f.run(exitDone, "check", dir)
	contains(t, out, "not verified: the grading of sums", "differs on 1 of", "infercard score "+filepath.Base(dir))

	setReplies("7", "2") // the first is stored as right
	out, _ = f.run(exitFailed, "check", dir)
	contains(t, out, "its reply grades as wrong", "infercard score "+filepath.Base(dir))
}

func callRightTooLong(s *results.Store) {
	right := slices.IndexFunc(s.Samples, func(sample results.Sample) bool { return sample.Outcome == results.Right })
	s.Samples[right].Outcome = results.TooLong
}

func TestAClaimThatTurnsATestOffIsTested(t *testing.T) {
	f := newFolder(t)
	dir := passingRun(f)
	for want, change := range map[string]func(*results.Store){
		"method_version is 0":           func(s *results.Store) { s.Levels[0].MethodVersion = 0 },
		"method_version is 40":          func(s *results.Store) { s.Levels[0].MethodVersion = 40 },
		"scorer_version 0":              func(s *results.Store) { s.Scores[0].ScorerVersion = 0 },
		"scorer_version 2":              func(s *results.Store) { s.Scores[0].ScorerVersion = 2 },
		"scorer_revision 40":            func(s *results.Store) { s.Scores[0].ScorerRevision = 40 },
		"yet had no reply":              callRightTooLong,
		"an import has none":            func(s *results.Store) { s.Run.Source = results.Imported },
		`source is "audited"`:           func(s *results.Store) { s.Run.Source = "audited" },
		"has no rows in requests":       func(s *results.Store) { s.Requests = results.Requests{} },
		"lacks 1 replies that were gra": func(s *results.Store) { s.Replies["sums"] = s.Replies["sums"][:1] },
	} {
		copied := f.copyOf(dir)
		edit(t, copied, change)
		out, _ := f.run(exitFailed, "check", copied)
		contains(t, out, want)
	}
}

func TestWhatCheckCannotVerifyIsMarkedWhereItRanks(t *testing.T) {
	f := newFolder(t)
	dir := passingRun(f)
	emptied := f.copyOf(dir)
	edit(t, emptied, func(s *results.Store) { s.Replies["sums"] = nil })
	report, _ := f.run(exitDone, "check", emptied)
	contains(t, report, "not verified: the grading of sums, whose replies are not kept")

	edit(t, dir, func(s *results.Store) { s.Levels[0].MethodVersion = 40 })
	if err := os.RemoveAll(filepath.Join(dir, results.RepliesFolder)); err != nil {
		t.Fatal(err)
	}
	out, _ := f.run(exitDone, "show", dir)
	contains(t, out, "Unverified: its levels", "Unverified: the grading of sums, whose replies are not there")
	out, _ = f.run(exitDone, "list")
	contains(t, out, "levels unverified", "grading unverified")
	f.run(exitDone, "render")
	for page, want := range map[string]string{
		"boards/index.html": "levels unverified",
		"accuracy.html":     "grading unverified",
		"data/scores.csv":   "measured,complete,true",
	} {
		text, err := os.ReadFile(filepath.Join(f.dir, "public", page))
		if err != nil {
			t.Fatal(err)
		}
		contains(t, string(text), want)
	}
}
