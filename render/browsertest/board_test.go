package browsertest

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"infercard/internal/results"
)

// meansOnly stores three imports that have only mean latencies. The first two lie on the same curve.
func meansOnly(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for id, hardware := range map[string]string{"one": "H100-80GB", "twin": "h100", "slow": "H100-PCIe"} {
		stored := results.Stored{Run: results.Run{RunID: id, Status: results.Complete, Source: results.Imported}}
		stored.Run.Model, stored.Run.Hardware = "m", hardware
		stored.Run.GPUCount, stored.Run.PricePerHour = new(1), new(2.0)
		pace := 1.0
		if id == "slow" {
			pace = 1.5
		}
		for _, users := range []int{10, 40, 41} {
			level := results.Level{Profile: "chat", Users: &users}
			level.Input, level.Output = "900..1100", "101"
			level.TTFT.Mean = new(pace * 50 * float64(users))
			level.TPOT.Mean = new(pace * float64(10+users/2))
			stored.Levels = append(stored.Levels, level)
		}
		_, _, err := results.Publish(dir, stored)
		must(t, err)
	}
	return dir
}

func TestABoardKeepsToTheReadersTerms(t *testing.T) {
	b := newTab(startBrowser(t), t, "file://"+renderSite(t, meansOnly(t)))
	for name, check := range map[string]func(tab){
		"means stand in":   meansStandIn,
		"sizing":           sizing,
		"spellings":        spellings,
		"points together":  pointsTogether,
		"skipping":         skipping,
		"figures in reach": figuresInReach,
	} {
		t.Run(name, func(t *testing.T) { check(tab{t: t, ctx: b.ctx, site: b.site}) })
	}
	checkAccessible(b, "boards/index.html#need=40&api.input=1&api.output=2", "boards/index.html#slo.ttft_p99=20")
}

func meansStandIn(b tab) {
	b.open("boards/index.html")
	b.shows("#basis", "mean TTFT ≤ 2.00 s, mean TPOT ≤ 50 ms", "give no p99 TTFT or median inter-token")
	// 40 users wait 2 s and then 100 gaps of 30 ms: 8 requests a second, of 101 tokens.
	b.shows("#board tbody tr", "40 ", "throughput-implied", "808")
	b.set("slo.ttft_p99", "600")
	b.shows("#your-terms", "limits are put on mean TTFT")
	b.shows("#answer", "with 10 users")

	b.set("slo.ttft_p99", "2")
	b.shows("#terms output", "Add the unit")
	b.set("slo.ttft_p99", "20")
	b.shows("#your-terms", "No setup meets the SLO, so the figures here ignore it")
	b.await(element("#views button") + ".disabled")
}

func sizing(b tab) {
	b.open("boards/index.html")
	b.set("need", "40 users")
	b.shows("#answer", "$2,920 a month for 2 machines, 50% full")
	b.set("headroom", "0")
	b.shows("#answer", "for 1 machine, 100% full")
	b.set("spare", "1")
	b.set("need", "960 requests a minute")
	b.shows("#your-terms", "16 requests a second", "0% headroom", "a spare machine")

	b.set("api.input", "$1/1M")
	b.set("api.output", "$0.01 per 1K tokens")
	b.shows("#no-rate", "cannot size a rate")
	b.set("need", "80 users")
	b.shows("#break-evens", "$4,380 a month for 3 machines, against $84,516 by the token")
	b.await(element("#break-evens") + ".getBoundingClientRect().bottom < innerHeight")
}

func spellings(b tab) {
	b.open("boards/index.html#hardware=H100-80GB&gpu.H100-80GB=3")
	if prices := b.column("price"); len(prices) != 2 || prices[0] != 3 || prices[1] != 3 {
		b.t.Errorf("got %q", b.rows())
	}
	for _, page := range []string{"hardware/h100.html", "hardware/h100-80gb.html"} {
		b.open(page)
		rows := b.texts(".medium:first-of-type tbody tr")
		if b.texts("h1")[0] != "H100" || len(rows) != 2 {
			b.t.Errorf("%s shows %q", page, rows)
		}
	}
}

func pointsTogether(b tab) {
	const overprinted = `[...document.querySelectorAll("#by-speed text")].map((text) => text.getBoundingClientRect())
		.some((a, i, all) => all.slice(0, i).some((b) =>
			a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom))`
	b.open("boards/index.html")
	b.awaitCharts(1)
	b.shows("#by-speed text", "1× H100 PCIe")
	if evaluate[bool](b, overprinted) {
		b.t.Error("labels overprint")
	}
	at := evaluate[[]float64](b, placeOfFirstPoint)
	b.do(chromedp.MouseClickXY(at[0], at[1]))
	b.await(element(".offer [href*='runs/one/']") + " && " + element(".offer [href*='runs/twin/']"))
}

func skipping(b tab) {
	b.open("boards/index.html#need=40")
	b.do(chromedp.KeyEvent(kb.Tab + kb.Enter))
	b.await(`document.activeElement.id === "main"`)
	b.do(chromedp.KeyEvent(kb.Tab + kb.Tab + kb.Enter))
	b.await(`document.activeElement.id === "table" && location.search === "?need=40"`)
	b.shows("#answer", "2 machines")
}

func figuresInReach(b tab) {
	for _, width := range []int64{375, 1280} {
		b.do(chromedp.EmulateViewport(width, 900))
		b.open("boards/index.html#need=40")
		if evaluate[bool](b, element("#table")+".scrollWidth > "+element("#table")+".clientWidth") {
			b.t.Errorf("at %d px the table scrolls sideways", width)
		}
	}
}
