package judge

import (
	"cmp"

	"infercard/internal/results"
)

const (
	secondsAnHour = 3600
	hoursADay     = 24
	million       = 1e6
)

// A Price is a machine's for an hour, an API's for its tokens, or neither.
type Price struct {
	PerHour *float64
	Rates   *results.Tokens
}

// PriceOf takes a run's own price.
func PriceOf(run results.Run) Price {
	if run.TokenPrice.IsSet() {
		return Price{Rates: new(run.TokenPrice.Rates())}
	}
	return Price{PerHour: run.PricePerHour}
}

// costs are nil where they are not known.
// An API's for a million output tokens includes their prompts, as a machine's does.
func (p Point) costs(price Price) (perMTok, perKRequest *float64) {
	switch {
	case p.Stopped: // a few seconds' throughput is no price
		return nil, nil
	case price.Rates == nil:
		perMTok = results.Ratio(price.PerHour, &p.TokS, million/secondsAnHour)
		return perMTok, results.Ratio(price.PerHour, &p.RequestS, 1000.0/secondsAnHour)
	case p.Tokens == results.Tokens{}:
		return nil, nil
	}
	perRequest := p.Tokens.CostAt(*price.Rates)
	input, output := p.Tokens[0], p.Tokens[2]
	return results.Ratio(&perRequest, new(cmp.Or(output, input)), million), new(1000 * perRequest)
}

// taskCost is of the replies that a score rests on: their tokens on an API, and their time on a machine.
func taskCost(run results.Run, s results.Score) *float64 {
	switch {
	case !s.Headline:
		return nil
	case !run.TokenPrice.IsSet():
		if run.PricePerHour == nil || s.TookS == nil {
			return nil
		}
		return new(*run.PricePerHour * *s.TookS / secondsAnHour)
	case s.InputTokensMean == nil || s.OutputTokensMean == nil:
		return nil
	}
	asked := results.OrZero(s.N) * s.SampleCount()
	served := asked - results.OrZero(s.TooLong)
	cached := results.OrZero(s.CachedTokensMean) * float64(asked) / float64(max(1, served))
	written := results.OrZero(s.CacheWriteTokensMean) * float64(asked) / float64(max(1, served))
	mean := results.Tokens{*s.InputTokensMean, cached, *s.OutputTokensMean, written}
	return new(float64(served) * mean.CostAt(run.TokenPrice.Rates()))
}
