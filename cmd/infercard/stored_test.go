package main

import (
	"path/filepath"
	"testing"

	"infercard/internal/testenv"
)

func TestTheSampleLeaderboardsRunsPassCheck(t *testing.T) {
	f := newFolder(t)
	plan := filepath.Join(testenv.Root(), "infercard.toml")
	stored := filepath.Join(testenv.Root(), defaultResults)
	out, _ := f.run(exitDone, "check", "--config", plan, "--results", stored)
	contains(t, out, "12 replies regraded")
}

// testdata/format-N holds a run as version N of the format stored it. It is never written again.
func TestARunOfFormat1OpensWhole(t *testing.T) {
	f := newFolder(t)
	stored := filepath.Join(testenv.Root(), "cmd", "infercard", "testdata", "format-1")
	out, _ := f.run(exitDone, "check --results", stored)
	contains(t, out, "3 levels and 1 scores recomputed")
	card, _ := f.run(exitDone, "show q8-0 --results", stored)
	contains(t, card, "SmolLM2-135M-Instruct · Q8_0", "Max concurrent users: ≥ 4", "700.3 ms", "33.3%")
	f.run(exitDone, "render --results", stored)
}
