package main

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"infercard/internal/results"
	"infercard/internal/sim"
)

const nightlyGate = "compare nightly@previous nightly@latest --fail-if-worse 5%"

// storeNight stores a run of three repeats with exact figures, an hour after the last, and returns its id.
func (f *folder) storeNight(gapMS float64) string {
	f.t.Helper()
	run := results.Run{Pair: "nightly", Status: results.Complete, Source: results.Simulated, SLO: "itl_p50=1s"}
	run.Model = "m"
	run.Labels = map[string]string{"note": "<b>|@all"}
	began := time.Date(2020, 1, 1, len(f.runs()), 0, 0, 0, time.UTC)
	store, err := results.Create(filepath.Join(f.dir, defaultResults), run, began)
	if err != nil {
		f.t.Fatal(err)
	}
	for repeat := range 3 {
		level := results.Level{Profile: "p-20-4", Users: new(2), Repeat: repeat + 1}
		level.Protocol = results.Protocol{Endpoint: "chat", Input: "20", Output: "4", Arrivals: results.Closed}
		level.ITL.P50 = &gapMS
		level.OutputTokS = new(2000 / gapMS)
		err = errors.Join(err, store.AddLevel(results.Measurement{Level: level}))
	}
	if err := errors.Join(err, store.Close()); err != nil {
		f.t.Fatal(err)
	}
	return store.Run.RunID
}

func TestANightlyJobFailsWhenTheServerSlowsAndARetractionFallsBack(t *testing.T) {
	f := newFolder(t)
	first := f.storeNight(30)
	_, stderr := f.run(exitBadInput, nightlyGate)
	contains(t, stderr, "no complete run comes before")
	second := f.storeNight(31)
	f.run(exitDone, nightlyGate)

	third := f.storeNight(33.5)
	markdown, _ := f.run(exitWorse, nightlyGate, "--format", "markdown")
	contains(t, markdown, "**B is worse", "| Inter-token median at 2 users |")
	asJSON, _ := f.run(exitWorse, nightlyGate, "--json")
	contains(t, asJSON, `"outcome": "worse"`)
	f.run(exitBadInput, "compare nightly@previous nightly@latest --fail-if-worse 5")

	before := f.runs()
	f.run(exitDone, "edit nightly@latest --retract", "noisy <neighbour>")
	f.run(exitDone, nightlyGate)
	_, stderr = f.run(exitBadInput, "edit nightly@latest --retract", "")
	contains(t, stderr, second+" is not retracted", third)
	f.run(exitDone, "edit nightly@latest --price 2.5 --hardware big --retract", "wrong day")
	for i, run := range f.runs() {
		if fmt.Sprint(run.Run.Checksums) != fmt.Sprint(before[i].Run.Checksums) {
			t.Error("an edit touched a measurement")
		}
	}
	shown, _ := f.run(exitDone, "show", second)
	contains(t, shown, "Retracted: wrong day", "$2.50/h", "price_per_hour, from – to 2.5")
	listed, _ := f.run(exitDone, "list --json")
	contains(t, listed, `"retracted": "wrong day"`, `"max_users": 2`)

	f.run(exitDone, "render")
	board := f.read("public/index.html")
	if !strings.Contains(board, first) || strings.Contains(board, second) {
		t.Error("the board does not fall back to the run before")
	}
}

func TestCompareTakesSeveralRunsAndAGateTwo(t *testing.T) {
	f := newFolder(t)
	runs := []string{f.storeNight(30), f.storeNight(10), f.storeNight(20)}
	text, _ := f.run(exitDone, "compare", runs...)
	contains(t, text, "p-20-4: B is first by throughput", "C: "+runs[2])
	markdown, _ := f.run(exitDone, "compare --format markdown", runs...)
	contains(t, markdown, "| 1 | B |")
	asJSON, _ := f.run(exitDone, "compare --json", runs...)
	contains(t, asJSON, `"workloads"`, `"tok_s": 200`)
	_, stderr := f.run(exitBadInput, "compare --fail-if-worse 5%", runs...)
	contains(t, stderr, "give two runs, not 3")
}

func TestARegressionStaysRedUntilItIsMendedOrAccepted(t *testing.T) {
	f := newFolder(t)
	night := func(gapMS float64, code int) string {
		f.storeNight(gapMS)
		stdout, _ := f.run(code, nightlyGate)
		return stdout
	}
	good := f.storeNight(10)
	night(12, exitWorse)
	contains(t, night(12, exitWorse), "A: "+good, "--accept")
	plain, _ := f.run(exitDone, "compare nightly@previous nightly@latest")
	contains(t, plain, "A: "+f.runs()[1].Run.RunID)
	night(10, exitDone)
	night(12, exitWorse)

	f.run(exitDone, "edit nightly@latest --accept", "a larger model")
	accepted, _ := f.run(exitDone, nightlyGate)
	contains(t, accepted, "accepted: a larger model")
	night(12, exitDone)
	night(13, exitWorse)
}

