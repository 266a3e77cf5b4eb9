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

// rawLevels holds raw rows by their level's ID.
type rawLevels map[string]*results.Measurement

// of returns a level's rows, and adds the level if it is new.
func (levels rawLevels) of(id string) *results.Measurement {
	if levels[id] == nil {
		levels[id] = &results.Measurement{}
	}
	return levels[id]
}

func groupByLevel(raw results.Raw) rawLevels {
	levels := rawLevels{}
	for row := range raw.Requests.All {
		levels.of(row.LevelID).Requests.Add(row)
	}
	for _, row := range raw.Gaps {
		m := levels.of(row.LevelID)
		m.Gaps = append(m.Gaps, row)
	}
	for _, row := range raw.Telemetry {
		m := levels.of(row.LevelID)
		m.Telemetry = append(m.Telemetry, row)
	}
	return levels
}

func (r *Report) checkLevels(levels []results.Level, raw results.Raw) {
	unchecked := groupByLevel(raw)
	for _, level := range levels {
		m := *unchecked.of(level.LevelID)
		m.Level = level
		r.checkLevel(m)
		delete(unchecked, level.LevelID)
	}
	for _, id := range slices.Sorted(maps.Keys(unchecked)) {
		r.problem("%s: lacks the level %s, whose raw rows are there", results.LevelsFile, id)
	}
}

// checkLevel holds a stored level to its raw rows.
func (r *Report) checkLevel(m results.Measurement) {
	level := m.Level
	load := level.Load()
	place := fmt.Sprintf("%s: %s at %v (%s)", results.LevelsFile, level.Profile, load.Amount, level.LevelID)
	if !summary.KnowsMethod(level.MethodVersion) {
		r.problem("%s: method_version is %d, %s", place, level.MethodVersion, unknownVersion)
		return
	}
	mayBeIdle := load.Kind == results.RateLoad || load.Kind == results.PeopleLoad
	if m.Requests.Len() == 0 && !mayBeIdle {
		r.problem("%s: has no rows in %s", place, results.RequestsFile)
		return
	}
	recomputed := level
	recomputed.Figures = summary.Level(m)
	recomputed.Upgrade()                         // as the stored level was, on reading
	level.Classes, recomputed.Classes = nil, nil // each is checked below, as a level
	compare(r, place, level.Figures, recomputed.Figures)
	r.checkClasses(place, m)
	if load.Kind == results.PeopleLoad {
		r.checkPausedUsers(place, m)
	} else {
		r.checkUsers(place, m)
	}
	r.checkRate(place, level)
	r.checkLengths(place, m)
	r.Levels++
}

// checkReplicas holds the setup's number of replicas to those that each level read.
func (r *Report) checkReplicas(run results.Run, levels []results.Level) {
	for _, level := range levels {
		if read := max(1, len(level.ByReplica)); read != run.ReplicaCount() {
			const differs = "%s: replicas is %d, and the level %s read %d"
			r.problem(differs, results.RunFile, run.ReplicaCount(), level.LevelID, read)
		}
	}
}

// checkUsers holds the stored number of users to the requests that were in flight.
func (r *Report) checkUsers(place string, m results.Measurement) {
	if m.Level.Users == nil || m.Level.InFlightMean == nil {
		return
	}
	users := *m.Level.Users
	peak := peakInFlight(m.Requests)
	// Users that pause or lag can be fewer in flight, but then the number does not stay at its peak.
	stayedAtPeak := *m.Level.InFlightMean > 0.98*float64(peak)
	tooFew := peak < users && stayedAtPeak
	if peak > users || tooFew {
		r.problem("%s: users is %d, and the raw rows have %d in flight", place, users, peak)
	}
}

// checkPausedUsers holds the stored number of users to their first turns, which alone have no pause.
func (r *Report) checkPausedUsers(place string, m results.Measurement) {
	firstTurns := 0
	for request := range m.Requests.All {
		if request.PauseUS == nil {
			firstTurns++
		}
	}
	users := results.OrZero(m.Level.Users)
	allHadTheirTurn := m.Level.WarmupS == nil // a set warm-up does not wait for them
	if firstTurns > users || allHadTheirTurn && firstTurns < users {
		r.problem("%s: users is %d, and the raw rows have %d", place, users, firstTurns)
	}
}

// checkRate wants the window's arrivals within two requests of what the stored rate gives.
func (r *Report) checkRate(place string, level results.Level) {
	if level.Rate == nil || level.ArrivalS == nil || level.DurationS == nil {
		return
	}
	asked, arrived := *level.Rate, *level.ArrivalS
	seconds := *level.DurationS
	if math.Abs(asked-arrived)*seconds > 2 {
		r.problem("%s: rate is %v, and the raw rows arrive at %.4g a second", place, asked, arrived)
	}
}

// checkLengths holds the stored input and output lengths, where they are fixed, to what each request asked for.
func (r *Report) checkLengths(place string, m results.Measurement) {
	level := m.Level
	input, inputIsFixed := fixedLength(level.Input)
	input = max(input, results.OrZero(level.TemplateTokens)) // no prompt is shorter than the chat template
	if level.Batch != nil {
		input *= *level.Batch
	}
	output, outputIsFixed := fixedLength(level.Output)
	for request := range m.Requests.All {
		if inputIsFixed && request.AskedInput != nil && *request.AskedInput != input {
			r.problem("%s: input is %s, and a request asked for %d tokens", place, level.Input, *request.AskedInput)
			return
		}
		if outputIsFixed && request.AskedOutput != nil && *request.AskedOutput > output {
			r.problem("%s: output is %s, and a request asked for %d tokens", place, level.Output, *request.AskedOutput)
			return
		}
	}
}

// fixedLength reads a stored length, if it is one number and not a range.
func fixedLength(stored string) (tokens int, ok bool) {
	tokens, err := strconv.Atoi(stored)
	return tokens, err == nil
}

func peakInFlight(requests results.Requests) (peak int) {
	type event struct{ at, change int }
	var events []event
	for request := range requests.All {
		events = append(events, event{at: request.SentUS, change: 1}, event{at: request.EndUS, change: -1})
	}
	// At one moment, ends come before starts.
	slices.SortFunc(events, func(a, b event) int { return cmp.Or(a.at-b.at, a.change-b.change) })
	inFlight := 0
	for _, e := range events {
		inFlight += e.change
		peak = max(peak, inFlight)
	}
	return peak
}
