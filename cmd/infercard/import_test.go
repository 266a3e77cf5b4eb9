package main

import (
	"path/filepath"
	"strings"
	"testing"

	"infercard/internal/results"
	"infercard/internal/testenv"
)

func TestImportIsCheckedShownJoinedAndRepeatable(t *testing.T) {
	f := newFolder(t)
	f.write("levels.csv", `profile,users,ttft_p99_ms,itl_p50_ms,output_tok_s
chat-128-128,1,60,7,140
chat-128-128,64,3000,20,3000
`)
	f.write("scores.csv", "task,metric,score\ngsm8k,exact_match,0.8\n")
	const credit = "https://example.org/lab"
	line := "import levels.csv --model m --hardware h100 --gpus 1 --price 2 --start burst --credit " + credit
	printed, _ := f.run(exitDone, line)
	dir := strings.TrimSpace(printed)
	runFile := filepath.Join(dir, results.RunFile)
	before := f.read(runFile)

	printedAgain, stderr := f.run(exitDone, line)
	contains(t, stderr, "Already imported")
	if printedAgain != printed || f.read(runFile) != before {
		t.Errorf("the second import changed the run, and gave %q and %q", printedAgain, stderr)
	}
	card, _ := f.run(exitDone, "show", dir)
	contains(t, card, "Max concurrent users: ≥ 1, < 64 ", "burst start")

	f.run(exitBadInput, "import scores.csv")
	f.run(exitDone, "import scores.csv --join", dir)
	f.run(exitDone, "check")
	runs := f.runs()
	if len(runs) != 2 {
		t.Fatalf("want two runs; got %+v", runs)
	}
	first, second := runs[0].Run, runs[1].Run
	if first.Key() != second.Key() || first.Credit+second.Credit != credit {
		t.Errorf("want two runs of one setup, one with its credit; got %+v", runs)
	}
}

func TestTheShippedH100CardHasItsCapacitiesAndAPlan(t *testing.T) {
	f := newFolder(t)
	card, _ := f.run(exitDone, "show qwen3-8b-bf16-h100 --results", filepath.Join(testenv.Root(), defaultResults))
	for _, users := range []string{"40", "≥ 512", "396", "7", "80"} {
		if !strings.Contains(card, "Max concurrent users: "+users+" within") {
			t.Errorf("no profile reaches %s users", users)
		}
	}
	plan := filepath.Join(testenv.Root(), "docs", "examples", "h100-card.toml")
	listed, _ := f.run(exitDone, "collect --dry-run -c", plan)
	contains(t, listed, "vllm serve Qwen/Qwen3-8B")
}

func TestAnImportedRateIsNeverShownAsUsers(t *testing.T) {
	for _, arrivals := range []string{"", "gamma(2)"} {
		t.Run(arrivals, func(t *testing.T) {
			f := newFolder(t)
			f.write("a.csv", "rate,arrivals,ttft_p99_ms,itl_p50_ms,output_tok_s\n2,"+arrivals+",100,10,200\n")
			f.run(exitDone, "import a.csv --model m")
			f.run(exitDone, "render")
			contains(t, f.read("public/boards/index.html"), "Max rate")

			f.write("b.csv", "users,arrivals\n2,poisson\n")
			_, stderr := f.run(exitBadInput, "import b.csv --model m")
			contains(t, stderr, "b.csv:2", "closed with users")
		})
	}
}
