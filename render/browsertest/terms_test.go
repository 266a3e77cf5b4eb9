package browsertest

import (
	"slices"
	"strings"

	"github.com/chromedp/chromedp"
)

func (b tab) shows(selector string, wants ...string) {
	b.t.Helper()
	text := strings.Join(b.texts(selector), "\n")
	for _, want := range wants {
		if !strings.Contains(text, want) {
			b.t.Errorf("%s has no %q in:\n%.1500s", selector, want, text)
		}
	}
}

// follow clicks a link, and waits for its page.
func (b tab) follow(selector, arrived string) {
	b.t.Helper()
	evaluate[bool](b, "window.hasLeft = true")
	b.click(element(selector))
	b.await(`!window.hasLeft && document.readyState === "complete" && ` + arrived)
}

// oneSetup keeps run 0, whose TTFT p99 in "balanced" is about 0.9 s at 16 users and 1.9 s at 48.
const oneSetup = "boards/index.html#model=Qwen/Qwen3-8B&precision=BF16"

func termsFollow(b tab) {
	b.open(oneSetup)
	b.set("slo.ttft_p99", "1s")
	b.set("gpu.H100", "2")
	b.set("need", "100")
	terms := []string{"model Qwen/Qwen3-8B", "p99 TTFT ≤ 1.00 s", "H100 at $2.00/h", "100 users"}
	b.shows("#your-terms", terms...)
	b.shows("#answer", "$11,680 a month for 8 machines, 78.1% full; each holds 16 users")

	b.click(element(".workloads summary"))
	b.follow(".tabs a:not([aria-current])", "true")
	b.shows("#your-terms", terms...)
	if rows := b.rows(); len(rows) != 1 || b.column("price")[0] != 2 {
		b.t.Errorf("another workload shows %q", rows)
	}

	b.click(element(".workloads summary"))
	b.follow(".tabs a", "true")
	b.follow("#board tbody a", element("section .answer details"))
	b.shows("#your-terms", terms...)
	b.shows("section[data-profile='0'] .answer", "max users: ≥ 16, < 32", "against a limit of 1.00 s", "8 machines")
	verdicts := b.texts("section[data-profile='0'] td.verdict")
	if !slices.Equal(verdicts[2:4], []string{"✓ pass", "✕ fail"}) {
		b.t.Errorf("the card's verdicts are %q", verdicts)
	}

	b.follow("main a[href*='compare.html']", "true")
	b.set("b", "run-0001")
	b.await(element(".verdicts"))
	b.shows("#comparison", "one SLO: p99 TTFT ≤ 1.00 s", "your load costs $11,680 a month on A")

	b.click(element("#your-terms button"))
	b.await(`!document.querySelector("#comparison").innerText.includes("your load")`)
}

func typedTerms(b tab) {
	b.open(oneSetup)
	b.set("gpu.H100", "2,50")
	b.set("need", "1k")
	if price, machines := b.column("price")[0], b.column("machines")[0]; price != 2.5 || machines != 27 {
		b.t.Errorf("a price of %v, and %v machines", price, machines)
	}
	b.set("slo.ttft_p99", "0,5")
	b.shows("#terms [open]", "Add the unit")
	b.open("boards/index.html#need=-1")
	b.shows("#terms [open]", "above 0")

	b.open("boards/index.html#hardware=H100-80GB&gpu.H100-80GB=2")
	prices := slices.Compact(slices.Sorted(slices.Values(b.column("price"))))
	if len(prices) < 2 || prices[0] != 2 || int(prices[1])%2 != 0 {
		b.t.Errorf("one GPU's price gave %v", prices)
	}

	b.open("boards/index.html#need=100")
	ranked := slices.DeleteFunc(b.column("monthly"), func(monthly float64) bool { return monthly == 0 })
	if !slices.IsSorted(ranked[:10]) {
		b.t.Errorf("a load ranks as %v", ranked)
	}
}

