package card

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/summary"
)

// searchGap is the widest gap between a pass and a fail that a search leaves.
const searchGap = 4

// A Profile is one workload of a run, under one protocol.
type Profile struct {
	Name string `json:"name"`
	results.Protocol
	Status       string    `json:"status"`
	Reason       string    `json:"reason"`
	LimitsText   string    `json:"slo_limits"`
	MaxUsers     *int      `json:"max_users"`
	IsLowerBound *bool     `json:"max_users_is_lower_bound"`
	FirstFail    *int      `json:"first_fail"`
	MemoryLimit  *int      `json:"memory_limit"`
	Notes        []string  `json:"notes"`
	Findings     []Finding `json:"findings"`
	Levels       []Level   `json:"levels"`
	Limits       slo.SLO   `json:"-"`
}

// MarshalJSON writes every key.
func (p Profile) MarshalJSON() ([]byte, error) { return results.MarshalRow(p), nil }

func newProfile(run results.Run, note results.ProfileNote, limits slo.SLO, levels []results.Level) Profile {
	p := Profile{
		Name: note.Name, Protocol: note.Protocol, Status: cmp.Or(note.Status, results.Unfinished), Reason: note.Reason,
		Limits: limits, LimitsText: limits.String(), MemoryLimit: memoryLimit(run.KVCacheTokens, note.Protocol),
	}
	var points []slo.Point
	for _, repeats := range summary.ByLoad(levels) {
		level := newLevel(repeats, limits, run.PricePerHour)
		p.Levels = append(p.Levels, level)
		if level.Users != nil {
			points = append(points, slo.Point{Load: float64(*level.Users), Verdict: level.Verdict})
		}
	}
	if capacity := slo.CapacityOf(points); capacity.Known {
		p.MaxUsers, p.IsLowerBound = new(int(capacity.Max)), new(capacity.FirstFail == 0)
		if capacity.FirstFail > 0 {
			p.FirstFail = new(int(capacity.FirstFail))
		}
	}
	p.Notes, p.Findings = p.notes(), p.findings(run)
	return p
}

func memoryLimit(kvTokens *int, protocol results.Protocol) *int {
	input, inputErr := strconv.Atoi(protocol.Input)
	output, outputErr := strconv.Atoi(protocol.Output)
	if kvTokens == nil || inputErr != nil || outputErr != nil || input+output <= 0 {
		return nil
	}
	return new(*kvTokens / (input + output))
}

// notes are the remarks on the whole profile.
func (p Profile) notes() (notes []string) {
	if p.Status != results.Complete {
		notes = append(notes, join(": ", "This profile is marked "+p.Status, p.Reason))
	} else if p.Reason != "" {
		notes = append(notes, "The search ended early: "+p.Reason)
	}
	if p.Limits == nil {
		notes = append(notes, "The run's SLO cannot be read, so no level is judged.")
	}
	if p.FirstFail != nil && *p.MaxUsers == 0 {
		notes = append(notes, fmt.Sprintf("The lightest load that was judged, %s, misses the SLO.", users(*p.FirstFail)))
	}
	if asked, err := strconv.Atoi(p.Input); err == nil {
		differs := func(l Level) bool {
			return l.InputTokensMean != nil && math.Abs(*l.InputTokensMean-float64(asked)) >= 0.5
		}
		if i := slices.IndexFunc(p.Levels, differs); i >= 0 {
			notes = append(notes, fmt.Sprintf("Prompts were %s tokens long by the server's count, not the %s asked for.",
				trimmed(*p.Levels[i].InputTokensMean, 1), count(asked)))
		}
	}
	return notes
}

// AtCapacity is the level of MaxUsers, or nil where none passed.
func (p Profile) AtCapacity() *Level {
	for i, level := range p.Levels {
		if p.MaxUsers != nil && level.Users != nil && *level.Users == *p.MaxUsers && level.Verdict == slo.Pass {
			return &p.Levels[i]
		}
	}
	return nil
}

// Capacity is max users, as exactly as the levels show it: "40", "≥ 512" or "≥ 64, < 128".
func (p Profile) Capacity() string {
	switch {
	case p.MaxUsers == nil:
		return Dash
	case p.FirstFail == nil:
		return "≥ " + count(*p.MaxUsers)
	case *p.FirstFail-*p.MaxUsers <= searchGap:
		return count(*p.MaxUsers)
	case *p.MaxUsers == 0:
		return "< " + count(*p.FirstFail)
	}
	return "≥ " + count(*p.MaxUsers) + ", < " + count(*p.FirstFail)
}

// Conditions are the words that follow Capacity in the max-users line.
func (p Profile) Conditions() string {
	var memory string
	if p.MemoryLimit != nil {
		memory = "memory limit " + count(*p.MemoryLimit)
	}
	return join(" · ", "within SLO ("+DescribeSLO(p.Limits)+")", memory, p.StartLabel())
}

// StartLabel names the start, on which the tail of TTFT depends.
func (p Profile) StartLabel() string { return cmp.Or(p.Start, "unknown") + " start" }

// DescribeSLO puts limits into words.
func DescribeSLO(limits slo.SLO) string {
	parts := make([]string, len(limits))
	for i, limit := range limits {
		delay, rank, _ := strings.Cut(results.ColumnNamed[Level](limit.Figure+"_ms").Label, " ")
		parts[i] = fmt.Sprintf("%s %s ≤ %s", rank, strings.Replace(delay, "Inter", "inter", 1), Format("ms", limit.Millis()))
	}
	return cmp.Or(strings.Join(parts, ", "), "unknown")
}

func users(n int) string {
	if n == 1 {
		return "1 user"
	}
	return count(n) + " users"
}
