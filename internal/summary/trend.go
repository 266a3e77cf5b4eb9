package summary

import (
	"iter"
	"slices"

	"infercard/internal/results"
)

// fewestPerThird is how many requests a third of the window needs for its median to show a trend.
const fewestPerThird = 10

// third is the window's first, middle or last third, for 0, 1 or 2.
func (w window) third(i int) window {
	return window{
		start: w.start + i*w.micros()/3,
		end:   w.start + (i+1)*w.micros()/3,
	}
}

// latencyClimb is how much median TTFT or TPOT, whichever is more, kept rising from third to third.
// It is nil where a third has too few requests to tell.
func latencyClimb(requests iter.Seq[results.Request], w window) *float64 {
	var ttft, tpot [3]float64
	for i := range 3 {
		due := dueInside(requests, w.third(i))
		if due.Len() < fewestPerThird {
			return nil
		}
		var figures results.Figures
		measureLatency(&figures, due.All)
		ttft[i] = results.OrZero(figures.TTFT.P50)
		tpot[i] = results.OrZero(figures.TPOT.P50)
	}
	return new(max(0, smallerRelativeStep(ttft), smallerRelativeStep(tpot)))
}

// climbOfFew is latencyClimb for thirds of only a few requests. Their medians could rise by chance,
// so it counts only where each third's slowest request is faster than the next one's fastest.
func climbOfFew(requests iter.Seq[results.Request], w window) *float64 {
	const fewest = 2
	var ttft, tpot [3][]float64
	for i := range 3 {
		for r := range dueInside(requests, w.third(i)).All {
			ttft[i] = append(ttft[i], millis(*r.FirstUS-r.ScheduledUS))
			ms, _ := TimePerToken(r)
			tpot[i] = append(tpot[i], ms)
		}
		if len(ttft[i]) < fewest {
			return nil
		}
	}
	climb := 0.0
	for _, thirds := range [][3][]float64{ttft, tpot} {
		areApart := slices.Max(thirds[0]) < slices.Min(thirds[1]) && slices.Max(thirds[1]) < slices.Min(thirds[2])
		if areApart {
			medians := [3]float64{*Median(thirds[0]), *Median(thirds[1]), *Median(thirds[2])}
			climb = max(climb, smallerRelativeStep(medians))
		}
	}
	return &climb
}

// dueInside collects the timed requests that were due inside the window.
func dueInside(requests iter.Seq[results.Request], w window) *results.Requests {
	var due results.Requests
	for r := range requests {
		if timed(r) && w.start <= r.ScheduledUS && r.ScheduledUS < w.end {
			due.Add(r)
		}
	}
	return &due
}

// smallerRelativeStep is the smaller of the two steps between thirds, as a share. It is zero if a third has no figure.
func smallerRelativeStep(thirds [3]float64) float64 {
	first := thirds[0]
	middle := thirds[1]
	last := thirds[2]
	if min(first, middle, last) <= 0 {
		return 0
	}
	return min(middle/first, last/middle) - 1
}

// kvUseClimb is the smaller of the two steps by which the KV cache's mean use rose from third to third.
func kvUseClimb(kvUse series, w window) *float64 {
	first := kvUse.inside(w.third(0)).mean()
	middle := kvUse.inside(w.third(1)).mean()
	last := kvUse.inside(w.third(2)).mean()
	if first == nil || middle == nil || last == nil {
		return nil
	}
	smallerStep := min(*middle-*first, *last-*middle)
	return new(max(0, smallerStep))
}
