package browsertest

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"infercard/render"
	"infercard/render/internal/fixture"
)

const (
	siteRuns   = 30
	siteSetups = 27
	// awkwardName is short enough to label a point whole.
	awkwardName = `=</script>"'{a|b}__f__../x`
	markupName  = `<img src=x onerror="console.error(1)">`
)

// renderSite returns the site's folder.
func renderSite(t *testing.T, resultsDir string) string {
	t.Helper()
	options := render.Options{Content: t.TempDir(), Results: resultsDir, Out: t.TempDir()}
	must(t, render.Site(options))
	return options.Out
}

func TestInABrowser(t *testing.T) {
	browser := startBrowser(t)
	resultsDir := t.TempDir()
	fixture.AddRuns(t, resultsDir, siteRuns)
	site := renderSite(t, resultsDir)

	checks := map[string]func(tab){
		"sort and filter": sortAndFilter,
		"own terms":       ownTerms,
		"without scripts": withoutScripts,
		"point to card":   pointToCard,
		"compare":         compareTwo,
		"terms follow":    termsFollow,
		"typed terms":     typedTerms,
		"batch view":      batchView,
		"download":        downloadIsTheTable,
		"words explain":   wordsExplainThemselves,
		"on a phone":      onAPhone,
		"picking runs":    pickingRuns,
		"old addresses":   oldAddresses,
	}
	for name, check := range checks {
		t.Run(name, func(t *testing.T) { check(newTab(browser, t, "file://"+site)) })
	}
	t.Run("under a sub-path", func(t *testing.T) {
		files := http.FileServer(http.Dir(site))
		server := httptest.NewServer(http.StripPrefix("/a/b", files))
		t.Cleanup(server.Close)
		b := newTab(browser, t, server.URL+"/a/b")
		pointToCard(b)
		compareTwo(b)
	})
	t.Run("break-even", func(t *testing.T) {
		b := newTab(browser, t, "file://"+renderSite(t, machineAndAPI(t)))
		breaksEven(b)
		checkAccessible(b, "boards/index.html")
	})
	t.Run("hostile names", func(t *testing.T) {
		hostileSite := renderSite(t, hostileResults(t))
		namesStayText(newTab(browser, t, "file://"+hostileSite))
	})
	t.Run("every kind of page", func(t *testing.T) {
		pages := []string{
			"boards/index.html#need=100",
			"accuracy.html",
			"runs/run-0004/index.html",
			"compare.html#a=run-0000&b=run-0001",
			"models/index.html",
			firstPage(t, site, "models/qwen*"),
			"hardware/index.html",
			firstPage(t, site, "hardware/a100*"),
			"data/index.html",
			"methodology.html",
			"glossary/index.html",
			"runs/run-0004/index.html?slo.ttft_p99=500&need=10",
			"404.html",
		}
		checkAccessible(newTab(browser, t, "file://"+site), pages...)
	})
	t.Run("empty site", func(t *testing.T) {
		emptySite := renderSite(t, t.TempDir())
		checkAccessible(newTab(browser, t, "file://"+emptySite), "boards/index.html")
	})
}

func firstPage(t *testing.T, site, pattern string) string {
	t.Helper()
	found, err := filepath.Glob(filepath.Join(site, pattern))
	must(t, err)
	return strings.TrimPrefix(found[0], site+"/")
}

// column reads the leaderboard's figures under a heading, with 0 for a dash.
func (b tab) column(name string) []float64 {
	b.t.Helper()
	index := evaluate[int](b, element("th[data-column="+name+"]")+".cellIndex")
	cells := fmt.Sprintf("#board tbody tr > :nth-child(%d)", index+1)
	var figures []float64
	for _, text := range b.texts(cells) {
		text = strings.TrimPrefix(text, "≥ ")
		number, _, _ := strings.Cut(text, " ")
		figure, _ := strconv.ParseFloat(strings.ReplaceAll(number, ",", ""), 64)
		figures = append(figures, figure)
	}
	return figures
}

