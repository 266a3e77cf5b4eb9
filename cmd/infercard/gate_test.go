package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

const nightlyPlan = `profiles = "p-20-4"
users = [2]
duration = "600ms"
labels = { note = "<b>|@all" }
[model.nightly]
engine = { name = "simulator", args = { ttft = "%s", itl = "20ms" } }
`

func TestANightlyJobFailsWhenTheServerSlowsAndARetractionFallsBack(t *testing.T) {
	f := newFolder(t)
	const gate = "compare nightly@previous nightly@latest --fail-if-worse 150%"
	night := func(ttft string) string {
		f.write("infercard.toml", fmt.Sprintf(nightlyPlan, ttft))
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
	first := night("60ms")
	_, stderr := f.run(exitBadInput, gate)
	contains(t, stderr, "no complete run comes before")
	second := night("60ms")
	f.run(exitDone, gate)
	_, stderr = f.run(exitDone, "collect")
	contains(t, stderr, "already measured", "--fresh")

	night("360ms")
	markdown, _ := f.run(exitWorse, gate, "--format", "markdown")
	contains(t, markdown, "**B is worse", "| TTFT p99 at 2 users |")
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
	f.write("infercard.toml", `profiles = "p-20-2"
duration = "900ms"
slo = { ttft_p99 = "420ms" }
[model.m]
engine = { name = "simulator", args = { ttft = "300ms", itl = "1ms", slots = 1 } }
[[sweep]]
goal = "users"
args = { slots = [-1, 4, 2] }
`)
	stdout, _ := f.run(exitDone, "collect")
	contains(t, stdout, "slots=4 wins, with", "did not start", "dropped", "--slots 4")
	if runs := f.runs(); len(runs) != 2 || runs[1].Run.Pair != "m+slots=4" {
		t.Errorf("%d runs are published", len(runs))
	}
}
