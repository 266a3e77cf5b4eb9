package load

import (
	"time"
)

// Status is a level's progress.
type Status struct {
	Phase        string
	Done, Failed int
	// Left is roughly how long the level will go on, or 0 where that is not known.
	Left time.Duration
}

// Status may be called while Measure runs.
func (r *Run) Status() Status {
	r.mu.Lock()
	defer r.mu.Unlock()
	elapsed := time.Since(r.origin)
	status := Status{Phase: r.window.phase(micros(elapsed)), Done: r.requests.Len(), Failed: r.failed}
	switch left, open := r.untilClose(); {
	case open:
		status.Left = max(0, left+r.level.Spread)
	case r.level.Burst == 0:
		status.Left = max(0, r.level.Spread-elapsed) + r.window.length + r.level.Spread
	case status.Done > 0:
		status.Left = elapsed * time.Duration(r.level.Burst-status.Done) / time.Duration(status.Done)
	}
	return status
}
