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

// seriesOf is of the whole server, and so leaves out the rows of one replica or exporter.
func seriesOf(rows []results.Telemetry, name string) (s series) {
	column := results.ColumnNamed[results.Telemetry](name)
	for i := range rows {
		isWhole := rows[i].Replica == nil && rows[i].Exporter == nil
		if value := column.Number(&rows[i]); value != nil && isWhole {
			s = append(s, reading{at: rows[i].AtUS, value: *value})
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

// valueAt interpolates between the readings on both sides of a moment.
func (s series) valueAt(us int) (value float64, ok bool) {
	for i, after := range s {
		if after.at == us {
			return after.value, true
		}
		if i == 0 {
			continue
		}
		before := s[i-1]
		if before.at < us && us < after.at {
			change := after.value - before.value
			elapsed := float64(us - before.at)
			interval := float64(after.at - before.at)
			return before.value + change*elapsed/interval, true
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

// growthOver is a counter's growth over the window, or nil if the readings do not span it.
func (s series) growthOver(w window) *float64 {
	atStart, hasStart := s.valueAt(w.start)
	atEnd, hasEnd := s.valueAt(w.end)
	if !hasStart || !hasEnd || s.wasReset() {
		return nil
	}
	return new(atEnd - atStart)
}

// growthSince is a counter's growth from its last reading before a moment to the level's end.
// Servers count some events late: a preemption, for one, only when the request resumes.
func (s series) growthSince(us int) *float64 {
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

// watts prefers the energy counter to the power gauge.
func watts(rows []results.Telemetry, w window) *float64 {
	energy := seriesOf(rows, "energy_j")
	w = energyWindow(energy, w)
	if joules := energy.growthOver(w); joules != nil && *joules > 0 {
		return new(*joules / w.seconds())
	}
	return seriesOf(rows, "watts").inside(w).mean()
}

// energyWindow is the window to measure power over. The readings of an exporter that collects seldom may
// not span the level's window. The part that they do span then serves, if it is at least half.
func energyWindow(energy series, w window) window {
	inside := energy.inside(w)
	if energy.growthOver(w) != nil || len(inside) < 2 {
		return w
	}
	spanned := window{start: inside[0].at, end: inside[len(inside)-1].at}
	if 2*spanned.micros() < w.micros() {
		return w
	}
	return spanned
}

// gpuReadings takes the rows of one machine's GPUs.
func gpuReadings(rows []results.Telemetry, w window) results.Readings {
	gauge := func(name string) series { return seriesOf(rows, name).inside(w) }
	return results.Readings{
		Watts:           watts(rows, w),
		GPUUtilMean:     gauge("gpu_util").mean(),
		GPUMemoryMiBMax: gauge("gpu_memory_mib").peak(),
		ThrottledShare:  gauge("throttled").mean(),
	}
}

func measureTelemetry(f *results.Figures, m results.Measurement, w window) {
	rows := m.Telemetry
	f.Readings = gpuReadings(rows, w)
	if exporters := splitByExporter(rows); len(exporters) > 0 {
		f.Readings = joinExporters(exporters, w)
	}
	f.ClientLagMS = seriesOf(rows, "client_lag_ms").inside(w).mean()

	f.CacheBlock = seriesOf(rows, "cache_block_tokens").peak()
	f.MetricsCoverage = metricsCoverage(m)
	if RestartedReplica(rows) > 0 {
		f.MetricsCoverage = new(0.0)
	}
	f.ByReplica = measureReplicas(rows, w)
	if !f.MetricsMislead() {
		measureEngine(&f.Readings, rows, w)
		return
	}
	for i, replica := range f.ByReplica {
		f.ByReplica[i] = results.Replica{Number: replica.Number}
	}
}

// measureEngine takes the rows of one replica, or of all as one.
func measureEngine(f *results.Readings, rows []results.Telemetry, w window) {
	gauge := func(name string) series { return seriesOf(rows, name).inside(w) }
	running := gauge("running")
	f.RunningMean = running.mean()
	f.RunningMax = running.peak()
	waiting := gauge("waiting")
	f.WaitingMean = waiting.mean()
	f.WaitingMax = waiting.peak()
	kvUse := gauge("kv_use")
	f.KVUseMean = kvUse.mean()
	f.KVUseMax = kvUse.peak()

	counter := func(name string) *float64 { return seriesOf(rows, name).growthSince(w.start) }
	f.Preemptions = counter("preemptions")
	hits := counter("cache_hits")
	lookups := counter("cache_lookups")
	if hits != nil && results.OrZero(lookups) > 0 {
		f.CacheHitRate = new(*hits / *lookups)
	}
}
