package browsertest

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"infercard/internal/results"
	"infercard/render/internal/fixture"
)

// Runs 0 to 2 share two workloads. The other two share nothing: one is of conversations, and one a calibration.
const (
	cardOfUsers       = "runs/run-0000/index.html"
	cardOfPeople      = "runs/run-0003/index.html"
	cardOfCalibration = "runs/run-0004/index.html"
)

func cardResults(t *testing.T) string {
	t.Helper()
	const levelsAProfile = 11
	resultsDir := t.TempDir()
	changes := map[int]func(*results.Protocol){
		3: func(p *results.Protocol) { p.Arrivals, p.Pause = results.Paused, "8s" },
		4: func(p *results.Protocol) { p.PromptSource = results.Calibration },
	}
	for i := range 5 {
		s := fixture.Run(i)
		s.Run.Profiles = s.Run.Profiles[2:4]
		s.Levels = s.Levels[2*levelsAProfile : 4*levelsAProfile]
		if change := changes[i]; change != nil {
			s.Scores = nil
			for k := range s.Run.Profiles {
				change(&s.Run.Profiles[k].Protocol)
			}
			for k := range s.Levels {
				change(&s.Levels[k].Protocol)
			}
		}
		fixture.Store(t, filepath.Join(resultsDir, s.Run.RunID), s)
	}
	return resultsDir
}

func TestCardsAndComparisons(t *testing.T) {
	browser := startBrowser(t)
	site := "file://" + renderSite(t, cardResults(t))
	checks := map[string]func(tab){
		"several runs":      severalRuns,
		"offers":            offersShareSomething,
		"the reader's SLO":  cardFollowsTheSLO,
		"the cause stays":   causeStaysInView,
		"words are its own": wordsFitTheirPlace,
		"on paper":          chartsAreLightOnPaper,
		"calibration": func(b tab) {
			b.open(cardOfCalibration)
			b.shows(".answer", "This run is a calibration", "infercard predict run-0004")
			checkAccessible(b, cardOfCalibration, "compare.html#a=run-0000&b=run-0001&c=run-0002")
		},
	}
	for name, check := range checks {
		t.Run(name, func(t *testing.T) { check(newTab(browser, t, site)) })
	}
}

func severalRuns(b tab) {
	const curves = `echarts.getInstanceByDom(document.querySelector(".plot")).getOption().series.length`
	b.open("compare.html#a=run-0000&b=run-0001")
	b.await(element(".verdicts"))

	// The third list is the next stop after the second.
	evaluate[bool](b, element("[name=b]")+".focus(); true")
	b.do(chromedp.KeyEvent("\t"))
	if focused := evaluate[string](b, "document.activeElement.name"); focused != "c" {
		b.t.Errorf("Tab went to %q", focused)
	}
	b.set("c", "run-0002")
	b.await(curves + " === 3")
	b.shows(".answer", "prefill:", "by cost, within the SLO")

	b.set("a", "")
	b.await(element(".verdicts") + ` && view.state.get("b") === "run-0002" && !view.state.has("c")`)
	b.await(element("[name=a]") + `.value === "run-0001"`)

	b.open("compare.html#a=run-0000&b=run-0001&c=run-0002&need=100&slo.ttft_p99=5000")
	b.await(curves + " === 3")
	b.shows("#comparison", "by what your load costs", "p99 TTFT ≤ 5.00 s", "Machines")
}

func offersShareSomething(b tab) {
	b.open("compare.html#a=run-0000")
	if offers := b.texts("#comparison button"); len(offers) != 2 {
		b.t.Errorf("got %q", offers)
	}
	b.open("compare.html#a=run-0003")
	b.shows("#comparison", "No other run shares")
}

func cardFollowsTheSLO(b tab) {
	const fails = `echarts.getInstanceByDom(document.querySelector(".chart")).getOption().series[0].data
		.filter((point) => point.symbol === "triangle").length`
	b.open(cardOfUsers + "?slo.ttft_p99=500")
	b.await(element(".chart") + `.textContent.includes("SLO 500 ms")`)
	inTable := len(b.texts("section[data-profile='0'] td.verdict.fail"))
	if inChart := evaluate[int](b, fails); inChart != inTable {
		b.t.Errorf("%d points fail, and %d rows", inChart, inTable)
	}
	b.click(element("#your-terms button"))
	b.await(element(".chart") + `.textContent.includes("SLO 2.00 s")`)

	// Only 1 user keeps this limit and 4 do not, so the capacity is one number.
	const between = `loadRun("run-0000").then(({ profiles: [{ curves: [{ entry }] }] }) => {
		view.set({ "slo.ttft_p99": String(Math.ceil(entry.levels[0].ms.ttft_p99)) });
		return true;
	})`
	evaluate[bool](b, between)
	b.await(element(".answer details"))
	b.shows(".headlines", "likely 1 to 3")
	b.shows("section[data-profile='0'] .answer", "likely 1 to 3")
}

func causeStaysInView(b tab) {
	const inView = ".answer > .finding"
	b.open(cardOfUsers)
	causes := b.texts(inView)
	for _, terms := range []string{"gpu.B200=9", "slo.ttft_p99=2000", "need=100"} {
		b.open(cardOfUsers + "?" + terms)
		b.await(`comparedRuns.size === 1`)
		if got := b.texts(inView); len(got) == 0 || !slices.Equal(got, causes) {
			b.t.Errorf("with %s the causes are %q, and not %q", terms, got, causes)
		}
	}
	b.await(element(".answer") + `.innerText.includes("1 machine for your load")`)
}

func wordsFitTheirPlace(b tab) {
	b.open(cardOfPeople)
	b.click(element("th[data-column=users] .term"))
	b.shows(".explanation", "People, who pause", "8s")
	b.open(cardOfUsers)
	b.click(element("th[data-column=ttft_p95_ms] .term:last-of-type"))
	b.shows(".explanation", "95 requests in 100")
	b.open("compare.html#a=run-0000&b=run-0001")
	b.await(element(".verdicts .term"))
	b.click(elements(".verdicts .term") + `.find((term) => term.textContent.startsWith("tok/s"))`)
	b.shows(".explanation", "that one user sees")
}

func chartsAreLightOnPaper(b tab) {
	const lineColour = `[...document.querySelectorAll(".chart text")].find((text) => text.textContent.includes("SLO"))
		.getAttribute("fill")`
	b.preferColourScheme("light")
	b.open(cardOfUsers)
	b.awaitCharts(6)
	light := evaluate[string](b, lineColour)

	b.preferColourScheme("dark")
	b.open(cardOfUsers)
	b.awaitCharts(6)
	dark := evaluate[string](b, lineColour)
	evaluate[bool](b, `addEventListener("beforeprint", () => (window.onPaper = `+lineColour+`)); true`)
	_, err := chromedp.Call(b.ctx, page.PrintToPDF, page.PrintToPDFParams{PageRanges: "1"})
	must(b.t, err)
	got := []string{evaluate[string](b, "window.onPaper"), evaluate[string](b, lineColour)}
	if light == dark || !slices.Equal(got, []string{light, dark}) {
		b.t.Errorf("on paper and afterwards %q, where light is %s and dark %s", got, light, dark)
	}
}