func (b tab) rows() []string { return b.texts("#board tbody tr") }

func sortAndFilter(b tab) {
	b.open("boards/index.html")
	shownAtFirst := len(b.rows())
	b.click(element("#more"))
	all := len(b.rows())
	if shownAtFirst != 25 || all != siteSetups {
		b.t.Errorf("%d rows, then %d", shownAtFirst, all)
	}

	for _, direction := range []int{-1, 1} {
		b.click(element("th[data-column=tokS] button"))
		got := b.column("tokS")
		inDirection := func(x, y float64) int { return direction * cmp.Compare(x, y) }
		if got[0] == got[1] || !slices.IsSortedFunc(got, inDirection) {
			b.t.Errorf("direction %d gave %v", direction, got)
		}
	}

	b.set("precision", "FP8")
	rows := b.rows()
	isNotFP8 := func(row string) bool { return !strings.Contains(row, "FP8") }
	if len(rows) != siteSetups/3 || slices.ContainsFunc(rows, isNotFP8) {
		b.t.Errorf("the filter kept %q", rows)
	}

	b.click(element("[type=reset]"))
	if len(b.rows()) != shownAtFirst || evaluate[string](b, "location.hash") != "" {
		b.t.Error("Reset left something behind")
	}
}

func ownTerms(b tab) {
	const newestRow = `view.embedded("board-data").rows.find((row) => row.href.includes("run-0000"))`
	b.open("boards/index.html")
	b.set("model", evaluate[string](b, newestRow+".facets.model"))
	b.set("precision", "BF16")

	// This setup's TTFT p99 is about 0.9 s at 16 users, 1.9 s at 48 and 2.5 s at 64.
	before := b.column("capacity")
	b.set("slo.ttft_p99", "1000")
	after := b.column("capacity")
	if !slices.Equal(before, []float64{48}) || !slices.Equal(after, []float64{16}) {
		b.t.Fatalf("capacity went from %v to %v", before, after)
	}

	b.set("gpu.H100", "2")
	b.set("need", "100")
	got := []float64{b.column("price")[0], b.column("machines")[0], b.column("monthly")[0]}
	want := []float64{2, 8, 8 * 2 * 730}
	wantCost := 2e6 / 3600 / b.column("tokS")[0]
	costError := math.Abs(b.column("cost")[0] - wantCost)
	if !slices.Equal(got, want) || costError > 0.001 {
		b.t.Errorf("got %q, want price, machines and monthly of %v", b.rows(), want)
	}

	shared := b.texts("main > p, #board")
	b.open("boards/index.html" + evaluate[string](b, "location.hash"))
	if restored := b.texts("main > p, #board"); !slices.Equal(restored, shared) {
		b.t.Errorf("shared %q\nrestored %q", shared, restored)
	}
}

func withoutScripts(b tab) {
	const parts = "#answer > ul, #basis, #board tr"
	b.open("boards/index.html#rows=all")
	b.awaitCharts(2)
	scripted := b.texts(parts)

	disabled := emulation.SetScriptExecutionDisabledParams{Value: true}
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, disabled)
	must(b.t, err)
	b.open("boards/index.html")
	rowsAndControls := elements("#board tbody tr, #terms")
	visible := evaluate[int](b, rowsAndControls+".filter((e) => e.checkVisibility()).length")
	plain := b.texts(parts)
	if visible != siteSetups || !slices.Equal(plain, scripted) {
		without := strings.Join(plain, "\n")
		with := strings.Join(scripted, "\n")
		b.t.Errorf("%d rows without scripts:\n%s\nwith:\n%s", visible, without, with)
	}
}

const speedChart = `echarts.getInstanceByDom(document.querySelector("#by-speed .plot"))`

const firstPoint = speedChart + ".getOption().series[0].data[0]"

const placeOfFirstPoint = `(() => {
	const plot = document.querySelector("#by-speed .plot");
	plot.scrollIntoView();
	const box = plot.getBoundingClientRect();
	const [x, y] = ` + speedChart + `.convertToPixel({gridIndex: 0}, ` + firstPoint + `.value);
	return [box.x + x, box.y + y];
})()`