func batchView(b tab) {
	b.open(oneSetup)
	withinSLO := b.column("tokS")[0]
	b.click(element("#views [value=batch]"))
	if peak := b.column("tokS")[0]; peak <= withinSLO || b.column("peak")[0] != 512 {
		b.t.Errorf("%v tok/s within the SLO, and then %q", withinSLO, b.rows())
	}
	b.open("boards/index.html#slo.ttft_p99=1")
	b.shows("#answer", "No setup meets this SLO. So this is the batch view", "is the cheapest")
}

func downloadIsTheTable(b tab) {
	// A page opened from disk may not fetch, so the blob is caught as it is made.
	const caught = `(async () => {
		let blob;
		const create = URL.createObjectURL;
		URL.createObjectURL = (made) => create(blob = made);
		view.set({});
		return new TextDecoder("utf-8", {ignoreBOM: true}).decode(await blob.arrayBuffer());
	})()`
	b.open("boards/index.html")
	fileName := evaluate[string](b, element("#csv")+".download")
	file := readFile(b.t, strings.TrimPrefix(b.site, "file://")+"boards/"+fileName)
	if got := evaluate[string](b, caught); got != file {
		b.t.Errorf("the browser wrote\n%.600s\nand render\n%.600s", got, file)
	}
	b.open(oneSetup + "&slo.ttft_p99=1000&gpu.H100-80GB=2.5")
	lines := strings.Split(strings.TrimSpace(evaluate[string](b, caught)), "\n")
	if len(lines) != 2 || !strings.Contains(lines[1], ",,16,") || !strings.Contains(lines[1], ",2.5,32,") {
		b.t.Errorf("got %q", lines)
	}
}

func wordsExplainThemselves(b tab) {
	b.open("boards/index.html")
	b.click(element("#basis a[href$='#ttft']"))
	b.shows(".explanation", "Time to first token")
	b.click(element("th[data-column=capacity] .term"))
	b.shows(".explanation", "The most users that the server held")
	b.follow(".explanation a", element(":target"))
	b.shows(":target", "Max users")

	b.open("runs/run-0000/index.html")
	b.click(element(".answer .finding .term"))
	b.shows(".explanation", "Requests waited while the server read")
}

func onAPhone(b tab) {
	b.do(chromedp.EmulateViewport(375, 740, chromedp.EmulateTouch))
	b.open("boards/index.html")
	b.awaitCharts(2)
	b.click(element(".workloads summary"))
	const clippedTabs = `[...document.querySelectorAll(".tabs a")].filter((a) => {
		const box = a.getBoundingClientRect();
		return box.right > innerWidth || box.bottom > a.parentElement.getBoundingClientRect().bottom;
	}).length`
	const nameAfterScrolling = `document.querySelector("#board").parentElement.scrollLeft = 500;
		document.querySelector("#board tbody th").getBoundingClientRect().left`
	if evaluate[int](b, clippedTabs) > 0 || evaluate[float64](b, nameAfterScrolling) < 0 {
		b.t.Error("a tab is clipped, or names scroll away")
	}

	at := evaluate[[]float64](b, placeOfFirstPoint)
	b.tap(at[0], at[1])
	b.await(element("#by-speed .offer a"))
	b.click(element("#by-speed .offer a"))
	b.await(`location.pathname.includes("/runs/")`)
}

func pickingRuns(b tab) {
	b.open("compare.html#a=run-0000&b=gone")
	b.shows("#comparison", "no run gone", "share a workload or a task")
	labels := b.texts("[name=a] option")
	if len(slices.Compact(slices.Sorted(slices.Values(labels)))) != len(labels) {
		b.t.Errorf("twins among %q", labels)
	}
	b.click(element("#comparison button"))
	b.await(element(".verdicts"))
}

func oldAddresses(b tab) {
	b.open(oneSetup + "&gpu.H100-80GB=3&need=10&unit=rps&sort=-tokS&rows=all&slo.itl_p50=")
	if b.column("price")[0] != 3 {
		b.t.Errorf("got %q", b.rows())
	}
	b.shows("#your-terms", "H100 at $3.00/h each", "10 requests a second", "no limit on median inter-token")
	b.open("data/index.html#levels")
	b.await(element("#levels") + ".open")
	b.open("runs/run-0000/index.html")
	for _, anchor := range []string{"#findings", "#configuration", "#accuracy", "#reproduce"} {
		b.await(element(anchor))
	}
}
