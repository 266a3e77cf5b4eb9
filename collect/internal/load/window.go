package load

import (
	"math"
	"sync/atomic"
	"time"

	"infercard/internal/results"
	"infercard/internal/summary"
)

// never stands for a bound that is not set.
const never = math.MaxInt

type windowLength struct {
	least time.Duration
	// stretches makes the window last twice the median end-to-end time, where that is longer.
	stretches bool
	// round, if set, is the length of a trace that is replayed again and again from roundsFrom.
	round      time.Duration
	roundsFrom int
}

// endless stands for the length of a window that an Ending has yet to close.
const endless = 1000 * time.Hour

// A window is the measured span of a level, in microseconds from its time zero.
// Its bounds are always known before they are reached, so that a chunk is placed
// the moment it arrives. Reading them takes no lock; changing them takes the recorder's.
type window struct {
	startUS, endUS atomic.Int64
	length         windowLength
	// usual is the length that it has, unless it is open-ended.
	usual       time.Duration
	isOpenEnded bool
	// e2e holds the end-to-end times so far, and slow counts those that are over half the least length.
	e2e  []float64
	slow int
}

func newWindow() *window {
	w := &window{}
	w.setBounds(never, never)
	return w
}

func (w *window) start() int { return int(w.startUS.Load()) }

func (w *window) end() int { return int(w.endUS.Load()) }

// setBounds stores the end first, so that whoever sees the start sees the end too.
func (w *window) setBounds(start, end int) {
	w.endUS.Store(int64(end))
	w.startUS.Store(int64(start))
}

func (w *window) isSet() bool { return w.start() != never }

func (w *window) open(at int) {
	w.setUsual(at, w.length.least)
	w.stretch()
}

func (w *window) setUsual(start int, usual time.Duration) {
	w.usual = usual
	if w.isOpenEnded {
		usual = endless
	}
	w.setBounds(start, start+micros(usual))
}

func (w *window) close(at int) {
	w.isOpenEnded = false
	w.length.stretches = false
	w.setBounds(w.start(), at)
}

func (w *window) sinceStart(at int) time.Duration {
	return time.Duration(at-w.start()) * time.Microsecond
}

// nextEnd is the earliest at which the window may close: now, or with a round of a trace.
// It also gives the share of the first round that is over.
func (w *window) nextEnd(now int) (end int, replayed float64) {
	if w.length.round == 0 {
		return now + 1, 1
	}
	since := time.Duration(now-w.length.roundsFrom) * time.Microsecond
	rounds := since/w.length.round + 1
	return w.length.roundsFrom + micros(rounds*w.length.round), min(1, float64(since)/float64(w.length.round))
}

// phase places a request by when it was due.
func (w *window) phase(due int) string {
	switch {
	case due < w.start():
		return results.WarmUp
	case due < w.end():
		return results.InWindow
	}
	return results.Tail
}

// holds reports whether a chunk that arrived then counts towards throughput.
func (w *window) holds(arrived int) bool {
	return w.start() < arrived && arrived <= w.end()
}

// observe hears of a request that was served, and ended now.
func (w *window) observe(now, e2e int) {
	if !w.length.stretches || w.isSet() && w.sinceStart(now) >= w.usual {
		return
	}
	w.e2e = append(w.e2e, float64(e2e))
	if 2*e2e > micros(w.length.least) {
		w.slow++
	}
	if w.isSet() {
		w.stretch()
	}
}

func (w *window) stretch() {
	// Unless half of the requests are slow, the median is too short to matter, and the sort is saved.
	if w.slow == 0 || 2*w.slow < len(w.e2e) {
		return
	}
	median := *summary.Median(w.e2e)
	w.setUsual(w.start(), max(w.usual, time.Duration(2*median)*time.Microsecond))
}

func micros(d time.Duration) int { return int(d / time.Microsecond) }
