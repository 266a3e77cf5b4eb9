package browsertest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"infercard/render"
	"infercard/render/internal/fixture"
)

// frontSite has a few of the sample's runs, with their fits.
func frontSite(t testing.TB) string {
	t.Helper()
	options := render.Options{Results: t.TempDir(), Out: t.TempDir(), Fits: &render.FitCache{Dir: t.TempDir()}}
	for _, pattern := range []string{"*llama*fp8*h100*", "*qwen3-32b*", "*glm-4-6-fp8-h100*", "*qwen3-8b*"} {
		dirs, _ := filepath.Glob("../../content/results/" + pattern)
		for _, dir := range dirs {
			must(t, os.CopyFS(filepath.Join(options.Results, filepath.Base(dir)), os.DirFS(dir)))
		}
	}
	must(t, render.Site(options))
	return "file://" + options.Out
}

func (b tab) ask(settings string) {
	b.t.Helper()
	b.open("index.html#" + settings)
	b.await(element("#workload option"))
}

func (b tab) says(selector string, wants ...string) {
	b.t.Helper()
	got := strings.Join(b.texts(selector), "\n")
	for _, want := range wants {
		if !strings.Contains(got, want) {
			b.t.Errorf("%s has no %q in\n%s", selector, want, got)
		}
	}
}

func TestTheFrontPage(t *testing.T) {
	browser := startBrowser(t)
	site := frontSite(t)
	checks := map[string]func(tab){
		"without scripts": frontWithoutScripts,
		"by keyboard":     frontByKeyboard,
		"out of reach":    frontOutOfReach,
		"sizing":          frontSizing,
		"random arrivals": frontRandomArrivals,
		"burst or steady": frontBurstOrSteady,
		"search":          frontSearch,
		"an old link":     frontOldLink,
		"accessible": func(b tab) {
			checkAccessible(b, "index.html#api.input=1&api.output=2", "index.html#in=3000&out=400&unit=people")
		},
	}
	for name, check := range checks {
		t.Run(name, func(t *testing.T) { check(newTab(browser, t, site)) })
	}
	t.Run("accuracy", func(t *testing.T) {
		resultsDir := t.TempDir()
		fixture.AddRuns(t, resultsDir, 1)
		b := newTab(browser, t, "file://"+renderSite(t, resultsDir))
		b.ask("score=1")
		b.says("#measured", "scores ")
		b.ask("score=99")
		b.says("#answer", "No setup", "under your lowest")
	})
	t.Run("hostile names", func(t *testing.T) {
		b := newTab(browser, t, "file://"+renderSite(t, hostileResults(t)))
		b.ask("")
		b.says("#answer", awkwardName, markupName)
	})
}

func frontWithoutScripts(b tab) {
	const parts = ".asked, .claim, .detail, #measured tbody th, #measured tbody .rank"
	b.ask("")
	scripted := b.texts(parts)
	disabled := emulation.SetScriptExecutionDisabledParams{Value: true}
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, disabled)
	must(b.t, err)
	b.open("index.html")
	if plain := b.texts(parts); !slices.Equal(plain, scripted) || !strings.Contains(plain[1], "a month") {
		b.t.Errorf("without scripts: %q\nwith: %q", plain, scripted)
	}
}

func frontByKeyboard(b tab) {
	b.ask("")
	const mostPresses = 25
	for presses := 0; evaluate[string](b, "document.activeElement.id") != "input-tokens"; presses++ {
		if presses == mostPresses {
			b.t.Fatal("the prompt's length is out of reach")
		}
		b.do(chromedp.KeyEvent("\t"))
	}
	b.do(chromedp.KeyEvent("3000\t400\t50\t\t1.5\t25"))
	b.says("#answer.predicted", "Predicted, not measured", "50 users",
		"3,000 tokens and replies of 400", "9 times in 10")
	b.says("#command", "--profile mine-3000-400 --slo ttft_mean=1500ms,tpot_mean=40ms")
	if evaluate[bool](b, element("#measured")+".checkVisibility()") {
		b.t.Error("predictions have ranks")
	}

	answered := b.texts("#answer")
	b.ask(evaluate[string](b, "location.hash.slice(1)"))
	if restored := b.texts("#answer"); !slices.Equal(restored, answered) {
		b.t.Errorf("shared %q\nrestored %q", answered, restored)
	}
}

