package main

import (
	"slices"
	"time"

	"github.com/prometheus/procfs"
)

// A sample is a client's use of the machine, with the tokens sent to it so far.
type sample struct {
	tokens int
	cpu    time.Duration
}

// A meter follows all the processes of a client's session.
type meter struct {
	session   int
	cpu       map[int]time.Duration // by process, so that one which has ended still counts
	samples   []sample
	peakBytes uint64
}

func (m *meter) sample(tokens int) {
	all, _ := procfs.AllProcs() // a process may end at any moment, and is then left out
	var own []procfs.Proc
	for _, process := range all {
		if stat, err := process.Stat(); err == nil && stat.Session == m.session {
			own = append(own, process)
			m.cpu[process.PID] = time.Duration(stat.CPUTime() * float64(time.Second))
		}
	}
	now := sample{tokens: tokens}
	for _, used := range m.cpu {
		now.cpu += used
	}
	m.samples = append(m.samples, now)
	// The kernel keeps one process's peak. For several, shared pages are split between them, which is slow to read.
	if len(own) > 1 && len(m.samples)%4 == 0 {
		var bytes uint64
		for _, process := range own {
			memory, _ := process.ProcSMapsRollup()
			bytes += memory.Pss
		}
		m.peakBytes = max(m.peakBytes, bytes)
	}
}

// microsPerToken is taken over the middle 80% of the tokens, which leaves out starting and reporting.
func (m *meter) microsPerToken() float64 {
	total := m.samples[len(m.samples)-1].tokens
	reached := func(tenths int) sample {
		first := slices.IndexFunc(m.samples, func(s sample) bool { return 10*s.tokens >= tenths*total })
		return m.samples[first]
	}
	from, to := reached(1), reached(9)
	return float64((to.cpu - from.cpu).Microseconds()) / float64(to.tokens-from.tokens)
}
