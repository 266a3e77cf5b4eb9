package load

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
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
	// unreported leaves hidden reasoning out of usage, and ownEvents sends each packed token as an event.
	unreported, ownEvents bool
	// ageing is added to TTFT for each second that the server has run, and jitter at random.
	ageing, jitter time.Duration
	// repeats sends one prompt again and again, which the cache then answers sooner.
	repeats bool
	seed    uint64
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func newDraw(random *rand.Rand) draw {
	d := draw{asked: pick(random, 8, 16, 40, 64), burst: random.IntN(2) == 0}
	c := &d.config
	c.TTFT = pick(random, 20*ms, 300*ms, 1500*ms, 2300*ms)
	c.ITL = pick(random, 2*ms, 20*ms, 44*ms, 52*ms, 56*ms, 60*ms, 80*ms)
	c.EarlyRole = random.IntN(2) == 0
	c.Faults = map[string]int{}
	sometimes := func() bool { return random.IntN(4) == 0 }
	if sometimes() {
		c.HiddenShare = pick(random, 0.15, 0.25, 0.4)
		d.unreported = random.IntN(2) == 0
	}
	if sometimes() {
		c.SilentShare = pick(random, 0.25, 0.5)
	}
	if sometimes() {
		c.TokensPerChunk = pick(random, 2, 4, 8)
		d.ownEvents = random.IntN(2) == 0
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
	if random.IntN(8) == 0 {
		d.ageing = c.TTFT / pick[time.Duration](random, 4, 10)
	}
	if random.IntN(8) == 0 {
		d.repeats = true
		c.Prefill = 50 * ms
	}
	d.jitter = pick(random, 0, c.TTFT/10, c.TTFT/5)
	d.seed = random.Uint64()
	return d
}

const promptWords = 48

// worstShare is the most of a limit that the server truly uses, on new prompts and replies of the length asked for.
func (d draw) worstShare(window time.Duration) float64 {
	c := d.config
	start := c.TTFT + promptWords*c.Prefill
	if !d.burst { // a steady start claims to hold for longer than it was measured
		start += d.ageing * (2 * window / time.Second)
	}
	firstText := start + time.Duration(int(c.HiddenShare*float64(d.asked)))*c.ITL
	lastToken := start + time.Duration(d.asked-1)*c.ITL
	if len(c.Faults) > 0 { // each falls on far more than one request in a hundred
		return math.Inf(1)
	}
	return max(firstText.Seconds()/ttftLimit.Seconds(), c.ITL.Seconds()/tokenLimit.Seconds(),
		lastToken.Seconds()/e2eLimit.Seconds())
}

// isSound is true of a server that does the work asked for, counts it, and streams it in at least two pieces.
func (d draw) isSound() bool {
	c := d.config
	shown := int((1 - c.HiddenShare - c.SilentShare) * float64(d.asked))
	streams := shown >= 2*max(1, c.TokensPerChunk) && c.BufferBytes <= 512 && (c.BufferBytes == 0 || shown >= 16)
	counts := !c.NoUsage && !d.unreported
	return streams && counts && c.ReplyTokens == 0 && d.ageing == 0 && !d.repeats && len(c.Faults) == 0
}

var (
	reasoningCount = regexp.MustCompile(`"reasoning_tokens":\d+`)
	packedEvent    = regexp.MustCompile(`data: [^\n]*"content":"(?: word){2,}"[^\n]*\n\n`)
	packedWords    = regexp.MustCompile(`(?: word)+`)
)

// A rewriter gives the simulator's stream the draw's other quirks.
type rewriter struct {
	http.ResponseWriter
	draw
}

func (w rewriter) Flush() { w.ResponseWriter.(http.Flusher).Flush() }

func (w rewriter) Write(events []byte) (int, error) {
	if w.unreported {
		events = reasoningCount.ReplaceAll(events, []byte(`"reasoning_tokens":0`))
	}
	if w.ownEvents {
		events = packedEvent.ReplaceAllFunc(events, func(event []byte) []byte {
			return bytes.Repeat(packedWords.ReplaceAll(event, []byte(" word")), bytes.Count(event, []byte(" word")))
		})
	}
	return w.ResponseWriter.Write(events)
}

func (d draw) server() http.Handler {
	simulator := sim.New(d.config)
	began := time.Now()
	var requests atomic.Uint64
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		chance := rand.New(rand.NewPCG(d.seed, requests.Add(1))).Float64()
		body, _ := io.ReadAll(r.Body) // only then does the server hear of a client that has gone
		r.Body = io.NopCloser(bytes.NewReader(body))
		sleep(r.Context(), time.Duration(float64(d.ageing)*time.Since(began).Seconds()+chance*float64(d.jitter)))
		simulator.ServeHTTP(rewriter{w, d}, r)
	})
}

