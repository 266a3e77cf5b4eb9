package modelled

import (
	"math"

	"infercard/collect/internal/load"
	"infercard/internal/predict"
	"infercard/internal/results"
	"infercard/internal/summary"
)

// meanGap stands for each of a reply's gaps.
func meanGap(r *predict.Request) float64 { return (r.Last - r.First) / (replyTokens - 1) }

// endEarly shows the rule what it would see at each tick, and returns when the window closes.
func endEarly(level *results.Level, record predict.Record, rule load.EarlyEnd) (end float64) {
	tick := load.TickLength.Seconds()
	ticks := int((record.End - record.Start) / tick)
	// news holds what becomes known during each tick. Its last place is for what comes too late.
	news := make([]load.Tally, ticks+1)
	for i := range news {
		news[i].Counts = make([]load.Count, len(rule.Limits))
	}
	at := func(moment float64) *load.Tally { return &news[min(ticks, int((moment-record.Start)/tick))] }
	for _, r := range record.Requests {
		if !record.Holds(r) {
			continue
		}
		at(r.Due).Started++
		for i, limit := range rule.Limits {
			near, late := rule.NearFrom(limit).Seconds(), limit.Max.Seconds()
			value, samples := r.First-r.Due, 1
			knownAt := func(threshold float64) float64 { return r.Due + min(value, threshold) }
			if limit.Delay() == "itl" {
				value, samples = meanGap(r), replyTokens-1
				knownAt = func(float64) float64 { return (r.First + r.Last) / 2 }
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

	tally := load.Tally{Length: asDuration(record.End - record.Start), Counts: make([]load.Count, len(rule.Limits))}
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
			return record.Start + tally.Elapsed.Seconds()
		}
	}
	return record.End
}

// summarise fills in the figures, and returns when the level is over.
func summarise(level *results.Level, record predict.Record) (over float64) {
	seenUntil := math.Inf(1)
	if level.Stopped != "" {
		seenUntil = record.End
	}
	over = record.End
	var ttft, gaps, e2e []float64
	served := 0.0
	for _, r := range record.Requests {
		if r.Last > 0 {
			served += max(0, min(r.Last, record.End)-max(r.First, record.Start)) / (r.Last - r.First)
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
	level.E2E = summary.Latency(e2e)
	level.RequestS = new(served / seconds)
	level.OutputTokS = new(replyTokens * served / seconds)
	if level.LoadKind().Open {
		level.ArrivalS = new(float64(len(ttft)) / seconds)
	}
	return over
}
