package collect

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"infercard/internal/card"
	"infercard/internal/check"
	"infercard/internal/compare"
	"infercard/internal/judge"
	"infercard/internal/plan"
	"infercard/internal/predict"
	"infercard/internal/redact"
	"infercard/internal/reproduce"
	"infercard/internal/results"
	"infercard/internal/sim"
	"infercard/internal/sim/batched"
	"infercard/internal/terminal"
)

// A witness is the server's own record of whom it served, and when.
type witness struct {
	http.Handler
	// refuses, if set, may answer in the server's place.
	refuses func(w http.ResponseWriter, tenant string) bool
	mu      sync.Mutex
	seen    []*witnessed
}

type witnessed struct {
	tenant, model        string
	priority             any
	arrived, first, last time.Time
}

type witnessedWriter struct {
	http.ResponseWriter
	*witnessed
}

var hasText = regexp.MustCompile(`"content":"[^"]`)

func (w witnessedWriter) Write(data []byte) (int, error) {
	if hasText.Match(data) {
		w.last = time.Now()
		if w.first.IsZero() {
			w.first = w.last
		}
	}
	return w.ResponseWriter.Write(data)
}

func (w witnessedWriter) Flush()                      { _ = http.NewResponseController(w.ResponseWriter).Flush() }
func (w witnessedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (v *witness) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		v.Handler.ServeHTTP(w, r)
		return
	}
	var fields map[string]any
	if json.NewDecoder(r.Body).Decode(&fields) != nil { // the level's end cut it off
		return
	}
	seen := &witnessed{tenant: r.Header.Get("X-Tenant"), priority: fields["priority"], arrived: time.Now()}
	seen.model, _ = fields["model"].(string)
	fields["model"] = "simulated-model" // as if it held every adapter
	body, _ := json.Marshal(fields)
	r.Body = io.NopCloser(bytes.NewReader(body))
	v.mu.Lock()
	v.seen = append(v.seen, seen)
	refused := v.refuses != nil && v.refuses(w, seen.tenant)
	v.mu.Unlock()
	if !refused {
		v.Handler.ServeHTTP(witnessedWriter{w, seen}, r)
	}
}

// waits lists, in order, the milliseconds to the first and to the last token of a tenant's requests in the window.
func (v *witness) waits(l results.Level, tenant string) (ttft, e2e []float64) {
	zero, _ := time.Parse(results.TimeLayout, l.StartedAt)
	for _, r := range v.seen {
		at := int(r.arrived.Sub(zero).Microseconds())
		if r.tenant == tenant && *l.WindowStartUS <= at && at < *l.WindowEndUS {
			ttft = append(ttft, 1000*r.first.Sub(r.arrived).Seconds())
			e2e = append(e2e, 1000*r.last.Sub(r.arrived).Seconds())
		}
	}
	slices.Sort(ttft)
	slices.Sort(e2e)
	return ttft, e2e
}

func percentile(sorted []float64, share float64) float64 {
	place := share * float64(len(sorted)-1)
	below, above := sorted[int(place)], sorted[int(math.Ceil(place))]
	return below + (place-math.Floor(place))*(above-below)
}

func dayPlan(load string, chatTTFT, digestE2E int) string {
	return fmt.Sprintf(`profiles = "day"
[profile.day]; mix = { chat = 4, digest = 1 }; %s
[profile.chat]; input = 20; output = 4; slo = { ttft_p99 = "%dms" }; headers = { X-Tenant = "chat" }
[profile.digest]; input = 400; output = 12; slo = { e2e_p90 = "%dms" }; headers = { X-Tenant = "digest" }
`, load, chatTTFT, digestE2E)
}

var eightSlots = sim.Config{TTFT: 200 * ms, ITL: 300 * ms, Prefill: ms, Slots: 8}

