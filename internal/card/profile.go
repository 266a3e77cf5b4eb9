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

// A Profile is one workload of a run, under one protocol.
type Profile struct {
	Name string `json:"name"`
	results.Protocol
	Status     string `json:"status"`
	Reason     string `json:"reason"`
	LimitsText string `json:"slo_limits"`
	MaxLoad
	MemoryLimit *int      `json:"memory_limit"`
	Batches     []MaxLoad `json:"batches"`
	Notes       []string  `json:"notes"`
	Findings    []Finding `json:"findings"`
	Levels      []Level   `json:"levels"`
	Limits      slo.SLO   `json:"-"`
}

// MarshalJSON writes every key.
func (p Profile) MarshalJSON() ([]byte, error) { return results.MarshalRow(p), nil }

func newProfile(run results.Run, note results.ProfileNote, limits slo.SLO, levels []results.Level) Profile {
	p := Profile{
		Name: note.Name, Protocol: note.Protocol, Status: cmp.Or(note.Status, results.Unfinished), Reason: note.Reason,
		Limits: limits, LimitsText: limits.String(),
	}
	for _, repeats := range summary.ByLoad(levels) {
		p.Levels = append(p.Levels, newLevel(repeats, limits, run.PricePerHour))
	}
	p.findReach()
	p.MemoryLimit = p.memoryLimit(run.KVCacheTokens)
	p.Notes, p.Findings = p.notes(), p.findings(run)
	return p
}

// notes are the remarks on the whole profile.
func (p Profile) notes() (notes []string) {
	if p.Status != results.Complete {
		notes = append(notes, Join(": ", "This profile is marked "+p.Status, p.Reason))
	} else if p.Reason != "" {
		notes = append(notes, "The search ended early: "+p.Reason)
	}
	if p.Limits == nil {
		notes = append(notes, "The run's SLO cannot be read, so no level is judged.")
	}
	for _, series := range p.Series() {
		if i := slices.IndexFunc(series, func(l Level) bool { return l.Verdict != slo.Unknown }); i >= 0 && series[i].Verdict == slo.Fail {
			notes = append(notes, fmt.Sprintf("The lightest load that was judged, %s, misses the SLO.", series[i].load()))
		}
	}
	if note := p.lengthNote(); note != "" {
		notes = append(notes, note)
	}
	return notes
}

// promptsAreAsAsked is false where images or a user's file set the prompts' length.
func (p Profile) promptsAreAsAsked() bool {
	return p.Images == "" && !strings.HasPrefix(p.PromptSource, "replay")
}

// lengthNote gives the lengths that were measured, where the protocol does not.
func (p Profile) lengthNote() string {
	eachInput := func(l Level) float64 { return first(l.InputTokensMean) / float64(max(1, results.OrZero(l.Batch))) }
	asked, err := strconv.Atoi(p.Input)
	if _, outputErr := strconv.Atoi(p.Output); err == nil && p.promptsAreAsAsked() && (outputErr == nil || p.IsEmbedding()) {
		if i := slices.IndexFunc(p.Levels, func(l Level) bool { return math.Abs(eachInput(l)-float64(asked)) >= 0.5 }); i >= 0 {
			return fmt.Sprintf("Prompts were %s tokens long by the server's count, not the %s asked for.", about(eachInput(p.Levels[i])), count(asked))
		}
		return ""
	}
	input, output := p.length(p.Input, false, eachInput), p.length(p.Output, false, Level.outputTokens)
	switch {
	case !known(input):
		return ""
	case p.IsEmbedding() || !known(output):
		return fmt.Sprintf("By the server's count, the mean input was %s.", Format("tokens", input))
	}
	return fmt.Sprintf("By the server's count, the mean request had %s in and %s out.", Format("tokens", input), fixed(output, 0))
}

// Workload puts the protocol's requests into words.
func (p Profile) Workload() string {
	var source, input, output, prefix, images string
	if strings.HasPrefix(p.PromptSource, "replay") {
		source = p.PromptSource
	}
	if p.Input != "" {
		input = p.Input + " tokens in"
	}
	if p.Output != "" && !p.IsEmbedding() {
		output = p.Output + " out"
	}
	if p.SharedPrefix > 0 {
		prefix = "a shared prefix of " + count(p.SharedPrefix)
	}
	if p.Images != "" {
		images = "images " + p.Images
	}
	return Join(" · ", Join(", ", source, input, output, prefix, images), p.Endpoint)
}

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
