package plan

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"infercard/internal/badinput"
	"infercard/internal/results"
	"infercard/internal/testenv"
)

const board = `
profiles = ["chat-128-128", "short"]
tasks = ["gsm8k"]
precision = ["bf16", "FP8"]
max_len = 4096
slo = { ttft_p99 = "1s" }
duration = "10s"

[engine]
args = { seed = 42 }

[hardware]
h100 = { gpu = "H100", price = 6.57 }
twin = { gpu = "L40S", gpus = 2, tp = 2, max_len = 2048, models = ["big"], args = { seed = 1 } }

[model.small]
repo = "acme/Small"

[model.big]
repo = "acme/Big"
revision = "abc"
max_len = 8192
fp8.repo = "acme/Big-FP8"

[[except]]
when = { model = "big", hardware = "h100", precision = "bf16" }
skip = "too large"

[[except]]
when = { hardware = "twin" }
tasks = []

[attach.remote]
url = "example.org:8000/v1/"
publish = false

[profile.short]
input = 8
output = 4
users = [2, 1]
duration = "5s"
`

func readText(t *testing.T, text string, flags Flags) (*Plan, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "infercard.toml")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return Read(path, flags)
}

func mustRead(t *testing.T, text string, flags Flags) *Plan {
	t.Helper()
	p, err := readText(t, text, flags)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func commands(p *Plan) (lines []string) {
	for _, pair := range p.Pairs {
		line := pair.URL + pair.Skip
		if line == "" {
			alwaysThere := strings.NewReplacer(" --host 127.0.0.1", "", " --enable-prompt-tokens-details", "")
			line = alwaysThere.Replace(strings.Join(pair.Server.Argv()[2:], " "))
		}
		lines = append(lines, pair.Name+": "+line)
	}
	return lines
}

func TestExpansion(t *testing.T) {
	const twin = "--max-model-len 2048 --tensor-parallel-size 2"
	want := []string{
		"small-bf16-h100: acme/Small --max-model-len 4096 --dtype bfloat16 --seed 42",
		"small-fp8-h100: acme/Small --max-model-len 4096 --quantization fp8 --seed 42",
		"big-bf16-h100: too large",
		"big-fp8-h100: acme/Big-FP8 --max-model-len 8192 --seed 42",
		"big-bf16-twin: acme/Big --revision abc " + twin + " --dtype bfloat16 --seed 1",
		"big-fp8-twin: acme/Big-FP8 " + twin + " --seed 1",
		"remote: http://example.org:8000",
	}
	fromWindows := "\uFEFF" + strings.ReplaceAll(board, "\n", "\r\n")
	for name, text := range map[string]string{"clean": board, "from Windows": fromWindows} {
		p := mustRead(t, text, nil)
		if got := commands(p); !slices.Equal(got, want) {
			t.Fatalf("%s: got\n%s", name, strings.Join(got, "\n"))
		}
		remote := p.Pairs[6]
		tasksRight := len(p.Pairs[0].Tasks) == 1 && len(p.Pairs[4].Tasks) == 0
		inheritsLaunch := remote.Server.Precision != "" || remote.Server.MaxLen != 0
		if !tasksRight || inheritsLaunch || len(remote.Profiles) != 2 {
			t.Errorf("%s: tasks or the attached pair are wrong: %+v", name, remote)
		}
	}
}

func TestAProfileOverridesThePlanAndFlagsOverrideBoth(t *testing.T) {
	profiles := mustRead(t, board, nil).Pairs[0].Profiles
	chat, short := profiles[0], profiles[1]
	if *chat.Duration != 10*time.Second || !chat.Search {
		t.Errorf("got %+v", chat)
	}
	if *short.Duration != 5*time.Second || short.Search {
		t.Errorf("got %+v", short)
	}
	pair := mustRead(t, board, Flags{"duration": "1s", "profiles": []any{"short"}}).Pairs[0]
	if len(pair.Profiles) != 1 || *pair.Profiles[0].Duration != time.Second || len(pair.Tasks) != 0 {
		t.Errorf("got %+v and %d tasks", pair.Profiles, len(pair.Tasks))
	}
}

func TestAllMistakesAreReportedTogether(t *testing.T) {
	_, err := readText(t, `
profile_s = ["x"]
profiles = ["chat"]
tasks = ["gsm9k"]
slo = { ttft_p98 = "2s", itl_p50 = 50 }
duration = 60
key_env = "sk-secret"
[engine]
name = "vlm"
users = [1]
[hardware.h100]
gpu = "H100"
price = "$2"
tp = 2
models = ["a", "b", "qwen"]
[model.a]
revison = "main"
fp9.repo = "x/y"
[model.b]
command = ["serve", "{prot}"]
[[except]]
when = { model = "c" }
[[except]]
when = { precision = "int4" }
[attach.r]
`, Flags{"users": []any{"0"}})
	for _, want := range []string{
		`infercard.toml: profile_s: unknown key; did you mean "profiles"?`,
		`profiles: unknown profile "chat"`,
		`tasks: unknown task "gsm9k"; did you mean "gsm8k"?`,
		`slo: unknown limit "ttft_p98"; did you mean`,
		`slo: itl_p50 is "50"; give a time with its unit`,
		`duration: is 60; give a time`,
		`key_env: must name an environment variable`,
		`engine.name: unknown engine "vlm"; did you mean "vllm"?`,
		`engine.users: does not belong in an engine table`,
		`hardware.h100.price: is "$2"; give a number`,
		`hardware.h100.tp: pair a-h100 needs 2 GPUs`,
		`hardware.h100.models: no model is named "qwen"`,
		`model.a.revison: unknown key; did you mean "revision"?`,
		`model.a.fp9: is neither a key nor a precision`,
		`model.a: needs repo`,
		`model.b.command: unknown placeholder {prot}; did you mean "{port}"?`,
		`except[1].when.model: no model is named "c"`,
		`except[2].when: matches no pair`,
		`attach.r: needs url`,
		`--users: is "0"`,
	} {
		if !badinput.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("missing: %s", want)
		}
	}
	if t.Failed() || strings.Contains(err.Error(), "sk-secret") {
		t.Errorf("got:\n%v", err)
	}
}

