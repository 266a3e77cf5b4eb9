package main

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"infercard/internal/testenv"
)

type predictedCard struct {
	Run      struct{ Source string }
	Profiles []struct {
		Start            string
		MaxUsers         float64    `json:"max_users"`
		MaxUsersInterval [2]float64 `json:"max_users_interval"`
		Levels           []struct {
			Users, Rate float64
			TokS        float64 `json:"output_tok_s"`
			Cost        float64 `json:"usd_per_mtok"`
			Interval    map[string][2]float64
			Unchecked   []string
		}
	}
}

func TestPredict(t *testing.T) {
	f := newFolder(t)
	f.run(exitDone, "import", testenv.Shared(t, "sweeps/silybench-qwen3-8b-bf16-h100.csv"))
	predict := func(flags string) (c predictedCard) {
		out, _ := f.run(exitDone, "predict qwen3 --json "+flags)
		if err := json.Unmarshal([]byte(out), &c); err != nil {
			t.Fatal(err)
		}
		return c
	}

	const profiles = "--profile rag-3000-400 --profile conversation --profile U(100,900)/(50,150)"
	c := predict(profiles + " --price 3.6 --start steady")
	if c.Run.Source != "predicted" || len(c.Profiles) != 3 || c.Profiles[0].Start != "steady" {
		t.Fatalf("%+v", c)
	}
	for _, p := range c.Profiles {
		if low, high := p.MaxUsersInterval[0], p.MaxUsersInterval[1]; low >= p.MaxUsers || p.MaxUsers >= high {
			t.Errorf("%v users, in %v", p.MaxUsers, p.MaxUsersInterval)
		}
		l := p.Levels[0]
		isInside := l.Interval["output_tok_s"][0] < l.TokS && l.TokS < l.Interval["output_tok_s"][1]
		isMarked := slices.Contains(l.Unchecked, "ttft_p50_ms") && !slices.Contains(l.Unchecked, "ttft_p99_ms")
		if !isInside || !isMarked || math.Abs(l.Cost*l.TokS-1000) > 1e-6 {
			t.Errorf("%+v", l)
		}
	}

	f.write("infercard.toml", "slo.ttft_p99 = '700ms'\nhardware.'"+f.runs()[0].Run.Hardware+"'.price = 7.2")
	planned := predict("--profile rag-3000-400 --start steady").Profiles[0]
	if l := planned.Levels[0]; math.Abs(l.Cost*l.TokS-2000) > 1e-6 || planned.MaxUsers >= c.Profiles[0].MaxUsers {
		t.Errorf("under the plan's terms: %+v", planned)
	}

	const ownProfile = "[profile.own]\nscenario = 'U(100,300)/(40,60)'\n"
	f.write("infercard.toml", "[attach.a]\nurl = 'http://localhost:1'\n"+ownProfile)
	if levels := predict("--profile own --rates 2,5").Profiles[0].Levels; len(levels) != 2 || levels[1].Rate != 5 {
		t.Errorf("%+v", levels)
	}
	out, _ := f.run(exitDone, "predict qwen3 --profile rag-3000-400 --users 8 --slo ttft_p50=100ms")
	contains(t, out, "(predicted) within", "✕ fail", "unchecked", "burst start", "9 times in 10")
	out, _ = f.run(exitDone, "show qwen3")
	contains(t, out, "How this machine works", "prefill-1024-128 at 4 users is far from the model")

	for profile, want := range map[string]string{
		"E(8)": "embeddings", "long-20000-100": "16,384", "owm": "own", "a-500-1": "too short",
	} {
		_, stderr := f.run(exitBadInput, "predict qwen3 --profile", profile)
		contains(t, stderr, want)
	}
	if len(f.runs()) != 1 {
		t.Error("a prediction was stored")
	}
}
