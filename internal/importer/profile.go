package importer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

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
	length := workload.Length{Mean: *mean.count(), SD: results.OrZero(sd.count()), Min: max(1, results.OrZero(least.count())), Max: results.OrZero(most.count())}
	if length.SD == 0 && length.Max == 0 {
		length = workload.Fixed(length.Mean)
	}
	return length.String()
}

// applyProfile adds what --profile and --start say, or the level's own profile name does.
func (o Options) applyProfile(l *results.Level) error {
	l.Profile = cmp.Or(o.Profile, l.Profile)
	if l.Users != nil {
		l.Arrivals, l.Start = cmp.Or(l.Arrivals, results.Closed), cmp.Or(o.Start, l.Start)
	} else {
		l.Arrivals = cmp.Or(l.Arrivals, "unknown")
	}
	if l.IsOpen() == (l.Users != nil) {
		return fmt.Errorf("arrivals is %q; write closed with users, and poisson or constant with a rate", l.Arrivals)
	}
	profile, err := workload.Parse(l.Profile)
	if givesLengths := err == nil && profile.Image == (workload.Image{}); !givesLengths {
		return nil
	}
	named := profile.Protocol()
	// A chat template adds some tokens, which the tools count differently.
	mean, asked := results.OrZero(l.InputTokensMean)/float64(max(1, results.OrZero(l.Batch))), float64(profile.Input.Mean)
	if l.Input == "" && mean > 0 && math.Abs(mean-asked) > 64+asked/4 {
		return fmt.Errorf("its prompts were %.0f tokens long, which is not the profile %s; give a name that fits, or none", mean, l.Profile)
	}
	if o.Profile != "" && (cmp.Or(l.Input, named.Input) != named.Input || cmp.Or(l.Output, named.Output) != named.Output) {
		return fmt.Errorf("it asked for %s tokens in and %s out, which is not the profile %s; give a name that fits, or none", l.Input, l.Output, l.Profile)
	}
	l.Input, l.Output = cmp.Or(l.Input, named.Input), cmp.Or(l.Output, named.Output)
	l.Endpoint, l.PromptSource = cmp.Or(l.Endpoint, named.Endpoint), cmp.Or(l.PromptSource, named.PromptSource)
	return nil
}

// inferLengths gives levels that state no lengths their measured ones, so that
// the levels of one sweep share a profile and those of two do not.
func inferLengths(levels []results.Level) {
	var sweeps [][]*results.Level
	for i := range levels {
		l := &levels[i]
		if l.Input != "" || l.InputTokensMean == nil || strings.HasPrefix(l.PromptSource, "replay") {
			continue
		}
		at := slices.IndexFunc(sweeps, func(sweep []*results.Level) bool { return alike(*sweep[0], *l) })
		if at < 0 {
			at, sweeps = len(sweeps), append(sweeps, nil)
		}
		sweeps[at] = append(sweeps[at], l)
	}
	for _, sweep := range sweeps {
		input := measuredLength(sweep, func(l *results.Level) *float64 { return l.InputTokensMean })
		output := measuredLength(sweep, func(l *results.Level) *float64 { return l.OutputTokensMean })
		for _, l := range sweep {
			l.Input, l.Output = input, cmp.Or(l.Output, output)
		}
	}
}

// alike lets lengths that were drawn differ more than those that were fixed.
func alike(a, b results.Level) bool {
	means := []float64{*a.InputTokensMean, *b.InputTokensMean, results.OrZero(a.OutputTokensMean), results.OrZero(b.OutputTokensMean)}
	tolerance := 0.01
	if slices.ContainsFunc(means, func(mean float64) bool { return mean != math.Round(mean) }) {
		tolerance = 0.15
	}
	near := func(x, y float64) bool { return math.Abs(x-y) <= tolerance*max(x, y) }
	return a.Profile == b.Profile && a.Protocol == b.Protocol && near(means[0], means[1]) && near(means[2], means[3])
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
	if slices.ContainsFunc(sweep, func(l *results.Level) bool { return results.OrZero(mean(l)) != length }) {
		return "~" + text
	}
	return text
}

func profileName(p results.Protocol) string {
	if strings.HasPrefix(p.PromptSource, "replay") {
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
