package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"infercard/internal/results"
)

// importSpeed imports a run of one setup at a throughput, on a day of January, and returns its folder.
func (f *folder) importSpeed(hardware, tokS, day string, flags ...string) string {
	f.t.Helper()
	table := filepath.Join(f.t.TempDir(), "levels.csv")
	const header = "profile,started_at,users,ttft_p99_ms,itl_p50_ms,output_tok_s\n"
	row := "chat-128-128,2026-01-" + day + ",64,200,10," + tokS + "\n"
	if err := os.WriteFile(table, []byte(header+row), 0o644); err != nil {
		f.t.Fatal(err)
	}
	dir, _ := f.run(exitDone, "import --model m --gpus 1 --hardware "+hardware, append(flags, table)...)
	return strings.TrimSpace(dir)
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func TestAnEditThatLeavesThePlansPriceSaysSo(t *testing.T) {
	f := newFolder(t)
	f.write("infercard.toml", "hardware.h100 = { gpu = 'H100', price = 5 }")
	_, stderr := f.run(exitDone, "edit --gpus 2", f.importSpeed("h100", "6000", "01", "--price", "1"))
	contains(t, stderr, "Its price is now $1.00/h")
}

func TestReplicasKeepTheirOwnGPUs(t *testing.T) {
	var run results.Run
	run.Replicas = new(4)
	if err := checkGPUs(run, 1); err != nil {
		t.Errorf("replicas that share a GPU: %v", err)
	}
	run.GPUCount = new(8)
	if checkGPUs(run, 4) != nil || checkGPUs(run, 1) == nil {
		t.Error("four replicas with GPUs of their own need four")
	}
}

func TestAMendedRunJoinsTheRowOfItsLike(t *testing.T) {
	f := newFolder(t)
	mislabelled := f.importSpeed("h100", "6000", "01", "--precision", "bf16")
	f.importSpeed("h100", "6100", "02", "--precision", "fp8", "--gpus", "2")
	for _, flag := range []string{"--gpus=0", "--gpus=1.5", "--gpus=two", "--gpus=", "--precision= "} {
		_, stderr := f.run(exitBadInput, "edit", mislabelled, flag)
		name, _, _ := strings.Cut(flag, "=")
		contains(t, stderr, name)
	}
	f.run(exitDone, "edit", mislabelled, "--precision", " FP8 ", "--gpus", "2")
	runs := f.runs()
	if runs[0].Run.Key() != runs[1].Run.Key() {
		t.Errorf("the setups differ: %s and %s", runs[0].Run.Key(), runs[1].Run.Key())
	}
	card, _ := f.run(exitDone, "show", mislabelled)
	contains(t, card, "precision, from bf16 to fp8", "gpu_count, from 1 to 2")
	f.run(exitDone, "check")

	edit(t, runs[0].Dir, func(s *results.Store) { s.Run.TP = new(2) })
	_, stderr := f.run(exitBadInput, "edit --gpus 1", mislabelled)
	contains(t, stderr, "used 2 GPUs")
}

func TestAnEditedSetupIsNoLongerThePlans(t *testing.T) {
	f := newFolder(t)
	f.fakeSlurm()
	plan := strings.Replace(launchedPlan, "[1, 2, 3]", "[1]", 1) + "[hardware.node]\ngpus = 1\n"
	f.write("infercard.toml", plan)
	f.run(exitDone, "collect --hardware node")
	f.run(exitDone, "edit good --gpus 2")
	f.allSay(false, plan)
	f.run(exitDone, "edit good --gpus 1")
	f.allSay(true, plan)
	f.run(exitDone, "edit good --precision fp8")
	f.allSay(false, plan)
	f.run(exitDone, "collect --hardware node")
	if runs := f.runs(); len(runs) != 2 {
		t.Errorf("got %d runs, though collect was foreseen to start a second", len(runs))
	}
}

func TestEveryCommandTakesThePlansTerms(t *testing.T) {
	f := newFolder(t)
	a := f.importSpeed("h100", "6000", "01", "--price", "2.5")
	b := f.importSpeed("l40s", "2000", "01", "--price", "1")
	f.write("infercard.toml", "hardware.h100.price = 6")
	out, _ := f.run(exitDone, "compare", a, b)
	contains(t, out, "B is cheaper", "0.278")
	out, _ = f.run(exitDone, "show", a)
	contains(t, out, "0.278")
	f.run(exitDone, "render")
	contains(t, f.read("public/boards/index.html"), "0.278")

	f.write("infercard.toml", "slo = { ttft_p99 = '100ms' }")
	for _, line := range []string{"show " + a, "list"} {
		byDefault, _ := f.run(exitDone, line)
		asMeasured, _ := f.run(exitDone, line+" -c "+os.DevNull)
		if byDefault == asMeasured {
			t.Errorf("%s takes no SLO from the plan:\n%s", line, byDefault)
		}
	}

	f.write("infercard.toml", "hardware.h100.prise = 6")
	lines := []string{"show", "compare " + b, "compare --fail-if-worse 5% " + b, "predict --profile a-8-8"}
	for _, line := range lines {
		_, stderr := f.run(exitBadInput, line, a)
		contains(t, stderr, "prise", "-c "+os.DevNull)
	}
	out, _ = f.run(exitDone, "compare -c", os.DevNull, a, b)
	contains(t, out, "A is cheaper")
}

func TestCollectSaysWhereThePlanJudgesOtherwise(t *testing.T) {
	f := newFolder(t)
	f.write("infercard.toml", "hardware.h100.price = 6")
	const line = "collect --profile chat-16-4 --users 1 --duration 200ms --hardware h100 --url"
	url := serve(t, quick)
	_, stderr := f.run(exitDone, line, url, "--price", "2.5")
	contains(t, stderr, "go by the plan: price $6", "not $2.5")
	_, stderr = f.run(exitDone, line, url, "--price", "6")
	lacks(t, stderr, "go by the plan")
}

func TestAFreshJobKeepsToItsOwnRun(t *testing.T) {
	f := newFolder(t)
	f.fakeSlurm()
	f.write("infercard.toml", launchedPlan)
	f.run(exitDone, "submit")
	old := f.runs()[0].Run.RunID

	f.write("hold", "")
	f.run(exitDone, "submit --fresh --no-wait")
	_, stderr := f.run(exitDone, "submit --fresh --no-wait")
	contains(t, stderr, "already queued as job 2")
	lacks(t, f.read("job"), "--fresh") // which would renew a budget at each requeue

	job := f.launch("bash", "job")
	f.until("a level of the new run", func() bool {
		dirs, _ := results.Dirs(filepath.Join(f.dir, defaultResults))
		if len(dirs) < 2 {
			return false
		}
		stored, _ := results.Read(dirs[1])
		return len(stored.Levels) > 0
	})
	_ = job.Process.Signal(os.Interrupt)
	_ = job.Wait()
	begun := f.runs()[1]
	for range 2 {
		f.shell(exitDone, "bash job")
	}
	runs := f.runs()
	if len(runs) != 2 || runs[0].Run.RunID != old || runs[1].Run.Status != results.Complete {
		t.Fatalf("got %d runs, of which the last is %s", len(runs), runs[len(runs)-1].Run.Status)
	}
	if len(firstTries(runs[1])) != 3 || runs[1].Levels[0].StartedAt != begun.Levels[0].StartedAt {
		t.Errorf("the requeued job did not resume: it has %d levels", len(runs[1].Levels))
	}
	f.write("queue", "")
	out, _ := f.run(exitDone, "submit")
	contains(t, out, "already finished")
}

func TestAnOldRunDoesNotStandInForAFreshJobThatVanished(t *testing.T) {
	f := newFolder(t)
	f.fakeSlurm()
	f.write("infercard.toml", strings.Replace(launchedPlan, "[1, 2, 3]", "[1]", 1))
	f.run(exitDone, "submit")
	out, _ := f.run(exitDone, "submit --fresh")
	contains(t, out, "good: finished")

	f.write("hold", "")
	f.write("bin/squeue", "#!/bin/sh")
	out, _ = f.run(exitFailed, "submit --fresh")
	contains(t, out, "ended as gone")
	_, stderr := f.run(exitBadInput, "compare good@previous good@latest --fail-if-worse 5%")
	contains(t, stderr, "B cannot be judged")

	f.shell(0, "rm hold")
	out, _ = f.run(exitDone, "submit")
	contains(t, out, "good: finished")
	if runs := f.runs(); len(runs) != 3 {
		t.Errorf("got %d runs, want 3", len(runs))
	}
}
