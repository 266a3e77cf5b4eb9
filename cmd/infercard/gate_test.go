package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

const nightlyPlan = `profiles = "p-20-4"
users = [2]
duration = "800ms"
slo = { itl_p50 = "1s" }
labels = { note = "<b>|@all" }
[model.nightly]
engine = { name = "simulator", args = { ttft = "20ms", itl = "%s" } }
`

func TestANightlyJobFailsWhenTheServerSlowsAndARetractionFallsBack(t *testing.T) {
	f := newFolder(t)
	const gate = "compare nightly@previous nightly@latest --fail-if-worse 150%"
	night := func(gap string) string {
		f.write("infercard.toml", fmt.Sprintf(nightlyPlan, gap))
		cards, _ := f.run(exitDone, "collect --fresh --json")
		var printed []struct {
			Run struct {
				ID string `json:"run_id"`
			}
		}
		if err := json.Unmarshal([]byte(cards), &printed); err != nil || len(printed) != 1 {
			t.Fatal(err, cards)
		}
		return printed[0].Run.ID
	}
	first := night("30ms")
	_, stderr := f.run(exitBadInput, gate)
	contains(t, stderr, "no complete run comes before")
	second := night("30ms")
	f.run(exitDone, gate)
	_, stderr = f.run(exitDone, "collect")
	contains(t, stderr, "already measured", "--fresh")

	night("180ms")
	markdown, _ := f.run(exitWorse, gate, "--format", "markdown")
	contains(t, markdown, "**B is worse", "| Inter-token median at 2 users |")
	asJSON, _ := f.run(exitWorse, gate, "--json")
	contains(t, asJSON, `"outcome": "worse"`)
	f.run(exitBadInput, "compare nightly@previous nightly@latest --fail-if-worse 5")

	before := f.runs()
	f.run(exitDone, "edit nightly@latest --retract", "noisy <neighbour>")
	f.run(exitDone, gate)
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
