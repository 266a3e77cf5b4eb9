package summary

import (
	"cmp"
	"iter"
	"slices"

	"infercard/internal/results"
)

// measureSpeculation prefers the metrics page to the replies, unless the page is not of the level's load.
func measureSpeculation(f *results.Figures, m results.Measurement, w window) {
	page := speculationByMetrics(m.Telemetry, w)
	replies := speculationByReplies(m.Requests.All)
	drafted := results.OrZero(page.Speculated) > 0
	switch {
	case drafted && !f.MetricsMislead():
		f.Speculation = page
	case replies.Speculated != nil:
		f.Speculation = replies
	case drafted, page.Speculated == nil && slices.ContainsFunc(m.Telemetry, hasEverDrafted):
		f.Speculated = new(1)
	case !f.MetricsMislead():
		f.Speculated = page.Speculated
	}
}

// hasEverDrafted tells where counters have no known growth, as behind a router that shows each replica's in turn.
func hasEverDrafted(row results.Telemetry) bool {
	return results.OrZero(row.DraftTokens) > 0 || results.OrZero(row.AcceptedLength) > 0
}

func speculationByMetrics(rows []results.Telemetry, w window) (s results.Speculation) {
	growth := func(name string) *float64 {
		counter := seriesOf(rows, name)
		return cmp.Or(counter.growthOver(w), counter.growthSince(w.start))
	}
	if drafted := growth("draft_tokens"); drafted != nil {
		accepted := growth("accepted_tokens")
		s = speculationOf(*drafted, results.OrNaN(accepted))
		s.AcceptedLength = results.Finite(1 + results.OrNaN(accepted)/results.OrNaN(growth("drafts")))
		return s
	}
	lengths := seriesOf(rows, "accepted_length").inside(w)
	if len(lengths) == 0 {
		return s
	}
	s.Speculated = new(0)
	if s.AcceptedLength = lengths.meanAboveZero(); s.AcceptedLength != nil {
		s.Speculated = new(1)
		s.AcceptanceRate = seriesOf(rows, "acceptance_rate").inside(w).meanAboveZero()
	}
	return s
}

// meanAboveZero is for a gauge that reads 0 until it is first set.
func (s series) meanAboveZero() *float64 {
	var m mean
	for _, r := range s {
		if r.value > 0 {
			m.add(r.value)
		}
	}
	return m.value()
}

func speculationByReplies(requests iter.Seq[results.Request]) results.Speculation {
	var drafted, accepted mean
	for r := range requests {
		if timed(r) {
			drafted.addCount(r.DraftTokens)
			accepted.addCount(r.AcceptedTokens)
		}
	}
	if drafted.n == 0 {
		return results.Speculation{}
	}
	return speculationOf(drafted.sum, accepted.sum)
}

func speculationOf(drafted, accepted float64) results.Speculation {
	if drafted == 0 {
		return results.Speculation{Speculated: new(0)}
	}
	return results.Speculation{Speculated: new(1), AcceptanceRate: results.Finite(accepted / drafted)}
}
