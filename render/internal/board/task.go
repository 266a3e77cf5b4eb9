package board

import (
	"cmp"
	"slices"

	"infercard/internal/card"
	"infercard/internal/results"
)

// A Task ranks setups on one task, put and scored in one way.
type Task struct {
	// Score is one of the rows', for what they share.
	card.Score
	Simulated bool
	// Rows are in order of rank.
	Rows []TaskRow

	bySetup, byWeights map[string]int
}

// A TaskRow is a setup's newest whole score.
type TaskRow struct {
	*Run
	Score card.Score
	Rank  int
	Tied  bool
}

// Whole is false for a score that may not be ranked with others.
func (r TaskRow) Whole() bool { return !r.Score.IsPartial && !r.Score.IsIncomplete }

// Tasks makes a table of each task. Scores within one another's standard errors are tied.
func Tasks(runs []*Run) (tasks []Task) {
	type protocol struct {
		task, metric string
		results.TaskProtocol
		simulated bool
	}
	var all []TaskRow
	for _, run := range runs {
		for _, score := range run.Scores {
			all = append(all, TaskRow{Run: run, Score: score})
		}
	}
	for _, like := range groupBy(all, func(r TaskRow) protocol {
		return protocol{r.Score.Task, r.Score.Metric, r.Score.TaskProtocol, r.Run.Run.Source == results.Simulated}
	}) {
		tasks = append(tasks, newTask(like))
	}
	slices.SortStableFunc(tasks, func(a, b Task) int { return cmp.Or(falseFirst(a.Simulated, b.Simulated), len(b.Rows)-len(a.Rows)) })
	return tasks
}

func newTask(all []TaskRow) Task {
	t := Task{Score: all[0].Score, Simulated: all[0].Run.Run.Source == results.Simulated, bySetup: map[string]int{}, byWeights: map[string]int{}}
	best := func(history []TaskRow) TaskRow {
		return preferred(history, func(r TaskRow) (bool, *Run) { return r.Whole(), r.Run })
	}
	var rows []TaskRow
	var merits []Merit
	for _, history := range groupBy(all, func(r TaskRow) string { return r.Setup }) {
		row := best(history)
		score, stderr := *row.Score.Score.Score, results.OrZero(row.Score.Stderr)
		rows, merits = append(rows, row), append(merits, Merit{row.Whole(), score, score - stderr, score + stderr})
	}
	order, ranks, tied := Rank(merits)
	for position, i := range order {
		rows[i].Rank, rows[i].Tied, t.bySetup[rows[i].Setup] = ranks[i], tied[i], position
		t.Rows = append(t.Rows, rows[i])
	}
	// What is cited is the newest score, and not the highest.
	for _, alike := range groupBy(rows, func(r TaskRow) string { return r.weights }) {
		if cited := best(alike); cited.Run.Run.Precision != "" {
			t.byWeights[cited.weights] = t.bySetup[cited.Setup]
		}
	}
	return t
}

// For returns a setup's own score, or else that of the same model and precision in another setup.
func (t Task) For(run *Run) (row TaskRow, cited, found bool) {
	if t.Simulated != (run.Run.Source == results.Simulated) {
		return row, false, false
	}
	if i, own := t.bySetup[run.Setup]; own {
		return t.Rows[i], false, true
	}
	if i, other := t.byWeights[run.weights]; other {
		return t.Rows[i], true, true
	}
	return row, false, false
}
