package card

import (
	"fmt"
	"math"
	"math/big"

	"infercard/internal/results"
)

// theme/static/breakeven.js repeats BreakEven.

const (
	secondsAnHour = 3600
	hoursADay     = 24
)

// Tokens are those of the level's mean request, by the server's count. They are zero where it gave none.
func (l Level) Tokens() results.Tokens {
	if l.InputTokensMean == nil || l.OutputTokensMean == nil && !l.IsEmbedding() {
		return results.Tokens{}
	}
	if l.IsEmbedding() {
		return results.Tokens{*l.InputTokensMean, 0, 0}
	}
	cached := results.OrZero(l.CachedTokensMean)
	if l.CachedShare != nil { // it counts a request that reports nothing as a miss
		cached = *l.CachedShare * *l.InputTokensMean
	}
	return results.Tokens{*l.InputTokensMean, cached, *l.OutputTokensMean}
}

// price fills in the level's costs. An API's for a million output tokens includes their prompts, as a machine's does.
func (l *Level) price(run results.Run) {
	l.isAPI = run.TokenPrice.IsSet()
	switch {
	case l.Stopped != "": // a few seconds' throughput is no price
	case !l.isAPI:
		l.pricePerHour = results.OrZero(run.PricePerHour)
		l.USDPerKRequest = ratio(run.PricePerHour, finite(l.served()), 1000.0/secondsAnHour)
		l.USDPerMTok = CostPerMTok(run.PricePerHour, l.OutputTokS)
		if l.IsEmbedding() {
			l.USDPerMTokInput = CostPerMTok(run.PricePerHour, l.InputTokS)
		}
	case l.Tokens() != results.Tokens{}:
		perRequest := l.Tokens().CostAt(run.TokenPrice.Rates())
		l.USDPerKRequest = new(1000 * perRequest)
		if l.IsEmbedding() {
			l.USDPerMTokInput = ratio(&perRequest, l.InputTokensMean, 1e6)
		} else {
			l.USDPerMTok = ratio(&perRequest, l.OutputTokensMean, 1e6)
		}
	}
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
	mean := results.Tokens{*s.InputTokensMean, cached, *s.OutputTokensMean}
	return new(float64(served) * mean.CostAt(run.TokenPrice.Rates()))
}

// TokenPriceText is empty for a run that is not of an API.
func TokenPriceText(price results.TokenPrice) string {
	if !price.IsSet() {
		return ""
	}
	rate := func(usd *float64, kind string) string {
		if usd == nil {
			return ""
		}
		return "$" + trimmed(*usd, 4) + " " + kind
	}
	return Join(", ", rate(price.Input, "in"), rate(price.CachedInput, "cached"), rate(price.Output, "out")) + " per 1M"
}

// A BreakEven is the volume at which one machine and an API cost the same.
type BreakEven struct {
	RequestsADay float64 `json:"requests_a_day"`
	// Busy is that volume over what the machine can serve. Above 1, the API is always cheaper.
	Busy float64 `json:"busy"`
}

// NewBreakEven takes a machine's price and requests a second, and an API's cost. It is nil if one is not known.
func NewBreakEven(pricePerHour, requestS, usdPerKRequest float64) *BreakEven {
	if !(pricePerHour > 0 && requestS > 0 && usdPerKRequest > 0) {
		return nil
	}
	requestsADay := pricePerHour * hoursADay / (usdPerKRequest / 1000)
	return &BreakEven{RequestsADay: requestsADay, Busy: requestsADay / (requestS * secondsAnHour * hoursADay)}
}

// InWords names the two sides.
func (b BreakEven) InWords(machine, api string) string {
	busy := new(big.Rat).SetFloat64(100*b.Busy).FloatString(1) + "%"
	if b.Busy > 1 {
		const never = "%s is cheaper than %s at any volume: the machine would have to be %s busy."
		return fmt.Sprintf(never, api, machine, busy)
	}
	const above = "%s is cheaper than %s above %s requests a day, which keeps it %s busy."
	return fmt.Sprintf(above, machine, api, Figure(math.Ceil(b.RequestsADay)), busy)
}

// breakEvenOf is nil unless just one of the levels is an API's.
func breakEvenOf(a, b Level) (found *BreakEven, words string) {
	machine, api := a, b
	machineName, apiName := "A", "B"
	if a.isAPI {
		machine, api = b, a
		machineName, apiName = "B", "A"
	}
	found = NewBreakEven(machine.pricePerHour, machine.served(), results.OrZero(api.USDPerKRequest))
	if found == nil || !api.isAPI {
		return nil, ""
	}
	return found, found.InWords(machineName, apiName)
}
