package browsertest

import (
	"testing"

	"infercard/internal/results"
)

// machineAndAPI stores a machine at $2.69 an hour that serves 1.784 requests a second, and an API that
// charges $0.8192 for 1,000 of them. The figures are the silybench project's (CC BY 4.0).
func machineAndAPI(t *testing.T) string {
	level := results.Level{Profile: "chat", Users: new(8)}
	level.Figures = results.Figures{
		Requests:         new(500),
		TTFT:             results.Latency{P99: new(100.0)},
		ITL:              results.Latency{P50: new(10.0)},
		RequestS:         new(1.784),
		OutputTokS:       new(1.784 * 1024),
		InputTokensMean:  new(2048.0),
		OutputTokensMean: new(1024.0),
	}
	dir := t.TempDir()
	for _, run := range []results.Run{
		{RunID: "H100", PricePerHour: new(2.69)},
		{RunID: "acme", TokenPrice: results.TokenPrice{Input: new(0.1), Output: new(0.6)}},
	} {
		run.Model, run.Hardware = "m", run.RunID
		run.Status, run.Source = results.Complete, results.Measured
		if _, _, err := results.Publish(dir, results.Stored{Run: run, Levels: []results.Level{level}}); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func breaksEven(b tab) {
	says := func(part, text string) { b.await(element(part) + "?.textContent.includes(" + jsString(text) + ")") }
	const published = "above 157,618 requests a day. From 78,809 up to there, it depends on how full"
	b.open("boards/index.html")
	says("#break-evens", "H100 is cheaper than acme API "+published)
	b.await(element("#break-even-charts svg") + " !== null")
	says("#board", "$0.1 in, $0.6 out per 1M")

	b.open("boards/index.html#api.input=0.2&api.output=1.2")
	says("#break-evens", "than Your API above 39,405 requests a day")
	b.open("boards/index.html#need=10&average=1&unit=rps")
	b.await(element("#no-rate") + "?.hidden === false")
	says("#answer", "for 1M output tokens")
	b.open("boards/index.html#need=45&average=4.5")
	says("#break-evens", "at any volume: the machine would have to be 51.1% busy, and headroom and peaks allow 8.0%")
	says("#break-evens", "acme API is cheaper: $15,710 a month for 8 machines, against $2,160")
	says("#answer", "$2,160 a month, by the token")

	b.open("compare.html#a=H100&b=acme")
	says("#comparison .answer", "A is cheaper than B "+published)
}