func pointToCard(b tab) {
	b.open("boards/index.html")
	// A board's own page is a folder down, so its links must lead back up.
	b.awaitCharts(2)

	card := evaluate[string](b, `view.embedded("board-data").rows.find((row) => row.href.includes("run-0000")).href`)
	b.set("model", "Qwen/Qwen3-8B")
	b.set("precision", "BF16")
	b.await(speedChart + ".getOption().series.length === 2")
	at := evaluate[[]float64](b, placeOfFirstPoint)
	b.do(chromedp.MouseEvent("mouseMoved", at[0], at[1]), chromedp.MouseClickXY(at[0], at[1]))
	cardFolder, _, _ := strings.Cut(b.site+card, "index.html")
	b.await(`location.href.startsWith(` + jsString(cardFolder) + `) && location.hash`)

	b.awaitCharts(15)
	if labels := b.texts(".chart text"); !slices.Contains(labels, "SLO 2.00 s") {
		b.t.Errorf("no SLO line among %q", labels)
	}
}

func compareTwo(b tab) {
	b.open("compare.html#a=" + fixture.RunID(0))
	b.set("b", fixture.RunID(1))
	b.awaitCharts(20)
	rows := strings.Join(b.texts("#comparison :is(tr, .answer li)"), "\n")
	wants := []string{
		"Cost B is ahead in 3 of 5 workloads",
		"precision bf16 fp8",
		"A is better by 1.7 points, which is more than chance. A alone got 47 right, and B alone 25 (p = 0.013).",
		"No difference beyond chance in",
	}
	for _, want := range wants {
		if !strings.Contains(rows, want) {
			b.t.Errorf("no %q in\n%s", want, rows)
		}
	}
}

// hostileResults returns a folder of two runs, each of one profile and one task, whose names look like markup.
func hostileResults(t *testing.T) string {
	t.Helper()
	const levelsPerProfile = 11
	resultsDir := t.TempDir()
	for i := range 2 {
		s := fixture.Run(i)
		s.Run.Profiles = s.Run.Profiles[:1]
		s.Levels = s.Levels[:levelsPerProfile]
		s.Scores = s.Scores[:1]

		s.Run.Model = awkwardName
		s.Run.GPU = markupName
		s.Run.Hardware = fmt.Sprint(markupName, i)
		s.Run.LaunchCommand = markupName
		s.Run.Precision = ""
		s.Run.Profiles[0].Name = markupName
		for k := range s.Levels {
			s.Levels[k].Profile = markupName
		}
		s.Scores[0].TaskLabel = "{a|b} " + markupName
		fixture.Store(t, filepath.Join(resultsDir, s.Run.RunID), s)
	}
	return resultsDir
}

func namesStayText(b tab) {
	expect := func(selector, want string) {
		b.t.Helper()
		got := b.texts(selector)
		isShown := strings.Contains(strings.Join(got, "\n"), want)
		becameMarkup := len(b.texts("img:not(.badge)")) > 0
		if !isShown || becameMarkup {
			b.t.Errorf("%s holds %q, and not %q as text", selector, got, want)
		}
	}
	b.open("boards/index.html")
	b.awaitCharts(2)
	expect("#board a", awkwardName)
	expect("#by-speed text", "<img src=x")
	expect("#by-accuracy text", "{a|b} "+markupName)

	const showTooltip = speedChart + `.dispatchAction({type: "showTip", seriesIndex: 0, dataIndex: 0}); true`
	evaluate[bool](b, showTooltip)
	expect("#by-speed .tip", markupName)

	chartsByPage := map[string]int{
		"runs/run-0000/index.html":           3,
		"compare.html#a=run-0000&b=run-0001": 4,
		"accuracy.html":                      0,
		"models/index.html":                  0,
	}
	for page, charts := range chartsByPage {
		b.open(page)
		b.awaitCharts(charts)
		expect("h1, main a", awkwardName)
	}
}
