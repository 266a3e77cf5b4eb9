package judge

import (
	"slices"

	"infercard/internal/figure"
	"infercard/internal/results"
)

// RateGap is the widest gap that a search leaves between a pass and a fail, as a share of the load.
const RateGap = 0.05

// FewUsers is the count below which a search finds the exact number.
const FewUsers = 40

// Capacity brackets the highest load within an SLO.
type Capacity struct {
	// Known is false when no level has a verdict.
	Known bool `json:"judged"`
	// Max is the highest pass below the lowest fail, or 0.
	Max float64 `json:"max"`
	// FirstFail is the lowest fail, or 0 when none failed and Max is a lower bound.
	FirstFail float64 `json:"firstFail"`
	// At is the index of the level at Max, or -1.
	At int `json:"at"`
}

// An Outcome is a load and its verdict.
type Outcome struct {
	Load    float64
	Verdict string
}

// CapacityOf ignores loads without a verdict, and passes above a fail.
func CapacityOf(outcomes []Outcome) (c Capacity) {
	for _, o := range outcomes {
		if o.Verdict != Unknown {
			c.Known = true
		}
		if o.Verdict == Fail && c.isBelowEveryFail(o.Load) {
			c.FirstFail = o.Load
		}
	}
	for _, o := range outcomes {
		if o.Verdict == Pass && c.isBelowEveryFail(o.Load) {
			c.Max = max(c.Max, o.Load)
		}
	}
	c.At = slices.Index(outcomes, Outcome{Load: c.Max, Verdict: Pass})
	return c
}

func (c Capacity) isBelowEveryFail(load float64) bool { return c.FirstFail == 0 || load < c.FirstFail }

// IsExact reports whether a fail lies as close above Max as a search would bring it. The step is the kind's.
func (c Capacity) IsExact(step float64) bool {
	return c.FirstFail != 0 && c.FirstFail-c.Max <= max(RateGap*c.Max, step)
}

// IsSettled reports whether a search has nothing left to narrow.
func (c Capacity) IsSettled(kind results.LoadKind) bool {
	if kind.Whole && c.Max < FewUsers {
		return c.FirstFail == c.Max+1
	}
	return c.IsExact(kind.Step)
}

// Text is one number where the capacity is exact, and otherwise its bounds.
// Cards and leaderboards round differently, so each brings its own printLoad.
func (c Capacity) Text(step float64, printLoad func(float64) string) string {
	switch {
	case !c.Known:
		return figure.Dash
	case c.FirstFail == 0:
		return "≥ " + printLoad(c.Max)
	case c.IsExact(step) && c.Max == 0:
		return "0"
	case c.IsExact(step):
		return printLoad(c.Max)
	case c.Max == 0:
		return "< " + printLoad(c.FirstFail)
	}
	return "≥ " + printLoad(c.Max) + ", < " + printLoad(c.FirstFail)
}

// peakOf takes the level of the highest throughput, whatever its latency, unless it is void or lost too much.
func peakOf(points []Point) Capacity {
	peak := Capacity{At: -1}
	var most float64
	for i, p := range points {
		if !p.Lossy && !p.Void && p.TokS > most {
			most = p.TokS
			peak = Capacity{Known: true, Max: p.Load, At: i}
		}
	}
	return peak
}

// MaxLoad is a capacity under the names that JSON and Parquet give each kind of load.
type MaxLoad struct {
	Batch          *int     `json:"batch" doc:"For embeddings, the batch size that embeds the most within the SLO."`
	MaxRate        *float64 `json:"max_rate" unit:"req/s" doc:"An open loop's highest rate within the SLO, or 0."`
	FirstFailRate  *float64 `json:"first_fail_rate" unit:"req/s" doc:"The lowest rate that failed."`
	MaxSpeed       *float64 `json:"max_speed" unit:"times" doc:"A trace's highest speed within the SLO, or 0."`
	FirstFailSpeed *float64 `json:"first_fail_speed" unit:"times" doc:"The lowest speed that failed."`
	MaxUsers       *int     `json:"max_users" doc:"The most users within the SLO, or 0. Null where no level has a verdict."`
	IsLowerBound   *bool    `json:"max_users_is_lower_bound" doc:"True where no measured load failed."`
	FirstFail      *int     `json:"first_fail" doc:"The fewest users that failed."`
}

// AsMaxLoad takes the kind and batch size of any level of the series.
func (c Capacity) AsMaxLoad(of results.Load) (m MaxLoad) {
	if of.Batch > 0 {
		m.Batch = &of.Batch
	}
	if !c.Known {
		return m
	}
	set := func(name string, value any) { _ = results.ColumnNamed[MaxLoad](name).Set(&m, value) } // the types fit
	set(of.Kind.MaxColumn, c.Max)
	if c.FirstFail > 0 {
		set(of.Kind.FailColumn, c.FirstFail)
	}
	if m.MaxUsers != nil {
		m.IsLowerBound = new(c.FirstFail == 0)
	}
	return m
}
