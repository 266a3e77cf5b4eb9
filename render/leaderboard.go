package render

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"infercard/internal/card"
	"infercard/internal/results"
)

// leaderboard is the data of leaderboard.html.
type leaderboard struct {
	Intro  template.HTML
	Boards []board
	Runs   []run
}

// A board ranks setups under one protocol. Simulated runs have boards of their own.
type board struct {
	Title, Terms, RankedBy string
	Simulated              bool
	Columns                []results.Column
	Rows                   []entry
}

// An entry is one setup's result on a board.
type entry struct {
	run
	Anchor string
	Rank   int // 0 for none
	Cells  []string
	// Caveats say why the result is not ranked, or why to doubt it.
	Caveats []string

	profile  card.Profile
	score    card.Score
	complete bool
	merit    *float64 // higher is better
}

func newLeaderboard(runs []run, intro template.HTML) leaderboard {
	type boardKey struct {
		protocol  results.Protocol
		task      results.TaskProtocol
		terms     string
		simulated bool
	}
	var loads, tasks grouping[boardKey]
	for _, r := range runs {
		simulated := r.Run.Source == results.Simulated
		for _, p := range r.Profiles {
			if len(p.Levels) > 0 {
				loads.add(boardKey{protocol: p.Protocol, terms: p.LimitsText, simulated: simulated},
					entry{run: r, Anchor: profileAnchor(p), profile: p, complete: p.Status == results.Complete})
			}
		}
		for _, s := range r.Scores {
			if s.Headline && s.Subject == "" {
				tasks.add(boardKey{task: s.TaskProtocol, terms: s.Task + " " + s.Metric, simulated: simulated},
					entry{run: r, Anchor: "accuracy", score: s, complete: !s.IsPartial && !s.IsIncomplete})
			}
		}
	}
	l := leaderboard{Intro: intro, Runs: runs}
	for _, entries := range loads.groups {
		l.Boards = append(l.Boards, loadBoard(bestOfEachSetup(entries)))
	}
	for _, entries := range tasks.groups {
		l.Boards = append(l.Boards, taskBoard(bestOfEachSetup(entries)))
	}
	slices.SortStableFunc(l.Boards, func(a, b board) int { return falseFirst(a.Simulated, b.Simulated) })
	return l
}

// grouping keeps its groups in the order in which they first appear.
type grouping[Key comparable] struct {
	at     map[Key]int
	groups [][]entry
}

func (g *grouping[Key]) add(key Key, e entry) {
	if g.at == nil {
		g.at = map[Key]int{}
	}
	if _, ok := g.at[key]; !ok {
		g.at[key], g.groups = len(g.groups), append(g.groups, nil)
	}
	g.groups[g.at[key]] = append(g.groups[g.at[key]], e)
}

// bestOfEachSetup prefers complete to unfinished, then measured to imported, then the first, which is the newest.
func bestOfEachSetup(entries []entry) (best []entry) {
	var setups grouping[string]
	for _, e := range entries {
		setups.add(e.Run.Key(), e)
	}
	for _, history := range setups.groups {
		best = append(best, slices.MinFunc(history, func(a, b entry) int {
			return cmp.Or(falseFirst(!a.complete, !b.complete), falseFirst(a.Run.Source == results.Imported, b.Run.Source == results.Imported))
		}))
	}
	return best
}

func loadBoard(entries []entry) board {
	p := entries[0].profile
	b := board{
		Title: p.Name, RankedBy: "cost at " + p.CapacityName(),
		Terms:   fmt.Sprintf("%s · %s · SLO: %s", p.Workload(), p.StartLabel(), card.DescribeSLO(p.Limits)),
		Columns: []results.Column{{Label: "M" + p.CapacityName()[1:], Doc: "The highest load that passes the SLO, below the lowest that fails."}},
	}
	if p.IsEmbedding() {
		b.Columns = append(b.Columns, results.ColumnNamed[card.Level]("batch"))
	}
	work := p.WorkColumns()
	b.Columns = append(b.Columns, work...)
	var withPrice, rankableWithout int
	for _, e := range entries {
		if e.Run.PricePerHour != nil {
			withPrice++
		} else if e.complete && e.profile.AtCapacity() != nil {
			rankableWithout++
		}
	}
	unpriced := withPrice == 0 || rankableWithout > 0
	if unpriced {
		b.RankedBy = "throughput per GPU at " + p.CapacityName()
	}
	for _, e := range entries {
		level := cmp.Or(e.profile.AtCapacity(), &card.Level{})
		e.Cells, e.Caveats = []string{e.profile.Capacity()}, slices.Clone(level.Warnings)
		for _, column := range b.Columns[1:] {
			e.Cells = append(e.Cells, card.Text(column, level))
		}
		switch throughput, cost := work[0].Number(level), work[len(work)-1].Number(level); {
		case !e.complete:
			e.Caveats = append(e.Caveats, "profile "+e.profile.Status)
		case unpriced && throughput != nil:
			e.merit = new(*throughput / float64(max(1, *cmp.Or(e.Run.GPUCount, new(1)))))
		case !unpriced && cost != nil:
			e.merit = new(-*cost)
		}
		b.Rows = append(b.Rows, e)
	}
	return b.ranked()
}

func taskBoard(entries []entry) board {
	s := entries[0].score
	b := board{
		Title: s.Label(), RankedBy: "score", Columns: entries[0].Accuracy().Columns[2:],
		Terms: strings.TrimSuffix(fmt.Sprintf("%s · %d-shot · %s", s.Metric, s.Shots, s.Dataset), " · "),
	}
	for _, e := range entries {
		e.Cells = []string{card.Text(b.Columns[0], &e.score), card.Text(b.Columns[1], &e.score), e.score.Coverage()}
		if e.complete {
			e.merit = e.score.Score.Score
		}
		b.Rows = append(b.Rows, e)
	}
	return b.ranked()
}

// ranked sorts the rows by merit. Equal merits share a rank, and rows without one come last.
func (b board) ranked() board {
	b.Simulated = b.Rows[0].Run.Source == results.Simulated
	slices.SortStableFunc(b.Rows, func(x, y entry) int {
		if x.merit == nil || y.merit == nil {
			return falseFirst(x.merit == nil, y.merit == nil)
		}
		return cmp.Compare(*y.merit, *x.merit)
	})
	for i, row := range b.Rows {
		switch {
		case row.merit == nil:
		case i > 0 && *row.merit == *b.Rows[i-1].merit:
			b.Rows[i].Rank = b.Rows[i-1].Rank
		default:
			b.Rows[i].Rank = i + 1
		}
	}
	return b
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