// confirm holds a level of dayPlan to the record. The limits are on chat's p99 TTFT, and on digest's p90 E2E.
func (v *witness) confirm(t *testing.T, level judge.Level, limits []int) {
	t.Helper()
	chat, _ := v.waits(level.Level, "chat")
	_, digest := v.waits(level.Level, "digest")
	within(t, "chat's share", float64(len(chat))/float64(len(chat)+len(digest)), 0.8, 0.15)
	truths := []float64{percentile(chat, 0.99), percentile(digest, 0.9)}
	figures := []float64{*level.Classes[0].TTFT.P99, *level.Classes[1].E2E.P90}
	someFails := false
	for i, class := range level.Classes {
		within(t, class.Name, figures[i], truths[i], 0.001)
		fails := truths[i] > float64(limits[i]) || slices.Contains(class.Broken, "request_s")
		someFails = someFails || fails
		if fails != (class.Verdict == judge.Fail) {
			t.Errorf("%s: %s is %q at %v ms", level.Name(), class.Name, class.Verdict, truths[i])
		}
	}
	if someFails != (level.Verdict == judge.Fail) {
		t.Errorf("%s is %q, with %v", level.Name(), level.Verdict, truths)
	}
}

func TestAMixIsJudgedAsTheServersOwnRecordHasIt(t *testing.T) {
	verdicts := map[string]int{}
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 0))
		config := sim.Config{Slots: 2 + random.IntN(10), Prefill: time.Duration(random.IntN(3)) * ms}
		config.TTFT = time.Duration(50+random.IntN(300)) * ms
		config.ITL = time.Duration(100+random.IntN(300)) * ms
		chatTTFT, digestE2E := 500+random.IntN(3000), 3000+random.IntN(5000)
		load := []string{"users = [3, 9, 20]", "rates = [0.5, 1, 2]"}[seed%2] + `; duration = "120s"`
		synctest.Test(t, func(t *testing.T) {
			server := &witness{Handler: sim.New(config)}
			f := newFixture(t, server)
			for _, level := range f.collect(dayPlan(load, chatTTFT, digestE2E)).Profiles[0].Levels {
				server.confirm(t, level, []int{chatTTFT, digestE2E})
				verdicts[level.Classes[0].Verdict+"/"+level.Classes[1].Verdict]++
			}
			f.passesCheck()
		})
	}
	t.Log(verdicts)
	for _, kind := range []string{"pass/pass", "pass/fail", "fail/pass", "fail/fail"} {
		if verdicts[kind] == 0 {
			t.Errorf("no level was %s: %v", kind, verdicts)
		}
	}
}

func TestASearchFindsAMixsCapacityAndTheClassThatGivesWay(t *testing.T) {
	for want, limits := range map[string][2]int{"chat": {1600, 60_000}, "digest": {60_000, 5600}} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, sim.New(eightSlots))
			found := f.collect(dayPlan("", limits[0], limits[1]))
			p := found.Explained[0]
			var text strings.Builder
			_ = terminal.Card(&text, found)
			if p.FirstToFail != want || !strings.Contains(text.String(), "The class "+want+" gives way first.") {
				t.Errorf("%s gives way", p.FirstToFail)
			}
			if p.Answer.Cause != "queueing" {
				t.Errorf("%+v", p.Answer)
			}
			f.passesCheck()
			f.collect(dayPlan("", limits[0], limits[1]))
			if !f.said("already measured") {
				t.Error(f.output())
			}

			around := fmt.Sprintf(`users = [%d, %d]; duration = "10m"`, *p.MaxUsers-1, *p.MaxUsers+2)
			truth := newFixture(t, sim.New(eightSlots)).collect(dayPlan(around, limits[0], limits[1])).Profiles[0]
			if truth.Levels[0].Verdict != judge.Pass || truth.Levels[1].Verdict != judge.Fail {
				t.Errorf("a long window gives %s, and the search %d", truth.Capacity(), *p.MaxUsers)
			}
		})
	}
}

