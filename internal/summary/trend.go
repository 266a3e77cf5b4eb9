package summary

import (
	"iter"
	"math"
	"slices"

	"infercard/internal/results"
	"infercard/internal/slo"
)

// fewestPerThird is how many requests a third of the window needs for its median to show a trend.
const fewestPerThird = 10

func (w window) third(i int) window {
	length := w.end - w.start
	return window{w.start + i*length/3, w.start + (i+1)*length/3}
}

// inFlight is the mean number of requests that were due and had not ended.
func inFlight(requests iter.Seq[results.Request], w window) float64 {
	busy := 0
	for r := range requests {
		busy += max(0, min(r.EndUS, w.end)-max(r.ScheduledUS, w.start))
	}
	return float64(busy) / float64(max(1, w.end-w.start))
}

// latencyClimb is the smaller of the two steps by which TTFT or TPOT rose from third to third.
func latencyClimb(requests iter.Seq[results.Request], w window) *float64 {
	var thirds [3]results.Figures
	for i := range thirds {
		var own results.Requests
		for r := range requests {
			if timed(r) && w.third(i).start <= r.ScheduledUS && r.ScheduledUS < w.third(i).end {
				own.Add(r)
			}
		}
		if own.Len() < fewestPerThird {
			return nil
		}
		measureLatency(&thirds[i], own.All)
	}
	climb := func(a, b, c *float64) float64 {
		if min(results.OrZero(a), results.OrZero(b), results.OrZero(c)) <= 0 {
			return 0
		}
		return min(*b / *a, *c / *b) - 1
	}
	return new(max(0, climb(thirds[0].TTFT.P50, thirds[1].TTFT.P50, thirds[2].TTFT.P50), climb(thirds[0].TPOT.P50, thirds[1].TPOT.P50, thirds[2].TPOT.P50)))
}

func measureOpenLoop(f *results.Figures, m results.Measurement, w window) {
	f.ArrivalS = new(float64(*f.Requests) / w.seconds())
	var lags []float64
	for r := range m.Requests.All {
		if r.Phase == results.InWindow && r.Outcome != results.Dropped {
			lags = append(lags, millis(r.SentUS-r.ScheduledUS))
		}
	}
	f.SendLagP99MS = Latency(lags).P99

	// Random arrivals alone move a backlog of n by about its square root, and a handful show no trend.
	first, middle, last := inFlight(m.Requests.All, w.third(0)), inFlight(m.Requests.All, w.third(1)), inFlight(m.Requests.All, w.third(2))
	f.Backlog, f.BacklogGrowth = &last, new(0.0)
	if *f.Requests >= fewestPerThird && first < middle && middle < last && last-first > 2*math.Sqrt(first+1)+1 {
		*f.BacklogGrowth = last - first
	}
	if limits, err := slo.Parse(m.Level.GoodputSLO); err == nil {
		good := 0.0
		for r := range m.Requests.All {
			if timed(r) && meets(r, limits) {
				good++
			}
		}
		f.GoodputS = new(good / w.seconds())
	}
}

// meets holds one request to each limit, whatever its percentile. Its TPOT stands for its gaps.
func meets(r results.Request, limits slo.SLO) bool {
	var own results.Figures
	measureLatency(&own, slices.Values([]results.Request{r}))
	own.ITL = own.TPOT
	verdict, _ := limits.Judge(own)
	return verdict != slo.Fail
}
