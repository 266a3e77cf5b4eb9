package predict

import (
	"cmp"
	"slices"

	"infercard/internal/results"
	"infercard/internal/summary"
)

// How many requests are sent to the model: few for the thousands of tries of a fit, and more for an answer.
const (
	requestsToFit     = 120
	requestsToPredict = 2000
)

// An outcome is a record's samples, in milliseconds.
type outcome struct {
	Record
	// ended has the requests that count, in the order of ttft and e2e until those are sorted.
	ended           []*Request
	ttft, tpot, e2e []float64
	tokS, requestS  float64
}

// outcomeOf serves a workload for about so many requests.
func outcomeOf(e Engine, w Workload, requests float64) outcome {
	o := outcome{Record: Serve(e, w, w.trial(e, requests))}
	var endedTokens float64
	for _, r := range o.Requests {
		if !o.Holds(r) || r.Last == 0 || w.Seconds > 0 && r.Last > o.End {
			continue
		}
		endedTokens += r.Output
		o.add(r, 1000*(r.First-r.Due), 1000*(r.Last-r.Due))
	}
	o.tokS = o.Tokens / (o.End - o.Start)
	if w.Seconds > 0 {
		o.tokS = endedTokens / w.Seconds
	}
	o.requestS = o.tokS / w.output.mean
	if w.classes != nil && endedTokens > 0 { // people's shares are not those of their requests
		o.requestS = o.tokS * float64(len(o.ended)) / endedTokens
	}
	return o
}

func (o *outcome) add(r *Request, ttft, e2e float64) {
	o.ended = append(o.ended, r)
	o.ttft = append(o.ttft, ttft)
	o.e2e = append(o.e2e, e2e)
	if r.Output > 1 {
		o.tpot = append(o.tpot, (e2e-ttft)/(r.Output-1))
	}
}

// trial lets the load settle, and then lasts for about so many requests, and for two at least from each user.
func (w Workload) trial(e Engine, requests float64) Trial {
	if w.Seconds > 0 {
		return Trial{Window: w.Seconds}
	}
	if w.Load.Kind.Open {
		reply := e.timeAtRate(w)
		return Trial{Warmup: 2 * reply, Window: max(requests/w.Load.Amount, reply)}
	}
	cycle := e.cycle(w, w.Load.Amount)
	if w.pause > 0 {
		cycle = e.cycle(w, 1) + w.pause
	}
	return Trial{Warmup: 2 * cycle, Window: cycle * max(2, w.turns.mean/2, requests/w.Load.Amount)}
}

// cycle is about the time from one request of a user to the next, for users who never pause.
func (e *Engine) cycle(w Workload, users float64) float64 {
	running := max(1, min(users, e.Slots, e.KVTokens/(w.meanContext()-w.shared)))
	step := e.stepTime(running, 0, 0) + e.PerKVToken*running*w.meanContext()
	reading := e.stepTime(0, w.input.mean, w.input.mean*w.meanPrompt()/2)
	ofOthers := (running - 1) * max(0, reading-e.Floor)
	return users / running * (e.Delay + reading + ofOthers + step*w.output.mean)
}

// timeAtRate is about the time that a request takes in an open loop, or at least while its backlog builds.
func (e *Engine) timeAtRate(w Workload) float64 {
	const rounds, mostInFlight = 4, 600
	seconds := e.cycle(w, 1)
	for range rounds {
		seconds = e.cycle(w, min(max(1, w.Load.Amount*seconds), mostInFlight))
	}
	return seconds
}

// A family is a kind of figure whose predictions err alike.
type family int

const (
	waits family = iota
	paces
	throughputs
	families
)

// A gauge is one figure of a level.
type gauge struct {
	column string
	family family
	of     func(*outcome) float64
}

func mean(samples []float64) (total float64) {
	for _, sample := range samples {
		total += sample / float64(len(samples))
	}
	return total
}

// gapAt is the time between tokens below which this share of them lie.
func (o *outcome) gapAt(share float64) float64 {
	slices.SortFunc(o.Gaps, func(a, b Gap) int { return cmp.Compare(a.Seconds, b.Seconds) })
	var all, below float64
	for _, gap := range o.Gaps {
		all += gap.Count
	}
	for _, gap := range o.Gaps {
		below += gap.Count
		if below > 0 && below >= share*all {
			return 1000 * gap.Seconds
		}
	}
	return 0
}

