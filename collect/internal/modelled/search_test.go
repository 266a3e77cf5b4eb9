package modelled

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"infercard/collect/internal/search"
	"infercard/collect/internal/tune"
	"infercard/internal/predict"
	"infercard/internal/results"
)

// serverFor holds about so many users who never pause, and is bound in one of four ways.
func serverFor(users float64, bound int, random *rand.Rand) Server {
	e := predict.Engine{Delay: 0.02 + 0.1*random.Float64(), Floor: 0.008 + 0.025*random.Float64()}
	reply := e.Delay + e.Floor*replyTokens
	atOnce := max(1, math.Floor(users*reply/(reply+2)))
	switch bound {
	case 0:
		e.Slots = atOnce
	case 1:
		e.PerReply = (0.05 - e.Floor) / users
	case 2: // the budget keeps a step within the limit on gaps, so prompts queue
		e.PerToken = (reply + 2) / users / (promptTokens + replyTokens)
		e.Budget = math.Ceil(e.Floor / e.PerToken)
	case 3:
		e.KVTokens = atOnce * (promptTokens + replyTokens + 1)
		e.Reserves = true
		e.PerReply = 0.2 * e.Floor / users
	}
	return Server{Engine: e}
}

// tuneAmong takes the first server for the defaults, and returns the report and the time, with the winner's own run.
func tuneAmong(servers []Server, byUsers bool, random *rand.Rand) (report tune.Report, seconds float64) {
	measure := func(candidate int, trial *search.Trial) tune.Result {
		bench := &Bench{Server: servers[candidate+1], Random: random}
		p := ProfileOf(results.Closed, promptTokens, replyTokens)
		p.Trial = trial
		level := results.OrZero(bench.Search(p).AtCapacity())
		seconds += bench.Seconds
		return tune.ResultAt(byUsers, level.Load().Amount, results.OrZero(level.Throughput()))
	}
	tuning := tune.Tuning{Candidates: len(servers) - 1, ByUsers: byUsers}
	try := func(t tune.Trial) tune.Result { return measure(t.Candidate, &t.Trial) }
	report = tuning.Run(measure(tune.Defaults, nil), try)
	if report.Winner != tune.Defaults {
		measure(report.Winner, nil)
	}
	return report, seconds
}

func TestTheTunerFindsTheBestOfNineSoonerThanASweep(t *testing.T) {
	var tuned, swept float64
	for seed := range 8 {
		random := rand.New(rand.NewPCG(uint64(seed), 2))
		withSlots := func(slots float64) Server {
			return Server{Engine: predict.Engine{Delay: 0.03, Floor: 0.02, Slots: slots}, Noise: 0.01}
		}
		slots := []float64{8, 16, 24, 32, 40, 48, 56, 64, 80}
		random.Shuffle(len(slots), func(i, j int) { slots[i], slots[j] = slots[j], slots[i] })
		servers := []Server{withSlots(32)}
		for _, n := range slots {
			servers = append(servers, withSlots(n))
		}
		report, seconds := tuneAmong(servers, seed%2 == 0, random)
		if servers[report.Winner+1].Slots != 80 || math.Abs(*report.Gain-1.5) > 0.3 {
			t.Fatalf("seed %d: %+v of %v", seed, report, slots)
		}
		tuned += seconds
		for _, server := range servers {
			bench := &Bench{Server: server, Random: random}
			bench.Search(ProfileOf(results.Closed, promptTokens, replyTokens))
			swept += bench.Seconds
		}
	}
	t.Logf("%.1f%% of the time", 100*tuned/swept)
	if tuned > 0.65*swept {
		t.Error("that is over 65%")
	}
}

func TestTheTunerSeldomClaimsAGainAmongEquals(t *testing.T) {
	const seeds = 200
	claims := 0
	for seed := range seeds {
		random := rand.New(rand.NewPCG(uint64(seed), 3))
		server := serverFor(30+30*random.Float64(), seed%4, random)
		server.Noise = 0.03
		report, _ := tuneAmong(slices.Repeat([]Server{server}, 10), seed%8 < 4, random)
		if report.Winner != tune.Defaults {
			claims++
		}
	}
	t.Logf("%d claims in %d", claims, seeds)
	if claims >= seeds/20 {
		t.Error("that is 5% or more")
	}
}
