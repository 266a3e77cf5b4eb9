package modelled

import (
	"math"

	"infercard/collect/internal/load"
	"infercard/internal/predict"
	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/summary"
)

// meanGap stands for each of a reply's gaps.
func meanGap(r *predict.Request) float64 { return (r.Last - r.First) / (r.Output - 1) }

// A windowShape is in seconds. round is 0 but for a trace.
type windowShape struct {
	usual, round float64
}

// closeByRule shows the rule what it would see at each tick. It reports false if the record ends too soon.
func closeByRule(level *results.Level, record *predict.Record, rule load.Ending, shape windowShape) bool {
	tick := load.TickLength.Seconds()
	history := historyOf(*record, rule.Counted(), tick)
	for i := range history {
		now := float64(i+1) * tick
		end := now
		t := load.Tally{Usual: asDuration(shape.usual), History: history[:i+1], Replayed: 1}
		if shape.round > 0 {
			t.Replayed = min(1, now/shape.round)
			end = shape.round * (math.Floor(now/shape.round) + 1)
			t.MidRound = end-now > tick
		}
		t.Elapsed = asDuration(now)
		decision := rule.Decide(t)
		if decision.Stopped != "" {
			end = now
		}
		if decision.Closes && record.Start+end <= record.End {
			record.End = record.Start + end
			level.Stopped, level.Undecided = decision.Stopped, &decision.Undecided
			if decision.Shortened {
				level.Shortened = new(true)
			}
			return true
		}
	}
	return false
}

// historyOf gives what is known at each tick. No request fails.
func historyOf(record predict.Record, limits slo.SLO, tick float64) [][]load.Count {
	ticks := int((record.End - record.Start) / tick)
	history := make([][]load.Count, ticks+1) // the last place is for what comes too late
	for i := range history {
		history[i] = make([]load.Count, len(limits)+1)
	}
	at := func(moment float64) []load.Count { return history[min(ticks, int((moment-record.Start)/tick))] }
	for _, r := range record.Requests {
		if !record.Holds(r) {
			continue
		}
		at(r.Due)[len(limits)].Seen++
		for i, limit := range limits {
			value := r.First - r.Due
			knownAt := r.Due + min(value, limit.Max.Seconds())
			if limit.Delay() == "itl" {
				value, knownAt = meanGap(r), r.First+min(meanGap(r), limit.Max.Seconds())
			}
			at(knownAt)[i].Seen++
			if value > limit.Max.Seconds() {
				at(knownAt)[i].Late++
			}
		}
	}
	for t := 1; t < ticks; t++ {
		for i, before := range history[t-1] {
			history[t][i].Seen += before.Seen
			history[t][i].Late += before.Late
		}
	}
	return history[:ticks]
}

// summarise fills in the figures, and returns when the level is over.
func summarise(level *results.Level, record predict.Record) (over float64) {
	seenUntil := math.Inf(1)
	if level.Stopped != "" {
		seenUntil = record.End
	}
	over = record.End
	var ttft, gaps, e2e []float64
	var served, tokens float64
	for _, r := range record.Requests {
		if r.Last > 0 {
			inside := max(0, min(r.Last, record.End)-max(r.First, record.Start)) / (r.Last - r.First)
			served += inside
			tokens += inside * r.Output
		}
		if !record.Holds(r) {
			continue
		}
		over = max(over, min(r.Last, seenUntil))
		ttft = append(ttft, 1000*(min(r.First, seenUntil)-r.Due))
		e2e = append(e2e, 1000*(min(r.Last, seenUntil)-r.Due))
		if r.First < seenUntil {
			gaps = append(gaps, 1000*meanGap(r))
		}
	}
	seconds := record.End - record.Start
	level.Requests = new(len(ttft))
	level.Failed = new(0)
	level.TTFT = summary.Latency(ttft)
	level.ITL = summary.Latency(gaps)
	level.TPOT = level.ITL
	level.E2E = summary.Latency(e2e)
	level.RequestS = new(served / seconds)
	level.OutputTokS = new(tokens / seconds)
	level.WindowStartUS = new(int(1e6 * record.Start))
	level.WindowEndUS = new(int(math.Round(1e6 * record.End)))
	if level.Arrivals == results.Paused {
		level.PauseMeanS = new(float64(meanPause))
	}
	if level.LoadKind().Open {
		level.ArrivalS = new(float64(len(ttft)) / seconds)
	}
	return over
}