func TestRefusals(t *testing.T) {
	const twoPrecisionsOfOneFile = "precision = ['q4_0', 'q8_0']\nengine = 'llama.cpp'\n[model.m]\nfile = 'm.gguf'"
	for text, want := range map[string]string{
		"a = 1\nb = \n":                                "infercard.toml:2: not valid TOML",
		"a = " + strings.Repeat("[", 1000):             "nests over 64 deep",
		"#" + strings.Repeat("x", 1<<20):               "over the limit",
		"[model.m]\ncommand = ['serve']":               "does not say where the server listens",
		"[model.m]\nrepo = 'a/b'\nargs = { port = 1 }": "use the plan's key port",
		twoPrecisionsOfOneFile:                         "would measure the same server",
	} {
		if _, err := readText(t, text, nil); !badinput.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEachMachineGetsItsShare(t *testing.T) {
	p := mustRead(t, board, nil)
	const refused = -1
	for _, c := range []struct {
		selection Selection
		pairs     int
	}{
		{Selection{Hardware: "twin"}, 2},
		{Selection{Pairs: []string{"remote"}}, 1},
		{Selection{Anywhere: true}, 7},
		{Selection{}, refused},
		{Selection{Hardware: "a100"}, refused},
		{Selection{Hardware: "twin", Pairs: []string{"remote"}}, refused},
	} {
		got, err := p.Select(c.selection)
		right := err == nil && len(got) == c.pairs
		if c.pairs == refused {
			right = badinput.Is(err)
		}
		if !right {
			t.Errorf("%+v: %d pairs, %v", c.selection, len(got), err)
		}
	}
}

func TestTermsForAStoredRun(t *testing.T) {
	p := mustRead(t, board, nil)
	unlisted := p.TermsFor(results.Run{Setup: results.Setup{Hardware: "h100"}})
	larger := p.TermsFor(results.Run{Setup: results.Setup{Hardware: "h100", GPUCount: new(8)}})
	if *unlisted.Hardware.Price != 6.57 || unlisted.SLO.String() != "ttft_p99=1s" {
		t.Errorf("an unlisted run: got %+v", unlisted)
	}
	if larger.Hardware.Price != nil {
		t.Errorf("a run on more GPUs: got %+v", larger)
	}
	if remote := p.TermsFor(results.Run{Pair: "remote"}); !remote.Hidden {
		t.Errorf("an unpublished pair: got %+v", remote)
	}
}

func TestAHiddenModelStaysHiddenWhenItsPairsAreRenamed(t *testing.T) {
	p := mustRead(t, `engine.name = "simulator"
		precision = "fp8"
		model = { secret.publish = false, open = {} }
		hardware = { box = {}, lab.publish = false }`, nil)
	for pair, want := range map[string]bool{"secret-bf16-box": true, "open-bf16-lab": true, "open-bf16-box": false} {
		run := results.Run{Pair: pair}
		run.Hardware = pair[len(pair)-3:]
		if p.TermsFor(run).Hidden != want {
			t.Errorf("%s: want %v", pair, want)
		}
	}
}

func TestAPriceGoesWithItsHardware(t *testing.T) {
	p := mustRead(t, `hardware.H100.price = 6
		attach.small = { url = "http://localhost:1", hardware = "laptop", price = 0.1 }
		attach.bare = { url = "http://localhost:2", price = 3 }`, nil)
	for _, c := range []struct {
		pair, hardware, credit string
		gpus                   int
		want                   float64
	}{
		{"small", "laptop", "Ann", 1, 0.1},
		{"small", "big-server", "Ann", 1, 0},
		{"small", "big-server", "", 1, 0},
		{"small", "h100", "Ann", 1, 6},
		{"", "NVIDIA H100-80GB", "", 1, 6},
		{"", "h100", "", 8, 0},
		{"", "H100 PCIe", "", 1, 0},
		{"bare", "NVIDIA L4", "", 1, 3},
		{"bare", "NVIDIA L4", "Ann", 1, 0},
	} {
		run := results.Run{Pair: c.pair, Credit: c.credit}
		run.Hardware, run.GPUCount = c.hardware, &c.gpus
		if got := results.OrZero(p.TermsFor(run).Hardware.Price); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestASweepAddsARunForEachValue(t *testing.T) {
	p := mustRead(t, `
[model.m]
repo = "a/b"
[[sweep]]
args = { max-num-seqs = [8, 16], enable-prefix-caching = [false], seed = 1 }
profiles = ["p-1-1"]`, nil)
	want := []string{
		"m: a/b",
		"m+enable-prefix-caching=false+max-num-seqs=8: a/b --no-enable-prefix-caching --max-num-seqs 8 --seed 1",
		"m+enable-prefix-caching=false+max-num-seqs=16: a/b --no-enable-prefix-caching --max-num-seqs 16 --seed 1",
	}
	got := commands(p)
	if !slices.Equal(got, want) || len(p.Pairs[0].Profiles) != 5 || len(p.Pairs[1].Profiles) != 1 {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestKindsOfLoad(t *testing.T) {
	const text = `
profiles = ["open", "p-1-1", "E(8)"]
users = [4]
endpoint = "completions"
[model.m]
repo = "a/b"
[profile.open]
input = { min = 10, max = 20 }
output = { mean = 100, sd = 60, max = 280 }
rates = [0.5]`
	describe := func(flags Flags) (all []string) {
		for _, profile := range mustRead(t, text, flags).Pairs[0].Profiles {
			p := profile.Note().Protocol
			all = append(all, fmt.Sprint(p.Endpoint, " ", p.Input, " ", p.Output, " ", p.Arrivals, profile.Given()))
		}
		return all
	}
	want := []string{
		"completions 10..20 N(100,60) 1..280 poisson[0.5]",
		"completions 1 1 closed[4]",
		"embeddings 8  closed[4]",
	}
	if got := describe(nil); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	got := describe(Flags{"users": "2", "endpoint": "chat"})
	if got[0] != "chat 10..20 N(100,60) 1..280 closed[2]" || got[2] != "embeddings 8  closed[2]" {
		t.Errorf("with flags: %q", got)
	}
	if _, err := readText(t, text, Flags{"users": "2", "rates": "1"}); !badinput.Is(err) {
		t.Errorf("users and rates together: %v", err)
	}
}

func TestTheFullExamplePlan(t *testing.T) {
	p, err := Read(testenv.Shared(t, "example-plan.toml"), nil)
	if err != nil {
		t.Fatal(err)
	}
	if mine, _ := p.Select(Selection{Hardware: "h100"}); len(mine) != 8 || len(p.Pairs) != 19 {
		t.Errorf("%d of:\n%s", len(mine), strings.Join(commands(p), "\n"))
	}
}
