package card_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"infercard/internal/card"
	"infercard/internal/results"
	"infercard/internal/slo"
)

var steady = results.Protocol{Input: "128", Output: "128", Start: results.Steady}

func level(users int, ttftP99 float64) results.Level {
	return results.Level{Profile: "chat", Protocol: steady, Users: &users, TemplateTokens: new(30), Figures: results.Figures{
		Requests: new(1000), TTFT: results.Latency{P99: &ttftP99}, ITL: results.Latency{P50: new(10.0)}, OutputTokS: new(1000.0),
	}}
}

func run(levels ...results.Level) results.Stored {
	return results.Stored{Run: results.Run{Status: results.Complete, Source: results.Measured}, Levels: levels}
}

func profile(levels ...results.Level) card.Profile {
	return card.New(run(levels...), card.Terms{}).Profiles[0]
}

func TestCapacityIsOnlyAsExactAsTheLevels(t *testing.T) {
	unjudged := level(8, 0)
	unjudged.TTFT.P99 = nil
	for want, levels := range map[string][]results.Level{
		"≥ 1,024":     {level(1, 10), level(1024, 2000)},
		"40":          {level(40, 10), level(44, 2001), level(48, 10)},
		"≥ 64, < 128": {level(64, 10), level(128, 3000)},
		"0":           {level(1, 3000)},
		"< 16":        {level(16, 3000)},
		card.Dash:     {unjudged},
	} {
		if got := profile(levels...).Capacity(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTermsOverrideWhatWasStored(t *testing.T) {
	stored := run(level(1, 500))
	stored.Run.PricePerHour, stored.Run.PriceDate, stored.Run.Spot = new(3.6), "2026-01-01", new(true)
	stored.Run.Profiles = []results.ProfileNote{{Name: "chat", Protocol: steady, SLO: "ttft_p99=100ms"}}
	loose, tight := slo.SLO{{Figure: "ttft_p99", Max: time.Second}}, slo.SLO{{Figure: "itl_p50", Max: time.Millisecond}}
	for _, test := range []struct {
		terms          card.Terms
		verdict, price string
		cost           float64
	}{
		{card.Terms{}, slo.Fail, "$3.60/h (spot) on 2026-01-01", 1},
		{card.Terms{SLO: loose, Price: new(7.2)}, slo.Pass, "$7.20/h", 2},
		{card.Terms{SLO: loose, ProfileSLO: map[string]slo.SLO{"chat": tight}, Spot: new(false)}, slo.Fail, "$3.60/h on 2026-01-01", 1},
	} {
		c := card.New(stored, test.terms)
		for _, got := range []card.Level{c.Profiles[0].Levels[0], card.Levels(stored, test.terms)[0]} {
			if got.Verdict != test.verdict || c.Price() != test.price || card.Format("", *got.USDPerMTok) != card.Format("", test.cost) {
				t.Errorf("%+v: got %s, %s, $%v", test, got.Verdict, c.Price(), *got.USDPerMTok)
			}
		}
	}
	stored.Run.Profiles[0].SLO = "nonsense"
	if p := card.New(stored, card.Terms{}).Profiles[0]; p.MaxUsers != nil || p.Levels[0].Verdict != slo.Unknown {
		t.Errorf("an unreadable SLO judged a level: %+v", p)
	}
}

func TestNotesPickTheirLevels(t *testing.T) {
	burst, superseded := level(2, 10), level(3, 10)
	burst.Start, superseded.DurationS = results.Burst, new(5.0)
	stored := run(level(1, 10), burst, superseded)
	stored.Run.Profiles = []results.ProfileNote{
		{Name: "chat", Protocol: steady}, {Name: "chat", Protocol: burst.Protocol},
		{Name: "long", Status: results.Skipped, Reason: "over the context"},
	}
	profiles := card.New(stored, card.Terms{}).Profiles
	var got []string
	for _, p := range profiles {
		got = append(got, p.Capacity())
	}
	if !slices.Equal(got, []string{"≥ 1", "≥ 2", card.Dash}) || !strings.Contains(profiles[2].Notes[0], "skipped: over the context") {
		t.Errorf("got %v and %v", got, profiles[2].Notes)
	}
}

func TestRepeatsAreJudgedOnTheirMedian(t *testing.T) {
	table := profile(level(40, 2100), level(40, 1900), level(40, 1950)).Table()
	if len(table.Rows) != 1 || table.Rows[0].Cells[13].Verdict != slo.Pass ||
		!strings.Contains(table.Footnotes[0].Text, "median of 3 repeats; TTFT p99 1.90 s to 2.10 s") {
		t.Errorf("got %+v and %v", table.Rows, table.Footnotes)
	}
}

func TestWarnings(t *testing.T) {
	for want, change := range map[string]func(*results.Level){
		"":              func(l *results.Level) { l.Requests, l.CachedTokensMean = new(10), new(32.0) },
		"few-samples":   func(l *results.Level) { l.Requests, l.TTFT.P99 = new(298), new(1001.0) },
		"errors":        func(l *results.Level) { l.FailedOutside = new(1) },
		"short-outputs": func(l *results.Level) { l.ShortOutputs = new(1) },
		"packed-chunks": func(l *results.Level) { l.TokensPerChunk = new(1.2) },
		"cache-hits":    func(l *results.Level) { l.CachedTokensMean = new(60.0) },
	} {
		l := level(1, 10)
		change(&l)
		if got := strings.Join(profile(l).Levels[0].Warnings, ","); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestPackedChunksUseTPOT(t *testing.T) {
	l := level(1, 10)
	l.TokensPerChunk, l.ITL.P50, l.TPOT.P50 = new(4.0), new(80.0), new(20.0)
	p := profile(l)
	if got := p.Levels[0]; *got.TokSUser != 50 || got.Verdict != slo.Pass || p.Table().Columns[9].Name != "tpot_p50_ms" {
		t.Errorf("got %v tok/s/user and %s", *got.TokSUser, got.Verdict)
	}
}

func TestAnotherPromptLengthIsNoted(t *testing.T) {
	l := level(1, 10)
	l.InputTokensMean = new(131.0)
	if notes := profile(l).Notes; len(notes) != 1 || !strings.Contains(notes[0], "131 tokens") {
		t.Errorf("got %v", notes)
	}
}

func TestJSONOmitsNoKey(t *testing.T) {
	encoded, err := json.Marshal(card.New(run(level(1, 10)), card.Terms{}))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`{"run":{"run_id":null,`, `"profiles":[{"name":"chat",`, `"max_users":1,"max_users_is_lower_bound":true,"first_fail":null,"memory_limit":null`,
		`"findings":[]`, `"ttft_p99_ms":10,`, `"usd_per_mtok":null,"slo":"pass"`, `"warnings":[]`, `"scores":[]}`,
	} {
		if !strings.Contains(string(encoded), want) {
			t.Errorf("no %s in %s", want, encoded)
		}
	}
}

func TestFormatAtTheEdges(t *testing.T) {
	for _, test := range []struct {
		unit  string
		value float64
		want  string
	}{
		{"ms", 999.96, "1.00 s"}, {"ms", 9996, "10.0 s"}, {"ms", 100, "100 ms"}, {"ms", 0, "0 ms"}, {"ms", 0.04, "0.04 ms"},
		{"tok/s", 0.02, "0.02"}, {"tok/s", 14540, "14,540"}, {"", 1000, "1,000"}, {"share", 0.839, "83.9%"},
		{"USD/Mtok", 0.9999, "$1.00"}, {"USD/Mtok", 0.0002, "$0.0002"}, {"USD/h", 0.526, "$0.526/h"}, {"USD/h", 0.5, "$0.50/h"},
	} {
		if got := card.Format(test.unit, test.value); got != test.want {
			t.Errorf("%v %s: got %s, want %s", test.value, test.unit, got, test.want)
		}
	}
}