func TestASmallClassThatIsShedFailsTheLevel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		digests := 0
		server := &witness{Handler: sim.New(healthy)}
		server.refuses = func(w http.ResponseWriter, tenant string) bool {
			if tenant == "digest" {
				digests++
			}
			if tenant != "digest" || digests < 20 || digests%30 != 0 {
				return false
			}
			w.Header().Set("x-llm-d-request-dropped-reason", "rejected-saturated")
			http.Error(w, "10.1.2.3 is full", http.StatusTooManyRequests)
			return true
		}
		f := newFixture(t, server)
		got := f.collect(dayPlan(`users = 4; duration = "30s"`, 2000, 2000))
		f.passesCheck()
		if said := got.Profiles[0].Levels[0].Classes[1].FirstError; !strings.Contains(said, "ADDRESS is full") {
			t.Error(said)
		}
		level := got.Profiles[0].Levels[0]
		isOverShareOfAll := 100**level.Failed > *level.Requests
		if isOverShareOfAll || level.Verdict != judge.Fail || level.Classes[0].Verdict != judge.Pass {
			t.Errorf("%d of %d failed, and it is %q", *level.Failed, *level.Requests, level.Verdict)
		}
		if limit := got.Explained[0].Answer.Limit; !strings.Contains(limit, "digest gives way") {
			t.Error(limit)
		}
	})
}

func TestAClassThatNeverCameGivesNoPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		got := newFixture(t, sim.New(eightSlots)).collect(`profiles = "day"
[profile.day]; mix = { a-20-4 = 500, b-20-4 = 1 }; users = 1; duration = "5s"; slo = { ttft_p99 = "5s" }`)
		table := got.Explained[0].Table()
		if !slices.Contains(got.Profiles[0].Levels[0].Warnings, "off-share") {
			t.Error(table)
		}
		verdict := got.Profiles[0].Levels[0].Verdict
		if verdict != judge.Unknown || !strings.Contains(fmt.Sprint(table), "No request of b-20-4") {
			t.Error(table)
		}
	})
}

func TestASearchGoesOnPastLoadsTooLightForARareClass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(sim.Config{TTFT: 200 * ms, ITL: 300 * ms, Slots: 24}))
		p := f.collect(`profiles = "day"
[profile.day]; mix = { a-20-4 = 50, b-20-4 = 1 }; duration = "5s"; slo = { ttft_p99 = "300ms" }`).Profiles[0]
		if p.Levels[0].Verdict != judge.Unknown || p.MaxUsers == nil || *p.MaxUsers < 20 || *p.MaxUsers > 27 {
			t.Errorf("%s, %s:\n%s", p.Capacity(), p.Reason, f.output())
		}
	})
}

func TestEachProfileSendsItsOwnModelBodyAndHeaders(t *testing.T) {
	const key = "sk-Zq81LmNp04XvTbKe77RsYw23"
	tables := `profiles = ["day", "sql"]; users = 2; duration = "5s"; headers = { X-Tenant = "nobody" }
[profile.day]; mix = { sql = 1, plain-20-4 = 1 }; body = { priority = 1 }
[profile.sql]; input = 20; output = 4; model = "sql-lora"; body = { priority = %d }
headers = { x-tenant = "${TENANT}", X-Api-Key = "${TENANT_KEY}" }`
	synctest.Test(t, func(t *testing.T) {
		server := &witness{Handler: sim.New(healthy)}
		f := newFixture(t, server)
		f.env["TENANT_KEY"], f.env["TENANT"] = key, "acme"
		got := f.collect(fmt.Sprintf(tables, 9))
		kinds := map[string]bool{}
		for _, r := range server.seen[1:] { // the first is the server's own
			kinds[fmt.Sprint(r.tenant, " ", r.model, " ", r.priority)] = true
		}
		if len(kinds) != 2 || !kinds["acme sql-lora 9"] || !kinds["nobody simulated-model 1"] {
			t.Error(kinds)
		}
		encoded, _ := json.Marshal(got)
		if bytes.Contains(encoded, []byte(key)) || bytes.Contains(encoded, []byte("acme")) {
			t.Errorf("a header is published: %s", encoded)
		}
		if sent := got.Profiles[0].Levels[0].Classes[1].Level.Sent; !strings.Contains(sent, `"priority":9`) {
			t.Error(sent)
		}
		if again := f.collect(fmt.Sprintf(tables, 3)); f.said("already measured") || len(again.Measured()) < 2 {
			t.Errorf("another priority was taken for the same work:\n%s", f.output())
		}
		f.env["TENANT"] = "other"
		f.collect(fmt.Sprintf(tables, 3))
		if f.said("already measured") {
			t.Error("another tenant was taken for the same work")
		}
		f.env["TENANT_KEY"] = key + "x"
		f.collect(fmt.Sprintf(tables, 3))
		if !f.said("already measured") {
			t.Error("a new key was taken for other work")
		}
	})
}

