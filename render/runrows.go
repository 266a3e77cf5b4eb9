package render

import (
	"slices"

	"infercard/internal/board"
	"infercard/internal/card"
	"infercard/internal/judge"
	"infercard/internal/predict"
	"infercard/internal/results"
)

// setupID is in every table.
type setupID struct {
	ID string `json:"setup_id" doc:"The setup's id. Runs of one model, precision, hardware, engine and settings share it."`
}

// origin is added to rows, so that a reader can tell a simulated or unfinished one without its run.
type origin struct {
	Source    string `json:"source" doc:"The run's source: measured, imported or simulated."`
	RunStatus string `json:"run_status" doc:"The run's status: complete, unfinished or failed."`
	// Unverified is of the row, and not of its whole run.
	Unverified bool `json:"unverified" doc:"The row is imported, or check cannot confirm it from the run's own files."`
	Setup      setupID
}

func originOf(run results.Run, setup setupID, unverified bool) origin {
	isImported := run.Source == results.Imported
	return origin{Source: run.Source, RunStatus: run.Status, Unverified: isImported || unverified, Setup: setup}
}

type runRow struct {
	results.Run
	SetupID setupID
}

type levelRow struct {
	judge.Level
	Origin     origin
	Lengths    statedLengths
	Superseded bool `json:"superseded" doc:"A retry or a fuller measurement of the same load took this one's place, so no card or board rests on it."`
}

// A classRow's figures have a prefix, so that it joins its level by the ids alone.
type classRow struct {
	RunID   string      `json:"run_id" doc:"The run that the row belongs to."`
	LevelID string      `json:"level_id" doc:"The level that the row belongs to."`
	Class   judge.Class `json:"class"`
	Setup   setupID
}

// statedLengths are those of a protocol as numbers, since its text may hold a range.
type statedLengths struct {
	Input      *float64 `json:"input_length" unit:"tokens" doc:"The column input as a number: the mean that it states."`
	Output     *float64 `json:"output_length" unit:"tokens" doc:"The same for output."`
	FirstInput *float64 `json:"first_input_length" unit:"tokens" doc:"The same for first_input."`
	TurnInput  *float64 `json:"turn_input_length" unit:"tokens" doc:"The same for turn_input."`
	Turns      *float64 `json:"conversation_length" unit:"turns" doc:"The same for turns."`
}

func lengthsOf(p results.Protocol) statedLengths {
	mean := func(stated string) *float64 { return nullIfZero(predict.MeanLength(stated)) }
	return statedLengths{
		Input:      mean(p.Input),
		Output:     mean(p.Output),
		FirstInput: mean(p.FirstInput),
		TurnInput:  mean(p.TurnInput),
		Turns:      mean(p.Turns),
	}
}

func nullIfZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

type scoreRow struct {
	judge.Score
	Origin origin
}

// runRows is what one run adds to the data tables.
type runRows struct {
	parts     []tablePart
	standings []*standing
	downloads []download
}

// A runTabulator makes the rows of one run.
type runTabulator struct {
	card   card.Card
	digest *board.Digest
	setup  setupID
	// These two run beside the digest's results and scores. ofRun is for rows that belong to neither.
	ofResults, ofScores []*standing
	ofRun               *standing
}

func newRunRows(c card.Card, digest *board.Digest, levels []judge.Level) runRows {
	t := runTabulator{card: c, digest: digest, setup: setupID{c.Run.ID()}}
	t.ofRun = &standing{key: resultKey{runID: c.Run.RunID}}
	for _, result := range digest.Results {
		alone := board.Board{Workload: result.Workload, Name: result.Name}
		t.ofResults = append(t.ofResults, &standing{BoardID: alone.ID(), key: keyOfResult(digest, result)})
	}
	for _, score := range digest.Scores {
		row := board.TaskRow{Digest: digest, Score: score}
		t.ofScores = append(t.ofScores, &standing{BoardID: row.BoardID(), key: keyOfScore(row)})
	}
	run := newTablePart(runsTable, []runRow{{Run: c.Run, SetupID: t.setup}}, []any{t.ofRun})
	levelRows, classRows := t.levelsAndClasses(levels)
	return runRows{
		parts:     []tablePart{run, t.capacity(), levelRows, classRows, t.scores()},
		standings: slices.Concat(t.ofResults, t.ofScores, []*standing{t.ofRun}),
	}
}

func (t runTabulator) standingOf(p judge.Profile, batch *int) *standing {
	for i, result := range t.digest.Results {
		isOfProfile := result.Name == p.Name && result.Status == p.Status && result.Protocol == p.Protocol
		if isOfProfile && result.Batch == results.OrZero(batch) {
			return t.ofResults[i]
		}
	}
	return t.ofRun
}

func (t runTabulator) capacity() tablePart {
	from := originOf(t.card.Run, t.setup, t.card.Unverified.Levels)
	var rows []capacityRow
	var standings []any
	for _, profile := range t.card.Rated() {
		rows = append(rows, newCapacityRow(t.card.Run.RunID, profile, from))
		standings = append(standings, t.standingOf(profile, profile.Batch))
	}
	return newTablePart(capacityTable, rows, standings)
}

func (t runTabulator) levelsAndClasses(levels []judge.Level) (tablePart, tablePart) {
	from := originOf(t.card.Run, t.setup, t.card.Unverified.Levels)
	profiles := t.card.Measured()
	rows := make([]levelRow, len(levels))
	standings := make([]any, len(levels))
	var classes []classRow
	var classStandings []any
	var stated statedLengths
	for i, level := range levels {
		if i == 0 || level.Protocol != levels[i-1].Protocol {
			stated = lengthsOf(level.Protocol)
		}
		profile := profileOf(level, profiles)
		rows[i] = levelRow{Level: level, Origin: from, Lengths: stated, Superseded: !restsOn(profile, level)}
		standings[i] = t.standingOf(profile, level.Batch)
		for _, class := range level.Classes {
			row := classRow{RunID: level.RunID, LevelID: level.LevelID, Class: class, Setup: t.setup}
			classes = append(classes, row)
			classStandings = append(classStandings, standings[i])
		}
	}
	return newTablePart(levelsTable, rows, standings), newTablePart(classesTable, classes, classStandings)
}

// profileOf is empty for a level that is in none of the profiles, which must have levels.
func profileOf(level judge.Level, profiles []judge.Profile) judge.Profile {
	for _, p := range profiles {
		note := results.ProfileNote{Name: p.Name, Protocol: p.Protocol, Window: p.Levels[0].Window}
		if note.Covers(level.Level) {
			return p
		}
	}
	return judge.Profile{}
}

func restsOn(p judge.Profile, level judge.Level) bool {
	for i := range p.Levels {
		if p.Levels[i].Merges(level.LevelID) {
			return true
		}
	}
	return false
}

// scores gives every metric and subject of a task the standing of its headline.
func (t runTabulator) scores() tablePart {
	var rows []scoreRow
	var standings []any
	for _, score := range t.card.Scores {
		from := originOf(t.card.Run, t.setup, t.card.Unverified.HasTask(score.Task))
		rows = append(rows, scoreRow{Score: score, Origin: from})
		ofTask := t.ofRun
		if i := slices.IndexFunc(t.ofScores, func(s *standing) bool { return s.key.task == score.Task }); i >= 0 {
			ofTask = t.ofScores[i]
		}
		standings = append(standings, ofTask)
	}
	return newTablePart(scoresTable, rows, standings)
}
