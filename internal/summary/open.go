package summary

import (
	"iter"
	"math"
	"slices"

	"infercard/internal/results"
	"infercard/internal/slo"
)

// measureOpenLoop adds the figures that only a level with a rate has.
func measureOpenLoop(f *results.Figures, m results.Measurement, w window) {
	f.ArrivalS = new(float64(*f.Requests) / w.seconds())
	f.SendLagP99MS = sendLag(m.Requests.All).P99
	measureBacklog(f, m.Requests.All, w)
	if limits, err := slo.Parse(m.Level.GoodputSLO); err == nil {
		f.GoodputS = new(goodput(m.Requests.All, limits, w))
	}
}

// sendLag is how long after they were due the window's requests were sent.
func sendLag(requests iter.Seq[results.Request]) results.Latency {
	var lags []float64
	for r := range requests {
		if r.Phase == results.InWindow && r.Outcome != results.Dropped {
			lags = append(lags, millis(r.SentUS-r.ScheduledUS))
		}
	}
	return Latency(lags)
}

func measureBacklog(f *results.Figures, requests iter.Seq[results.Request], w window) {
	first := inFlight(requests, w.third(0))
	middle := inFlight(requests, w.third(1))
	last := inFlight(requests, w.third(2))
	f.Backlog = &last

	growth := last - first
	keptGrowing := first < middle && middle < last
	// Random arrivals alone move a backlog of n by about its square root, and a handful show no trend.
	noise := 2*math.Sqrt(first+1) + 1
	enoughRequests := *f.Requests >= fewestPerThird
	f.BacklogGrowth = new(0.0)
	if enoughRequests && keptGrowing && growth > noise {
		f.BacklogGrowth = &growth
	}
}

// goodput is the requests a second that met the limits.
func goodput(requests iter.Seq[results.Request], limits slo.SLO, w window) float64 {
	good := 0
	for r := range requests {
		if timed(r) && meets(r, limits.Of(r.Class)) {
			good++
		}
	}
	return float64(good) / w.seconds()
}

// meets holds one request to each limit, whatever its percentile. Its TPOT stands for its gaps.
func meets(r results.Request, limits slo.SLO) bool {
	var figures results.Figures
	measureLatency(&figures, slices.Values([]results.Request{r}))
	figures.ITL = figures.TPOT
	return !slices.ContainsFunc(limits, func(limit slo.Limit) bool { return results.OrZero(limit.Used(figures)) > 1 })
}