const peoplePlan = `profiles = "day"
[profile.day]; mix = { support = 3, coder = 1 }; %s
[profile.support]; input = 20; output = 4; turns = 3; pause = "8s"; slo = { ttft_p99 = "2s" }
[profile.coder]; system = 300; input = 50; output = 8; turns = 6; pause = "2s"; slo = { ttft_p90 = "9s" }`

func TestTheWeightsOfConversationsArePeople(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(sim.Config{TTFT: 200 * ms, ITL: 300 * ms}))
		level := f.firstLevel(fmt.Sprintf(peoplePlan, `users = 40; duration = "300s"`))
		for i, people := range []float64{10, 30} {
			class := level.Classes[i]
			within(t, class.Name, float64(*class.People), people, 0)
			within(t, "X × (R + Z)", *class.RequestS*(*class.E2E.Mean/1000+*class.PauseMeanS), people, 0.03)
		}
		if level.Verdict != judge.Pass {
			t.Error(level.Verdict, level.Warnings)
		}
		f.passesCheck()
	})
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(sim.Config{TTFT: 200 * ms, ITL: 300 * ms, Slots: 3}))
		p := f.collect(fmt.Sprintf(peoplePlan, `duration = "60s"`)).Profiles[0]
		if *p.Levels[0].Users != 2 || p.FirstToFail != "support" || *p.MaxUsers < 3 {
			t.Errorf("%s, by %q:\n%s", p.Capacity(), p.FirstToFail, f.output())
		}
	})
}

func TestTheGateHoldsEachClass(t *testing.T) {
	measure := func(prefill time.Duration) (c card.Card) {
		synctest.Test(t, func(t *testing.T) {
			config := sim.Config{TTFT: 200 * ms, ITL: 300 * ms, Prefill: prefill}
			settings := strings.Replace(dayPlan(`users = 2; duration = "200s"`, 9000, 9000), "e2e_p90", "ttft_p50", 1)
			c = newFixture(t, sim.New(config)).collect(strings.Replace(settings, "ttft_p99", "ttft_p50", 1))
		})
		return c
	}
	before := measure(ms / 10)
	if gate := compare.NewGate(before.Judged, measure(ms/10).Judged, 0.05); gate.Outcome != compare.GatePass {
		t.Errorf("%+v", gate)
	}
	var worse []string
	for _, c := range compare.NewGate(before.Judged, measure(ms/4).Judged, 0.05).Checks {
		if c.Outcome != compare.GatePass {
			worse = append(worse, c.Figure)
		}
	}
	if !slices.Equal(worse, []string{"digest TTFT median at 2 users"}) {
		t.Error(worse)
	}
}

