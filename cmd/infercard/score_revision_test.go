package main

import (
	"path/filepath"
	"testing"

	"infercard/internal/results"
)

func TestARunThatAnEarlierReleaseReadOtherwiseStillPassesCheck(t *testing.T) {
	f := newFolder(t)
	dir := passingRun(f)
	edit(t, dir, func(s *results.Store) {
		s.Replies["sums"][0].Response = ""
		s.Scores[0].ScorerRevision = 0
	})
	out, _ := f.run(exitDone, "check", dir)
	contains(t, out, "not verified: the grading of sums", "differs on 1 of", "infercard score "+filepath.Base(dir))
}
