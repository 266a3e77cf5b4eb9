package render_test

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"infercard/internal/results"
	"infercard/internal/testenv"
	"infercard/render"
)

const (
	browserRuns   = 30
	browserSetups = 27
	// awkwardName is short enough to label a point whole.
	awkwardName = `=</script>"'{a|b}__f__../x`
	markupName  = `<img src=x onerror="console.error(1)">`
)

// siteOf renders whatever fill stores, and returns the site's folder.
func siteOf(t *testing.T, fill func(resultsDir string)) string {
	t.Helper()
	o := project(t)
	fill(o.Results)
	must(t, render.Site(o))
	return o.Out
}

func TestInABrowser(t *testing.T) {
	browser := startBrowser(t)
	site := siteOf(t, func(dir string) { addRuns(t, dir, browserRuns) })
	for name, check := range map[string]func(tab){
		"sort and filter": sortAndFilter, "own terms": ownTerms, "without scripts": withoutScripts,
		"point to card": pointToCard, "compare": compareTwo,
	} {
		t.Run(name, func(t *testing.T) { check(newTab(browser, t, "file://"+site)) })
	}
	t.Run("under a sub-path", func(t *testing.T) {
		server := httptest.NewServer(http.StripPrefix("/a/b", http.FileServer(http.Dir(site))))
		t.Cleanup(server.Close)
		b := newTab(browser, t, server.URL+"/a/b")
		pointToCard(b)
		compareTwo(b)
	})
	t.Run("hostile names", func(t *testing.T) { namesStayText(newTab(browser, t, "file://"+siteOf(t, hostileRuns(t)))) })
	t.Run("every kind of page", func(t *testing.T) {
		first := func(pattern string) string {
			found, err := filepath.Glob(filepath.Join(site, pattern))
			must(t, err)
			return strings.TrimPrefix(found[0], site+"/")
		}
		accessible(newTab(browser, t, "file://"+site), "index.html#need=100", "accuracy.html", "runs/run-0004/index.html", "compare.html#a=run-0000&b=run-0001",
			"models/index.html", first("models/qwen*"), "hardware/index.html", first("hardware/a100*"), "data/index.html", "methodology.html", "404.html")
	})
	t.Run("empty site", func(t *testing.T) { accessible(newTab(browser, t, "file://"+siteOf(t, func(string) {})), "index.html") })
}

// column reads the leaderboard's figures under a heading, with 0 for a dash.
func (b tab) column(name string) (figures []float64) {
	b.t.Helper()
	at := evaluate[int](b, selected("th[data-column="+name+"]")+".cellIndex")
	for _, text := range b.texts(fmt.Sprintf("#board tbody tr > :nth-child(%d)", at+1)) {
		text, _, _ = strings.Cut(strings.TrimPrefix(text, "≥ "), " ")
		figure, _ := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64)
		figures = append(figures, figure)
	}
	return figures
}

func (b tab) rows() []string { return b.texts("#board tbody tr") }

func sortAndFilter(b tab) {
	b.open("index.html")
	cut := len(b.rows())
	b.click(selected("#more"))
	if all := len(b.rows()); cut != 25 || all != browserSetups {
		b.t.Errorf("%d rows, then %d", cut, all)
	}
	for _, direction := range []int{-1, 1} {
		b.click(selected("th[data-column=tokS] button"))
		if got := b.column("tokS"); got[0] == got[1] || !slices.IsSortedFunc(got, func(x, y float64) int { return direction * cmp.Compare(x, y) }) {
			b.t.Errorf("direction %d gave %v", direction, got)
		}
	}
	b.set("precision", "FP8")
	if rows := b.rows(); len(rows) != browserSetups/3 || slices.ContainsFunc(rows, func(row string) bool { return !strings.Contains(row, "FP8") }) {
		b.t.Errorf("the filter kept %q", rows)
	}
	b.click(selected("[type=reset]"))
	if len(b.rows()) != cut || evaluate[string](b, "location.hash") != "" {
		b.t.Error("Reset left something behind")
	}
}

func ownTerms(b tab) {
	b.open("index.html")
	b.set("model", evaluate[string](b, `view.embedded("board-data").rows.find((row) => row.href.includes("run-0000")).facets.model`))
	b.set("precision", "BF16")
	// This setup's TTFT p99 is about 0.9 s at 16 users, 1.9 s at 48 and 2.5 s at 64.
	before := b.column("capacity")
	b.set("slo.ttft_p99", "1000")
	if after := b.column("capacity"); !slices.Equal(before, []float64{48}) || !slices.Equal(after, []float64{16}) {
		b.t.Fatalf("capacity went from %v to %v", before, after)
	}
	b.set("price.1× H100-80GB", "2")
	b.set("need", "100")
	got := []float64{b.column("price")[0], b.column("machines")[0], b.column("monthly")[0]}
	if want := []float64{2, 7, 7 * 2 * 730}; !slices.Equal(got, want) || math.Abs(b.column("cost")[0]-2e6/3600/b.column("tokS")[0]) > 0.001 {
		b.t.Errorf("got %q, want price, machines and monthly of %v", b.rows(), want)
	}
	shared := b.texts("main > p, #board")
	b.open("index.html" + evaluate[string](b, "location.hash"))
	if restored := b.texts("main > p, #board"); !slices.Equal(restored, shared) {
		b.t.Errorf("shared %q\nrestored %q", shared, restored)
	}
}

func withoutScripts(b tab) {
	const parts = "#slo, #ranked-by, #board tr"
	b.open("index.html#rows=all")
	b.awaitCharts(2)
	scripted := b.texts(parts)
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	must(b.t, err)
	b.open("index.html")
	visible := evaluate[int](b, `[...document.querySelectorAll("#board tbody tr, #terms")].filter((e) => e.checkVisibility()).length`)
	if plain := b.texts(parts); visible != browserSetups || !slices.Equal(plain, scripted) {
		b.t.Errorf("%d rows without scripts:\n%s\nwith:\n%s", visible, strings.Join(plain, "\n"), strings.Join(scripted, "\n"))
	}
}

