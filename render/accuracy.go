package render

import (
	"fmt"
	"slices"

	"infercard/internal/board"
	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
)

// cited is a score as a leaderboard shows it.
type cited struct {
	Score float64 `json:"score"`
	Text  string  `json:"text"`
	Note  string  `json:"note"`
	// Whole is false for a score that may not be sorted or plotted with the others.
	Whole bool `json:"whole"`
}

// cite finds a run's score on a task. Its note says if the score is partial, in doubt, asked differently,
// imported, unverified, disputed, or from another setup or credit.
func cite(task board.Task, run *board.Digest) (cited, bool) {
	row, borrowed, found := task.For(run)
	if !found {
		return cited{}, false
	}
	var notes []string
	if !row.Score.Whole() {
		notes = append(notes, row.Score.Coverage())
	}
	notes = append(notes, row.Score.DoubtsInBrief())
	if row.Unlike != "" {
		notes = append(notes, "asked differently: "+row.Unlike)
	}
	if borrowed {
		lender := row.Hardware()
		if lender == "" || lender == run.Hardware() {
			lender = "another setup"
		}
		notes = append(notes, "from "+lender)
	}
	if row.Run.Credit != run.Run.Credit {
		notes = append(notes, otherCredit(row.Run))
	}
	notes = append(notes, row.Replications.Marks()...)
	scoreIsImported := row.Run.Source == results.Imported
	runIsImported := run.Run.Source == results.Imported
	if scoreIsImported && !runIsImported {
		notes = append(notes, results.Imported)
	}
	if row.Unverified.HasTask(task.Task) {
		notes = append(notes, judge.GradingUnverified)
	}
	share := row.Score.Score.Score
	isLikeOthers := row.Score.Whole() && row.Unlike == ""
	return cited{Score: *share, Text: percent(share), Note: figure.Join(", ", notes...), Whole: isLikeOthers}, true
}

// otherCredit is short, to fit under a figure. The accuracy page has the whole credit.
func otherCredit(run results.Run) string {
	if run.Credit == "" {
		return byWhom(run)
	}
	return "by a contributor"
}

// taskID stays the same as runs are added, so that a shared URL keeps its task.
func taskID(t board.Task) string {
	identity := append(results.Identity(t.TaskProtocol), t.Metric...)
	digest := results.Checksum(identity)
	return results.Slug(t.Task) + "-" + digest[:4]
}

// An accuracyTable ranks setups on one task. The data of accuracy.html is a list of them.
type accuracyTable struct {
	Title, Terms string
	Anchor       string
	// Board is the address of a leaderboard that shows the task beside cost, if one does.
	Board string
	// Unlike is the sampling that sets the table apart from the first of its task.
	Unlike    string
	Simulated bool
	Rows      []setupRow
}

// shows reports whether some row of the board has a score for the task.
func (b placedBoard) shows(task board.Task) bool {
	return slices.ContainsFunc(b.Rows, func(row board.Row) bool {
		_, _, found := task.For(row.Digest)
		return found
	})
}

// tasksCited are those that the board shows, and the first is its column.
// Those that only others measured come last, so that none takes the column.
func (b placedBoard) tasksCited(tasks []board.Task) []board.Task {
	var own, ofOthers []board.Task
	for _, task := range tasks {
		hasOwnScore := func(row board.Row) bool {
			score, _, found := task.For(row.Digest)
			return found && !row.Guest && score.Run.Credit == row.Run.Credit
		}
		if slices.ContainsFunc(b.Rows, hasOwnScore) {
			own = append(own, task)
		} else if b.shows(task) {
			ofOthers = append(ofOthers, task)
		}
	}
	return append(own, ofOthers...)
}

func (s *site) writeAccuracy() error {
	var tables []accuracyTable
	for _, task := range s.tasks {
		showing := slices.IndexFunc(s.boards, func(b placedBoard) bool { return b.shows(task) })
		for _, ranked := range task.Tables {
			table := s.newAccuracyTable(task, ranked)
			table.Anchor = fmt.Sprint(taskID(task), "-", len(tables)+1)
			if showing >= 0 {
				table.Board = s.boards[showing].Path + "#task=" + taskID(task)
			}
			tables = append(tables, table)
		}
	}
	return s.writePage("accuracy.html", page{
		Path:        "accuracy.html",
		Title:       "Accuracy",
		Description: "Each setup's scores on accuracy tasks, with standard errors.",
		Data:        tables,
	})
}

func (s *site) newAccuracyTable(task board.Task, ranked board.TaskTable) accuracyTable {
	shots := fmt.Sprint(task.Shots, "-shot")
	table := accuracyTable{
		Title:     task.Label(),
		Terms:     figure.Join(" · ", task.Metric, shots, task.Dataset, ranked.Asking.String()),
		Unlike:    ranked.Rows[0].Unlike,
		Simulated: task.Simulated,
	}
	for _, row := range ranked.Rows {
		shown := s.rowFor(row.Digest, "accuracy")
		shown.Rank = row.Label()
		shown.Byline = bylineOf(row.Digest, row.Replications)
		shown.Flags = row.Flags()
		shown.Cells = []cell{
			{Text: percent(row.Score.Score.Score), Note: row.Score.DoubtsInBrief()},
			{Text: row.Score.MarginText()},
			{Text: row.Score.Coverage()},
		}
		table.Rows = append(table.Rows, shown)
	}
	return table
}
