package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"infercard/internal/testenv"
)

// allSay holds --list, --dry-run and submit to one answer for the plan's one pair.
func (f *folder) allSay(finished bool, plan string) {
	f.t.Helper()
	f.write("infercard.toml", plan)
	f.write("queue", "")
	f.write("hold", "")
	list, _ := f.run(exitDone, "collect --list --json")
	var listed []struct{ Finished bool }
	if err := json.Unmarshal([]byte(list), &listed); err != nil {
		f.t.Fatal(err)
	}
	dryRun, _ := f.run(exitDone, "collect --dry-run")
	submitted, _ := f.run(exitDone, "submit --no-wait")
	for command, says := range map[string]bool{
		"--list":    listed[0].Finished,
		"--dry-run": strings.Contains(dryRun, ": finished for "),
		"submit":    strings.Contains(submitted, "already finished for "),
	} {
		if says != finished {
			f.t.Errorf("%s says finished: %v, for\n%s\n%s", command, says, plan, dryRun)
		}
	}
}

func TestEveryCommandSeesAChangeOfLaunch(t *testing.T) {
	f := newFolder(t)
	f.fakeSlurm()
	plan := strings.Replace(launchedPlan, "[1, 2, 3]", "[1]", 1) + "max_len = 512\n"
	f.write("infercard.toml", plan)
	f.run(exitDone, "collect")
	f.allSay(true, plan)
	f.allSay(true, "slo = { ttft_p99 = '9s' }"+plan)
	f.allSay(false, plan+"labels = { kv = 'fp8' }")
	f.allSay(false, plan+"engine.env.OURS = 'x'")
	f.allSay(false, strings.Replace(plan, "5ms", "6ms", 1))
	f.allSay(false, strings.Replace(plan, `, itl = "2ms"`, "", 1))
	f.allSay(false, strings.Replace(plan, "max_len = 512", "", 1))
	f.allSay(false, plan+"[[sweep]]\ngoal = 'users'\nargs = { slots = [1, 2] }")
}

func TestACommandThatHoldsItsOwnPathIsFinished(t *testing.T) {
	f := newFolder(t)
	f.fakeSlurm()
	const plan = `profiles = "chat-16-4"
users = 1
duration = "200ms"
model.m.command = ["infercard", "simulate", "--port", "{port}", "--model", "/ckpt/sft/final"]`
	f.write("infercard.toml", plan)
	f.run(exitDone, "collect")
	f.allSay(true, plan)
	f.allSay(false, strings.Replace(plan, "sft", "dpo", 1))
}

const format1Plan = `
precision = ["q8_0"]
profiles = ["chat-48-16"]
users = [1, 2, 4]
duration = "20s"
tasks = [%q]
sampling = { max_tokens = 16 }
max_len = 1024
engine = { name = "llama.cpp", args = { threads = 1, parallel = 4, cache-ram = 0, threads-http = 64 } }
[hardware.epyc-1-thread]
[model.smollm2-135m]
repo = "HuggingFaceTB/SmolLM2-135M-Instruct"
revision = "12fd25f77366fa6b3b4b768ec3050bf629380bac"
q8_0.file = "~/.cache/infercard/models/smollm2-135m-q8_0.gguf"
`

func TestAPairThatFormat1FinishedStaysFinished(t *testing.T) {
	f := newFolder(t)
	f.fakeSlurm()
	stored := os.DirFS(filepath.Join(testenv.Root(), "cmd", "infercard", "testdata", "format-1"))
	if err := os.CopyFS(filepath.Join(f.dir, defaultResults), stored); err != nil {
		t.Fatal(err)
	}
	plan := fmt.Sprintf(format1Plan, filepath.Join(testenv.Root(), "docs", "examples", "demo", "everyday.toml"))
	f.allSay(true, plan)
	f.allSay(false, strings.Replace(plan, "infercard/models", "infercard/others", 1))
	f.allSay(false, strings.Replace(plan, "[1, 2, 4]", "[1, 2, 8]", 1))
}
