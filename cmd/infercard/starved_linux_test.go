package main

import (
	"syscall"
	"testing"
	"time"

	"infercard/internal/sim"
)

// The process is stopped for most of each tenth of a second, as a container's CPU quota does.
func TestAStarvedClientSaysSo(t *testing.T) {
	f := newFolder(t)
	url := serve(t, sim.Config{TTFT: 20 * time.Millisecond, ITL: 5 * time.Millisecond})
	collect := f.start("collect --profile p-16-64 --users 8 --duration 2s --url", url)
	go func() {
		for collect.Process.Signal(syscall.SIGSTOP) == nil {
			time.Sleep(60 * time.Millisecond)
			_ = collect.Process.Signal(syscall.SIGCONT)
			time.Sleep(40 * time.Millisecond)
		}
	}()
	card, _ := f.wait(collect, exitDone)
	contains(t, card, "client-bound")
	if level := f.runs()[0].Levels[0]; level.MergedShare == nil || *level.MergedShare < 0.01 {
		t.Errorf("the kernel's stamps must show it: merged_share is %v", level.MergedShare)
	}
}
