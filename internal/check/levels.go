package check

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"infercard/internal/results"
	"infercard/internal/summary"
)

func (r *Report) checkLevels(levels []results.Level, raw results.Raw) {
	byLevel := map[string]*results.Measurement{}
	of := func(id string) *results.Measurement {
		if byLevel[id] == nil {
			byLevel[id] = &results.Measurement{}
		}
		return byLevel[id]
	}
	for row := range raw.Requests.All {
		of(row.LevelID).Requests.Add(row)
	}
	for _, row := range raw.Gaps {
		of(row.LevelID).Gaps = append(of(row.LevelID).Gaps, row)
	}
	for _, row := range raw.Telemetry {
		of(row.LevelID).Telemetry = append(of(row.LevelID).Telemetry, row)
	}
	for _, level := range levels {
		m := *of(level.LevelID)
		delete(byLevel, level.LevelID)
		place := fmt.Sprintf("%s: %s at %v (%s)", results.LevelsFile, level.Profile, summary.LoadOf(level).Amount(), level.LevelID)
		if m.Level = level; level.MethodVersion != summary.MethodVersion {
			r.unverified("levels of method version %d, where this build has %d", level.MethodVersion, summary.MethodVersion)
		} else if m.Requests.Len() == 0 && level.Rate == nil {
			r.problem("%s: has no rows in %s", place, results.RequestsFile)
		} else {
			compare(r, place, level.Figures, summary.Level(m))
			r.checkLoad(place, m)
			r.Levels++
		}
	}
	for _, id := range slices.Sorted(maps.Keys(byLevel)) {
		r.problem("%s: lacks the level %s, whose raw rows are there", results.LevelsFile, id)
	}
}

// checkLoad holds the columns that say what was asked to the requests that were sent.
func (r *Report) checkLoad(place string, m results.Measurement) {
	level := m.Level
	if level.Users != nil && level.InFlightMean != nil {
		// Users that pause or lag can be fewer in flight, but then the number wavers.
		if peak := peakInFlight(m.Requests); peak > *level.Users || peak < *level.Users && *level.InFlightMean > 0.98*float64(peak) {
			r.problem("%s: users is %d, and the raw rows have %d in flight", place, *level.Users, peak)
		}
	}
	if level.Rate != nil && level.ArrivalS != nil && level.DurationS != nil && math.Abs(*level.Rate-*level.ArrivalS)**level.DurationS > 2 {
		r.problem("%s: rate is %v, and the raw rows arrive at %.4g a second", place, *level.Rate, *level.ArrivalS)
	}
	input, inputErr := strconv.Atoi(level.Input)
	output, outputErr := strconv.Atoi(level.Output)
	input = max(input, results.OrZero(level.TemplateTokens)) * *cmp.Or(level.Batch, new(1))
	for request := range m.Requests.All {
		if inputErr == nil && request.AskedInput != nil && *request.AskedInput != input {
			r.problem("%s: input is %s, and a request asked for %d tokens", place, level.Input, *request.AskedInput)
			return
		}
		if outputErr == nil && request.AskedOutput != nil && *request.AskedOutput > output {
			r.problem("%s: output is %s, and a request asked for %d tokens", place, level.Output, *request.AskedOutput)
			return
		}
	}
}

func peakInFlight(requests results.Requests) (peak int) {
	type event struct{ at, change int }
	var events []event
	for request := range requests.All {
		events = append(events, event{request.SentUS, 1}, event{request.EndUS, -1})
	}
	slices.SortFunc(events, func(a, b event) int { return cmp.Or(a.at-b.at, a.change-b.change) })
	inFlight := 0
	for _, e := range events {
		inFlight += e.change
		peak = max(peak, inFlight)
	}
	return peak
}
