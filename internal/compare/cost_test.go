package compare

import (
	"math"
	"strings"
	"testing"

	"infercard/internal/judge"
	"infercard/internal/results"
)

// pricedRun serves 1.784 requests a second, each of which costs $0.0008192 at the API's prices.
func pricedRun(run results.Run) results.Stored {
	level := results.Level{Profile: "chat", Users: new(8)}
	level.Figures = results.Figures{
		Requests:         new(500),
		TTFT:             results.Latency{P99: new(100.0)},
		ITL:              results.Latency{P50: new(10.0)},
		RequestS:         new(1.784),
		OutputTokS:       new(1.784 * 1024),
		InputTokensMean:  new(2048.0),
		CachedTokensMean: new(1024.0),
		OutputTokensMean: new(1024.0),
	}
	level.SharedPrefix = 1024
	level.Watts = new(300.0)
	return results.Stored{Run: run, Levels: []results.Level{level}}
}

// The figures are from a row of the silybench project's comparisons (CC BY 4.0).
func TestBreakEvenOfAPublishedRow(t *testing.T) {
	machine := pricedRun(results.Run{PricePerHour: new(2.69)})
	price := results.TokenPrice{Input: new(0.15), CachedInput: new(0.05), Output: new(0.6)}
	api := pricedRun(results.Run{TokenPrice: price})

	ofAPI, ofMachine := judge.Levels(api, judge.Terms{})[0], judge.Levels(machine, judge.Terms{})[0]
	if math.Abs(*ofAPI.USDPerKRequest-0.8192) > 1e-9 || ofAPI.TokensPerJoule != nil {
		t.Errorf("the API costs %v, at %v tokens a joule", *ofAPI.USDPerKRequest, ofAPI.TokensPerJoule)
	}
	if math.Abs(*ofMachine.USDPerKRequest-0.41885) > 1e-5 {
		t.Errorf("the machine costs %v", *ofMachine.USDPerKRequest)
	}
	const want = "B is cheaper than A above 157,618 requests a day. " +
		"From 78,809 up to there, it depends on how full the last machine is."
	if got := compare(api, machine).Verdicts[2].Text; !strings.HasSuffix(got, want) {
		t.Errorf("got %s", got)
	}
	dear := pricedRun(results.Run{PricePerHour: new(26.9)})
	if got := compare(dear, api).Verdicts[2].Text; !strings.Contains(got, "B is cheaper than A at any volume") {
		t.Errorf("got %s", got)
	}
	if compare(api, api).Profiles[0].BreakEven != nil || compare(dear, machine).Profiles[0].BreakEven != nil {
		t.Error("two of a kind have a break-even")
	}
}
