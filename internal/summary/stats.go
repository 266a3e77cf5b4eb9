// Package summary turns raw rows into level and score rows. It is pure, so
// that anyone can recompute a published figure from the published rows.
package summary

import (
	"math"
	"slices"

	"infercard/internal/results"
)

// MethodVersion names the measuring rules. It rises when a figure's definition changes.
const MethodVersion = 3

// KnowsMethod reports whether this build can recompute, and so reuse, a level of that method version.
func KnowsMethod(version int) bool { return 1 <= version && version <= MethodVersion }

// percentile interpolates linearly between ranks, as NumPy does by default.
func percentile(n int, valueAt func(rank int) float64, p float64) float64 {
	position := p / 100 * float64(n-1)
	below := math.Floor(position)
	low := valueAt(int(below))
	if position == below {
		return low
	}
	high := valueAt(int(below) + 1)
	return low + (position-below)*(high-low)
}

func latencyByRank(n int, valueAt func(rank int) float64, total float64) results.Latency {
	if n == 0 {
		return results.Latency{}
	}
	at := func(p float64) *float64 { return new(percentile(n, valueAt, p)) }
	return results.Latency{P50: at(50), P90: at(90), P95: at(95), P99: at(99), Mean: new(total / float64(n))}
}

// Latency summarises delays given in milliseconds. It sorts them.
func Latency(ms []float64) results.Latency {
	slices.Sort(ms)
	return latencyByRank(len(ms), func(rank int) float64 { return ms[rank] }, sum(ms))
}

// Percentile is 0 for no values. It sorts them.
func Percentile(values []float64, p float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return percentile(len(values), func(rank int) float64 { return values[rank] }, p)
}

// Median returns the middle of the values, or nil if there are none. It sorts them.
func Median(values []float64) *float64 { return Latency(values).P50 }

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

// A mean accumulates values, and is nil until it has one.
type mean struct{ sum, n float64 }

func (m *mean) add(value float64) { m.addMany(value, 1) }

// addMany adds n values, given their total.
func (m *mean) addMany(total, n float64) {
	m.sum += total
	m.n += n
}

// addCount skips a count that is unknown.
func (m *mean) addCount(count *int) {
	if count != nil {
		m.add(float64(*count))
	}
}

func (m *mean) value() *float64 {
	if m.n == 0 {
		return nil
	}
	return new(m.sum / m.n)
}
