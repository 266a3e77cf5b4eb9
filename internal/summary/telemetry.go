package summary

import (
	"slices"

	"infercard/internal/results"
)

// A series is one gauge or counter through a level, in order of time.
type series []reading

type reading struct {
	at    int
	value float64
}

func seriesOf(rows []results.Telemetry, name string) (s series) {
	column := results.ColumnNamed[results.Telemetry](name)
	for i := range rows {
		if value := column.Number(&rows[i]); value != nil {
			s = append(s, reading{rows[i].AtUS, *value})
		}
	}
	return s
}

func (s series) inside(w window) series {
	return slices.DeleteFunc(slices.Clone(s), func(r reading) bool { return r.at < w.start || r.at > w.end })
}

func (s series) mean() *float64 {
	var m mean
	for _, r := range s {
		m.add(r.value)
	}
	return m.value()
}

func (s series) peak() (highest *float64) {
	for _, r := range s {
		if highest == nil || r.value > *highest {
			highest = new(r.value)
		}
	}
	return highest
}

// at interpolates between the readings on both sides of a moment.
func (s series) at(us int) (value float64, ok bool) {
	for i, after := range s {
		if after.at == us {
			return after.value, true
		}
		if after.at > us && i > 0 && s[i-1].at < us {
			before := s[i-1]
			return before.value + (after.value-before.value)*float64(us-before.at)/float64(after.at-before.at), true
		}
	}
	return 0, false
}

// wasReset reports whether a counter fell.
func (s series) wasReset() bool {
	for i := 1; i < len(s); i++ {
		if s[i].value < s[i-1].value {
			return true
		}
	}
	return false
}

// rise is a counter's growth over the window, or nil if the readings do not span it.
func (s series) rise(w window) *float64 {
	first, ok1 := s.at(w.start)
	last, ok2 := s.at(w.end)
	if !ok1 || !ok2 || s.wasReset() {
		return nil
	}
	return new(last - first)
}

// riseSince is a counter's growth from its last reading before a moment to the level's end.
// Servers count some events late, such as a preemption only when its victim resumes.
func (s series) riseSince(us int) *float64 {
	if len(s) < 2 || s.wasReset() {
		return nil
	}
	from := s[0]
	for _, r := range s {
		if r.at <= us {
			from = r
		}
	}
	return new(s[len(s)-1].value - from.value)
}

// watts prefers the energy counter. An exporter that collects seldom may not span
// the window, and then the counter's slope inside it serves, or else the power gauge.
func watts(rows []results.Telemetry, w window) *float64 {
	energy := seriesOf(rows, "energy_j")
	if inside := energy.inside(w); energy.rise(w) == nil && len(inside) >= 2 && 2*(inside[len(inside)-1].at-inside[0].at) >= w.end-w.start {
		w = window{inside[0].at, inside[len(inside)-1].at}
	}
	if joules := energy.rise(w); joules != nil && *joules > 0 {
		return new(*joules / w.seconds())
	}
	return seriesOf(rows, "watts").inside(w).mean()
}

func measureTelemetry(f *results.Figures, rows []results.Telemetry, w window) {
	gauge := func(name string) series { return seriesOf(rows, name).inside(w) }
	f.Watts, f.GPUUtilMean, f.GPUMemoryMiBMax = watts(rows, w), gauge("gpu_util").mean(), gauge("gpu_memory_mib").peak()
	f.ThrottledShare, f.ClientLagMS = gauge("throttled").mean(), gauge("client_lag_ms").mean()

	running, waiting, kv := gauge("running"), gauge("waiting"), gauge("kv_use")
	f.RunningMean, f.RunningMax, f.WaitingMean, f.WaitingMax = running.mean(), running.peak(), waiting.mean(), waiting.peak()
	f.KVUseMean, f.KVUseMax = kv.mean(), kv.peak()
	if a, b, c := kv.inside(w.third(0)).mean(), kv.inside(w.third(1)).mean(), kv.inside(w.third(2)).mean(); a != nil && b != nil && c != nil {
		f.KVUseClimb = new(max(0, min(*b-*a, *c-*b)))
	}
	f.Preemptions = seriesOf(rows, "preemptions").riseSince(w.start)
	hits, total := seriesOf(rows, "cache_hits").riseSince(w.start), seriesOf(rows, "cache_lookups").riseSince(w.start)
	if hits != nil && results.OrZero(total) > 0 {
		f.CacheHitRate = new(*hits / *total)
	}
}
