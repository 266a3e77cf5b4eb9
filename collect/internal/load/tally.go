package load

import (
	"sync/atomic"
	"time"

	"infercard/internal/results"
	"infercard/internal/summary"
)

// A counter counts one limit's samples. Gaps are counted on the timed path, so it takes no lock.
type counter struct {
	delay            string
	nearUS, limitUS  int
	seen, near, late atomic.Int64
}

func (c *counter) add(us int) {
	c.seen.Add(1)
	if us > c.nearUS {
		c.near.Add(1)
	}
	if us > c.limitUS {
		c.late.Add(1)
	}
}

// A watch holds what a level's EarlyEnd needs. The recorder's lock guards all but its counters.
type watch struct {
	rule     EarlyEnd
	counters []*counter
	// gaps are those of the counters that are for the time between tokens.
	gaps          []*counter
	ended, failed int
	stopped       string
	shortened     bool
}

// EndEarlyBy gives the level a rule. Call it before Measure.
func (r *Recorder) EndEarlyBy(rule EarlyEnd) {
	w := &r.watch
	w.rule = rule
	for _, limit := range rule.Limits {
		c := &counter{delay: limit.Delay(), nearUS: micros(rule.NearFrom(limit)), limitUS: micros(limit.Max)}
		if c.delay == "itl" && rule.TPOTForGaps {
			c.delay = "tpot"
		}
		if c.delay == "itl" {
			w.gaps = append(w.gaps, c)
		}
		w.counters = append(w.counters, c)
	}
}

// count hears of a request of the window that has ended.
func (w *watch) count(row results.Request) {
	w.ended++
	if row.HasFailed() {
		w.failed++
	}
	if row.Outcome != results.OK {
		return
	}
	for _, c := range w.counters {
		switch c.delay {
		case "ttft":
			c.add(*row.FirstUS - row.ScheduledUS)
		case "e2e":
			c.add(*row.LastUS - row.ScheduledUS)
		case "tpot":
			if ms, known := summary.TimePerToken(row); known {
				c.add(int(1000 * ms))
			}
		}
	}
}

// tally adds the requests in flight: one that still waits past a limit is already late.
func (r *Recorder) tally(now int) Tally {
	w := &r.watch
	t := Tally{
		Elapsed: time.Duration(now-r.window.start()) * time.Microsecond,
		Length:  time.Duration(r.window.end()-r.window.start()) * time.Microsecond,
		Started: w.ended,
		Failed:  w.failed,
	}
	for _, c := range w.counters {
		t.Counts = append(t.Counts, Count{Seen: int(c.seen.Load()), Near: int(c.near.Load()), Late: int(c.late.Load())})
	}
	for _, p := range r.pending {
		if !p.active || !p.isSent.Load() || r.window.phase(p.dueUS) != results.InWindow {
			continue
		}
		t.Started++
		for i, c := range w.counters {
			p.addTo(&t.Counts[i], c, now)
		}
	}
	return t
}

func (p *pending) addTo(count *Count, c *counter, now int) {
	if c.delay != "ttft" && c.delay != "e2e" {
		return
	}
	waited := now - p.dueUS
	first := int(p.firstUS.Load())
	isKnown := c.delay == "ttft" && first > 0
	if isKnown {
		waited = first - p.dueUS
	}
	if isKnown || waited > c.nearUS {
		count.Seen++
	}
	if waited > c.nearUS {
		count.Near++
	}
	if waited > c.limitUS {
		count.Late++
	}
}

// endEarlyIfDue closes the window now, if the rule says so.
func (r *Recorder) endEarlyIfDue() {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := r.now()
	if r.window.phase(now) != results.InWindow || r.watch.shortened {
		return
	}
	t := r.tally(now)
	r.watch.stopped = r.watch.rule.Stop(t)
	r.watch.shortened = r.watch.stopped == "" && r.watch.rule.Shorten(t)
	if r.watch.stopped != "" || r.watch.shortened {
		r.window.length.stretches = false
		r.window.setBounds(r.window.start(), now+1)
	}
}
