package modelled

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"infercard/collect/internal/search"
	"infercard/internal/judge"
	"infercard/internal/predict"
	"infercard/internal/results"
	"infercard/internal/slo"
)

var kinds = []string{results.Closed, results.Poisson, results.Paused, results.Timed}

// seededServer is bound in one of four ways, and is in turn calm, noisy, stalled once, and stalled again and again.
func seededServer(seed int, mostUsers float64) (Server, *rand.Rand) {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	server := serverFor(6*math.Pow(mostUsers/6, random.Float64()), seed%4, random)
	stall := Stall{At: 300 * random.Float64(), Seconds: 2.5 + 2*random.Float64()}
	switch seed / 4 % 4 {
	case 1:
		server.Noise = 0.02
	case 2:
		server.Stall = stall
	case 3:
		stall.Every = 30 + 70*random.Float64()
		stall.At = stall.Every * random.Float64()
		server.Stall = stall
	}
	return server, random
}

// holdsForLong serves a load for so long that chance and a single stall do not matter.
func holdsForLong(server Server, arrivals string, amount float64) bool {
	server.Noise = 0
	random := rand.New(rand.NewPCG(7, 7))
	level := levelOf(ProfileOf(arrivals, promptTokens, replyTokens), amount)
	e, w := server.forLevel(random), workloadOf(level)
	trial := predict.Trial{Warmup: 60, Window: 4000}
	switch arrivals {
	case results.Closed:
		trial.Warmup, trial.Window, trial.Spread = 30, 20, 5
		first := predict.Serve(e, w, trial)
		trial.Spread = amount * replyTokens * trial.Window / first.Tokens
		trial.Window = 600
	case results.Poisson:
		trial.Window = min(40_000/amount, 40_000)
		trial.Times = arrivalTimes(amount, trial.Warmup+trial.Window, random)
	case results.Paused:
		trial.Window = min(40_000*meanPause/amount, 40_000)
	case results.Timed:
		trial.Window = max(1200, 3*traceSpan/amount)
		trial.Times = loopedTrace(amount, trial.Warmup+trial.Window)
	}
	if server.Stall.Every > 0 {
		trial.Disturb = server.Stall.delay
	}
	summarise(&level, predict.Serve(e, w, trial))
	return judge.NewLevel([]results.Level{level}, slo.Default(), judge.Price{}).Verdict == judge.Pass
}

// trueCapacity is exact for users, and within 1% for other loads.
func trueCapacity(server Server, arrivals string) float64 {
	isWhole := results.LoadKindOf(arrivals).Whole
	pass, fail := 0.0, 1.0
	for ; holdsForLong(server, arrivals, fail); fail *= 2 {
		pass = fail
	}
	for fail > 1.01*pass && fail > 0.05 && !(isWhole && fail-pass <= 1) {
		middle := (pass + fail) / 2
		if isWhole {
			middle = math.Floor(middle)
		}
		if holdsForLong(server, arrivals, middle) {
			pass = middle
		} else {
			fail = middle
		}
	}
	return pass
}

// A score sets a search's answers against the truth. Ratios are of the two.
type score struct {
	servers, over, covered float64
	ratios, seconds        []float64
}

func (s *score) add(b *Bench, p search.Profile, truth float64) {
	kind := p.LoadKind()
	profile := b.Search(p)
	answer := profile.Best.Capacity.Max
	step := 0.0
	if kind.Whole {
		step = 1
	}
	s.servers++
	if answer > 1.05*truth+step {
		s.over++
	}
	open := cmp.Or(profile.Best.Range(kind), &[2]float64{0, profile.Best.Capacity.FirstFail})
	if open[0] <= truth && truth <= open[1] {
		s.covered++
	} else if testing.Verbose() {
		fmt.Printf("  %s, seed %d: %v in %v, for a true %.4g\n", p.Arrivals, b.Seed, answer, *open, truth)
	}
	if truth > 0 {
		s.ratios = append(s.ratios, answer/truth)
	}
	s.seconds = append(s.seconds, b.Seconds)
}

