package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"infercard/internal/check"
	"infercard/internal/results"
	"infercard/internal/sim"
	"infercard/internal/testenv"
)

// ladderPlan has levels so short that much of its time goes to saving them, where a crash could do harm.
func ladderPlan(url string) string {
	return fmt.Sprintf("profiles = ['a-16-2', 'b-24-2']\nusers = [1, 2, 4]\nstart = 'burst'\nrequests = 8\ntasks = [%q]\nconcurrency = 2\nattach.sim.url = %q\n",
		filepath.Join(testenv.Root(), "docs", "examples", "demo", "everyday.toml"), url)
}

var answering = sim.Config{TTFT: time.Millisecond, Reply: func(question string) string { return string("ABC"[len(question)%3]) }}

// wholeWork lists the levels and answers of the folder's one run, which must pass every check but that of being real.
func (f *folder) wholeWork() (work []string) {
	f.t.Helper()
	var reports []check.Report
	text, _ := f.run(exitFailed, "check --json")
	if err := json.Unmarshal([]byte(text), &reports); err != nil || len(reports) != 1 || len(reports[0].Problems) != 1 || !strings.Contains(reports[0].Problems[0], "simulated") {
		f.t.Fatalf("%v in %s", err, text)
	}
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
	return append(work, run.Scores[0].Verdicts, fmt.Sprint(raw.Requests.Len(), len(raw.Replies["everyday"])))
}

// resume checks that the work is completed, and that no level which had been announced is measured again.
func (f *folder) resume(announced string, want []string) {
	f.t.Helper()
	_, progress := f.run(exitDone, "collect")
	for line := range strings.Lines(announced) {
		if level, _, isLevel := strings.Cut(line, ": TTFT"); isLevel && strings.Contains(progress, level+": TTFT") {
			f.t.Errorf("%s was measured twice", level)
		}
	}
	if got := f.wholeWork(); !reflect.DeepEqual(got, want) {
		f.t.Errorf("after\n%s\ngot  %q\nwant %q", announced, got, want)
	}
}

func (f *folder) undisturbed(plan string) (work []string, took time.Duration) {
	f.write("infercard.toml", plan)
	began := time.Now()
	f.run(exitDone, "collect")
	took = time.Since(began)
	if work = f.wholeWork(); len(work) != 6+12+2 {
		f.t.Fatalf("got %q", work)
	}
	return work, took
}

func (f *folder) forgetRuns() {
	if err := os.RemoveAll(filepath.Join(f.dir, defaultResults)); err != nil {
		f.t.Fatal(err)
	}
}

func TestFiftyKillsEachResumeToTheSameRun(t *testing.T) {
	f := newFolder(t)
	want, took := f.undisturbed(ladderPlan(serve(t, answering)))
	random := rand.New(rand.NewPCG(8, 50))
	for kills := 0; kills < 50; {
		f.forgetRuns()
		collect := f.start("collect")
		moment := time.Duration(random.Int64N(int64(took)))
		timer := time.AfterFunc(moment, func() { _ = collect.Process.Kill() })
		if collect.Wait() == nil { // it ran faster than before
			timer.Stop()
			took = moment
			continue
		}
		if collect.ProcessState.Exited() {
			t.Fatalf("it failed by itself: %s", &collect.stderr)
		}
		kills++
		f.resume(collect.stderr.String(), want)
	}
}

// A limit on a file's size fails a write as a full disk does, and needs no privileges.
func TestAFullDiskLosesNothing(t *testing.T) {
	f := newFolder(t)
	want, _ := f.undisturbed(ladderPlan(serve(t, answering)))
	info, err := os.Stat(filepath.Join(f.runs()[0].Dir, results.LevelsFile))
	if err != nil {
		t.Fatal(err)
	}
	for _, bytes := range []int64{0, info.Size() / 2, info.Size() - 1024} {
		f.forgetRuns()
		_, stderr := f.wait(f.startUnder(fmt.Sprint("-f ", bytes/512), "collect"), exitFailed)
		contains(t, stderr, "file too large", "run the same command")
		f.resume(stderr, want)
	}
}
