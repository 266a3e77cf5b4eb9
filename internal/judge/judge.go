// Package judge decides every verdict, capacity, cost and rank. Each output asks here. It is pure.
//
// A reader can change the SLO and prices in the browser, so theme/static/judge.js repeats the rules of
// Point, Entry and Rank, on the same input. The vector tests in render hold the two to the same answers.
package judge

import (
	"slices"

	"infercard/internal/drift"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// Judged is a run on some terms.
type Judged struct {
	// Run holds the price and SLO that it was judged by.
	Run      results.Run
	Profiles []Profile
	Scores   []Score
	// Greedy holds the replies of the run's drift task.
	Greedy []drift.Prompt
	// Unverified is what of a measured run no check can confirm.
	Unverified Unverified
}

// New judges a run on the given terms.
func New(stored results.Stored, terms Terms) Judged {
	stored = withSpeculation(stored)
	j := Judged{Run: terms.apply(stored.Run), Unverified: unverifiedOf(stored)}
	var levels []results.Level // a profile copies those that it keeps
	for _, note := range profileNotes(stored) {
		levels = levels[:0]
		for i := range stored.Levels {
			if note.Covers(stored.Levels[i]) {
				levels = append(levels, stored.Levels[i])
			}
		}
		limits := terms.limits(stored.Run, note.Name, note.Protocol, note.SLO)
		j.Profiles = append(j.Profiles, newProfile(j.Run, note, limits, levels))
	}
	for _, score := range stored.Scores {
		judged := NewScore(score)
		judged.USD = taskCost(j.Run, score)
		j.Scores = append(j.Scores, judged)
		if score.IsBy(results.DriftScorer) {
			j.Greedy = drift.Prompts(score, stored.Greedy)
		}
	}
	return j
}

// Levels judges every stored level alone, where a profile merges repeats.
func Levels(stored results.Stored, terms Terms) []Level {
	stored = withSpeculation(stored)
	run := terms.apply(stored.Run)
	levels := make([]Level, len(stored.Levels))
	for i, level := range stored.Levels {
		note, _ := noteCovering(run.Profiles, level)
		limits := terms.limits(stored.Run, level.Profile, level.Protocol, note.SLO)
		levels[i] = NewLevel(stored.Levels[i:i+1], limits, PriceOf(run))
	}
	return levels
}

// noteCovering returns the first note that covers the level, or else an empty one.
func noteCovering(notes []results.ProfileNote, level results.Level) (results.ProfileNote, bool) {
	for _, note := range notes {
		if note.Covers(level) {
			return note, true
		}
	}
	return results.ProfileNote{}, false
}

// profileNotes adds notes for the levels of any profile that the run does not list.
// A calibration is listed once, and gives way to a note for each of its pairs of lengths.
func profileNotes(stored results.Stored) []results.ProfileNote {
	listed := map[string]bool{}
	for _, note := range stored.Run.Profiles {
		listed[note.Name] = true
	}
	notes := slices.Clone(stored.Run.Profiles)
	for _, level := range stored.Levels {
		if listed[level.Profile] {
			continue
		}
		if _, covered := noteCovering(notes, level); covered {
			continue
		}
		note := results.ProfileNote{Status: stored.Run.Status}
		if i := slices.IndexFunc(stored.Run.Profiles, isWholeCalibration); i >= 0 && level.IsCalibration() {
			note = stored.Run.Profiles[i]
			notes = slices.DeleteFunc(notes, isWholeCalibration)
		}
		note.Name, note.Protocol, note.Window = level.Profile, level.Protocol, level.Window
		notes = append(notes, note)
	}
	return notes
}

func isWholeCalibration(note results.ProfileNote) bool {
	return note.Name == results.Calibration && note.Protocol.IsCalibration()
}

// Rated lists the profiles that may have a capacity, a rank and a comparison: all but a calibration's.
func (j Judged) Rated() []Profile {
	return slices.DeleteFunc(slices.Clone(j.Profiles), Profile.IsCalibration)
}

// StandIns are the figures that would take the profile's limits. It has none where its own SLO can judge it.
func (j Judged) StandIns(p Profile) slo.StandIns {
	if p.Best.Capacity.Known || len(p.Levels) == 0 {
		return slo.StandIns{}
	}
	return slo.StandInsAmong(KnownFigures([]Entry{j.Entry(p, p.Best)}))
}

// HasCalibration reports whether some levels were measured to predict from.
func (j Judged) HasCalibration() bool {
	return slices.ContainsFunc(j.Measured(), Profile.IsCalibration)
}

// Measured lists the profiles that have levels.
func (j Judged) Measured() []Profile {
	return slices.DeleteFunc(slices.Clone(j.Profiles), func(p Profile) bool { return len(p.Levels) == 0 })
}

// DriftKey is equal for runs whose greedy replies are to the same prompts. It is empty for a run with none.
func (j Judged) DriftKey() string {
	i := slices.IndexFunc(j.Scores, func(s Score) bool { return s.IsBy(results.DriftScorer) })
	if i < 0 || len(j.Greedy) == 0 {
		return ""
	}
	return j.Scores[i].Prompt
}
