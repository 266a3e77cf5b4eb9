package board

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"infercard/internal/compare"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/task"
)

// A Task ranks setups on one task, put and scored in one way.
type Task struct {
	// Score is one of the rows', for what they share.
	judge.Score
	Simulated bool
	// Tables has one for each sampling. Leaderboards go by the first.
	Tables []TaskTable
}

// A TaskTable ranks the setups that were asked with one sampling.
type TaskTable struct {
	Asking judge.Asking
	// Rows are in order of rank.
	Rows []TaskRow

	// These index Rows.
	bySetup, byWeights map[string]int
}

// A TaskRow is a setup's newest whole score, of the owner or else of its first contributor.
type TaskRow struct {
	*Digest
	Score judge.Score
	judge.Place
	// Unlike is the sampling in which the row differs from its task's first table, or empty.
	Unlike string
	// Replications has one score for each other credit.
	Replications Replications
}

func (r TaskRow) isComplete() bool { return r.Score.Whole() }

// Flags are the run's, but for a doubt about the grading of another task.
func (r TaskRow) Flags() []string {
	return slices.DeleteFunc(r.Digest.Flags(), func(flag string) bool {
		return flag == judge.GradingUnverified && !r.Unverified.HasTask(r.Score.Task)
	})
}

// finishedQuestions is 0 for a score that is incomplete.
func (r TaskRow) finishedQuestions() int {
	if r.Score.IsIncomplete {
		return 0
	}
	return results.OrZero(r.Score.N)
}

// preferredScore is preferred within the first credit, but a smaller sample never displaces a larger one.
func preferredScore(history []TaskRow) TaskRow {
	if len(history) == 1 { // as nearly always, and a site asks for each cell
		return history[0]
	}
	history = OfFirstCredit(history)
	slices.SortStableFunc(history, func(a, b TaskRow) int { return b.finishedQuestions() - a.finishedQuestions() })
	return preferred(history)
}

// A taskKey is what scores must share to be ranked together.
type taskKey struct {
	task, metric string
	protocol     results.TaskProtocol
	simulated    bool
	// questions keeps a run that claims a shorter task, which check cannot regrade, out of the others' table.
	questions int
}

func (r TaskRow) key() taskKey {
	questions := 0
	if !r.isImported() {
		questions = results.OrZero(r.Score.NTotal)
	}
	return taskKey{
		questions: questions,
		task:      r.Score.Task,
		metric:    r.Score.Metric,
		protocol:  r.Score.TaskProtocol,
		simulated: r.IsSimulated(),
	}
}

// Tasks makes the tables of each task.
func Tasks(runs []*Digest) (tasks []Task) {
	var all []TaskRow
	for _, run := range runs {
		for _, score := range run.Scores {
			all = append(all, TaskRow{Digest: run, Score: score})
		}
	}
	for _, sameName := range results.GroupBy(all, func(r TaskRow) string { return r.Score.Task }) {
		var variants []Task
		for _, rows := range results.GroupBy(sameName, TaskRow.key) {
			variants = append(variants, newTask(rows))
		}
		slices.SortStableFunc(variants, func(a, b Task) int { return trialsLast(a.Tables[0], b.Tables[0]) })
		tasks = append(tasks, variants...)
	}
	slices.SortStableFunc(tasks, func(a, b Task) int {
		realFirst := falseFirst(a.Simulated, b.Simulated)
		return cmp.Or(realFirst, fullerFirst(a.Tables[0], b.Tables[0]))
	})
	return tasks
}

func fullerFirst(a, b TaskTable) int {
	return cmp.Or(b.wholeRows()-a.wholeRows(), len(b.Rows)-len(a.Rows))
}

// ofOwner keeps only the owner's rows, if there are any.
func (t TaskTable) ofOwner() (_ TaskTable, hasAny bool) {
	rows := OfFirstCredit(t.Rows)
	if rows[0].Run.Credit != "" {
		return t, false
	}
	t.Rows = rows
	return t, true
}

