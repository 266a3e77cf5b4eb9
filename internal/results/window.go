package results

// The least that the automatic rules give a level.
const (
	automaticSeconds = 60
	automaticBurst   = 50
)

// Fullness is the window's share of the automatic one, and at most 1. Below that, it makes a quick trial.
func (w Window) Fullness() float64 {
	switch {
	case w.DurationS != nil:
		return min(1, *w.DurationS/automaticSeconds)
	case w.BurstRequests != nil:
		return min(1, float64(*w.BurstRequests)/automaticBurst)
	}
	return 1
}
