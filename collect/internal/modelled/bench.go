package modelled

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"infercard/collect/internal/load"
	"infercard/collect/internal/search"
	"infercard/internal/judge"
	"infercard/internal/plan"
	"infercard/internal/predict"
	"infercard/internal/results"
	"infercard/internal/summary"
	"infercard/internal/workload"
)

// A request has these lengths, in tokens, unless a profile names others.
const (
	promptTokens = 512
	replyTokens  = 128
)

// People pause for this mean, and a trace sends one request a second at speed 1. Both are in seconds.
const (
	meanPause = 10
	traceSpan = 600
)

// A Bench measures one server as collect would, and keeps count of the time that that would take.
type Bench struct {
	Server Server
	// Random gives the server's noise. Arrivals and pauses follow from Seed and the repeat, as a plan's do.
	Random  *rand.Rand
	Seed    uint64
	Seconds float64
	Levels  []results.Level
}

// ProfileOf is a search under the default SLO.
func ProfileOf(arrivals string, input, output int) search.Profile {
	shape, _ := workload.Parse(fmt.Sprintf("p-%d-%d", input, output)) // any lengths make a name
	return search.Profile{Profile: plan.Profile{Shape: shape, Arrivals: arrivals, Start: results.Steady, Search: true}}
}

// Search runs a search to its end.
func (b *Bench) Search(p search.Profile) judge.Profile {
	one := predict.Trial{Window: 1, Times: []float64{0}}
	lone := levelOf(ProfileOf(results.Poisson, p.Input.Mean, p.Output.Mean), 1)
	alone := predict.Serve(b.Server.forLevel(b.Random), workloadOf(lone), one).Requests[0].Last
	run := results.Run{KVCacheTokens: new(int(b.Server.KVTokens))} // as an engine reports it
	p.Guess = p.GuessFrom(results.Stored{Run: run, Levels: b.Levels})
	for {
		p.Stored = b.Levels
		target, more := p.Next()
		if !more {
			break
		}
		level := levelOf(p, target.Amount)
		level.Repeat = target.Repeat
		b.measure(&level, p.RequestTimeAt(target.Load, asDuration(alone)).Seconds(), target.Ending)
		p.KeepIfFailed(&level)
		b.Levels = append(b.Levels, level)
	}
	profiles := judge.New(results.Stored{Levels: b.Levels}, judge.Terms{}).Profiles
	return profiles[len(profiles)-1]
}

// levelOf has no figures yet.
func levelOf(p search.Profile, amount float64) results.Level {
	level := results.Level{Profile: p.Name, Protocol: p.Note().Protocol, MethodVersion: summary.MethodVersion}
	level.SetLoad(results.Load{Kind: p.LoadKind(), Amount: amount})
	return level
}

// workloadOf lets people send one turn to a conversation, so that nothing is cached.
func workloadOf(level results.Level) predict.Workload {
	if level.Arrivals == results.Paused {
		level.FirstInput, level.TurnInput, level.Turns = level.Input, level.Input, "1"
		level.Pause = asDuration(meanPause).String()
	}
	w, _ := predict.WorkloadOf(level) // it declines a trace only for want of its times, which the trial has
	return w
}

func (b *Bench) measure(level *results.Level, requestTime float64, rule load.Ending) {
	amount := level.Load().Amount
	seed := rand.New(rand.NewPCG(b.Seed, uint64(level.Repeat))).Uint64()
	trial := predict.Trial{Warmup: requestTime, Spread: requestTime, Seed: seed}
	shape := windowShape{usual: max(load.DefaultDuration.Seconds(), 2*requestTime)}
	switch level.Arrivals {
	case results.Timed:
		trial.Warmup = 0
		shape = windowShape{usual: load.DefaultDuration.Seconds(), round: traceSpan / amount}
	case results.Paused:
		trial.Spread += meanPause
		trial.Warmup += trial.Spread // people wait for everyone's first turn
		shape.usual = max(shape.usual, trial.Spread*max(3, 8/amount))
	}
	if stall := b.Server.Stall; stall.Seconds > 0 {
		stall.At -= b.Seconds
		trial.Disturb = stall.delay
	}

	// Most levels are decided early, so ever longer windows are tried.
	engine := b.Server.forLevel(b.Random)
	for trial.Window = 15; ; trial.Window *= 2 {
		until := trial.Warmup + 2*trial.Window
		switch level.Arrivals {
		case results.Timed:
			trial.Times = loopedTrace(amount, until)
		case results.Poisson:
			schedule := load.Schedule{Rate: amount, Poisson: true, Seed: int(seed >> 1), Block: rule.Cap}
			trial.Times = scheduled(schedule, trial.Warmup, until)
		}
		record := predict.Serve(engine, workloadOf(*level), trial)
		if closeByRule(level, &record, rule, shape) {
			b.Seconds += summarise(level, record)
			return
		}
	}
}

func asDuration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

func scheduled(s load.Schedule, warmup, until float64) (times []float64) {
	for offset := range s.Offsets(asDuration(warmup), load.DefaultDuration) {
		if offset.Seconds() > until {
			break
		}
		times = append(times, offset.Seconds())
	}
	return times
}

// loopedTrace is always the same one, round after round.
func loopedTrace(speed, until float64) (times []float64) {
	round := traceSpan / speed
	once := arrivalTimes(speed, round, rand.New(rand.NewPCG(1, 1)))
	for from := 0.0; from < until; from += round {
		for _, at := range once {
			times = append(times, from+at)
		}
	}
	return times
}

// arrivalTimes are random, but their number is the rate's.
func arrivalTimes(rate, until float64, random *rand.Rand) []float64 {
	times := make([]float64, int(math.Ceil(rate*until-1e-6)))
	for i := range times {
		times[i] = until * random.Float64()
	}
	slices.Sort(times)
	return times
}