// lastPoint is the place of the chart's last point, which is drawn on top of the others.
const lastPoint = `((plot) => {
	plot.scrollIntoView();
	const chart = echarts.getInstanceByDom(plot), box = plot.getBoundingClientRect();
	const [x, y] = chart.convertToPixel({gridIndex: 0}, chart.getOption().series[1].data.at(-1).value);
	return [box.x + x, box.y + y];
})(document.querySelector("#by-speed .plot"))`

func pointToCard(b tab) {
	b.open("index.html")
	b.open(evaluate[string](b, selected(".tabs a")+`.getAttribute("href")`)) // a folder down, so that links must climb
	b.awaitCharts(2)
	card := evaluate[string](b, `echarts.getInstanceByDom(`+selected("#by-speed .plot")+`).getOption().series[1].data.at(-1).href`)
	at := evaluate[[]float64](b, lastPoint)
	b.do(chromedp.MouseEvent("mouseMoved", at[0], at[1]), chromedp.MouseClickXY(at[0], at[1]))
	b.await(`location.href.replace("index.html", "") === ` + jsString(b.site+strings.Replace(card, "index.html", "", 1)))
	b.awaitCharts(15)
	if labels := b.texts(".chart text"); !slices.Contains(labels, "SLO 2.00 s") {
		b.t.Errorf("no SLO line among %q", labels)
	}
}

func compareTwo(b tab) {
	b.open("compare.html#a=" + fixtureID(0))
	b.set("b", fixtureID(1))
	b.awaitCharts(20)
	rows := strings.Join(b.texts("#comparison tr"), "\n")
	for _, want := range []string{"precision bf16 fp8", "Real (p = 0.013; of 1,319 questions only A got 47 right, and only B 25)", "Noise (p = 1.000"} {
		if !strings.Contains(rows, want) {
			b.t.Errorf("no %q in\n%s", want, rows)
		}
	}
}

func hostileRuns(t *testing.T) func(string) {
	return func(resultsDir string) {
		for i := range 2 {
			s := fixtureRun(i)
			s.Run.Model, s.Run.GPU, s.Run.LaunchCommand, s.Run.Precision = awkwardName, markupName, markupName, ""
			s.Run.Profiles[0].Name, s.Run.Profiles, s.Levels = markupName, s.Run.Profiles[:1], s.Levels[:11]
			for k := range s.Levels {
				s.Levels[k].Profile = markupName
			}
			s.Run.Hardware, s.Scores[0].TaskLabel = fmt.Sprint(markupName, i), "{a|b} "+markupName
			dir := filepath.Join(resultsDir, s.Run.RunID)
			storeRows(t, dir, results.RunFile, []results.Run{s.Run})
			storeRows(t, dir, results.LevelsFile, s.Levels)
			storeRows(t, dir, results.ScoresFile, s.Scores[:1])
		}
	}
}

func namesStayText(b tab) {
	expect := func(selector, want string) {
		b.t.Helper()
		if got := b.texts(selector); !strings.Contains(strings.Join(got, "\n"), want) || len(b.texts("img")) > 0 {
			b.t.Errorf("%s holds %q, and not %q as text", selector, got, want)
		}
	}
	b.open("index.html")
	b.awaitCharts(2)
	expect("#board a", awkwardName)
	expect("#by-speed text", awkwardName)
	expect("#by-accuracy text", "{a|b} "+markupName)
	evaluate[bool](b, `echarts.getInstanceByDom(`+selected("#by-speed .plot")+`).dispatchAction({type: "showTip", seriesIndex: 1, dataIndex: 0}), true`)
	expect("#by-speed span", markupName)
	for page, charts := range map[string]int{"runs/run-0000/index.html": 3, "compare.html#a=run-0000&b=run-0001": 4, "accuracy.html": 0, "models/index.html": 0} {
		b.open(page)
		b.awaitCharts(charts)
		expect("h1, main a", awkwardName)
	}
}

// accessible looks at each page wide and light, then narrow and dark.
func accessible(b tab, pages ...string) {
	axe, err := os.ReadFile(filepath.Join(testenv.Root(), "theme/node_modules/axe-core/axe.min.js"))
	if err != nil {
		testenv.Missing(b.t, "needs axe-core, which npm ci installs in theme: %v", err)
	}
	for scheme, width := range map[string]int64{"light": 1440, "dark": 375} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
		must(b.t, err)
		b.do(chromedp.EmulateViewport(width, 740))
		for _, page := range pages {
			b.open(page)
			b.await(`!document.querySelector("#comparison, #by-speed") || document.querySelector(".plot svg")`)
			// Later rows and profiles repeat the first ones, and would take axe most of its time.
			faults := evaluate[[]string](b, string(axe)+`;(async () => {
				document.querySelectorAll("details").forEach((details) => details.open = true);
				const overflow = document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways"] : [];
				document.querySelectorAll("tbody tr:nth-child(n + 8), section:nth-of-type(n + 4):not(#accuracy, #reproduce)").forEach((e) => e.remove());
				const { violations } = await axe.run({ preload: false, resultTypes: ["violations"] });
				return [...overflow, ...violations.filter((v) => ["serious", "critical"].includes(v.impact)).map((v) => v.id + ": " + v.nodes[0].html + v.nodes[0].failureSummary)];
			})()`)
			if len(faults) > 0 {
				b.t.Errorf("%s, %s at %d px: %s", page, scheme, width, strings.Join(faults, "\n"))
			}
		}
	}
}