// choices lists what a fit can go by. Of each row it takes the first that a level has.
var choices = [][]gauge{
	{
		{"ttft_mean_ms", waits, func(o *outcome) float64 { return mean(o.ttft) }},
		{"ttft_p50_ms", waits, func(o *outcome) float64 { return summary.Percentile(o.ttft, 50) }},
		{"ttft_p95_ms", waits, func(o *outcome) float64 { return summary.Percentile(o.ttft, 95) }},
		{"ttft_p90_ms", waits, func(o *outcome) float64 { return summary.Percentile(o.ttft, 90) }},
	},
	{{"ttft_p99_ms", waits, func(o *outcome) float64 { return summary.Percentile(o.ttft, 99) }}},
	{
		{"tpot_mean_ms", paces, func(o *outcome) float64 { return mean(o.tpot) }},
		{"tpot_p50_ms", paces, func(o *outcome) float64 { return summary.Percentile(o.tpot, 50) }},
		{"tpot_p95_ms", paces, func(o *outcome) float64 { return summary.Percentile(o.tpot, 95) }},
		{"tpot_p99_ms", paces, func(o *outcome) float64 { return summary.Percentile(o.tpot, 99) }},
	},
	{{"itl_p50_ms", paces, func(o *outcome) float64 { return o.gapAt(0.5) }}},
	{{"output_tok_s", throughputs, func(o *outcome) float64 { return o.tokS }}},
}

// corrected multiplies every wait by one factor, and every time between tokens by another.
func (o outcome) corrected(w Workload, ofWaits, ofPaces float64) outcome {
	before := mean(o.e2e) + 1000*w.pause
	for i := range o.e2e {
		o.e2e[i] = ofWaits*o.ttft[i] + ofPaces*(o.e2e[i]-o.ttft[i])
		o.ttft[i] *= ofWaits
	}
	for i := range o.tpot {
		o.tpot[i] *= ofPaces
	}
	for i := range o.Gaps {
		o.Gaps[i].Seconds *= ofPaces
	}
	if !w.Load.Kind.Open && len(o.e2e) > 0 { // users who wait longer send less
		faster := before / (mean(o.e2e) + 1000*w.pause)
		o.tokS *= faster
		o.requestS *= faster
	}
	return o
}

// figures gives a level's columns, as collect would have measured them.
func (o *outcome) figures(w Workload) results.Figures {
	inOrder := *o
	inOrder.ttft, inOrder.e2e = slices.Clone(o.ttft), slices.Clone(o.e2e)
	f := o.served(w)
	if w.Load.Kind.Open {
		o.addBacklog(&f, w)
	}
	if w.classes != nil {
		inOrder.addClasses(&f, w)
	}
	return f
}

// served gives the delays and the throughput.
func (o *outcome) served(w Workload) results.Figures {
	f := results.Figures{
		Failed:           new(0),
		TTFT:             summary.Latency(o.ttft),
		TPOT:             summary.Latency(o.tpot),
		E2E:              summary.Latency(o.e2e),
		OutputTokS:       &o.tokS,
		RequestS:         &o.requestS,
		InputTokS:        new(o.requestS * w.meanPrompt()),
		InFlightMean:     new(o.requestS * mean(o.e2e) / 1000),
		InputTokensMean:  new(w.meanPrompt()),
		OutputTokensMean: &w.output.mean,
	}
	if len(o.tpot) > 0 {
		f.ITL = results.Latency{P50: new(o.gapAt(0.5)), P90: new(o.gapAt(0.9)), P95: new(o.gapAt(0.95))}
		f.ITL.P99, f.ITL.Mean = new(o.gapAt(0.99)), f.TPOT.Mean
	}
	return f
}

// addBacklog gives the arrivals as the rate that was asked for, and so takes their luck out of what was served.
func (o *outcome) addBacklog(f *results.Figures, w Workload) {
	var arrived, atStart, atEnd float64
	for _, r := range o.Requests {
		isOpenAt := func(at float64) bool { return r.Due <= at && (r.Last == 0 || r.Last > at) }
		if o.Holds(r) {
			arrived++
		}
		if isOpenAt(o.Start) {
			atStart++
		}
		if isOpenAt(o.End) {
			atEnd++
		}
	}
	f.ArrivalS = &w.Load.Amount
	f.BacklogGrowth = new(max(0, atEnd-atStart))
	luck := arrived / (o.End - o.Start) / w.Load.Amount
	for _, served := range []*float64{f.OutputTokS, f.RequestS, f.InputTokS, f.InFlightMean} {
		*served /= luck
	}
}
