package render_test

import (
	"fmt"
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

// BenchmarkSite builds into an empty folder. Peak memory is all that the process has ever taken from the system.
func BenchmarkSite(b *testing.B) {
	for _, runs := range []int{100, 1000} {
		b.Run(fmt.Sprint(runs), func(b *testing.B) {
			options := render.Options{
				Results: b.TempDir(),
				URL:     "https://example.com/board",
				RawURL:  "https://example.com/raw",
			}
			fixture.AddRuns(b, options.Results, runs)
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
			b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
		})
	}
}
