package render_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"infercard/internal/results"
	"infercard/internal/testenv"
	"infercard/theme"
)

func TestCardInABrowser(t *testing.T) {
	browser := testenv.Program(t, "chromium", "chromium-browser", "google-chrome")
	if _, err := theme.Folder("").Read(theme.Runtime); err != nil {
		testenv.Missing(t, "needs the chart runtime, which make build installs with npm")
	}
	o := project(t)
	addRun(t, o, "one", 100, func(s *results.Stored) {
		s.Run.Model = hostile
		for i := range s.Levels {
			s.Levels[i].Profile = hostile
		}
	})
	build(t, o)

	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	ctx, stop := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(browser), chromedp.NoSandbox)...)
	defer stop()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()
	must(t, chromedp.Do(ctx, chromedp.EmulateViewport(375, 800)))
	console := chromedp.Console(ctx)
	must(t, chromedp.Do(ctx, chromedp.Navigate("file://"+o.Out+"/runs/one/index.html")))

	type view struct {
		Title, Labels    string
		Charts, Overflow int
	}
	got, err := chromedp.Run(ctx, chromedp.Evaluate[view](`console.log("done"), {
		title: document.querySelector("h1").textContent,
		labels: [...document.querySelectorAll(".chart text")].map((label) => label.textContent).join("|"),
		charts: document.querySelectorAll(".chart:has(svg path)").length,
		overflow: document.documentElement.scrollWidth - innerWidth,
	}`))
	must(t, err)
	if got.Title != hostile || got.Charts != 3 || got.Overflow > 0 || !strings.Contains(got.Labels, "SLO 2.00 s") {
		t.Errorf("got %+v", got)
	}
	for message, err := range console {
		must(t, err)
		if message.Text == "done" {
			break
		}
		t.Errorf("the console says: %+v", message)
	}
}
