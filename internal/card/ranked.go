package card

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"infercard/internal/results"
	"infercard/internal/slo"
)

// DefaultsName stands for a server with no swept setting.
const DefaultsName = "the defaults"

// Tuned is how a sweep with a goal ended.
type Tuned struct {
	Pair, Goal, Profile string
	Kind                LoadKind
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

func rankingColumns(subject, capacity string) []results.Column {
	names := headings(results.TypeString, "#", subject)
	figures := headings(results.TypeFloat, capacity, "tok/s", "$/1M tok")
	return slices.Concat(names, figures, headings(results.TypeString, ""))
}

// Table ranks the settings.
func (t Tuned) Table() Table {
	table := Table{Columns: rankingColumns("Setting", t.Kind.Capacity)}
	for i, row := range t.Rows {
		rank := strconv.Itoa(i + 1)
		if row.Load == 0 {
			rank = Dash
		}
		cost := formatOrDash("USD/Mtok", row.Cost)
		line := rowOf(rank, row.Setting, Figure(row.Load), Figure(row.Throughput), cost, row.Remark)
		table.Rows = append(table.Rows, line)
	}
	return table
}

// A Ranking sets several runs side by side on one workload.
type Ranking struct {
	Title string
	Table Table
}

type rankedProfile struct {
	card    Card
	profile Profile
	// level is the one at capacity, or is empty.
	level Level
}

// Rankings has one for each workload and SLO that several of the cards share.
func Rankings(cards []Card) (rankings []Ranking) {
	type workload struct {
		results.Protocol
		limits  string
		leftOut float64
	}
	var order []workload
	rivals := map[workload][]rankedProfile{}
	for _, c := range cards {
		for _, p := range profilesWithLevels(c.Profiles) {
			leftOut := results.OrZero(p.Levels[0].LeftOutShare)
			key := workload{Protocol: p.Protocol, limits: p.LimitsText, leftOut: leftOut}
			if rivals[key] == nil {
				order = append(order, key)
			}
			rivals[key] = append(rivals[key], rankedProfile{card: c, profile: p, level: results.OrZero(p.AtCapacity())})
		}
	}
	for _, key := range order {
		if len(rivals[key]) > 1 {
			rankings = append(rankings, rank(rivals[key]))
		}
	}
	return rankings
}

// worth is 0 for a profile that cannot rank. More is better.
func (r rankedProfile) worth(byCost bool) float64 {
	if r.profile.Status != results.Complete || slo.OffLength(r.level.Level) {
		return 0
	}
	if byCost {
		return results.OrZero(ratio(new(1.0), r.level.Cost(), 1))
	}
	return results.OrZero(r.level.Throughput())
}

func rank(rivals []rankedProfile) Ranking {
	lacksPrice := func(r rankedProfile) bool { return r.worth(false) > 0 && r.worth(true) == 0 }
	byCost := !slices.ContainsFunc(rivals, lacksPrice)
	slices.SortStableFunc(rivals, func(a, b rankedProfile) int { return cmp.Compare(b.worth(byCost), a.worth(byCost)) })
	first := rivals[0].profile
	table := Table{Columns: rankingColumns("Pair", LoadKindOf(first.Protocol).Capacity)}
	for i, r := range rivals {
		place := strconv.Itoa(i + 1)
		if r.worth(byCost) == 0 {
			place = Dash
		}
		throughput := formatOrDash("tok/s", r.level.Throughput())
		cost := formatOrDash("USD/Mtok", r.level.Cost())
		remarks := Join(", ", slices.Concat(r.card.Flags(), r.level.Warnings)...)
		table.Rows = append(table.Rows, rowOf(place, r.card.Run.Pair, r.profile.Capacity(), throughput, cost, remarks))
	}
	by := "throughput"
	if byCost {
		by = "cost"
	}
	title := fmt.Sprintf("%s, ranked by %s within the SLO (%s)", first.Name, by, DescribeSLO(first.Limits))
	return Ranking{Title: title, Table: table}
}
