package terminal

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"infercard/internal/board"
	"infercard/internal/card"
	"infercard/internal/figure"
	"infercard/internal/judge"
)

// Tuned prints a tuning's winner, its ranking, and the command that launches the winner.
func Tuned(w io.Writer, t card.Tuned) error {
	var out page
	out.heading(fmt.Sprintf("%s, tuned for %s on %s", t.Pair, t.Goal, t.Profile))
	out.line(t.Answer())
	out.table(t.Table())
	if t.Rows[0].Load > 0 {
		out.heading("Launch command")
		out.line("  " + t.Command)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// Rankings prints the leaderboards that the site would make of these runs, where they have several rows.
func Rankings(w io.Writer, cards []card.Card) error {
	var runs []*board.Digest
	for _, c := range cards {
		runs = append(runs, board.NewDigest(c))
	}
	var out page
	for _, b := range board.Boards(board.Ranked(runs)) {
		if len(b.Rows)+len(b.Rows[0].Others) > 1 {
			out.titled(rankingTitle(b), rankingTable(b))
			if note := b.StandInNote(); note != "" {
				out.line(note)
			}
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func rankingTitle(b board.Board) string {
	ranked := b.Name + ", ranked by " + judge.RankedByWords[b.By]
	if b.Ranking.Batch {
		return ranked + " at its peak, as no pair meets the SLO (" + judge.DescribeSLO(b.Limits) + ")"
	}
	return ranked + " within the SLO (" + judge.DescribeSLO(b.Limits) + ")"
}

func rankingTable(b board.Board) figure.Table {
	kind := b.LoadKind()
	table := figure.Table{Columns: card.RankingColumns("Pair", kind.Capacity)}
	if b.Ranking.Batch {
		table.Columns = card.RankingColumns("Pair", "Peak at")
	}
	known := func(unit string, value float64) string {
		if value == 0 {
			return figure.Dash
		}
		return figure.Format(unit, value)
	}
	for _, row := range b.Rows {
		s := row.Standing
		load := s.WithSign(kind)
		if b.Ranking.Batch {
			load = known("", s.Max)
		}
		remarks := strings.Join(slices.Concat(row.Flags(), row.WarningsAt(s)), ", ")
		line := figure.RowOf(s.Label(), row.Run.Pair, load, known("tok/s", s.TokS), known("USD/Mtok", s.Cost), remarks)
		for _, other := range row.Others {
			const sameSetup = "%s has the same setup as %s, and so no row of its own; tell them apart with labels."
			line.Marks = figure.Join(",", line.Marks, table.Mark(fmt.Sprintf(sameSetup, other.Run.Pair, row.Run.Pair)))
		}
		table.Rows = append(table.Rows, line)
	}
	return table
}

// Table prints a table alone.
func Table(w io.Writer, t figure.Table) error {
	var out page
	out.table(t)
	_, err := io.WriteString(w, out.String())
	return err
}