func TestCheckSeesAnEditedClass(t *testing.T) {
	for want, edit := range map[string]func(*results.Level){
		"class digest: e2e_p90_ms": func(l *results.Level) { l.Classes[1].E2E.P90 = new(1.0) },
		"does not list":            func(l *results.Level) { l.Classes = l.Classes[:1] },
		"its share is 0.5":         func(l *results.Level) { l.Mix = strings.Replace(l.Mix, "0.2", "0.5", 1) },
		"input is 4000":            func(l *results.Level) { l.Mix = strings.Replace(l.Mix, `"400"`, `"4000"`, 1) },
	} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, sim.New(healthy))
			f.collect(dayPlan(`users = 4; duration = "10s"`, 2000, 2000))
			store, err := results.Open(f.runs()[0].Dir)
			if err != nil {
				t.Fatal(err)
			}
			edit(&store.Levels[0])
			if err := errors.Join(store.Save(), store.Close()); err != nil {
				t.Fatal(err)
			}
			report := check.Run(t.Context(), store.Dir, check.Graders{}, redact.New(""))
			if !strings.Contains(strings.Join(report.Problems, "\n"), want) {
				t.Errorf("want %q in %q", want, report.Problems)
			}
		})
	}
}

func TestAMixsCardGivesThePlanThatMeasuresItAgain(t *testing.T) {
	const sharedClasses = `profiles = ["day", "a-20-4", "night"]; users = 4; duration = "5s"
		[profile.day]; mix = { a-20-4 = 1, b-20-4 = 1, c-20-4 = 4 }
		[profile.night]; mix = { a-20-4 = 1, b-20-4 = 2 }`
	for _, settings := range []string{fmt.Sprintf(peoplePlan, `users = 4; duration = "30s"`), sharedClasses} {
		synctest.Test(t, func(t *testing.T) {
			got := newFixture(t, sim.New(healthy)).collect(settings)
			path := filepath.Join(t.TempDir(), "infercard.toml")
			write(t, path, reproduce.Plan(got.Judged, nil))
			again, err := plan.Read(path, nil)
			if err != nil {
				t.Fatal(err)
			}
			for i, measured := range got.Profiles {
				note := again.Pairs[0].Profiles[i].Note()
				if note.Protocol != measured.Protocol || note.SLO != measured.LimitsText {
					t.Errorf("%+v, for %+v", note, measured.Protocol)
				}
			}
		})
	}
}

func TestASearchNamesTheLimitThatNoRequestCanGive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const settings = `profiles = "day"; duration = "5s"; [profile.day]; mix = { a-20-4 = 1, b-20-1 = 1 }`
		p := newFixture(t, sim.New(healthy)).collect(settings).Profiles[0]
		if !strings.Contains(p.Reason, "a figure for b-20-1.itl_p50") {
			t.Error(p.Reason)
		}
	})
}

func TestAMixIsPredictedFromACalibration(t *testing.T) {
	engine := predict.Engine{Floor: 0.03, PerToken: 0.0002, PerReply: 0.001, Budget: 2048, Slots: 16, KVTokens: 1e6}
	const tables = `profiles = "day"
[profile.day]; mix = { chat-100-20 = 4, digest-2000-60 = 1 }; duration = "200s"; `
	synctest.Test(t, func(t *testing.T) {
		defer time.Sleep(time.Minute) // the engines end their last steps
		server := func() http.Handler { return sim.New(batched.Config(sim.Config{}, engine)) }
		model, err := predict.Fit(newFixture(t, server()).collect(calibrationOnly).Judged)
		if err != nil {
			t.Fatal(err)
		}
		for _, load := range []string{"users = 8", "rates = 2"} {
			measured := newFixture(t, server()).firstLevel(tables + load)
			predicted, _ := model.Predict(measured.Level)
			for _, class := range []string{"chat-100-20", "digest-2000-60"} {
				for _, figure := range []string{"ttft_mean_ms", "tpot_mean_ms", "e2e_p99_ms", "output_tok_s"} {
					column := results.ColumnNamed[results.Figures](results.InClass(class, figure))
					truth, guess := *column.Number(&measured.Figures), *column.Number(&predicted.Figures)
					interval := predicted.Intervals()[column.Name]
					if truth < interval[0] || truth > interval[1] || interval[1] > 1.6*guess {
						t.Errorf("%s, %s: %.1f for %.1f, in %.1f", load, column.Name, guess, truth, interval)
					}
				}
			}
		}
	})
}
