package collect

import (
	"path/filepath"
	"testing"

	"infercard/internal/plan"
	"infercard/internal/testenv"
)

// Runs store this digest, and it follows the Go names of the plan's fields.
// If it moved, submit would take every finished pair for unfinished.
func TestAPlansDigestIsAsEarlierReleasesStoredIt(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "prompts.jsonl"), `{"prompt": "Hello"}`)
	write(t, filepath.Join(dir, "infercard.toml"), `
profiles = ["chat-128-128", "own", "E(8)"]
tasks = ["gsm8k", "ifeval", "mmlu_pro"]
limit = 10

[profile.own]
replay = { file = "prompts.jsonl" }
rates = [1, 2]
duration = "5s"

[attach.server]
url = "http://127.0.0.1:1"
`)
	p, err := plan.Read(filepath.Join(dir, "infercard.toml"), nil)
	if err != nil {
		t.Fatal(err)
	}
	testenv.Golden(t, "plan-digest.txt", planDigest(p.Pairs[0]))
}

// The digest holds the engine's exported fields, so a new one must be tagged out of its JSON.
func TestALaunchedPairsDigestIsAsTheFirstReleaseStoredIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "infercard.toml")
	write(t, path, `
profiles = ["chat-32-8"]
users = [1, 4]
duration = "1s"
engine = "simulator"
[model.m]
[hardware.h]
`)
	p, err := plan.Read(path, nil)
	if err != nil {
		t.Fatal(err)
	}
	if got := planDigest(p.Pairs[0]); got != "131a61b936d3a6ea" {
		t.Errorf("got %s", got)
	}
}
