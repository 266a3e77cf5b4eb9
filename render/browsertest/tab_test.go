package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"infercard/internal/testenv"
	"infercard/theme"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startBrowser returns a context in which to open tabs.
func startBrowser(t testing.TB) context.Context {
	t.Helper()
	program := testenv.Program(t, "chromium", "chromium-browser", "google-chrome")
	if _, err := theme.Folder("").Read(theme.Runtime); err != nil {
		testenv.Missing(t, "needs the chart runtime, which make build installs with npm")
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 5*time.Minute)
	t.Cleanup(cancel)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.NoSandbox)
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, closeBrowser := chromedp.NewContext(ctx)
	t.Cleanup(closeBrowser)
	must(t, chromedp.Do(ctx, chromedp.Navigate("about:blank")))
	return ctx
}

// A tab shows one site. Its test fails on any console message, and on any request outside the site.
type tab struct {
	t    testing.TB
	ctx  context.Context //nolint:containedctx // chromedp's handle on a tab
	site string
}

func newTab(browser context.Context, t testing.TB, site string) tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(browser)
	b := tab{t: t, ctx: ctx, site: site + "/"}
	b.do(chromedp.EmulateViewport(1440, 900))
	console := chromedp.Console(ctx)
	requests := chromedp.Events(ctx, network.RequestWillBeSent)
	var watchers sync.WaitGroup
	watchers.Go(func() {
		for message, err := range console {
			if err != nil {
				return
			}
			t.Errorf("the console says: %v", message)
		}
	})
	watchers.Go(func() {
		for event, err := range requests {
			if err != nil {
				return
			}
			url := event.Request.URL
			if !strings.HasPrefix(url, b.site) && !strings.HasPrefix(url, "data:") {
				t.Errorf("a page asked for %s", url)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		watchers.Wait()
	})
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, steps...))
}

// open loads a page afresh, even where only its fragment differs.
func (b tab) open(page string) {
	b.t.Helper()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(b.site+page))
}

func evaluate[T any](b tab, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	must(b.t, err)
	return value
}

func jsString(text string) string {
	quoted, _ := json.Marshal(text) //nolint:errchkjson // a string always encodes
	return string(quoted)
}

// await waits for a condition, through any navigation on the way.
func (b tab) await(condition string) {
	b.t.Helper()
	for range 400 {
		met, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")"))
		if err == nil && met {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	b.t.Fatalf("never true: %s", condition)
}

func (b tab) awaitCharts(n int) {
	b.t.Helper()
	drawn := elements(":is(.chart, .plot):has(svg path)")
	b.await(fmt.Sprintf("%s.length === %d", drawn, n))
}

// element is a script that gives a selector's first match.
func element(selector string) string { return "document.querySelector(" + jsString(selector) + ")" }

// elements is a script that gives an array of a selector's matches.
func elements(selector string) string {
	return "[...document.querySelectorAll(" + jsString(selector) + ")]"
}

// texts gives the visible text of each match, on one line.
func (b tab) texts(selector string) []string {
	b.t.Helper()
	const textOf = `(element) => {
		const text = element.innerText ?? element.textContent;
		return text.replace(/\s+/g, " ").trim();
	}`
	return evaluate[[]string](b, elements(selector)+".map("+textOf+")")
}

// click puts the mouse on the middle of the element that a script gives.
func (b tab) click(target string) {
	b.t.Helper()
	const middleOf = `(element) => {
		element.scrollIntoView({block: "center"});
		const box = element.getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2];
	}`
	at := evaluate[[]float64](b, fmt.Sprintf("(%s)(%s)", middleOf, target))
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

// set opens a control's panel as a reader would, and gives the control a value.
func (b tab) set(name, value string) {
	b.t.Helper()
	control := "document.forms[0].elements[" + jsString(name) + "]"
	panel := control + `.closest("details")`
	isClosed := evaluate[bool](b, panel+"?.open === false")
	if isClosed {
		b.click(panel + `.querySelector("summary")`)
	}

	const setValue = `(control, value) => {
		control.value = value;
		control.dispatchEvent(new Event("input", {bubbles: true}));
		return control.checkVisibility() ? control.value : "hidden";
	}`
	got := evaluate[string](b, fmt.Sprintf("(%s)(%s, %s)", setValue, control, jsString(value)))
	if got != value {
		b.t.Fatalf("%s is %q, and not %q", name, got, value)
	}
}

// tap touches the screen.
func (b tab) tap(x, y float64) {
	b.t.Helper()
	for _, touch := range []input.DispatchTouchEventParams{
		{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: x, Y: y}}},
		{Type: "touchEnd", TouchPoints: []*input.TouchPoint{}},
	} {
		_, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, touch)
		must(b.t, err)
	}
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}