func rank(values []float64, share float64) float64 {
	return slices.Sorted(slices.Values(values))[int(share*float64(len(values)-1))]
}

func (s *score) String() string {
	const line = "%4.1f%% over, %3.0f%% covered, shortfall %4.1f%% (p10 %5.1f%%, p90 %4.1f%%), %4.0f s (p90 %4.0f s)"
	short := func(share float64) float64 { return 100 * (1 - rank(s.ratios, 1-share)) }
	return fmt.Sprintf(line, 100*s.over/s.servers, 100*s.covered/s.servers,
		short(0.5), short(0.1), short(0.9), rank(s.seconds, 0.5), rank(s.seconds, 0.9))
}

// scoreOf searches so many seeded servers. Those that no load suits are scored apart.
func scoreOf(arrivals string, servers int, mostUsers float64, isThorough bool) (some, none *score) {
	some, none = &score{}, &score{}
	for seed := range servers {
		server, random := seededServer(seed, mostUsers)
		p := ProfileOf(arrivals, promptTokens, replyTokens)
		p.Thorough = isThorough
		truth, into := trueCapacity(server, arrivals), some
		if truth == 0 {
			into = none
		}
		into.add(&Bench{Server: server, Random: random, Seed: uint64(seed)}, p, truth)
	}
	return some, none
}

func BenchmarkAgainstTheTruth(b *testing.B) {
	for _, arrivals := range kinds {
		some, none := scoreOf(arrivals, 160, 120, os.Getenv("THOROUGH") != "")
		b.Logf("%-8s %v; of %v that hold no load, %v got a pass", arrivals, some, none.servers, none.over)
	}
}

func TestTheSearchFindsTheTrueCapacity(t *testing.T) {
	users, _ := scoreOf(results.Closed, 96, 60, false)
	t.Log(users)
	if users.over > 0.02*users.servers || users.covered < 0.9*users.servers || rank(users.ratios, 0.5) < 0.98 {
		t.Error("users miss 2% over, 90% covered or a shortfall of 2%")
	}
	for _, arrivals := range kinds[1:] {
		s, _ := scoreOf(arrivals, 8, 40, false)
		t.Log(s)
		// Rates are over the truth on about one server in twenty, and two of those are among these seeds.
		mostOver := map[string]float64{results.Poisson: 2}[arrivals]
		if s.over > mostOver || s.covered < s.servers-1 || rank(s.ratios, 0.5) < 0.88 {
			t.Errorf("%s is off", arrivals)
		}
	}
}

func TestLaterProfilesStartFromTheModelsGuess(t *testing.T) {
	h100 := predict.Engine{
		Floor: 6.8e-3, PerToken: 23e-6, PerReply: 11e-6, PerKVToken: 48e-9, Attention: 1.5e-9, Delay: 8e-3,
		Budget: 8192, Slots: 1024, KVTokens: 377_024,
	}
	b := &Bench{Server: Server{Engine: h100}, Random: rand.New(rand.NewPCG(1, 1))}
	for i, lengths := range [][2]int{{128, 128}, {1024, 128}, {128, 1024}, {2048, 2048}, {8192, 512}} {
		first, began := len(b.Levels), b.Seconds
		p := b.Search(ProfileOf(results.Closed, lengths[0], lengths[1]))
		guess := b.Levels[first].Load().Amount
		t.Logf("%v: %s users from %v, in %.0f s", lengths, p.Capacity(), guess, b.Seconds-began)
		isFar := i > 1 && math.Abs(guess/p.Best.Capacity.Max-1) > 0.1
		if isFar || p.Levels[0].Load().Amount != 1 || p.Best.Capacity.At < 3 {
			t.Errorf("%v started at %v, and has %d levels below its capacity", lengths, guess, p.Best.Capacity.At)
		}
	}
	t.Logf("%.0f s in all", b.Seconds)
}
