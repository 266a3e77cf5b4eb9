package browsertest

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"infercard/internal/testenv"
)

// findFaults lists a page's serious faults. It needs axe-core.
const findFaults = `(async () => {
	const faults = [];
	document.querySelectorAll("details").forEach((details) => details.open = true);
	if (document.documentElement.scrollWidth > innerWidth) {
		faults.push("the page scrolls sideways");
	}

	// Later rows and profiles repeat the first ones, and would take axe most of its time.
	const repeats = "tbody tr:nth-child(n + 8), section:nth-of-type(n + 4):not(#accuracy, #reproduce)";
	document.querySelectorAll(repeats).forEach((element) => element.remove());

	const { violations } = await axe.run({ preload: false, resultTypes: ["violations"] });
	for (const violation of violations) {
		if (["serious", "critical"].includes(violation.impact)) {
			const node = violation.nodes[0];
			faults.push(violation.id + ": " + node.html + node.failureSummary);
		}
	}
	return faults;
})()`

// checkAccessible looks at each page wide and light, and narrow and dark.
func checkAccessible(b tab, pages ...string) {
	axe, err := os.ReadFile(filepath.Join(testenv.Root(), "theme/node_modules/axe-core/axe.min.js"))
	if err != nil {
		testenv.Missing(b.t, "needs axe-core, which npm ci installs in theme: %v", err)
	}
	const chartsAreDrawn = `!document.querySelector("#comparison, #by-speed") || document.querySelector(".plot svg")`
	widths := map[string]int64{"light": 1440, "dark": 375}
	for scheme, width := range widths {
		b.preferColourScheme(scheme)
		b.do(chromedp.EmulateViewport(width, 740))
		for _, page := range pages {
			b.open(page)
			b.await(chartsAreDrawn)
			faults := evaluate[[]string](b, string(axe)+";"+findFaults)
			if len(faults) > 0 {
				b.t.Errorf("%s, %s at %d px: %s", page, scheme, width, strings.Join(faults, "\n"))
			}
		}
	}
}

func (b tab) preferColourScheme(scheme string) {
	b.t.Helper()
	feature := &emulation.MediaFeature{Name: "prefers-color-scheme", Value: scheme}
	media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{feature}}
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, media)
	must(b.t, err)
}
