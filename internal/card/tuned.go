package card

import (
	"fmt"
	"slices"
	"strconv"

	"infercard/internal/figure"
	"infercard/internal/results"
)

// DefaultsName stands for a server with no swept setting.
const DefaultsName = "the defaults"

// Tuned is how a sweep with a goal ended.
type Tuned struct {
	Pair, Goal, Profile string
	Kind                results.LoadKind
	Winner              string
	// Gain is over the defaults, as a share. It is nil where they won, or met no SLO.
	Gain    *float64
	Command string
	Rows    []TunedRow
}

// A TunedRow is one setting at its highest load within the SLO. 0 is none.
type TunedRow struct {
	Setting          string
	Load, Throughput float64
	Cost             *float64
	Remark           string
}

// Answer names the winner and its gain.
func (t Tuned) Answer() string {
	switch {
	case t.Rows[0].Load == 0:
		return "No setting has a load within the SLO."
	case t.Winner == DefaultsName:
		return "Keep the defaults: no setting was clearly better."
	case t.Gain == nil:
		return t.Winner + " wins, as the defaults have no load within the SLO."
	}
	gain := fmt.Sprintf("%.0f%% more throughput", 100**t.Gain)
	switch t.Goal {
	case "users":
		gain = fmt.Sprintf("%.0f%% more load", 100**t.Gain)
	case "cost":
		gain = fmt.Sprintf("%.0f%% less cost", 100*(1-1/(1+*t.Gain)))
	}
	return fmt.Sprintf("%s wins, with %s than the defaults when both were measured again.", t.Winner, gain)
}

// RankingColumns head a table of ranks.
func RankingColumns(subject, capacity string) []results.Column {
	names := figure.Headings(results.TypeString, "#", subject)
	figures := figure.Headings(results.TypeFloat, capacity, "tok/s", "$/1M tok")
	return slices.Concat(names, figures, figure.Headings(results.TypeString, ""))
}

// Table ranks the settings.
func (t Tuned) Table() figure.Table {
	table := figure.Table{Columns: RankingColumns("Setting", t.Kind.Capacity)}
	for i, row := range t.Rows {
		rank := strconv.Itoa(i + 1)
		if row.Load == 0 {
			rank = figure.Dash
		}
		cost := figure.OrDash("USD/Mtok", row.Cost)
		line := figure.RowOf(rank, row.Setting, figure.Brief(row.Load), figure.Brief(row.Throughput), cost, row.Remark)
		table.Rows = append(table.Rows, line)
	}
	return table
}
