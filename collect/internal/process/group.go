package process

import (
	"slices"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

const (
	stopGrace = 15 * time.Second
	// A killed process may take this long to hand a large GPU's memory back.
	killWait = time.Minute
)

// stopGroup asks a process group to end, kills it if it outlasts the grace, and reports whether it is gone.
func stopGroup(group int, grace time.Duration) bool {
	if signalAndWait(group, syscall.SIGTERM, grace) {
		return true
	}
	return signalAndWait(group, syscall.SIGKILL, killWait)
}

func signalAndWait(group int, signal syscall.Signal, limit time.Duration) (gone bool) {
	_ = syscall.Kill(-group, signal) // fails when the group is gone already
	deadline := time.Now().Add(limit)
	for groupLives(group) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(20 * time.Millisecond)
	}
	return true
}

// groupLives ignores zombies, which stay for ever in a container whose first process does not reap.
func groupLives(group int) bool {
	if syscall.Kill(-group, 0) != nil {
		return false
	}
	processes, err := procfs.AllProcs()
	if err != nil { // macOS has no /proc, and there a group of zombies refuses the signal
		return true
	}
	return slices.ContainsFunc(processes, func(process procfs.Proc) bool {
		stat, err := process.Stat()
		if err != nil || stat.PGRP != group {
			return false
		}
		isZombie := stat.State == "Z" && stat.NumThreads <= 1
		return !isZombie
	})
}
