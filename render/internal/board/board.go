package board

import (
	"cmp"
	"slices"

	"infercard/internal/results"
	"infercard/internal/slo"
)

// A Board ranks setups on one workload, under one SLO.
type Board struct {
	Workload
	Name   string
	Limits slo.SLO
	// Figures are those that the reader can put a limit on.
	Figures []string
	// Rows are in order of rank.
	Rows []Row
	By   string
}

// A Row is a setup's newest complete result.
type Row struct {
	*Run
	Result Result
	Entry
	Standing Standing
	// Older counts the setup's earlier results on the board.
	Older int
}

// groupBy keeps groups, and the items in each, in order of first appearance.
func groupBy[Item any, Key comparable](items []Item, key func(Item) Key) (groups [][]Item) {
	at := map[Key]int{}
	for _, item := range items {
		k := key(item)
		if _, ok := at[k]; !ok {
			at[k], groups = len(groups), append(groups, nil)
		}
		groups[at[k]] = append(groups[at[k]], item)
	}
	return groups
}

// commonest returns the first of the largest group.
func commonest[Item any](items []Item, key func(Item) string) Item {
	return slices.MaxFunc(groupBy(items, key), func(a, b []Item) int { return len(a) - len(b) })[0]
}

func falseFirst(a, b bool) int {
	order := map[bool]int{true: 1}
	return order[a] - order[b]
}

// preferred picks from a setup's results, newest first: complete before not, then measured before imported.
func preferred[Item any](history []Item, describe func(Item) (complete bool, run *Run)) Item {
	return slices.MinFunc(history, func(a, b Item) int {
		aComplete, aRun := describe(a)
		bComplete, bRun := describe(b)
		return cmp.Or(falseFirst(!aComplete, !bComplete), falseFirst(aRun.Run.Source == results.Imported, bRun.Run.Source == results.Imported))
	})
}

// Boards makes a board of each workload of the runs, which come newest first.
// Real boards come before simulated ones, and fuller ones first.
func Boards(runs []*Run) (boards []Board) {
	var all []Row
	for _, run := range runs {
		for _, result := range run.Results {
			all = append(all, Row{Run: run, Result: result})
		}
	}
	for _, rows := range groupBy(all, func(r Row) Workload { return r.Result.Workload }) {
		boards = append(boards, newBoard(rows))
	}
	slices.SortStableFunc(boards, func(a, b Board) int { return cmp.Or(falseFirst(a.Simulated, b.Simulated), len(b.Rows)-len(a.Rows)) })
	return boards
}

func newBoard(all []Row) Board {
	b := Board{Workload: all[0].Result.Workload, Name: commonest(all, func(r Row) string { return r.Result.Name }).Result.Name}
	if b.Limits = commonest(all, func(r Row) string { return r.Result.Limits.String() }).Result.Limits; b.Limits == nil {
		b.Limits = slo.Default().For(b.Endpoint)
	}
	terms := b.Terms()
	b.Figures = slices.DeleteFunc(slo.Figures(), func(figure string) bool {
		return terms.Limits[figure] == 0 && !slices.Contains(Adjustable(b.Endpoint), figure)
	})
	var rows []Row
	var entries []Entry
	for _, history := range groupBy(all, func(r Row) string { return r.Setup }) {
		row := preferred(history, func(r Row) (bool, *Run) { return r.Result.Status == results.Complete, r.Run })
		shown := slices.IndexFunc(history, func(r Row) bool { return r.Run == row.Run })
		row.Older, row.Entry = len(history)-1-shown, Entry{
			Levels: row.Result.levelsWith(b.Figures), Hardware: row.Card.Hardware(), Complete: row.Result.Status == results.Complete,
			Price: short(row.Run.Run.PricePerHour), GPUs: float64(results.OrZero(row.Run.Run.GPUCount)),
		}
		rows, entries = append(rows, row), append(entries, row.Entry)
	}
	standings, order, by := Judge(entries, terms)
	for _, i := range order {
		rows[i].Standing = standings[i]
		b.Rows = append(b.Rows, rows[i])
	}
	b.By = by
	return b
}

// Terms are the board's own.
func (b Board) Terms() Terms {
	terms := Terms{Limits: map[string]float64{}}
	for _, limit := range b.Limits {
		terms.Limits[limit.Figure] = limit.Millis()
	}
	return terms
}
