package load

import (
	"math"
	"sync/atomic"
	"time"

	"infercard/internal/results"
	"infercard/internal/summary"
)

const (
	// DefaultDuration is the shortest automatic window.
	DefaultDuration = 60 * time.Second
	never           = math.MaxInt64
)

// A window is the measured span of a level, in microseconds from its time zero.
// Its bounds are always known before they are reached, so that a chunk is placed
// the moment it arrives. Reading them takes no lock; changing them takes the level's.
type window struct {
	start, end atomic.Int64
	length     time.Duration
	// stretches makes it last twice the median end-to-end time, where that is longer.
	stretches bool
	e2e       []float64
	slow      int // how many of those are over half the length
}

func (w *window) open(at int) {
	w.end.Store(int64(at + micros(w.length)))
	w.start.Store(int64(at))
	w.stretch()
}

func (w *window) isOpen() bool { return w.start.Load() != never }

func (w *window) phase(sent int) string {
	switch {
	case int64(sent) < w.start.Load():
		return results.WarmUp
	case int64(sent) < w.end.Load():
		return results.InWindow
	}
	return results.Tail
}

func (w *window) holds(arrived int) bool {
	return w.start.Load() < int64(arrived) && int64(arrived) <= w.end.Load()
}

// observe hears of a request that was served, and ended now.
func (w *window) observe(now, e2e int) {
	if !w.stretches || int64(now) >= w.end.Load() {
		return
	}
	w.e2e = append(w.e2e, float64(e2e))
	if 2*e2e > micros(w.length) {
		w.slow++
	}
	if w.isOpen() {
		w.stretch()
	}
}

func (w *window) stretch() {
	if w.slow > 0 && 2*w.slow >= len(w.e2e) { // else the median is short, and not worth a sort
		w.end.Store(max(w.end.Load(), w.start.Load()+int64(2**summary.Median(w.e2e))))
	}
}

func micros(d time.Duration) int { return int(d / time.Microsecond) }
