package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"infercard/internal/testenv"
)

func TestTheSampleLeaderboardsRunsPassCheck(t *testing.T) {
	out, _ := newFolder(t).run(exitDone, "check", "--config", filepath.Join(testenv.Root(), "infercard.toml"), "--results", filepath.Join(testenv.Root(), defaultResults))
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

func TestTooFewDescriptorsAreReportedBeforeTheRun(t *testing.T) {
	f := newFolder(t)
	self, _ := os.Executable()
	command := exec.Command("sh", "-c", `ulimit -n 128 && exec "$0" collect --url 127.0.0.1:1 --users 500`, self)
	command.Dir, command.Env = f.dir, f.env
	out, _ := command.CombinedOutput()
	if contains(t, string(out), "500 users need", "ulimit -n"); command.ProcessState.ExitCode() != exitBadInput {
		t.Errorf("exit code %d", command.ProcessState.ExitCode())
	}
}