func frontOutOfReach(b tab) {
	b.ask("in=50000&out=400")
	b.says("#answer", "No setup", "predicts only prompts of 32 to 32,768 tokens")
	b.ask("slo.ttft_mean=1")
	b.says("#answer", "No setup", "with 4 users, a reply starts after")
	b.click(element("#answer button"))
	b.says("#answer", "The cheapest setup is")
	b.ask("model=zai-org/GLM-4.6-FP8&in=500&out=200")
	b.says("#reasons", "cannot be predicted", "calibration")
}

// frontSizing goes by the cheapest setup, which holds 64 users at $3.82 an hour.
func frontSizing(b tab) {
	b.ask("need=64&headroom=0")
	b.says("#answer", "1 machine for $2,789 a month", "100% full")
	b.set("spare", "1")
	b.says("#answer", "2 machines for $5,577 a month", "50% full")
	b.set("api.input", "100")
	b.set("api.output", "100")
	b.says("#break-even", "2× H100", "$5,577")
}

// frontRandomArrivals goes by what predict says of that run: 132 people, or 3.73 requests a second.
func frontRandomArrivals(b tab) {
	const question = "model=Qwen/Qwen3-8B&in=4096&out=256&slo.ttft_mean=500"
	holdsAbout := func(want float64) {
		got := evaluate[float64](b, `parseFloat(document.querySelectorAll("#answer dd")[1].textContent.slice(2))`)
		if got < 0.8*want || got > 1.15*want {
			b.t.Errorf("one machine holds %v, want about %v", got, want)
		}
	}
	b.ask(question + "&need=200&unit=people")
	holdsAbout(132)
	b.says("#command", "--profile mine-4096-256 --pause 30s")
	b.ask(question + "&need=4&unit=rps")
	holdsAbout(3.73)
	b.says("#command", "--profile mine-4096-256 --arrivals poisson")
	b.says("#answer dl", "99 times in 100 (may be as slow as 0.", "typically (may be as slow as ")
	b.says("#predicted", "may be as slow as 0.")
	for _, unit := range []string{"people", "rps"} {
		b.ask("unit=" + unit) // the workload was measured, but with users who never pause
		b.says("#answer.predicted", "arrive at random")
	}
}

func frontBurstOrSteady(b tab) {
	const question = "model=Qwen/Qwen3-8B&need=60&slo.ttft_p99=2000&out=512"
	b.ask(question + "&in=8192")
	b.says("#answer", "Measured", "starting at the same instant", "it is predicted to take about 2 machines")
	b.ask(question + "&in=8000")
	b.says("#answer.predicted", "about 2 machines", "predicted for steady users")
}

func frontSearch(b tab) {
	b.ask("")
	b.click(element("#to-search"))
	b.do(chromedp.KeyEvent("qwen 32\r"))
	b.await(element(".asked") + `.textContent.includes("Qwen3-32B")`)
}

func frontOldLink(b tab) {
	b.ask("gpus=8&sort=tokS&slo.ttft_p99=1000")
	b.says("#answer", "8× H100", "give no p99 TTFT")
	b.click(element("#to-board"))
	b.await(`location.pathname.endsWith("boards/index.html") && view.state.get("sort") === "tokS"`)
}

// BenchmarkAChangedInput predicts 100 setups, and lays out the answer.
func BenchmarkAChangedInput(b *testing.B) {
	page := newTab(startBrowser(b), b, frontSite(b))
	page.ask("in=300&out=100&all=1")
	const multiply = `const [model] = frontModels;
		model.setups = Array.from({length: 100}, (_, i) => model.setups[i % model.setups.length]);
		true`
	evaluate[bool](page, multiply)
	for b.Loop() {
		evaluate[int](page, `view.set({in: String(Number(view.state.get("in")) + 1)}); document.body.offsetHeight`)
	}
}