// trialsLast orders the tables of one task, so that trying it in another way does not take the lead.
// Contributors' rows do not count against the owner's.
func trialsLast(a, b TaskTable) int {
	a, aIsOwners := a.ofOwner()
	b, bIsOwners := b.ofOwner()
	measuredFirst := falseFirst(a.Rows[0].isImported(), b.Rows[0].isImported())
	largerFirst := b.Rows[0].finishedQuestions() - a.Rows[0].finishedQuestions()
	defaultFirst := trueFirst(maps.Equal(a.Asking, defaultAsking), maps.Equal(b.Asking, defaultAsking))
	olderFirst := cmp.Compare(a.Rows[0].Run.StartedAt, b.Rows[0].Run.StartedAt)
	ownersFirst := trueFirst(aIsOwners, bIsOwners)
	return cmp.Or(ownersFirst, fullerFirst(a, b), measuredFirst, largerFirst, defaultFirst, olderFirst)
}

var defaultAsking = judge.AskingOf(task.Sampling{}.WithDefaults().String())

func (t TaskTable) wholeRows() (n int) {
	for _, row := range t.Rows {
		if row.Score.Whole() {
			n++
		}
	}
	return n
}

func newTask(all []TaskRow) Task {
	t := Task{Score: OfFirstCredit(all)[0].Score, Simulated: all[0].IsSimulated()}
	for _, rows := range results.GroupBy(all, func(r TaskRow) string { return r.Score.Asking().String() }) {
		t.Tables = append(t.Tables, newTaskTable(rows))
	}
	slices.SortStableFunc(t.Tables, trialsLast)
	for _, table := range t.Tables {
		for i := range table.Rows {
			table.Rows[i].Unlike = table.Asking.Unlike(t.Tables[0].Asking)
		}
	}
	return t
}

func newTaskTable(all []TaskRow) TaskTable {
	t := TaskTable{
		Asking:    all[0].Score.Asking(),
		bySetup:   map[string]int{},
		byWeights: map[string]int{},
	}
	var rows []TaskRow
	var scores []judge.Score
	for _, history := range results.GroupBy(all, func(r TaskRow) string { return r.Setup }) {
		row := scoreOfSetup(history)
		rows = append(rows, row)
		scores = append(scores, row.Score)
	}
	order, places := judge.RankScores(scores)
	for position, i := range order {
		row := rows[i]
		row.Place = places[i]
		t.Rows = append(t.Rows, row)
		t.bySetup[row.Setup] = position
	}
	// What is cited is the newest score, and not the highest.
	for _, sameWeights := range results.GroupBy(rows, func(r TaskRow) string { return r.weights }) {
		cited := preferredScore(sameWeights)
		if cited.Run.Precision != "" {
			t.byWeights[cited.weights] = t.bySetup[cited.Setup]
		}
	}
	return t
}

// scoreOfSetup takes one setup's scores, newest first.
func scoreOfSetup(history []TaskRow) TaskRow {
	row := preferredScore(history)
	for _, ofOther := range ByCredit(history)[1:] {
		other := preferredScore(ofOther)
		agreement := compare.AgreementOfScores(row.Score, other.Score)
		row.Replications = append(row.Replications, Replication{Digest: other.Digest, Agreement: agreement})
	}
	return row
}

// For returns a setup's own score, or else that of the same model and precision in another setup.
// A third party's score never displaces one by the run's own credit, or by the owner.
func (t Task) For(run *Digest) (row TaskRow, cited, found bool) {
	if t.Simulated != run.IsSimulated() {
		return row, false, false
	}
	var own, others []TaskRow
	for _, table := range t.Tables {
		if i, has := table.bySetup[run.Setup]; has {
			own = append(own, table.Rows[i])
		}
		if i, has := table.byWeights[run.weights]; has {
			others = append(others, table.Rows[i])
		}
	}
	isThirdParty := func(r TaskRow) bool { return r.Run.Credit != "" && r.Run.Credit != run.Run.Credit }
	if slices.ContainsFunc(slices.Concat(own, others), func(r TaskRow) bool { return !isThirdParty(r) }) {
		own = slices.DeleteFunc(own, isThirdParty)
		others = slices.DeleteFunc(others, isThirdParty)
	}
	switch {
	case len(own) > 0:
		return preferredScore(own), false, true
	case len(others) > 0:
		return preferredScore(others), true, true
	}
	return row, false, false
}

// BoardID names the table that the row's score belongs in. It stays the same as runs are added.
func (r TaskRow) BoardID() string {
	key := r.key()
	protocol := results.Identity(key.protocol)
	asking := r.Score.Asking().String()
	identity := fmt.Appendf(protocol, "%q %q %t %d %q", key.task, key.metric, key.simulated, key.questions, asking)
	return results.Slug(key.task) + "-" + results.Checksum(identity)[:6]
}
