package browsertest

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"infercard/render"
)

func TestAPostKeepsItsOwnTerms(t *testing.T) {
	const pinned = ": chat\nruns: [one, slow]\n```\n"
	const post = "---\ntitle: A post\ndate: 2026-01-01\n---\nText.[^1]\n\n[^1]: A note.\n\n" +
		"```infercard\nboard" + pinned + "```infercard\nchart" + pinned +
		"```infercard\nchart: chat\n```\n```infercard\nrun: one\n```\n"
	options := render.Options{Content: t.TempDir(), Results: meansOnly(t), Out: t.TempDir(), Accent: "#ffd700"}
	must(t, os.WriteFile(filepath.Join(options.Content, "post.md"), []byte(post), 0o644))
	must(t, render.Site(options))
	server := httptest.NewServer(http.StripPrefix("/sub/", http.FileServer(http.Dir(options.Out))))
	defer server.Close()

	browser := startBrowser(t)
	for _, site := range []string{"file://" + options.Out, server.URL + "/sub"} {
		b := newTab(browser, t, site)
		embedsOf := func(page string) []string {
			b.open(page)
			b.await(`document.querySelectorAll(".embed .plot svg").length === 2`)
			return evaluate[[]string](b, elements(".embed")+".map((embed) => embed.textContent)")
		}
		asWritten := embedsOf("post.html")
		withTerms := embedsOf("post.html?gpu.H100=50&slo.ttft_p99=100&view=batch&hardware=none")
		if len(asWritten) != 4 || !slices.Equal(asWritten, withTerms) {
			t.Errorf("the reader's terms changed %q to %q", asWritten, withTerms)
		}
		b.shows("#your-terms", "This page does not use them.")
	}
	checkAccessible(newTab(browser, t, "file://"+options.Out), "post.html", "posts/index.html")
}
