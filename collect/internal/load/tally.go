package load

import (
	"sync/atomic"
	"time"

	"infercard/internal/results"
	"infercard/internal/summary"
)

// A counter counts one limit's samples. Gaps are counted on the timed path, so it takes no lock.
type counter struct {
	class, delay string
	limitUS      int
	seen, late   atomic.Int64
}

func (c *counter) add(us int) {
	c.seen.Add(1)
	if us > c.limitUS {
		c.late.Add(1)
	}
}

// A watch holds what a level's Ending needs. The recorder's lock guards all but its counters.
type watch struct {
	rule     Ending
	counters []*counter
	// gaps are those of the counters that are for the time between tokens, by class.
	gaps map[string][]*counter
	// requests counts those of each class that have ended. The late ones are the failures.
	requests map[string]Count
	history  [][]Count
	decision Decision
}

// EndBy gives the level a rule, in place of a set length. Call it before Measure.
func (r *Recorder) EndBy(rule Ending) {
	w := &r.watch
	w.rule = rule
	w.gaps = map[string][]*counter{}
	w.requests = map[string]Count{}
	r.window.isOpenEnded = rule.Limits != nil
	for _, limit := range rule.Counted() {
		c := &counter{class: limit.Class(), delay: limit.Delay(), limitUS: micros(limit.Max)}
		if c.delay == "itl" && rule.TPOTForGaps {
			c.delay = "tpot"
		}
		if c.delay == "itl" {
			w.gaps[c.class] = append(w.gaps[c.class], c)
		}
		w.counters = append(w.counters, c)
	}
}

// count hears of a request of the window that has ended.
func (w *watch) count(row results.Request) {
	if w.rule.Limits == nil {
		return
	}
	requests := w.requests[row.Class]
	requests.Seen++
	if row.HasFailed() {
		requests.Late++
	}
	w.requests[row.Class] = requests
	if row.Outcome != results.OK {
		return
	}
	for _, c := range w.counters {
		if c.class != row.Class {
			continue
		}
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

// counts adds the requests in flight: one that still waits past a limit is already late.
func (r *Recorder) counts(now int) (counts []Count) {
	w := &r.watch
	for _, c := range w.counters {
		counts = append(counts, Count{Seen: int(c.seen.Load()), Late: int(c.late.Load())})
	}
	inFlight := map[string]int{}
	for _, p := range r.pending {
		if !p.active || !p.isSent.Load() || r.window.phase(p.dueUS) != results.InWindow {
			continue
		}
		inFlight[p.class]++
		for i, c := range w.counters {
			p.addTo(&counts[i], c, now)
		}
	}
	for _, class := range w.rule.Limits.Classes() {
		requests := w.requests[class]
		requests.Seen += inFlight[class]
		counts = append(counts, requests)
	}
	return counts
}

func (p *pending) addTo(count *Count, c *counter, now int) {
	if c.class != p.class || c.delay != "ttft" && c.delay != "e2e" {
		return
	}
	waited := now - p.dueUS
	first := int(p.firstUS.Load())
	isKnown := c.delay == "ttft" && first > 0
	if isKnown {
		waited = first - p.dueUS
	}
	if isKnown || waited > c.limitUS {
		count.Seen++
	}
	if waited > c.limitUS {
		count.Late++
	}
}

// endIfDue closes the window, if the rule says so.
func (r *Recorder) endIfDue() {
	r.mu.Lock()
	defer r.mu.Unlock()
	now, w := r.now(), &r.watch
	if !r.window.isOpenEnded || r.window.phase(now) != results.InWindow {
		return
	}
	w.history = append(w.history, r.counts(now))
	end, replayed := r.window.nextEnd(now)
	isNear := end-now <= micros(TickLength)
	t := Tally{Elapsed: r.window.sinceStart(now), Usual: r.window.usual, History: w.history, Replayed: replayed}
	t.MidRound = !isNear
	if isNear {
		t.Elapsed = r.window.sinceStart(end)
	}
	w.decision = w.rule.Decide(t)
	if !w.decision.Closes {
		return
	}
	if w.decision.Stopped != "" {
		end = now + 1
	}
	r.window.close(end)
}

// expectedLength is that of a pass.
func (r *Recorder) expectedLength() time.Duration {
	if r.watch.rule.PassAfter == 0 {
		return time.Duration(shortestShare * float64(r.window.usual))
	}
	return max(r.window.usual, r.watch.rule.PassAfter)
}
