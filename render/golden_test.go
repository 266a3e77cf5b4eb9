package render_test

import (
	"os"
	"path/filepath"
	"testing"

	"infercard/internal/testenv"
	"infercard/render"
	"infercard/render/internal/fixture"
)

func TestAWholeLeaderboardIsAsPinned(t *testing.T) {
	options := render.Options{Results: t.TempDir(), Out: t.TempDir(), Theme: t.TempDir()}
	fixture.AddRuns(t, options.Results, 12)

	// With a chart script of its own, the page is the same whether or not the build had npm.
	runtime := filepath.Join(options.Theme, "runtime")
	if err := os.Mkdir(runtime, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(runtime, "echarts.min.js"), nil, 0o644); err != nil {
		t.Fatal(err)
	}

	if err := render.Site(options); err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile(filepath.Join(options.Out, "boards/index.html"))
	if err != nil {
		t.Fatal(err)
	}
	testenv.Golden(t, "leaderboard.html", string(page))
}
