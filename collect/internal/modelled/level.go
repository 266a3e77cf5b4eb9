package modelled

import (
	"cmp"
	"container/heap"
	"math"
	"math/rand/v2"
	"time"

	"infercard/collect/internal/load"
	"infercard/collect/internal/search"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/summary"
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

	chance *rand.Rand
}

// Search runs a search to its end, under the default SLO. It returns the level at capacity, or a zero one.
func (b *Bench) Search(picker search.Search) (atCapacity results.Level) {
	picker.Ladder = search.Ladder{Search: true, Kind: results.LoadKindOf(b.Arrivals)}
	picker.Limits = slo.Default()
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
		guessed := search.RequestTimeAt(choice.Load, measured).Seconds()
		requestTime := cmp.Or(guessed, b.Server.start(b.Random).serve(0).last)
		repeat := uint64(0)
		for _, level := range levels {
			if level.Load().Amount == choice.Load {
				repeat++
			}
		}
		b.chance = rand.New(rand.NewPCG(b.Seed, repeat))
		levels = append(levels, b.measure(choice.Load, requestTime, rule))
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

type window struct{ start, end float64 }

func (w window) holds(moment float64) bool { return w.start <= moment && moment < w.end }

func (b *Bench) measure(amount, requestTime float64, rule load.EarlyEnd) results.Level {
	level := results.Level{Protocol: results.Protocol{Arrivals: b.Arrivals}}
	cycle := requestTime
	var requests []request
	var w window
	switch b.Arrivals {
	case results.Timed:
		level.Speed = &amount
		w = window{end: traceSpan / amount}
		rule.TraceRequests = traceSpan
		requests = b.offer(amount, w.end, rand.New(rand.NewPCG(1, 1)))
	case results.Poisson:
		level.Rate = &amount
		w = window{start: requestTime, end: requestTime + 60}
		requests = b.offer(amount, w.end, b.chance)
		rule.Rate = amount
	case results.Paused:
		level.Users = new(int(amount))
		level.PauseMeanS = new(float64(meanPause))
		cycle += meanPause
		requests, w = b.loop(int(amount), cycle, meanPause, max(60, cycle*max(3, 8/amount)))
	default:
		level.Users = new(int(amount))
		requests, w = b.loop(int(amount), cycle, 0, 60)
	}
	level.WindowStartUS = new(int(1e6 * w.start))
	rule.Cycle = asDuration(cycle)
	if rule.Limits != nil {
		w.end = endEarly(&level, requests, w, rule)
	}
	b.Seconds += summarise(&level, requests, w)
	return level
}

func asDuration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

func (b *Bench) offer(rate, until float64, random *rand.Rand) (requests []request) {
	arrivals := make(moments, int(math.Ceil(rate*until-1e-6)))
	for i := range arrivals {
		arrivals[i] = until * random.Float64()
	}
	heap.Init(&arrivals)
	server := b.Server.start(b.Random)
	for len(arrivals) > 0 {
		requests = append(requests, server.serve(heap.Pop(&arrivals).(float64)))
	}
	return requests
}

func (b *Bench) loop(users int, spread, pause, length float64) (requests []request, w window) {
	var due moments
	for user := range users {
		due = append(due, spread*float64(user)/float64(users))
	}
	server := b.Server.start(b.Random)
	w.start = spread
	for due[0] < w.start+length {
		r := server.serve(heap.Pop(&due).(float64))
		requests = append(requests, r)
		if len(requests) == 1 || pause > 0 && len(requests) <= users { // people wait for everyone's first turn
			w.start = max(w.start, r.last)
		}
		heap.Push(&due, max(r.last, spread)+pause*b.chance.ExpFloat64())
	}
	w.end = w.start + length
	return requests, w
}

// endEarly shows the rule what it would see at each tick, and returns when the window closes.
func endEarly(level *results.Level, requests []request, w window, rule load.EarlyEnd) (end float64) {
	tick := load.TickLength.Seconds()
	ticks := int((w.end - w.start) / tick)
	// news holds what becomes known during each tick. Its last place is for what comes too late.
	news := make([]load.Tally, ticks+1)
	for i := range news {
		news[i].Counts = make([]load.Count, len(rule.Limits))
	}
	at := func(moment float64) *load.Tally { return &news[min(ticks, int((moment-w.start)/tick))] }
	for _, r := range requests {
		if !w.holds(r.due) {
			continue
		}
		at(r.due).Started++
		for i, limit := range rule.Limits {
			near, late := rule.NearFrom(limit).Seconds(), limit.Max.Seconds()
			value, samples := r.first-r.due, 1
			knownAt := func(threshold float64) float64 { return r.due + min(value, threshold) }
			if limit.Delay() == "itl" {
				value, samples = r.gap(), replyTokens-1
				knownAt = func(float64) float64 { return (r.first + r.last) / 2 }
			}
			at(knownAt(near)).Counts[i].Seen += samples
			if value > near {
				at(knownAt(near)).Counts[i].Near += samples
			}
			if value > late {
				at(knownAt(late)).Counts[i].Late += samples
			}
		}
	}

	tally := load.Tally{Length: asDuration(w.end - w.start), Counts: make([]load.Count, len(rule.Limits))}
	for _, added := range news[:ticks] {
		tally.Elapsed += load.TickLength
		tally.Started += added.Started
		for i, count := range added.Counts {
			tally.Counts[i].Seen += count.Seen
			tally.Counts[i].Near += count.Near
			tally.Counts[i].Late += count.Late
		}
		level.Stopped = rule.Stop(tally)
		if level.Stopped == "" && rule.Shorten(tally) {
			level.Shortened = new(true)
		}
		if !level.IsWhole() {
			return w.start + tally.Elapsed.Seconds()
		}
	}
	return w.end
}

// summarise fills in the figures, and returns when the level is over.
func summarise(level *results.Level, requests []request, w window) (over float64) {
	seenUntil := math.Inf(1)
	if level.Stopped != "" {
		seenUntil = w.end
	}
	over = w.end
	var ttft, gaps, e2e []float64
	served := 0.0
	for _, r := range requests {
		served += max(0, min(r.last, w.end)-max(r.first, w.start)) / (r.last - r.first)
		if !w.holds(r.due) {
			continue
		}
		over = max(over, min(r.last, seenUntil))
		ttft = append(ttft, 1000*(min(r.first, seenUntil)-r.due))
		e2e = append(e2e, 1000*(min(r.last, seenUntil)-r.due))
		if r.first < seenUntil {
			gaps = append(gaps, 1000*r.gap())
		}
	}
	seconds := w.end - w.start
	level.Requests = new(len(ttft))
	level.Failed = new(0)
	level.TTFT = summary.Latency(ttft)
	level.ITL = summary.Latency(gaps)
	level.E2E = summary.Latency(e2e)
	level.RequestS = new(served / seconds)
	level.OutputTokS = new(replyTokens * served / seconds)
	if level.LoadKind().Open {
		level.ArrivalS = new(float64(len(ttft)) / seconds)
	}
	return over
}
