package main

import (
	"os"
	"strings"
	"testing"

	"infercard/internal/results"
)

// likeLevels are of a server with four slots, and 10 ms a step.
const likeLevels = `model,engine,max_len,slots,profile,start,users,ttft_p50_ms,tpot_p50_ms,output_tok_s
real,vllm,300,4,chat-16-16,steady,1,12,10,99
real,vllm,300,4,chat-16-16,steady,4,15,10,388
real,vllm,300,4,chat-16-16,steady,8,175,10,394
real,vllm,300,4,chat-64-64,steady,1,12,10,100
real,vllm,300,4,chat-64-64,steady,4,15,10,397
real,vllm,300,4,chat-64-64,steady,8,655,10,398
`

func TestARunAgainstTheLikeOfARealServerIsSimulated(t *testing.T) {
	f := newFolder(t)
	f.write("levels.csv", likeLevels)
	f.run(exitDone, "import levels.csv --results real")
	f.write("address", "")
	self, _ := os.Executable()
	server := f.launch("sh", "-c", `exec "$0" simulate --port 0 --results real --like real > address`, self)
	t.Cleanup(func() { _ = server.Wait() })
	f.until("the address", func() bool { return strings.HasSuffix(f.read("address"), "\n") })
	f.run(exitDone, "collect --profile chat-16-16 --users 8 --duration 1s --url "+f.read("address"))

	run := f.runs()[0].Run
	if run.Source != results.Simulated || results.OrZero(run.MaxLen) != 300 || results.OrZero(run.Slots) != 4 {
		t.Errorf("%+v", run)
	}
	if settings := run.SettingsMap(); !strings.Contains(settings["like"], "_real") || settings["itl"] != "" {
		t.Errorf("settings: %v", settings)
	}
}

func TestLikeRefusesWhatItCannotServe(t *testing.T) {
	f := newFolder(t)
	f.write("levels.csv", likeLevels)
	f.write("short.csv", "model,profile,users,tpot_p50_ms\nshort,chat-16-16,1,10\n")
	f.run(exitDone, "import levels.csv")
	f.run(exitDone, "import short.csv")
	for flags, want := range map[string]string{
		"--like real --itl 10ms":    "leave out --itl",
		"--like real --slots 0":     "leave out --slots",
		"--like real --max-len 301": "300 tokens at most",
		"--like real --max-len 0":   "300 tokens at most",
		"--like short":              "levels",
		"--like absent":             "absent",
		"--like=":                   "needs a run",
	} {
		_, stderr := f.run(2, "simulate --port 0 "+flags)
		contains(t, stderr, want)
	}
}
