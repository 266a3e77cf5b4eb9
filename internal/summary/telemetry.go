package summary

import "infercard/internal/results"

// A series is one gauge or counter through a level, in order of time.
type series []reading

type reading struct {
	at    int
	value float64
}

func seriesOf(rows []results.Telemetry, pick func(results.Telemetry) *float64) (s series) {
	for _, row := range rows {
		if value := pick(row); value != nil {
			s = append(s, reading{row.AtUS, *value})
		}
	}
	return s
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

// rise is a counter's growth over the window. It is nil if the readings do not
// span the window, or if the counter fell, which means that it was reset.
func (s series) rise(w window) *float64 {
	for i := 1; i < len(s); i++ {
		if s[i].value < s[i-1].value {
			return nil
		}
	}
	first, ok1 := s.at(w.start)
	last, ok2 := s.at(w.end)
	if !ok1 || !ok2 {
		return nil
	}
	return new(last - first)
}

func measureTelemetry(f *results.Figures, rows []results.Telemetry, w window) {
	joules := seriesOf(rows, func(t results.Telemetry) *float64 { return t.EnergyJ }).rise(w)
	if joules != nil && *joules > 0 {
		f.Watts = new(*joules / w.seconds())
	}
}
