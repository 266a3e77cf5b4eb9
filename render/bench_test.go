package render_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"infercard/render"
	"infercard/render/internal/fixture"
)

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkSite builds into an empty folder, with every fit cached.
// Peak memory is all that the process has ever taken from the system.
func BenchmarkSite(b *testing.B) {
	for _, runs := range []int{100, 1000} {
		b.Run(fmt.Sprint(runs), func(b *testing.B) {
			options := render.Options{
				Results: b.TempDir(),
				URL:     "https://example.com/board",
				RawURL:  "https://example.com/raw",
			}
			fixture.AddRuns(b, options.Results, runs)
			options.Fits = render.CacheWithFits(b, options.Results)
			began := cpuTime(b)
			for b.Loop() {
				options.Out = b.TempDir()
				if err := render.Site(options); err != nil {
					b.Fatal(err)
				}
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			spent := cpuTime(b) - began
			b.ReportMetric(spent.Seconds()/float64(b.N), "cpu-s/op")
			front, _ := os.Stat(filepath.Join(options.Out, "index.html"))
			b.ReportMetric(float64(front.Size())/1e3, "index-KB")
			b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
		})
	}
}
