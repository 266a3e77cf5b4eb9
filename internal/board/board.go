// Package board groups runs into leaderboards, and asks judge to rank them. It is pure.
package board

import (
	"cmp"
	"slices"

	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// A Board ranks setups on one workload, under one SLO.
type Board struct {
	Workload
	Name string
	// Asked is the commonest SLO among the owner's runs, or else the first contributor's.
	// Limits is what they are judged by: the same, but for any stand-ins.
	Asked, Limits slo.SLO
	StandIns      slo.StandIns
	// Figures are those that the reader can put a limit on, and Known those of them that most rows have.
	Figures, Known []string
	// Rows are in order of rank.
	Rows []Row
	// Ranking has the rows' standings, in the rows' order.
	judge.Ranking
}

// A Row is a setup's newest complete result, of the owner or else of its first contributor.
type Row struct {
	*Digest
	Result Result
	judge.Entry
	Standing judge.Standing
	// Older counts the setup's earlier results on the board, of the same credit.
	Older int
	// Others are the setup's runs of that credit that this one stands for, newer trials too.
	Others []*Digest
	// Replications has one result for each other credit.
	Replications Replications
}

// Flags are the run's, and the status of a profile that was left unfinished.
func (r Row) Flags() []string {
	flags := r.Digest.Flags()
	if !r.Complete && r.Result.Status != r.Run.Status {
		flags = append(flags, "profile "+r.Result.Status)
	}
	return flags
}

// commonest returns the first of the largest group.
func commonest(rows []Row, key func(Result) string) Result {
	groups := results.GroupBy(rows, func(r Row) string { return key(r.Result) })
	largest := slices.MaxFunc(groups, func(a, b []Row) int { return len(a) - len(b) })
	return largest[0].Result
}

// A setupResult is a row of a board or of a task's table.
type setupResult interface {
	isComplete() bool
	isImported() bool
}

func (r Row) isComplete() bool { return r.Result.Status == results.Complete }

// preferred picks from a setup's results, newest first: complete before not, then measured before imported.
func preferred[Item setupResult](history []Item) Item {
	return slices.MinFunc(history, func(a, b Item) int {
		completeFirst := trueFirst(a.isComplete(), b.isComplete())
		measuredFirst := falseFirst(a.isImported(), b.isImported())
		return cmp.Or(completeFirst, measuredFirst)
	})
}

// Boards makes a board of each workload of the runs, which come newest first.
// Real boards come before simulated ones, and fuller ones first.
func Boards(runs []*Digest) (boards []Board) {
	var all []Row
	for _, run := range runs {
		for _, result := range run.Results {
			all = append(all, Row{Digest: run, Result: result})
		}
	}
	for _, rows := range results.GroupBy(all, func(r Row) Workload { return r.Result.Workload }) {
		boards = append(boards, newBoard(rows))
	}
	slices.SortStableFunc(boards, func(a, b Board) int {
		realFirst := falseFirst(a.Simulated, b.Simulated)
		fullerFirst := len(b.Rows) - len(a.Rows)
		return cmp.Or(realFirst, fullerFirst)
	})
	return boards
}

func newBoard(all []Row) Board {
	deciding := OfFirstCredit(all)
	b := Board{
		Workload: all[0].Result.Workload,
		Name:     commonest(deciding, func(r Result) string { return r.Name }).Name,
		Asked:    commonest(deciding, func(r Result) string { return r.Limits.String() }).Limits,
	}
	if b.Asked == nil {
		b.Asked = slo.Default().For(b.Endpoint)
	}

	var rows []Row
	var entries, decidingEntries []judge.Entry
	for _, history := range results.GroupBy(all, func(r Row) string { return r.Setup }) {
		row := rowOfSetup(history)
		row.Result.Entry.Guest = row.Run.Credit != deciding[0].Run.Credit
		rows = append(rows, row)
		entries = append(entries, row.Result.Entry)
		if !row.Result.Entry.Guest {
			decidingEntries = append(decidingEntries, row.Result.Entry)
		}
	}
	b.chooseFigures(judge.KnownFigures(decidingEntries))
	for i := range rows {
		rows[i].Entry = rows[i].Result.entryWith(b.Figures)
	}
	ranking := judge.Rank(entries, b.View())
	b.Ranking = judge.Ranking{By: ranking.By, Batch: ranking.Batch, NoneMeetsSLO: ranking.NoneMeetsSLO}
	for position, i := range ranking.Order {
		rows[i].Standing = ranking.Standings[i]
		b.judgeReplications(rows[i])
		b.Rows = append(b.Rows, rows[i])
		b.Standings = append(b.Standings, ranking.Standings[i])
		b.Order = append(b.Order, position)
	}
	return b
}

// chooseFigures takes those that most rows have.
func (b *Board) chooseFigures(known []string) {
	b.Limits = b.Asked.With(slo.StandInsAmong(known))
	b.Figures = slices.Concat(b.Asked, b.Limits).Adjustable(b.Endpoint)
	b.Known = slices.DeleteFunc(known, func(name string) bool { return !slices.Contains(b.Figures, name) })
	b.StandIns = slo.StandInsAmong(b.Known)
}

// ID is the board's profile and a digest of its workload, so that its address never moves.
func (b Board) ID() string { return results.Slug(b.Name) + b.IDSuffix() }

// IDSuffix stays the same whatever most runs call the profile.
func (w Workload) IDSuffix() string { return "-" + results.Checksum(results.Identity(w))[:6] }

// Tokens names those that the board's throughput and cost count.
func (b Board) Tokens() string {
	if b.IsEmbedding() {
		return "input"
	}
	return "output"
}

// StandInNote says which figures the board uses, where its runs lack those of the SLO.
func (b Board) StandInNote() string { return judge.DescribeStandIns(b.Asked, b.StandIns) }

// rowOfSetup takes one setup's results, newest first.
func rowOfSetup(history []Row) Row {
	credits := ByCredit(history)
	row := rowToShow(credits[0])
	for _, ofOther := range credits[1:] {
		other := rowToShow(ofOther)
		row.Replications = append(row.Replications, Replication{Digest: other.Digest, Result: other.Result})
	}
	return row
}

func (b Board) judgeReplications(row Row) {
	view := b.View()
	view.Batch = b.Ranking.Batch
	for i, other := range row.Replications {
		row.Replications[i].Agreement = judge.AgreementOf(row.Result.Entry, other.Result.Entry, view, b.LoadKind())
	}
}

// rowToShow takes one credit's results for a setup, newest first.
func rowToShow(history []Row) Row {
	row := preferred(fullestFirst(history))
	isOlder := false
	for _, other := range history {
		switch {
		case other.Digest == row.Digest:
			isOlder = true
		case !slices.Contains(row.Others, other.Digest): // a run may have the workload under two names
			row.Others = append(row.Others, other.Digest)
			if isOlder {
				row.Older++
			}
		}
	}
	return row
}

// View is the board's own terms.
func (b Board) View() judge.View { return judge.View{Limits: b.Limits.Milliseconds()} }

func trueFirst(a, b bool) int { return judge.TrueFirst(a, b) }

func falseFirst(a, b bool) int { return judge.TrueFirst(b, a) }
