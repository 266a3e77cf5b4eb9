package review

import (
	"cmp"
	"fmt"
	"slices"

	"infercard/internal/board"
	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
)

// What can become of a row.
const (
	replaced = "replaced"
	removed  = "removed"
	// changed is a row of the same run, with other figures.
	changed = "changed"
	added   = "added"
	moved   = "moved"
)

// rowChanges has the gravest first.
var rowChanges = []string{replaced, removed, changed, added, moved}

// A Row is one of a board or an accuracy table that the change bears on.
type Row struct {
	Change string `json:"change"`
	// Table is the board_id of the site's data.
	Table   string `json:"board_id"`
	SetupID string `json:"setup_id"`
	Setup   string `json:"setup"`
	// From is nil for a row that is added, and To for one that is removed.
	From *Standing `json:"from"`
	To   *Standing `json:"to"`
}

func (r Row) goesToAnotherContributor() bool {
	return r.Change == replaced && r.To.Credit != "" && r.To.Credit != r.From.Credit
}

// A Standing is what a row shows.
type Standing struct {
	judge.Place
	RunID   string `json:"run_id"`
	Credit  string `json:"credit"`
	Figures string `json:"figures"`
}

// MarshalJSON writes every key.
func (s Standing) MarshalJSON() ([]byte, error) { return results.MarshalRow(s), nil }

// A Replication is a run that stands beside a row, where either of them is new or changed.
type Replication struct {
	Verdict  string `json:"verdict"`
	Table    string `json:"board_id"`
	SetupID  string `json:"setup_id"`
	Setup    string `json:"setup"`
	RunID    string `json:"run_id"`
	Credit   string `json:"credit"`
	RowRunID string `json:"row_run_id"`
	Figures  string `json:"figures"`
}

// MarshalJSON writes every key.
func (r Replication) MarshalJSON() ([]byte, error) { return results.MarshalRow(r), nil }

// A siteRow is a row of a board or of an accuracy table.
type siteRow struct {
	// key is the same before and after the change.
	key          string
	table        string
	run          results.Run
	place        judge.Place
	figures      string
	replications []board.Replication
}

func (row siteRow) standing() *Standing {
	return &Standing{Place: row.place, RunID: row.run.RunID, Credit: row.run.Credit, Figures: row.figures}
}

func siteRows(published []*board.Digest) (rows []siteRow) {
	runs := board.Ranked(published)
	for _, b := range board.Boards(runs) {
		workload := string(results.Identity(b.Workload))
		id := b.ID()
		for _, row := range b.Rows {
			rows = append(rows, siteRow{
				key:          workload + row.Setup,
				table:        id,
				run:          row.Run,
				place:        row.Standing.Place,
				figures:      boardFigures(b, row.Standing),
				replications: row.Replications,
			})
		}
	}
	for _, task := range board.Tasks(runs) {
		for _, table := range task.Tables {
			for _, row := range table.Rows {
				rows = append(rows, siteRow{
					key:          row.BoardID() + row.Setup,
					table:        row.BoardID(),
					run:          row.Run,
					place:        row.Place,
					figures:      figure.OrDash("share", row.Score.Score.Score),
					replications: row.Replications,
				})
			}
		}
	}
	return rows
}

func boardFigures(b board.Board, s judge.Standing) string {
	if !s.Known {
		return "no verdict"
	}
	if s.TokS == 0 {
		return "no load within the SLO"
	}
	text := figure.Brief(s.TokS) + " tok/s"
	if b.Ranking.Batch {
		text += " at its peak"
	}
	if s.Cost > 0 {
		text += fmt.Sprintf(", %s per 1M", figure.Format("USD/Mtok", s.Cost))
	}
	return text
}

func (r *reviewer) compareTables() {
	before := siteRows(r.before)
	unmatched := map[string]*Standing{}
	for _, row := range before {
		unmatched[row.key] = row.standing()
	}
	for _, row := range siteRows(r.after) {
		r.addRow(row, unmatched[row.key], row.standing())
		r.addReplications(row)
		delete(unmatched, row.key)
	}
	for _, row := range before {
		if from := unmatched[row.key]; from != nil {
			r.addRow(row, from, nil)
		}
	}
	slices.SortStableFunc(r.Rows, func(a, b Row) int {
		return cmp.Compare(slices.Index(rowChanges, a.Change), slices.Index(rowChanges, b.Change))
	})
}

func (r *reviewer) addRow(row siteRow, from, to *Standing) {
	var change string
	switch {
	case from == nil:
		change = added
	case to == nil:
		change = removed
	case from.RunID != to.RunID:
		change = replaced
	case from.Figures != to.Figures || from.Credit != to.Credit:
		change = changed
	case from.Rank != to.Rank:
		change = moved
	default:
		return
	}
	r.Rows = append(r.Rows, Row{
		Change:  change,
		Table:   row.table,
		SetupID: row.run.ID(),
		Setup:   setupName(row.run),
		From:    from,
		To:      to,
	})
}

func (r *reviewer) addReplications(row siteRow) {
	for _, other := range row.replications {
		if !r.touched[row.run.RunID] && !r.touched[other.Run.RunID] {
			continue
		}
		r.Replications = append(r.Replications, Replication{
			Verdict:  other.Verdict,
			Table:    row.table,
			SetupID:  row.run.ID(),
			Setup:    setupName(row.run),
			RunID:    other.Run.RunID,
			Credit:   other.Run.Credit,
			RowRunID: row.run.RunID,
			Figures:  other.Figures,
		})
	}
}