func TestAFailedCollectLeavesNoOldRunToPassInItsPlace(t *testing.T) {
	const attached = "profiles = 'p-20-4'\nusers = [1]\nduration = '300ms'\n[attach.nightly]\nurl = '%s'\n"
	stopped := httptest.NewServer(nil)
	stopped.Close()
	for name, plan := range map[string]string{
		"a server that is down": fmt.Sprintf(attached, stopped.URL),
		"a failed preflight":    fmt.Sprintf(attached, stopped.URL) + "key_env = 'NOT_SET_ANYWHERE'\n",
		"a broken plan":         "profiles = [",
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			f.storeNight(10)
			f.storeNight(10)
			f.write("infercard.toml", plan)
			_ = f.start("collect --fresh --dry-run").Wait()
			gateWithNoPlan := nightlyGate + " -c " + os.DevNull // a broken one would stop it by itself
			f.run(exitDone, gateWithNoPlan)
			if f.start("collect --fresh").Wait() == nil {
				t.Fatal("collect did not fail")
			}
			_, stderr := f.run(exitBadInput, nightlyGate)
			contains(t, stderr, "failed or is still running")
			if len(f.runs()) != 2 {
				t.Error("the failure left a run")
			}

			f.write("infercard.toml", fmt.Sprintf(attached, serve(t, sim.Config{})))
			f.run(exitDone, "collect --fresh")
			if at, err := results.AttemptAfter(f.runs()[2]); at != "" || err != nil {
				t.Error("a new run does not make up for the failure:", at, err)
			}
			_, stderr = f.run(exitDone, "collect")
			contains(t, stderr, "already measured", "--fresh")
			if at, _ := results.AttemptAfter(f.runs()[2]); at != "" {
				t.Error("a collect with nothing to do counts as failed")
			}
		})
	}
}

func TestAClearedOrReplacedRemarkIsGoneFromTheRun(t *testing.T) {
	f := newFolder(t)
	id := f.storeNight(10)
	f.run(exitDone, "edit", id, "--note", "first slip", "--retract", "second slip")
	f.run(exitDone, "edit", id, "--note", "third slip", "--retract", "")
	f.run(exitDone, "edit", id, "--note", "")
	if run := f.runs()[0].Run; strings.Contains(fmt.Sprint(run), "slip") || len(run.Edits) != 5 {
		t.Errorf("%+v", run.Edits)
	}
	_, stderr := f.run(exitDone, "edit", id, "--note", "")
	contains(t, stderr, "Nothing changed")
}

func TestASettingDoesNotWinByCuttingRepliesShort(t *testing.T) {
	f := newFolder(t)
	f.write("infercard.toml", `profiles = "p-20-10"
duration = "500ms"
slo = { ttft_p90 = "150ms" }
[model.m]
engine = { name = "simulator", args = { ttft = "10ms", itl = "30ms", slots = 1 } }
[[sweep]]
goal = "users"
args = { reply-tokens = [2] }
`)
	stdout, _ := f.run(exitDone, "collect")
	contains(t, stdout, "Keep the defaults", "replies of the same length")
}

func TestATunerNamesItsWinnerAndOutlivesACandidateThatDoesNotStart(t *testing.T) {
	f := newFolder(t)
	f.write("sums.toml", ownTask)
	f.write("sums.csv", "question,answer,kind\n1+1,2,easy\n")
	f.write("infercard.toml", `profiles = "p-20-2"
tasks = "sums.toml"
sampling = { max_tokens = 2 }
duration = "500ms"
slo = { ttft_p90 = "100ms" }
[model.m]
engine = { name = "simulator", args = { ttft = "1ms", itl = "200ms", slots = 1 } }
[[sweep]]
goal = "users"
args = { slots = [-1, 8, 2] }
`)
	stdout, _ := f.run(exitDone, "collect")
	contains(t, stdout, "slots=8 wins, with", "did not start", "dropped", "--slots 8")
	if runs := f.runs(); len(runs) != 2 || runs[1].Run.Pair != "m+slots=8" {
		t.Errorf("%d runs are published", len(runs))
	}

	f.fakeSlurm()
	plan := f.read("infercard.toml")
	f.allSay(false, plan) // collect would try the first candidate again
	f.allSay(true, strings.Replace(plan, "-1, ", "", 1))
	f.allSay(false, strings.Replace(plan, "-1, 8, 2", "8, 2, 16", 1))
}

func TestATunerHoldsEachClassOfAMix(t *testing.T) {
	f := newFolder(t)
	f.write("infercard.toml", `profiles = "day"
duration = "800ms"
profile.day.mix = { chat = 1, digest = 1 }
profile.chat = { input = 20, output = 2, slo = "ttft_p90=50ms" }
profile.digest = { input = 40, output = 2, slo = "ttft_p90=10s" }
[model.m]
engine = { name = "simulator", args = { ttft = "1ms", itl = "100ms", slots = 1 } }
[[sweep]]
goal = "users"
args = { slots = [3] }
`)
	stdout, _ := f.run(exitDone, "collect")
	contains(t, stdout, "slots=3 wins, with", "The class chat gives way first")
}
