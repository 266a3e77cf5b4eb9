package card

import (
	"cmp"
	"strings"

	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
)

// CapacityName says what Capacity counts.
func (p Profile) CapacityName() string { return strings.ToLower(p.LoadKind().Capacity) }

// Headlines give the capacity at each batch size. Conditions follows each.
func (p Profile) Headlines() (lines []Fact) {
	if p.IsCalibration() {
		return nil
	}
	kind := p.LoadKind()
	for _, series := range p.Series {
		line := Fact{Label: kind.Headline, Value: series.Capacity.WithSign(kind) + p.predicted}
		if kind == results.SpeedLoad && series.Capacity.Known {
			line.Value = "holds " + strings.TrimSuffix(line.Value, kind.Sign) + " " + kind.Unit
		}
		if series.Batch() > 0 {
			line.Label += " at batch " + figure.Count(series.Batch())
		}
		lines = append(lines, line)
	}
	return lines
}

// Conditions are the words that follow a capacity.
func (p Profile) Conditions() string {
	var memory string
	if p.MemoryLimit != nil {
		memory = "memory limit " + figure.Count(*p.MemoryLimit)
		if !p.LoadKind().SetsInFlight {
			memory += " in flight"
		}
	}
	within := "within SLO (" + judge.DescribeSLO(p.Limits) + ")"
	return figure.Join(" · ", within, memory, p.StartLabel(), p.reuseAtCapacity(), p.Likely())
}

// Likely gives the range of a measured capacity that is printed as one number. Bounds speak for themselves.
func (p Profile) Likely() string {
	kind := p.LoadKind()
	open := p.Best.Range(kind)
	isOneNumber := len(p.Series) == 1 && p.Best.Capacity.IsExact(kind.Step)
	if p.predicted != "" || !isOneNumber || open == nil || open[0] == open[1] {
		return ""
	}
	return "likely " + span("", *open)
}

// StartLabel is that of the profile's protocol.
func (p Profile) StartLabel() string { return StartLabel(p.Protocol) }

// StartLabel names the start, the pause or the arrivals, on which the tail of TTFT depends.
func StartLabel(p results.Protocol) string {
	rule, pausesAreRecorded := strings.CutPrefix(p.Pause, "recorded")
	switch {
	case pausesAreRecorded:
		return "recorded pauses" + rule
	case p.Arrivals == results.Paused:
		return "mean pause " + p.Pause
	case p.Arrivals == results.Timed:
		return "recorded times"
	case p.LoadKind().Open:
		return p.Arrivals + " arrivals"
	}
	return cmp.Or(p.Start, "unknown") + " start"
}
