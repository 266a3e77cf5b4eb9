package card

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"infercard/internal/diagnose"
	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
)

// A Profile is a judged one, with all that a card says of it.
type Profile struct {
	judge.Profile
	// One of these has the range within which the true capacity should lie, where that is known.
	MaxUsersInterval *[2]float64 `json:"max_users_interval"`
	MaxRateInterval  *[2]float64 `json:"max_rate_interval"`
	MaxSpeedInterval *[2]float64 `json:"max_speed_interval"`
	Notes            []string    `json:"notes"`
	diagnose.Diagnosis
	// predicted follows a predicted capacity.
	predicted string
	// Rows are the levels again, so that they come last in JSON.
	Rows []Level `json:"levels"`
}

// A Level is a judged one. A predicted one also says how far to trust it.
type Level struct {
	judge.Level
	Interval  map[string][2]float64 `json:"interval"`
	Unchecked []string              `json:"unchecked"`
}

// MarshalJSON writes every key.
func (l Level) MarshalJSON() ([]byte, error) { return results.MarshalRow(l), nil }

// MarshalJSON writes every key.
func (p Profile) MarshalJSON() ([]byte, error) { return results.MarshalRow(p), nil }

func explain(judged judge.Profile, run results.Run, engine diagnose.Engine) Profile {
	p := Profile{Profile: judged, Diagnosis: diagnose.Profile(judged, run, engine.Advice)}
	p.Rows = make([]Level, len(judged.Levels))
	for i, level := range judged.Levels {
		p.Rows[i].Level = level
	}
	p.setInterval(judged.Best.Range(judged.LoadKind()))
	p.Notes = p.notes(run)
	return p
}

func (p *Profile) setInterval(interval *[2]float64) {
	switch p.LoadKind() {
	case results.RateLoad:
		p.MaxRateInterval = interval
	case results.SpeedLoad:
		p.MaxSpeedInterval = interval
	default:
		p.MaxUsersInterval = interval
	}
}

// notes are the remarks on the whole profile.
func (p Profile) notes(run results.Run) (notes []string) {
	if p.Status != results.Complete {
		notes = append(notes, figure.Join(": ", "This profile is marked "+p.Status, p.Reason))
	} else if p.Reason != "" {
		notes = append(notes, "The search ended early: "+p.Reason)
	}
	if p.Limits == nil && !p.IsCalibration() {
		notes = append(notes, "The run's SLO cannot be read, so no level is judged.")
	}
	if p.HasOnlyMeans() && !p.Best.Capacity.Known && p.Limits != nil {
		const remedy = "To judge them, import them with --slo ttft_mean=2s,tpot_mean=50ms."
		notes = append(notes, "These results have only means. "+remedy)
	}
	thinkingIsOff := run.Thinking != nil && !*run.Thinking
	thought := slices.ContainsFunc(p.Levels, func(l judge.Level) bool { return results.OrZero(l.Thought) > 0 })
	if thinkingIsOff && thought {
		notes = append(notes, "The model reasoned although thinking was turned off.")
	}
	if note := p.lengthNote(); note != "" {
		notes = append(notes, note)
	}
	return slices.Concat(notes, p.reuseNotes(), p.sentNotes())
}

// lengthNote gives the lengths that were measured, where the protocol does not.
func (p Profile) lengthNote() string {
	askedInput, inputErr := strconv.Atoi(p.Input)
	_, outputErr := strconv.Atoi(p.Output)
	statesInput := inputErr == nil && p.PromptsAreAsAsked()
	statesOutput := outputErr == nil || p.IsEmbedding()
	if statesInput && statesOutput {
		return p.otherPromptLengthNote(askedInput)
	}
	return p.meanLengthsNote()
}

// otherPromptLengthNote says so if some level's prompts were not of the length that was asked for.
func (p Profile) otherPromptLengthNote(asked int) string {
	const note = "Prompts were %s tokens long by the server's count, not the %s asked for."
	for _, level := range p.Levels {
		measured := level.TokensPerInput()
		if math.Abs(measured-float64(asked)) >= 0.5 {
			return fmt.Sprintf(note, figure.OneDecimal(measured), figure.Count(asked))
		}
	}
	return ""
}

func (p Profile) meanLengthsNote() string {
	input := p.Length(p.Input, false, judge.Level.TokensPerInput)
	if math.IsNaN(input) {
		return ""
	}
	inputText := figure.Format("tokens", input)
	output := p.Length(p.Output, false, judge.Level.OutputTokens)
	if p.IsEmbedding() || math.IsNaN(output) {
		return fmt.Sprintf("By the server's count, the mean input was %s.", inputText)
	}
	const note = "By the server's count, the mean request had %s in and %s out."
	return fmt.Sprintf(note, inputText, figure.Fixed(output, 0))
}

// Workload puts the protocol's requests into words.
func (p Profile) Workload() string {
	if p.IsMix() {
		return figure.Join(" · ", MixInWords(p.Protocol, requestsInWords), p.Endpoint)
	}
	return figure.Join(" · ", requestsInWords(p.Protocol), p.Changes, p.Endpoint)
}

func requestsInWords(p results.Protocol) string {
	var source, input, output, prefix, images string
	if p.IsReplay() || strings.HasPrefix(p.PromptSource, "trace") {
		source = p.PromptSource
	}
	if p.IsNatural() {
		source = NaturalInWords(p)
	}
	if p.Turns != "" {
		input = TurnsInWords(p)
	}
	if p.Input != "" {
		input = p.Input + " tokens in"
	}
	if p.Output != "" && !p.IsEmbedding() {
		output = p.Output + " out"
	}
	if p.SharedPrefix > 0 {
		prefix = "a shared prefix of " + figure.Count(p.SharedPrefix)
	}
	if p.Images != "" {
		images = "images " + p.Images
	}
	return figure.Join(", ", source, input, output, prefix, images)
}

// NaturalInWords names the built-in profile's prompts. Other copies of their datasets may have another digest.
func NaturalInWords(p results.Protocol) string {
	digest := strings.TrimPrefix(p.PromptSource, results.NaturalSource)
	return fmt.Sprintf("Real text from IFEval and GSM8K (%.6s)", digest)
}

// TurnsInWords describes the messages of a generated conversation.
func TurnsInWords(p results.Protocol) string {
	return fmt.Sprintf("%s turns, %s tokens in and then %s a turn", p.Turns, p.FirstInput, p.TurnInput)
}