func (d draw) window() time.Duration {
	requestTime := d.config.TTFT + time.Duration(max(d.asked, d.config.ReplyTokens))*d.config.ITL
	return 7*requestTime + 2*sim.StallTime*time.Duration(min(1, d.config.Faults[sim.FaultStall]))
}

// measure takes the draw through a load model, the summary and the card.
func (d draw) measure(t *testing.T) judge.Level {
	client := simtest.Serve(t, d.server()).Client()
	defer client.HTTP.CloseIdleConnections()
	dialect := llm.Dialect{Model: "simulated-model", ExactLength: map[string]any{"ignore_eos": true}}
	var issued atomic.Int64
	script := func() Step {
		index := issued.Add(1) - 1
		if d.repeats {
			index = 0
		}
		prompt := llm.Prompt{Text: strings.Repeat(fmt.Sprint(" w", index), promptWords), OutputTokens: d.asked}
		return Step{Request: dialect.Request(llm.Chat, prompt), Prompt: prompt}
	}
	protocol := results.Protocol{Endpoint: llm.Chat, Output: fmt.Sprint(d.asked), Start: results.Burst}

	var model Model = Burst{Users: 2, Requests: 14, Script: script}
	if !d.burst {
		protocol.Start = results.Steady
		model = Closed{Users: 2, Script: script, Timing: Timing{RequestTime: d.window() / 7, Duration: new(d.window())}}
	}
	recorded, err := NewRecorder(client, time.Now(), func() {}).Measure(t.Context(), model)
	if err != nil {
		t.Fatal(err)
	}
	level := results.Level{
		Users:         new(2),
		Protocol:      protocol,
		MethodVersion: summary.MethodVersion,
		WindowStartUS: &recorded.WindowStartUS,
		WindowEndUS:   &recorded.WindowEndUS,
	}
	level.Figures = summary.Level(results.Measurement{Level: level, Requests: recorded.Requests, Gaps: recorded.Gaps})
	stored := results.Stored{Run: results.Run{SLO: drawnSLO}, Levels: []results.Level{level}}
	return judge.New(stored, judge.Terms{}).Profiles[0].Levels[0]
}

func TestNoAwkwardServerPassesUnearned(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 1000))
	var broken, sound, lost int
	for i := range 1000 {
		d := newDraw(random)
		synctest.Test(t, func(t *testing.T) {
			level := d.measure(t)
			complain := func(problem string) {
				t.Errorf("draw %d %s: %q with %v, from %+v", i, problem, level.Verdict, level.Warnings, d)
			}
			used := d.worstShare(d.window())
			if used > 1.1 {
				broken++
			}
			if used > 1.1 && level.Verdict == judge.Pass {
				complain("breaks the SLO, and passes")
			}
			if !d.isSound() {
				return
			}
			sound++
			if level.Verdict == judge.Unknown {
				lost++
				t.Logf("draw %d lost its verdict to %v: %+v", i, level.Warnings, d)
			}
			if used < 0.6 && level.Verdict == judge.Fail {
				complain("is well within the SLO, and fails")
			}
		})
	}
	t.Logf("%d break the SLO by over 10%%; %d of %d sound servers lost their verdict", broken, lost, sound)
	if broken < 300 || sound < 100 || 50*lost >= sound {
		t.Error("the draws do not cover both kinds, or too many sound servers lost their verdict")
	}
}
