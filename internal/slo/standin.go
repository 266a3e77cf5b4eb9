package slo

import (
	"cmp"
	"slices"
	"strings"
)

// StandIns gives, for each figure that some results lack, the one that takes its limit.
// Many imports have only means, and no SLO on percentiles could judge them.
type StandIns map[string]string

// ranksByTail orders a delay's figures from its middle to its tail.
var ranksByTail = []string{"p50", "mean", "p90", "p95", "p99"}

// StandInsAmong takes the figures that are known. A stand-in is the nearest rank of the same delay.
// The two measures of the time between tokens count as one delay. A figure with no such kin has no stand-in.
func StandInsAmong(known []string) StandIns {
	standIns := StandIns{}
	for _, lacking := range figures {
		kin := slices.DeleteFunc(slices.Clone(known), func(other string) bool { return !areKin(lacking, other) })
		if len(kin) == 0 || slices.Contains(known, lacking) {
			continue
		}
		nearestFirst := func(a, b string) int { return distance(lacking, a) - distance(lacking, b) }
		standIns[lacking] = slices.MinFunc(kin, nearestFirst)
	}
	return standIns
}

func areKin(a, b string) bool {
	delayOf := func(figure string) string { return strings.Replace(Limit{Figure: figure}.Delay(), "tpot", "itl", 1) }
	return delayOf(a) == delayOf(b)
}

// distance counts ranks first. Among equals, the same delay is nearer, and then the stricter rank.
func distance(from, to string) int {
	fromDelay, fromRank, _ := strings.Cut(from, "_")
	toDelay, toRank, _ := strings.Cut(to, "_")
	steps := slices.Index(ranksByTail, toRank) - slices.Index(ranksByTail, fromRank)
	total := 4 * max(steps, -steps)
	if fromDelay != toDelay {
		total += 2
	}
	if steps < 0 {
		total++
	}
	return total
}

// With moves each limit to its figure's stand-in. Where two meet, the tighter holds.
// judging.withStandIns in theme/static/judge.js repeats it.
func (s SLO) With(standIns StandIns) (moved SLO) {
	for _, figure := range figures {
		tightest := Limit{Figure: figure}
		for _, limit := range s {
			if cmp.Or(standIns[limit.Figure], limit.Figure) == figure {
				tightest.Max = min(cmp.Or(tightest.Max, limit.Max), limit.Max)
			}
		}
		if tightest.Max > 0 {
			moved = append(moved, tightest)
		}
	}
	return append(moved, s.ofClasses()...)
}
