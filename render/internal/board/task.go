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

	// These index Rows.
	bySetup, byWeights map[string]int
}

// A TaskRow is a setup's newest whole score.
type TaskRow struct {
	*Digest
	Score card.Score
	Rank  int
	Tied  bool
}

// Whole is false for a score that may not be ranked with others.
func (r TaskRow) Whole() bool { return !r.Score.IsPartial && !r.Score.IsIncomplete }

func (r TaskRow) isComplete() bool { return r.Whole() }

func (r TaskRow) estimate() estimate {
	score := *r.Score.Score.Score
	stderr := results.OrZero(r.Score.Stderr)
	return estimate{rankable: r.Whole(), value: score, low: score - stderr, high: score + stderr}
}

// A taskKey is what scores must share to be ranked together.
type taskKey struct {
	task, metric string
	protocol     results.TaskProtocol
	simulated    bool
}

func (r TaskRow) key() taskKey {
	return taskKey{
		task:      r.Score.Task,
		metric:    r.Score.Metric,
		protocol:  r.Score.TaskProtocol,
		simulated: r.isSimulated(),
	}
}

// Tasks makes a table of each task. Scores within one another's standard errors are tied.
func Tasks(runs []*Digest) (tasks []Task) {
	var all []TaskRow
	for _, run := range runs {
		for _, score := range run.Scores {
			all = append(all, TaskRow{Digest: run, Score: score})
		}
	}
	for _, rows := range groupBy(all, TaskRow.key) {
		tasks = append(tasks, newTask(rows))
	}
	slices.SortStableFunc(tasks, func(a, b Task) int {
		realFirst := falseFirst(a.Simulated, b.Simulated)
		fullerFirst := len(b.Rows) - len(a.Rows)
		return cmp.Or(realFirst, fullerFirst)
	})
	return tasks
}

func newTask(all []TaskRow) Task {
	t := Task{
		Score:     all[0].Score,
		Simulated: all[0].isSimulated(),
		bySetup:   map[string]int{},
		byWeights: map[string]int{},
	}
	var rows []TaskRow
	var estimates []estimate
	for _, history := range groupBy(all, func(r TaskRow) string { return r.Setup }) {
		row := preferred(history)
		rows = append(rows, row)
		estimates = append(estimates, row.estimate())
	}
	order, places := rankEstimates(estimates)
	for position, i := range order {
		row := rows[i]
		row.Rank = places[i].rank
		row.Tied = places[i].tied
		t.Rows = append(t.Rows, row)
		t.bySetup[row.Setup] = position
	}
	// What is cited is the newest score, and not the highest.
	for _, sameWeights := range groupBy(rows, func(r TaskRow) string { return r.weights }) {
		cited := preferred(sameWeights)
		if cited.Run.Precision != "" {
			t.byWeights[cited.weights] = t.bySetup[cited.Setup]
		}
	}
	return t
}

// For returns a setup's own score, or else that of the same model and precision in another setup.
func (t Task) For(run *Digest) (row TaskRow, cited, found bool) {
	if t.Simulated != run.isSimulated() {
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
