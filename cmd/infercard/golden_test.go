package main

import (
	"path/filepath"
	"testing"

	"infercard/internal/testenv"
)

func TestAWholeCardIsAsPinned(t *testing.T) {
	const runID = "20261225T151957Z_smollm2-135m-q8-0-epyc-1-thread_2qzbjf"
	f := newFolder(t)
	stored := filepath.Join(testenv.Root(), "cmd", "infercard", "testdata", "format-1")

	text, _ := f.run(exitDone, "show", runID, "--results", stored)
	testenv.Golden(t, "card.txt", text)

	asJSON, _ := f.run(exitDone, "show --json", runID, "--results", stored)
	testenv.Golden(t, "card.json", asJSON)

	// With a chart script of its own, the page is the same whether or not the build had npm.
	f.write("theme/runtime/echarts.min.js", "")
	f.run(exitDone, "render --results", stored)
	testenv.Golden(t, "card.html", f.read("public/runs/"+runID+"/index.html"))
}
