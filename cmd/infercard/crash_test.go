package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"infercard/internal/check"
	"infercard/internal/results"
	"infercard/internal/sim"
	"infercard/internal/testenv"
)

var killSeed = flag.Int("kill-seed", 0, "replay the kills of this seed; 0 draws a new one")

// shortLevels has levels so short that much of its time goes to saving them, where a crash could do harm.
const shortLevels = `
profiles = ['a-16-2', 'b-24-2']
users = [1, 2, 4]
start = 'burst'
requests = 8
concurrency = 2
seed = %d
tasks = [%q]
attach.sim.url = %q
`

func shortLevelsPlan(t *testing.T, seed int) string {
	config := sim.Config{TTFT: time.Millisecond, Reply: letterByLength}
	task := filepath.Join(testenv.Root(), "docs", "examples", "demo", "everyday.toml")
	return fmt.Sprintf(shortLevels, seed, task, serve(t, config))
}

// letterByLength always gives one question the same answer.
func letterByLength(question string) string {
	letters := []string{"A", "B", "C"}
	return letters[len(question)%len(letters)]
}

// checkSimulatedRun requires that the folder has one run, whose only problem is that it is simulated.
func (f *folder) checkSimulatedRun() {
	f.t.Helper()
	var reports []check.Report
	text, _ := f.run(exitFailed, "check --json")
	if err := json.Unmarshal([]byte(text), &reports); err != nil {
		f.t.Fatalf("%v in %s", err, text)
	}
	if len(reports) != 1 {
		f.t.Fatalf("want one run in %s", text)
	}
	problems := reports[0].Problems
	if len(problems) != 1 || !strings.Contains(problems[0], "simulated") {
		f.t.Fatalf("want no problem but that of being simulated in %s", text)
	}
}

// storedWork checks the folder's one run, and lists its levels and answers.
func (f *folder) storedWork() (work []string) {
	f.t.Helper()
	f.checkSimulatedRun()
	run := f.runs()[0]
	raw, err := run.ReadRaw()
	if err != nil {
		f.t.Fatal(err)
	}
	for _, level := range run.Levels {
		work = append(work, fmt.Sprint(level.Profile, *level.Users, level.Repeat, *level.Requests))
	}
	for _, sample := range raw.Samples {
		work = append(work, fmt.Sprint(sample.ID, sample.Extracted, sample.Outcome))
	}
	slices.Sort(work)
	rowCounts := fmt.Sprint(raw.Requests.Len(), len(raw.Replies["everyday"]))
	return append(work, run.Scores[0].Verdicts, rowCounts)
}

// resume checks that the work is completed, and that no level which had been announced is measured again.
func (f *folder) resume(announced string, want []string) {
	f.t.Helper()
	_, progress := f.run(exitDone, "collect")
	for line := range strings.Lines(announced) {
		level, _, isLevel := strings.Cut(line, ": TTFT")
		if isLevel && strings.Contains(progress, level+": TTFT") {
			f.t.Errorf("%s was measured twice", level)
		}
	}
	if got := f.storedWork(); !slices.Equal(got, want) {
		f.t.Errorf("after\n%s\ngot  %q\nwant %q", announced, got, want)
	}
}

// collectUndisturbed runs the plan to its end, which gives the work that a resumed run must match.
func (f *folder) collectUndisturbed(plan string) (work []string, took time.Duration) {
	f.write("infercard.toml", plan)
	began := time.Now()
	f.run(exitDone, "collect")
	took = time.Since(began)
	work = f.storedWork()
	const levels, answers, totals = 6, 12, 2
	if len(work) != levels+answers+totals {
		f.t.Fatalf("got %q", work)
	}
	return work, took
}

func (f *folder) forgetRuns() {
	if err := os.RemoveAll(filepath.Join(f.dir, defaultResults)); err != nil {
		f.t.Fatal(err)
	}
}

// killCollect starts collect afresh, and kills it once the given share of a whole run's time has passed.
// Where collect ends first, it tries again with that faster run's time, which it returns for the next kill.
func (f *folder) killCollect(share float64, wholeRun time.Duration) (stderr string, fastestRun time.Duration) {
	f.t.Helper()
	for {
		f.forgetRuns()
		collect := f.start("collect")
		began := time.Now()
		moment := time.Duration(share * float64(wholeRun))
		timer := time.AfterFunc(moment, func() { _ = collect.Process.Kill() })
		err := collect.Wait()
		timer.Stop()
		if err == nil {
			wholeRun = min(moment, time.Since(began))
			continue
		}
		if collect.ProcessState.Exited() {
			f.t.Fatalf("it failed by itself: %s", &collect.stderr)
		}
		return collect.stderr.String(), wholeRun
	}
}

// The seed sets the plan's seed, and how far into the run each kill comes. The machine's timing and the prompts'
// salt are beyond its reach, so a replayed kill lands near the same place, and may need -count to fail again.
func TestFiftyKillsEachResumeToTheSameRun(t *testing.T) {
	f := newFolder(t)
	seed := *killSeed
	if seed == 0 {
		seed = 1 + rand.IntN(1_000_000)
	}
	t.Logf("to replay: go test ./cmd/infercard -run %s -kill-seed %d", t.Name(), seed)
	random := rand.New(rand.NewPCG(uint64(seed), 0))

	want, wholeRun := f.collectUndisturbed(shortLevelsPlan(t, seed))
	for kill := 1; kill <= 50; kill++ {
		share := random.Float64()
		t.Logf("kill %d comes %.1f%% into the run", kill, 100*share)
		var announced string
		announced, wholeRun = f.killCollect(share, wholeRun)
		f.resume(announced, want)
	}
}

// A limit on a file's size fails a write as a full disk does, and needs no privileges.
func TestAFullDiskLosesNothing(t *testing.T) {
	f := newFolder(t)
	want, _ := f.collectUndisturbed(shortLevelsPlan(t, 0))
	info, err := os.Stat(filepath.Join(f.runs()[0].Dir, results.LevelsFile))
	if err != nil {
		t.Fatal(err)
	}
	for _, bytes := range []int64{0, info.Size() / 2, info.Size() - 1024} {
		f.forgetRuns()
		const blockSize = 512 // the unit of ulimit -f
		collect := f.startUnder(fmt.Sprint("-f ", bytes/blockSize), "collect")
		_, stderr := f.wait(collect, exitFailed)
		contains(t, stderr, "file too large", "run the same command")
		f.resume(stderr, want)
	}
}
