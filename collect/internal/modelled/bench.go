package modelled

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"infercard/collect/internal/load"
	"infercard/collect/internal/search"
	"infercard/internal/judge"
	"infercard/internal/predict"
	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/summary"
)

// Every request has these lengths, in tokens.
const (
	promptTokens = 512
	replyTokens  = 128
)

// People pause for this mean, and a trace sends one request a second at speed 1. Both are in seconds.
const (
	meanPause = 10
	traceSpan = 600
)

// A Bench measures one server under one kind of arrivals, and keeps count of the time that that would take.
type Bench struct {
	Server   Server
	Arrivals string
	// Random gives the server's noise. Arrivals and pauses follow from Seed and the repeat, as a plan's do.
	Random  *rand.Rand
	Seed    uint64
	Seconds float64
}

// Search runs a search to its end, under the default SLO. It returns the level at capacity, or a zero one.
func (b *Bench) Search(picker search.Search) (atCapacity results.Level) {
	picker.Ladder = search.Ladder{Search: true, Kind: results.LoadKindOf(b.Arrivals)}
	picker.Limits = slo.Default()
	alone := b.timeOneRequest()
	var levels []results.Level
	for {
		measured := search.MeasuredOf(levels, picker.Limits)
		choice, more := picker.Next(measured)
		if !more {
			break
		}
		var rule load.EarlyEnd
		if !choice.Whole {
			rule = load.EarlyEnd{Limits: picker.Limits, MayShorten: !choice.FullWindow}
			rule.ShortensAnyPass = picker.Trial != nil && picker.Trial.Screens
		}
		requestTime := cmp.Or(search.RequestTimeAt(choice.Load, measured).Seconds(), alone)
		repeat := uint64(0)
		for _, level := range levels {
			if level.Load().Amount == choice.Load {
				repeat++
			}
		}
		chance := rand.New(rand.NewPCG(b.Seed, repeat))
		levels = append(levels, b.measure(choice.Load, requestTime, rule, chance))
	}
	for _, repeats := range summary.ByLoad(levels) {
		level := summary.Merge(repeats)
		if search.Verdict(level, picker.Limits) != judge.Pass {
			break
		}
		atCapacity = level
	}
	return atCapacity
}

func (b *Bench) timeOneRequest() float64 {
	one := predict.Trial{Window: 1, Times: []float64{0}}
	return predict.Serve(b.Server.forLevel(b.Random), workloadOf(levelOf(results.Poisson, 1)), one).Requests[0].Last
}

// levelOf has no figures yet. People send one turn to a conversation, so nothing is cached.
func levelOf(arrivals string, amount float64) (level results.Level) {
	level.Arrivals = arrivals
	level.Input = strconv.Itoa(promptTokens)
	level.Output = strconv.Itoa(replyTokens)
	if arrivals == results.Paused {
		level.FirstInput = level.Input
		level.TurnInput = level.Input
		level.Turns = "1"
		level.Pause = asDuration(meanPause).String()
		level.PauseMeanS = new(float64(meanPause))
	}
	level.SetLoad(results.Load{Kind: level.LoadKind(), Amount: amount})
	return level
}

func workloadOf(level results.Level) predict.Workload {
	w, _ := predict.WorkloadOf(level) // it declines a trace only for want of its times, which the trial has
	return w
}

func (b *Bench) measure(amount, requestTime float64, rule load.EarlyEnd, chance *rand.Rand) results.Level {
	trial := predict.Trial{Warmup: requestTime, Window: 60, Seed: chance.Uint64()}
	cycle := requestTime
	switch b.Arrivals {
	case results.Timed:
		trial.Warmup = 0
		trial.Window = traceSpan / amount
		trial.Times = arrivalTimes(amount, trial.Window, rand.New(rand.NewPCG(1, 1)))
		rule.TraceRequests = traceSpan
	case results.Poisson:
		trial.Times = arrivalTimes(amount, trial.Warmup+trial.Window, chance)
		rule.Rate = amount
	case results.Paused:
		cycle += meanPause
		trial.Warmup += cycle // people wait for everyone's first turn
		trial.Window = max(trial.Window, cycle*max(3, 8/amount))
	}
	trial.Spread = cycle
	rule.Cycle = asDuration(cycle)
	if stall := b.Server.Stall; stall.Seconds > 0 {
		stall.At -= b.Seconds
		trial.Disturb = stall.delay
	}

	level := levelOf(b.Arrivals, amount)
	record := predict.Serve(b.Server.forLevel(b.Random), workloadOf(level), trial)
	level.WindowStartUS = new(int(1e6 * record.Start))
	if rule.Limits != nil {
		record.End = endEarly(&level, record, rule)
	}
	b.Seconds += summarise(&level, record)
	return level
}

func asDuration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

// arrivalTimes are random, but their number is the rate's, as in collect's open loop.
func arrivalTimes(rate, until float64, random *rand.Rand) []float64 {
	times := make([]float64, int(math.Ceil(rate*until-1e-6)))
	for i := range times {
		times[i] = until * random.Float64()
	}
	slices.Sort(times)
	return times
}
