package board

import (
	"slices"

	"infercard/internal/card"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// A Workload is what results must share to be ranked together.
type Workload struct {
	results.Protocol
	Batch     int
	Simulated bool
	LeftOut   float64 `json:"left_out"`
}

// A Result is one run's levels of one workload.
type Result struct {
	Workload
	Name, Status string
	Limits       slo.SLO
	Entry        judge.Entry
	extent       extent
}

// A Digest is the little of a card that boards need, so that a large site fits in memory.
type Digest struct {
	// Card has its run and its scores, and no profiles.
	card.Card
	Results []Result
	// Setup is the setup's key.
	Setup string
	// weights is equal for setups that should give the same answers.
	weights string
}

// IsSimulated is true of a run of the simulator.
func (r *Digest) IsSimulated() bool { return r.Run.Source == results.Simulated }

func (r *Digest) isImported() bool { return r.Run.Source == results.Imported }

// IsRanked is false for a published run that no board or table may show.
func (r *Digest) IsRanked() bool { return r.Run.Retracted == "" }

// Ranked keeps the runs that boards and tables are made of, and puts the newest first.
func Ranked(published []*Digest) []*Digest {
	ranked := slices.DeleteFunc(slices.Clone(published), func(run *Digest) bool { return !run.IsRanked() })
	slices.SortFunc(ranked, func(a, b *Digest) int {
		return results.NewestFirst(results.Stored{Run: a.Run}, results.Stored{Run: b.Run})
	})
	return ranked
}

// BySetup groups runs, and keeps their order.
func BySetup(runs []*Digest) [][]*Digest {
	return results.GroupBy(runs, func(run *Digest) string { return run.Setup })
}

// NewDigest reduces a card.
func NewDigest(c card.Card) *Digest {
	weights := results.Setup{
		Model:      c.Run.Model,
		Revision:   c.Run.Revision,
		Precision:  c.Run.Precision,
		Thinking:   c.Run.Thinking,
		PathDigest: c.Run.PathDigest,
		Labels:     c.Run.Labels, // they may be all that tells two checkpoints apart
	}
	r := &Digest{Card: c.Heading(), Setup: c.Run.Key(), weights: weights.Key()}
	r.Unverified = c.Unverified
	r.Scores = c.HeadlineScores()
	for _, p := range c.Rated() {
		for _, series := range p.Series {
			workload := Workload{Protocol: p.Protocol, Batch: series.Batch(), Simulated: r.IsSimulated()}
			workload.LeftOut = series.LeftOut()
			r.Results = append(r.Results, Result{
				Workload: workload,
				Name:     p.Name,
				Status:   p.Status,
				Limits:   p.Limits,
				Entry:    c.Entry(p, series),
				extent:   extentOf(series),
			})
		}
	}
	return r
}

// entryWith keeps only these latency figures, so that a large board's page stays small.
func (r Result) entryWith(figures []string) judge.Entry {
	entry := r.Entry
	entry.Levels = slices.Clone(entry.Levels)
	for i := range entry.Levels {
		kept := map[string]float64{} // a clone would keep the room of those left out
		for _, name := range figures {
			if ms, isKnown := entry.Levels[i].MS[name]; isKnown {
				kept[name] = ms
			}
		}
		entry.Levels[i].MS = kept
	}
	return entry
}
