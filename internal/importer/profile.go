package importer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"infercard/internal/results"
	"infercard/internal/workload"
)

// synthetic is the prompt source of generated text, whichever tool made it.
const synthetic = "random"

// replayOf is the prompt source of a dataset, or of a shape that no profile describes.
func replayOf(description ...node) string { return "replay:" + digest(description...) }

// lengthOf writes a tool's length settings as a protocol stores them.
func lengthOf(mean, sd, least, most node) string {
	if mean.count() == nil {
		return ""
	}
	length := workload.Length{
		Mean: mean.countOrZero(),
		SD:   sd.countOrZero(),
		Min:  max(1, least.countOrZero()),
		Max:  most.countOrZero(),
	}
	if length.SD == 0 && length.Max == 0 {
		length = workload.Fixed(length.Mean)
	}
	return length.String()
}

func hasImage(shape workload.Shape) bool { return shape.Image != workload.Image{} }

func inputsPerRequest(l results.Level) float64 { return float64(max(1, results.OrZero(l.Batch))) }

// applyStart adds what --start says, and the arrivals where the file gives none.
func (o Options) applyStart(l *results.Level) error {
	hasUsers := l.Users != nil
	if hasUsers {
		l.Arrivals = cmp.Or(l.Arrivals, results.Closed)
		l.Start = cmp.Or(o.Start, l.Start)
	} else {
		l.Arrivals = cmp.Or(l.Arrivals, "unknown")
	}
	if l.LoadKind().Open == hasUsers {
		return fmt.Errorf("arrivals is %q; write closed with users, and poisson or constant with a rate", l.Arrivals)
	}
	return nil
}

// applyProfile adds what --profile says, or the level's own profile name does.
func (o Options) applyProfile(l *results.Level) error {
	const notTheProfile = "which is not the profile %s; give a name that fits, or none"
	l.Profile = cmp.Or(o.Profile, l.Profile)
	shape, givesLengths := textShapeOf(l.Profile)
	if !givesLengths {
		return nil
	}
	measured := results.OrZero(l.InputTokensMean) / inputsPerRequest(*l)
	if l.Input == "" && measured > 0 && !fitsLength(measured, float64(shape.Input.Mean)) {
		return fmt.Errorf("its prompts were %.0f tokens long, "+notTheProfile, measured, l.Profile)
	}
	named := shape.Protocol()
	inputDiffers := l.Input != "" && l.Input != named.Input
	outputDiffers := l.Output != "" && l.Output != named.Output
	if o.Profile != "" && (inputDiffers || outputDiffers) {
		return fmt.Errorf("it asked for %s tokens in and %s out, "+notTheProfile, l.Input, l.Output, l.Profile)
	}
	l.Input = cmp.Or(l.Input, named.Input)
	l.Output = cmp.Or(l.Output, named.Output)
	l.Endpoint = cmp.Or(l.Endpoint, named.Endpoint)
	l.PromptSource = cmp.Or(l.PromptSource, named.PromptSource)
	return nil
}

// textShapeOf reads a profile name that gives text lengths, such as chat-128-128.
func textShapeOf(profile string) (shape workload.Shape, ok bool) {
	shape, err := workload.Parse(profile)
	return shape, err == nil && !hasImage(shape)
}

// fitsLength is generous, since a chat template adds tokens that the tools count differently.
func fitsLength(measured, asked float64) bool {
	slack := 64 + asked/4
	return math.Abs(measured-asked) <= slack
}

// inferLengths gives levels that state no lengths their measured ones, so that
// the levels of one sweep share a profile and those of two do not.
func inferLengths(levels []results.Level) {
	var sweeps [][]*results.Level
	for i := range levels {
		l := &levels[i]
		if l.Input != "" || l.InputTokensMean == nil || l.IsReplay() {
			continue
		}
		at := slices.IndexFunc(sweeps, func(sweep []*results.Level) bool { return sameSweep(*sweep[0], *l) })
		if at < 0 {
			sweeps = append(sweeps, []*results.Level{l})
		} else {
			sweeps[at] = append(sweeps[at], l)
		}
	}
	for _, sweep := range sweeps {
		input := measuredLength(sweep, func(l *results.Level) *float64 { return l.InputTokensMean })
		output := measuredLength(sweep, func(l *results.Level) *float64 { return l.OutputTokensMean })
		for _, l := range sweep {
			l.Input = input
			l.Output = cmp.Or(l.Output, output)
		}
	}
}

// How far apart two levels' mean lengths may be in one sweep, as a share of the larger.
const (
	fixedLengthTolerance = 0.01
	drawnLengthTolerance = 0.15
)

// sameSweep reports whether two levels have one protocol, and about the same measured lengths.
func sameSweep(a, b results.Level) bool {
	if a.Profile != b.Profile || a.Protocol != b.Protocol {
		return false
	}
	inputA, inputB := *a.InputTokensMean, *b.InputTokensMean
	outputA, outputB := results.OrZero(a.OutputTokensMean), results.OrZero(b.OutputTokensMean)
	tolerance := drawnLengthTolerance
	hasFraction := func(mean float64) bool { return mean != math.Round(mean) }
	if !slices.ContainsFunc([]float64{inputA, inputB, outputA, outputB}, hasFraction) { // as fixed lengths have none
		tolerance = fixedLengthTolerance
	}
	near := func(x, y float64) bool { return math.Abs(x-y) <= tolerance*max(x, y) }
	return near(inputA, inputB) && near(outputA, outputB)
}

// measuredLength is 128 where every level's mean is exactly that, and otherwise ~128.
func measuredLength(sweep []*results.Level, mean func(*results.Level) *float64) string {
	if mean(sweep[0]) == nil {
		return ""
	}
	var sum float64
	for _, l := range sweep {
		sum += results.OrZero(mean(l))
	}
	length := math.Round(sum / float64(len(sweep)))
	text := strconv.FormatFloat(length, 'f', 0, 64)
	for _, l := range sweep {
		if results.OrZero(mean(l)) != length {
			return "~" + text
		}
	}
	return text
}

func profileName(p results.Protocol) string {
	if p.IsReplay() {
		return "replay"
	}
	name := cmp.Or(p.Endpoint, "imported")
	for _, length := range []string{p.Input, p.Output} {
		if length != "" {
			name += "-" + results.Slug(length)
		}
	}
	return name
}
