package load

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"infercard/internal/judge"
	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/sim"
	"infercard/internal/sim/simtest"
	"infercard/internal/summary"
)

const (
	ms = time.Millisecond

	ttftLimit  = 2 * time.Second
	tokenLimit = 50 * ms
	e2eLimit   = 4 * time.Second
	drawnSLO   = "ttft_p99=2s,itl_p50=50ms,e2e_p99=4s"
)

// A draw is a server whose true timing is known, and the load to put on it.
type draw struct {
	config sim.Config
	asked  int
	burst  bool
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func newDraw(random *rand.Rand) draw {
	d := draw{asked: pick(random, 8, 16, 40, 64), burst: random.IntN(2) == 0}
	c := &d.config
	c.TTFT = pick(random, 20*ms, 300*ms, 1500*ms, 2100*ms)
	c.ITL = pick(random, 2*ms, 20*ms, 48*ms, 52*ms, 60*ms, 80*ms)
	c.EarlyRole = random.IntN(2) == 0
	c.Faults = map[string]int{}
	sometimes := func() bool { return random.IntN(4) == 0 }
	if sometimes() {
		c.HiddenShare = pick(random, 0.15, 0.4)
	}
	if sometimes() {
		c.SilentShare = pick(random, 0.25, 0.5)
	}
	if sometimes() {
		c.TokensPerChunk = pick(random, 2, 4, 8)
	}
	if sometimes() {
		c.BufferBytes = pick(random, 512, 4096, 1<<20)
	}
	c.NoUsage = sometimes()
	if sometimes() {
		c.ReplyTokens = pick(random, d.asked/2, 2*d.asked)
	}
	if sometimes() {
		c.Faults[pick(random, sim.FaultHTTP, sim.FaultEvent, sim.FaultCut, sim.FaultLimit)] = pick(random, 5, 7)
	}
	if sometimes() {
		c.Faults[sim.FaultStall] = 6
	}
	return d
}

// breaksSLO judges the server as it truly is, on replies of the length asked for.
func (d draw) breaksSLO() bool {
	c := d.config
	firstText := c.TTFT + time.Duration(c.HiddenShare*float64(d.asked))*c.ITL
	lastToken := c.TTFT + time.Duration(d.asked-1)*c.ITL
	// Each fault falls on far more than one request in a hundred.
	return firstText > ttftLimit || c.ITL > tokenLimit || lastToken > e2eLimit || len(c.Faults) > 0
}

// excuses are the warnings that name something in this server that can hide a broken limit.
// Hidden and silent tokens, errors and stalls have none: alone, they must never give a false pass.
func (d draw) excuses() (codes []string) {
	c := d.config
	if c.TokensPerChunk > 1 {
		codes = append(codes, "packed-chunks")
	}
	if c.BufferBytes > 0 {
		codes = append(codes, "buffered")
	}
	if c.NoUsage {
		codes = append(codes, "no-usage")
	}
	if c.ReplyTokens > 0 && c.ReplyTokens < d.asked {
		codes = append(codes, "short-outputs")
	}
	return codes
}

// unearnedWarnings are those for which this server gives no cause.
func (d draw) unearnedWarnings() (codes []string) {
	c := d.config
	if c.BufferBytes == 0 {
		codes = append(codes, "buffered")
	}
	if c.ReplyTokens <= d.asked {
		codes = append(codes, "long-outputs")
	}
	if !c.NoUsage {
		codes = append(codes, "no-usage")
	}
	if c.HiddenShare+c.SilentShare == 0 {
		codes = append(codes, "hidden-tokens")
	}
	if c.Faults[sim.FaultLimit] == 0 {
		codes = append(codes, "rate-limited")
	}
	return codes
}

func (d draw) isWellBehaved() bool {
	return len(d.excuses()) == 0 && len(d.unearnedWarnings()) == 5 && d.config.ReplyTokens == 0
}

// measure takes the draw through a load model, the summary and the card.
func (d draw) measure(t *testing.T) judge.Level {
	client := simtest.Serve(t, sim.New(d.config)).Client()
	defer client.HTTP.CloseIdleConnections()
	dialect := llm.Dialect{Model: "simulated-model", ExactLength: map[string]any{"ignore_eos": true}}
	prompt := llm.Prompt{Text: "Hello", OutputTokens: d.asked}
	step := Step{Request: dialect.Request(llm.Chat, prompt), Prompt: prompt}
	script := func(int) Step { return step }

	var model Model = Burst{Users: 2, Requests: 14, Script: script}
	if !d.burst {
		requestTime := d.config.TTFT + time.Duration(max(d.asked, d.config.ReplyTokens))*d.config.ITL
		window := 7*requestTime + 2*sim.StallTime*time.Duration(min(1, d.config.Faults[sim.FaultStall]))
		model = Closed{Users: 2, Script: script, Timing: Timing{RequestTime: requestTime, Duration: &window}}
	}
	recorded, err := NewRecorder(client, time.Now(), func() {}).Measure(t.Context(), model)
	if err != nil {
		t.Fatal(err)
	}
	level := results.Level{
		Users:         new(2),
		Protocol:      results.Protocol{Endpoint: llm.Chat, Output: fmt.Sprint(d.asked)},
		MethodVersion: summary.MethodVersion,
		WindowStartUS: &recorded.WindowStartUS,
		WindowEndUS:   &recorded.WindowEndUS,
	}
	level.Figures = summary.Level(results.Measurement{Level: level, Requests: recorded.Requests, Gaps: recorded.Gaps})
	stored := results.Stored{Run: results.Run{SLO: drawnSLO}, Levels: []results.Level{level}}
	return judge.New(stored, judge.Terms{}).Profiles[0].Levels[0]
}

func TestNoAwkwardServerPassesUnwarned(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 1000))
	var broken, excused, wellBehaved int
	for i := range 1000 {
		d := newDraw(random)
		synctest.Test(t, func(t *testing.T) {
			level := d.measure(t)
			has := func(code string) bool { return slices.Contains(level.Warnings, code) }
			complain := func(problem string) {
				t.Errorf("draw %d %s: %q with %v, from %+v", i, problem, level.Verdict, level.Warnings, d)
			}
			if d.breaksSLO() {
				broken++
			}
			if d.breaksSLO() && level.Verdict == judge.Pass {
				excused++
				if !slices.ContainsFunc(d.excuses(), has) {
					complain("passes unwarned")
				}
			}
			if slices.ContainsFunc(d.unearnedWarnings(), has) {
				complain("has a warning with no cause")
			}
			if d.isWellBehaved() {
				wellBehaved++
				if d.breaksSLO() != (level.Verdict == judge.Fail) {
					complain("is well behaved, and misjudged")
				}
			}
		})
	}
	t.Logf("%d break the SLO, of which %d pass with a warning; %d are well behaved", broken, excused, wellBehaved)
	if broken < 300 || wellBehaved < 100 {
		t.Error("the draws do not cover both kinds")
	}
}
