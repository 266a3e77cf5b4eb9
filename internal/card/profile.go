package card

import (
	"cmp"
	"fmt"
	"math"
	"slices"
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
	Answer      Answer    `json:"answer"`
	Findings    []Finding `json:"findings"`
	Levels      []Level   `json:"levels"`
	Limits      slo.SLO   `json:"-"`
}

// MarshalJSON writes every key.
func (p Profile) MarshalJSON() ([]byte, error) { return results.MarshalRow(p), nil }

func newProfile(run results.Run, note results.ProfileNote, limits slo.SLO, levels []results.Level) Profile {
	p := Profile{
		Name:       note.Name,
		Protocol:   note.Protocol,
		Status:     cmp.Or(note.Status, results.Unfinished),
		Reason:     note.Reason,
		Limits:     limits,
		LimitsText: limits.String(),
	}
	loads := summary.ByLoad(levels)
	p.Levels = slices.Grow(p.Levels, len(loads))
	for _, repeats := range loads {
		p.Levels = append(p.Levels, newLevel(repeats, limits, run))
	}
	p.findMaxLoad()
	p.MemoryLimit = p.memoryLimit(run.KVCacheTokens)
	p.Notes = p.notes(run)
	p.explain(run)
	return p
}

// Series splits the levels by batch size. Within each, they run from the lightest load.
func (p Profile) Series() (series [][]Level) {
	first := 0
	for end := 1; end <= len(p.Levels); end++ {
		if end == len(p.Levels) || results.OrZero(p.Levels[end].Batch) != results.OrZero(p.Levels[first].Batch) {
			series = append(series, p.Levels[first:end:end])
			first = end
		}
	}
	return series
}

// notes are the remarks on the whole profile.
func (p Profile) notes(run results.Run) (notes []string) {
	if p.Status != results.Complete {
		notes = append(notes, Join(": ", "This profile is marked "+p.Status, p.Reason))
	} else if p.Reason != "" {
		notes = append(notes, "The search ended early: "+p.Reason)
	}
	if p.Limits == nil {
		notes = append(notes, "The run's SLO cannot be read, so no level is judged.")
	}
	thinkingIsOff := run.Thinking != nil && !*run.Thinking
	thought := slices.ContainsFunc(p.Levels, func(l Level) bool { return results.OrZero(l.Thought) > 0 })
	if thinkingIsOff && thought {
		notes = append(notes, "The model reasoned although thinking was turned off.")
	}
	if note := p.lengthNote(); note != "" {
		notes = append(notes, note)
	}
	return slices.Concat(notes, p.reuseNotes(), p.sentNotes())
}

// promptsAreAsAsked is false where images or a user's file set the prompts' length.
func (p Profile) promptsAreAsAsked() bool {
	return p.Images == "" && !strings.HasPrefix(p.PromptSource, "replay")
}

// lengthNote gives the lengths that were measured, where the protocol does not.
func (p Profile) lengthNote() string {
	askedInput, inputIsFixed := askedTokens(p.Input)
	_, outputIsFixed := askedTokens(p.Output)
	statesInput := inputIsFixed && p.promptsAreAsAsked()
	statesOutput := outputIsFixed || p.IsEmbedding()
	if statesInput && statesOutput {
		return p.otherPromptLengthNote(askedInput)
	}
	return p.meanLengthsNote()
}

// otherPromptLengthNote says so if some level's prompts were not of the length that was asked for.
func (p Profile) otherPromptLengthNote(asked int) string {
	const note = "Prompts were %s tokens long by the server's count, not the %s asked for."
	for _, level := range p.Levels {
		measured := level.tokensPerInput()
		if math.Abs(measured-float64(asked)) >= 0.5 {
			return fmt.Sprintf(note, oneDecimal(measured), count(asked))
		}
	}
	return ""
}

func (p Profile) meanLengthsNote() string {
	input := p.length(p.Input, false, Level.tokensPerInput)
	if !isRecorded(input) {
		return ""
	}
	inputText := Format("tokens", input)
	output := p.length(p.Output, false, Level.outputTokens)
	if p.IsEmbedding() || !isRecorded(output) {
		return fmt.Sprintf("By the server's count, the mean input was %s.", inputText)
	}
	return fmt.Sprintf("By the server's count, the mean request had %s in and %s out.", inputText, fixed(output, 0))
}

// Workload puts the protocol's requests into words.
func (p Profile) Workload() string {
	var source, input, output, prefix, images string
	if strings.HasPrefix(p.PromptSource, "replay") || strings.HasPrefix(p.PromptSource, "trace") {
		source = p.PromptSource
	}
	if p.Turns != "" {
		input = TurnsInWords(p.Protocol)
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
	requests := Join(", ", source, input, output, prefix, images)
	return Join(" · ", requests, p.Endpoint)
}

// TurnsInWords describes the messages of a generated conversation.
func TurnsInWords(p results.Protocol) string {
	return fmt.Sprintf("%s turns, %s tokens in and then %s a turn", p.Turns, p.FirstInput, p.TurnInput)
}

// FigureName turns a latency column's label, such as "TTFT p99", into words for a sentence: "p99 TTFT".
func FigureName(column string) string {
	label := results.ColumnNamed[Level](column).Label
	delay, rank, _ := strings.Cut(label, " ")
	return rank + " " + strings.Replace(delay, "Inter", "inter", 1)
}

// DescribeSLO puts limits into words.
func DescribeSLO(limits slo.SLO) string {
	parts := make([]string, len(limits))
	for i, limit := range limits {
		parts[i] = FigureName(limit.Figure+"_ms") + " ≤ " + Format("ms", limit.Millis())
	}
	return cmp.Or(strings.Join(parts, ", "), "unknown")
}
