package card_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"infercard/internal/card"
	"infercard/internal/engine"
	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
)

var steady = results.Protocol{Input: "128", Output: "128", Start: results.Steady}

func level(users int, ttftP99 float64) results.Level {
	return results.Level{
		Profile:        "chat",
		Protocol:       steady,
		Users:          &users,
		TemplateTokens: new(30),
		Figures: results.Figures{
			Requests:   new(1000),
			Failed:     new(0),
			TTFT:       results.Latency{P99: &ttftP99},
			ITL:        results.Latency{P50: new(10.0)},
			OutputTokS: new(1000.0),
		},
	}
}

func run(levels ...results.Level) results.Stored {
	return results.Stored{Run: results.Run{Status: results.Complete, Source: results.Measured}, Levels: levels}
}

func newCard(stored results.Stored, terms judge.Terms) card.Card {
	for i := range stored.Levels {
		stored.Levels[i].Upgrade()
	}
	return card.Of(stored, terms, engine.About(stored.Run))
}

func profile(levels ...results.Level) card.Profile {
	return newCard(run(levels...), judge.Terms{}).Explained[0]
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
		figure.Dash:   {unjudged},
	} {
		if got := profile(levels...).Capacity(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTermsOverrideWhatWasStored(t *testing.T) {
	stored := run(level(1, 500))
	stored.Run.PricePerHour = new(3.6)
	stored.Run.PriceDate = "2026-01-01"
	stored.Run.Spot = new(true)
	stored.Run.Profiles = []results.ProfileNote{{Name: "chat", Protocol: steady, SLO: "ttft_p99=100ms"}}
	loose := slo.SLO{{Figure: "ttft_p99", Max: time.Second}}
	tight := slo.SLO{{Figure: "itl_p50", Max: time.Millisecond}}
	tightForChat := map[string]slo.SLO{"chat": tight}
	for _, test := range []struct {
		terms          judge.Terms
		verdict, price string
		cost           float64
	}{
		{judge.Terms{}, judge.Fail, "$3.60/h (spot) on 2026-01-01", 1},
		{judge.Terms{SLO: loose, Price: new(7.2)}, judge.Pass, "$7.20/h", 2},
		{judge.Terms{SLO: loose, ProfileSLO: tightForChat, Spot: new(false)}, judge.Fail, "$3.60/h on 2026-01-01", 1},
	} {
		c := newCard(stored, test.terms)
		for _, got := range []judge.Level{c.Explained[0].Levels[0], judge.Levels(stored, test.terms)[0]} {
			sameCost := figure.Format("", *got.USDPerMTok) == figure.Format("", test.cost)
			if got.Verdict != test.verdict || c.Price() != test.price || !sameCost {
				t.Errorf("%+v: got %s, %s, $%v", test, got.Verdict, c.Price(), *got.USDPerMTok)
			}
		}
	}
	stored.Run.Profiles[0].SLO = "nonsense"
	if p := newCard(stored, judge.Terms{}).Explained[0]; p.MaxUsers != nil || p.Levels[0].Verdict != judge.Unknown {
		t.Errorf("an unreadable SLO judged a level: %+v", p)
	}
}

func TestNotesPickTheirLevels(t *testing.T) {
	burst, superseded := level(2, 10), level(3, 10)
	burst.Start = results.Burst
	superseded.DurationS = new(5.0)
	stored := run(level(1, 10), burst, superseded)
	stored.Run.Profiles = []results.ProfileNote{
		{Name: "chat", Protocol: steady}, {Name: "chat", Protocol: burst.Protocol},
		{Name: "long", Status: results.Skipped, Reason: "over the context"},
	}
	profiles := newCard(stored, judge.Terms{}).Explained
	var got []string
	for _, p := range profiles {
		got = append(got, p.Capacity())
	}
	if !slices.Equal(got, []string{"≥ 1", "≥ 2", figure.Dash}) {
		t.Errorf("got %v", got)
	}
	if notes := profiles[2].Notes; !strings.Contains(notes[0], "skipped: over the context") {
		t.Errorf("got %v", notes)
	}
}

func TestRepeatsAreJudgedOnTheirMedian(t *testing.T) {
	table := profile(level(40, 2100), level(40, 1900), level(40, 1950)).Table()
	const sloColumn = 13
	if len(table.Rows) != 1 || table.Rows[0].Cells[sloColumn].Verdict != judge.Pass {
		t.Errorf("got %+v", table.Rows)
	}
	if !strings.Contains(table.Footnotes[0].Text, "3 repeats; TTFT p99 1.90 s to 2.10 s") {
		t.Errorf("got %v", table.Footnotes)
	}
}

func TestWarnings(t *testing.T) {
	for want, change := range map[string]func(*results.Level){
		"": func(l *results.Level) {
			l.Requests = new(10)
			l.CachedTokensMean = new(32.0)
		},
		"few-samples": func(l *results.Level) {
			l.Requests = new(298)
			l.TTFT.P99 = new(1001.0)
		},
		"errors":        func(l *results.Level) { l.FailedOutside = new(1) },
		"short-outputs": func(l *results.Level) { l.ShortOutputs = new(1) },
		"packed-chunks": func(l *results.Level) { l.TokensPerChunk = new(1.2) },
		"cache-hits":    func(l *results.Level) { l.CachedTokensMean = new(60.0) },
		"not-steady":    func(l *results.Level) { l.KVUseClimb = new(0.2) },
		"throttled":     func(l *results.Level) { l.ThrottledShare = new(0.3) },
		"client-bound": func(l *results.Level) {
			l.ClientLagMS = new(15.0)
			l.TTFT.P50 = new(40.0)
		},
		"cache-hits,not-steady": func(l *results.Level) {
			l.CacheHitRate = new(0.5)
			l.LatencyClimb = new(0.2)
		},
	} {
		l := level(1, 10)
		change(&l)
		if got := strings.Join(profile(l).Levels[0].Warnings, ","); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEachKindOfLatenessMakesALevelClientBound(t *testing.T) {
	for name, lag := range map[string]func(l *results.Level, times float64){
		"chunks piled up": func(l *results.Level, times float64) { l.MergedShare = new(0.01 * times) },
		"read late": func(l *results.Level, times float64) {
			l.ReadLagMS = new(3 * times)
			l.E2E.P50 = new(30.0)
		},
		"woke late": func(l *results.Level, times float64) {
			l.ClientLagMS = new(10 * times)
			l.ITL.Mean = new(20.0)
		},
		"sent late": func(l *results.Level, times float64) { l.SendLagP99MS = new(25 * times) },
	} {
		for times, want := range map[float64]bool{0.9: false, 1.1: true} {
			l := level(1, 10)
			lag(&l, times)
			if slices.Contains(profile(l).Levels[0].Warnings, "client-bound") != want {
				t.Errorf("%s, at %v of its limit: want %v", name, times, want)
			}
		}
	}
}

func TestWhatIsIntendedOrSlightIsNoWarning(t *testing.T) {
	l := level(1, 900)
	l.SharedPrefix = 64
	l.CachedTokensMean = new(90.0)
	l.ClientLagMS = new(15.0)
	l.TTFT.P50 = new(800.0)
	l.SendLagP99MS = new(30.0)
	if got := profile(l).Levels[0].Warnings; got != nil {
		t.Errorf("got %v", got)
	}
}

func TestOpenLoop(t *testing.T) {
	at := func(rate, ttft float64) results.Level {
		l := level(0, ttft)
		l.Users = nil
		l.Rate = &rate
		l.Arrivals = results.Poisson
		l.GoodputS = &rate
		l.GoodputSLO = slo.Default().String()
		return l
	}
	stored := run(at(1.5, 10), at(4, 3000))
	p := newCard(stored, judge.Terms{}).Explained[0]
	if p.Capacity() != "≥ 1.5, < 4 req/s" || p.MaxUsers != nil || *p.AtCapacity().GoodputS != 1.5 {
		t.Errorf("got %s", p.Capacity())
	}
	p = newCard(stored, judge.Terms{SLO: slo.SLO{{Figure: "ttft_p99", Max: time.Minute}}}).Explained[0]
	if p.Capacity() != "≥ 4 req/s" || p.AtCapacity().GoodputS != nil {
		t.Errorf("under another SLO, got %s and goodput %v", p.Capacity(), p.AtCapacity().GoodputS)
	}
}

func TestEmbeddingsHaveACapacityForEachBatch(t *testing.T) {
	at := func(users, batch int, e2e, inputs float64) results.Level {
		return results.Level{
			Profile:  "embed",
			Protocol: results.Protocol{Endpoint: results.Embeddings, Input: "10"},
			Users:    &users,
			Batch:    &batch,
			Figures: results.Figures{
				E2E:             results.Latency{P99: &e2e},
				InputsS:         &inputs,
				InputTokS:       new(10 * inputs),
				InputTokensMean: new(10.0 * float64(batch)),
			},
		}
	}
	stored := run(at(1, 1, 10, 100), at(32, 1, 400, 80), at(1, 8, 16, 500), at(32, 8, 501, 510))
	stored.Run.PricePerHour = new(18.0)
	stored.Run.KVCacheTokens = new(1000)
	p := newCard(stored, judge.Terms{}).Explained[0]
	if got := p.Headlines(); len(got) != 2 || got[0].Value != "≥ 32" || got[1].Value != "≥ 1, < 32" {
		t.Errorf("got %v", got)
	}
	if p.Notes != nil || p.MemoryLimit != nil {
		t.Errorf("got notes %v and memory limit %v", p.Notes, p.MemoryLimit)
	}
	if best := p.AtCapacity(); *best.Batch != 8 || figure.Format("USD/Mtok", *best.USDPerMTokInput) != "$1.00" {
		t.Errorf("got batch %d at $%v", *best.Batch, *best.USDPerMTokInput)
	}
}

func TestMemoryLimitFollowsMeasuredLengths(t *testing.T) {
	for want, change := range map[int]func(*results.Level){
		39: func(*results.Level) {},
		10: func(l *results.Level) { l.Input, l.Output = "N(900,50)", "50..150" },
		9:  func(l *results.Level) { l.Images = "512x512x1" },
		76: func(l *results.Level) {
			l.Input, l.Output = "900", "117"
			l.SharedPrefix = 898
			l.CachedTokensMean = new(898.0)
		},
	} {
		l := level(1, 10)
		l.InputTokensMean, l.OutputTokensMean = new(900.0), new(100.0)
		change(&l)
		stored := run(l)
		stored.Run.KVCacheTokens = new(10_000)
		if got := *newCard(stored, judge.Terms{}).Explained[0].MemoryLimit; got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	}
}

func TestPackedChunksUseTPOT(t *testing.T) {
	l := level(1, 10)
	l.TokensPerChunk = new(4.0)
	l.ITL.P50 = new(80.0)
	l.TPOT.P50 = new(20.0)
	p := profile(l)
	if got := p.Levels[0]; *got.TokSUser != 50 || got.Verdict != judge.Pass {
		t.Errorf("got %v tok/s/user and %s", *got.TokSUser, got.Verdict)
	}
	if added := p.Table().Columns[9].Name; added != "tpot_p50_ms" {
		t.Errorf("the table gained the column %s", added)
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
	encoded, err := json.Marshal(newCard(run(level(1, 10)), judge.Terms{}))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`{"run":{"run_id":null,`,
		`"profiles":[{"name":"chat",`,
		`"max_users":1,"max_users_is_lower_bound":true,"first_fail":null,"memory_limit":null`,
		`"findings":[]`,
		`"ttft_p99_ms":10,`,
		`"usd_per_mtok":null,"usd_per_mtok_input":null,"slo":"pass"`,
		`"warnings":[]`,
		`"scores":[],"machine":null}`,
	} {
		if !strings.Contains(string(encoded), want) {
			t.Errorf("no %s in %s", want, encoded)
		}
	}
}
