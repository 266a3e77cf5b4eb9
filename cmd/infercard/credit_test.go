package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func (f *folder) credits() (credits []string) {
	for _, run := range f.runs() {
		credits = append(credits, run.Run.Credit)
	}
	slices.Sort(credits)
	return credits
}

func TestAContributorKeepsToRunsOfTheirOwn(t *testing.T) {
	const ann = "Ann's lab (https://example.com/ann), CC BY 4.0"
	f := newFolder(t)
	f.fakeSlurm()
	plan := strings.Replace(launchedPlan, "[1, 2, 3]", "[1]", 1)
	annsPlan := fmt.Sprintf("credit = %q\n%s", ann, plan)
	f.write("infercard.toml", plan)
	f.run(exitDone, "submit --credit", ann)
	anns := f.runs()[0].Run
	f.allSay(true, annsPlan)
	f.allSay(false, plan)

	f.run(exitDone, "collect")
	f.run(exitDone, "collect --users 1,2 --credit Bo")
	f.run(exitDone, "collect --credit", ann)
	if got := f.credits(); !slices.Equal(got, []string{"", ann, "Bo"}) {
		t.Fatalf("the runs are of %q", got)
	}
	for _, run := range f.runs() {
		if run.Run.Credit != "Bo" && len(firstTries(run)) != 1 {
			t.Errorf("another's collect grew the run of %q", run.Run.Credit)
		}
	}

	latest := anns.Pair + "@latest"
	shown, _ := f.run(exitDone, "show --json", latest)
	contains(t, shown, `"credit": null`)
	_, stderr := f.run(exitBadInput, "compare --fail-if-worse 5%", anns.Pair+"@previous", latest)
	contains(t, stderr, "no complete run comes before")
	f.write("infercard.toml", "credit = 'Cy'\n"+plan)
	_, stderr = f.run(exitBadInput, "compare", anns.RunID, latest)
	contains(t, stderr, "another credit")
	f.write("infercard.toml", annsPlan)
	shown, _ = f.run(exitDone, "show", latest)
	contains(t, shown, anns.RunID, "Contributed by Ann's lab")
}

func TestACreditIsNeitherBlankNorAKey(t *testing.T) {
	const key = "sk-abcdefghijklmnopqrstuvwxyz123456"
	f := newFolder(t)
	collect := "collect --dry-run --url " + serve(t, quick) + " --credit"
	f.run(exitBadInput, collect, " ")
	_, stderr := f.run(exitBadInput, collect, "Ann "+key)
	contains(t, stderr, "--credit", "looks like a key")
	if strings.Contains(stderr, key) {
		t.Errorf("the key is printed: %s", stderr)
	}
}

func TestTheFirstUndatedImportKeepsItsRow(t *testing.T) {
	f := newFolder(t)
	for i, credit := range []string{"Zed", "Ann", "Bo", "Zed"} {
		tokS := 6000 / (1 + i%3)
		f.write("levels.csv", fmt.Sprintf("users,output_tok_s,ttft_p99_ms,itl_p50_ms\n64,%d,900,10\n", tokS))
		f.run(exitDone, "import levels.csv --model m --hardware h100 --profile chat-128-128 --credit", credit)
	}
	if got := f.credits(); len(got) != 3 {
		t.Errorf("the runs are of %q", got)
	}
	f.run(exitDone, "render")
	contains(t, f.read("public/boards/index.html"), "disagrees: 3,000 against 6,000 tok/s at 64 users")
}
