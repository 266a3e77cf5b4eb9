package render

import (
	"path/filepath"
	"testing"

	"infercard/internal/judge"
	"infercard/internal/results"
)

// CacheWithFits gives every run the fit of one real run, as making a thousand would take many minutes.
func CacheWithFits(tb testing.TB, resultsDir string) *FitCache {
	tb.Helper()
	readRun := func(dir string) (results.Stored, judge.Judged) {
		stored, err := results.Read(dir)
		if err != nil {
			tb.Fatal(err)
		}
		return stored, judge.New(stored, judge.Terms{})
	}
	sample, _ := filepath.Glob("../content/results/*qwen3-8b*")
	_, judged := readRun(sample[0])
	shared := newFit(judged, predictedFigures(judged))

	cache := &FitCache{Dir: tb.TempDir()}
	dirs, _ := results.Dirs(resultsDir)
	for _, dir := range dirs {
		stored, judged := readRun(dir)
		if err := writeFit(cache.fileFor(stored, predictedFigures(judged)), shared); err != nil {
			tb.Fatal(err)
		}
	}
	return cache
}
