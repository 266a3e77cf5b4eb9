package plan

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func readMix(t *testing.T, tables string, flags Flags) (Profile, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "infercard.toml")
	text := "profiles = 'day'\n" + strings.ReplaceAll(tables, "; ", "\n") + "\n[attach.a]\nurl = 'http://localhost:1'"
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	p, err := Read(path, flags)
	if err != nil {
		return Profile{}, err
	}
	return p.Pairs[0].Profiles[0], nil
}

func TestAClassTakesTheNearestSLO(t *testing.T) {
	const classes = `; [profile.Chat]; input = 8; output = 8; users = 99; slo = "ttft_p99=1s"`
	for tables, want := range map[string]string{
		`[profile.day]; mix = { Chat = 1, "v.2-8-8" = 1 }`:                 "v.2-8-8.ttft_p99=2s,v.2-8-8.itl_p50=50ms",
		`slo = "e2e_p50=3s"; [profile.day]; mix = { Chat = 1, b-8-8 = 1 }`: "b-8-8.e2e_p50=3s",
		`[profile.day]; slo = "e2e_p90=4s"; mix = { Chat = 1, b-8-8 = 1 }`: "b-8-8.e2e_p90=4s",
	} {
		p, err := readMix(t, tables+classes, nil)
		if err != nil || p.Limits().String() != "Chat.ttft_p99=1s,"+want || !p.Search {
			t.Errorf("%s: %v, %v", tables, p.Limits(), err)
		}
	}
	p, _ := readMix(t, `[profile.day]; mix = { Chat = 1 }`+classes, Flags{"slo": "ttft_p50=5s", "rates": "2"})
	if p.Limits().String() != "Chat.ttft_p50=5s" || p.Arrivals != "poisson" {
		t.Errorf("%+v", p)
	}
}

func TestSpeedsAreNotAMixsLoads(t *testing.T) {
	p, err := readMix(t, `[profile.day]; mix = { a-8-8 = 1 }`, Flags{"speeds": "2"})
	if err != nil || len(p.Given()) > 0 || !p.Search {
		t.Error(p.Given(), err)
	}
}

func TestEqualSharesAreOneMix(t *testing.T) {
	a, _ := readMix(t, `[profile.day]; mix = { a-8-8 = 4, b-9-9 = 1 }`, nil)
	b, _ := readMix(t, `[profile.day]; mix = { b-9-9 = 0.2, a-8-8 = 0.8 }`, nil)
	other, _ := readMix(t, `[profile.day]; mix = { b-9-9 = 4, a-8-8 = 1 }`, nil)
	if a.Note().Protocol != b.Note().Protocol || a.Note().Protocol == other.Note().Protocol {
		t.Error(a.Note(), b.Note(), other.Note())
	}
}

func TestAMixsMistakesAreNamed(t *testing.T) {
	for table, want := range map[string]string{
		`mix = ["a-8-8"]`:                                  "a weight for each",
		`mix = {}`:                                         "takes 1 to 32",
		`mix = { a-8-8 = 0 }`:                              "a-8-8",
		`mix = { a-8-8 = 1, b-8-8 = 5000 }`:                "under a thousandth",
		`mix = { "D(8,8)" = 1 }`:                           "cannot name a class",
		`mix = { day = 1 }`:                                "cannot be a mix",
		`mix = { chatt = 1 }; [profile.chat]; input = 1`:   `did you mean`,
		`mix = { a-8-8 = 1 }; input = 5`:                   "move that to a class",
		`mix = { a-8-8 = 1, conversation = 1 }`:            "turns = 1 and a pause",
		`mix = { agent = 1, conversation = 1 }; users = 1`: "at least as many users",
		`mix = { agent = 1, conversation = 1 }; rates = 1`: "take users",
		`mix = { e = 1 }; [profile.e]; scenario = "E(8)"`:  "embeddings cannot be mixed",
		`mix = { a-8-8 = 1 }; slo = "a-8-8.ttft_p99=1s"`:   "class's own [profile] table",
	} {
		if _, err := readMix(t, "[profile.day]; "+table, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", table, err)
		}
	}
}
