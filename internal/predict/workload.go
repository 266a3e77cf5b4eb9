package predict

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"infercard/internal/results"
)

// A length is a number of tokens or turns: normal where it has a deviation, and else uniform.
type length struct{ mean, deviation, least, most float64 }

// parseLength reads a protocol's "128", "10..99" or "N(500,100) 200..900". It is zero for anything else.
func parseLength(stored string) (l length) {
	if n, _ := fmt.Sscanf(stored, "N(%f,%f)", &l.mean, &l.deviation); n == 2 {
		_, stored, _ = strings.Cut(stored, " ")
	}
	var least, most int
	n, _ := fmt.Sscanf(stored, "%d..%d", &least, &most)
	l.least, l.most = float64(least), float64(most)
	switch {
	case l.deviation > 0:
		l.most = cmp.Or(l.most, math.Inf(1))
	case n == 2:
		l.mean = (l.least + l.most) / 2
	default:
		l.mean, l.most = l.least, l.least
	}
	return l
}

// MeanLength is the mean that a protocol's length states, or 0.
func MeanLength(stored string) float64 { return parseLength(stored).mean }

// measured scales the length to the mean that the server counted. Without a stated one, it takes a wide range.
func (l length) measured(mean *float64) length {
	switch {
	case results.OrZero(mean) == 0:
		return l
	case l.mean == 0:
		return length{mean: *mean, least: *mean / 2, most: 1.5 * *mean}
	}
	scale := *mean / l.mean
	return length{mean: *mean, deviation: scale * l.deviation, least: scale * l.least, most: scale * l.most}
}

// at is the length below which this share of them lie.
func (l length) at(share float64) float64 {
	drawn := l.least + share*(l.most-l.least)
	if l.deviation > 0 {
		drawn = min(max(l.mean+l.deviation*math.Sqrt2*math.Erfinv(2*share-1), l.least), l.most)
	}
	return max(1, math.Round(drawn))
}

// A Workload is the requests of one level, and how they are sent.
type Workload struct {
	Load results.Load
	// Burst starts all users at once, to send BurstSize requests in all.
	Burst     bool
	BurstSize float64
	// Poisson spaces a rate's requests at random.
	Poisson bool
	// Seconds, if set, is the window of another tool's level, which has no warm-up and counts only what ends in it.
	Seconds float64

	input, output length
	shared        float64
	// cached is what a measured level found in the cache, such as its chat template.
	cached float64
	// A conversation has a first message, later ones of the input's length, and pauses.
	first, turns length
	pause        float64
	// classes is nil unless it is a mix.
	classes []class
}

// WorkloadOf reads a level's protocol and load, and any lengths that were measured.
// It reports false for one that the model cannot serve: embeddings, images, a trace, or lengths that are not known.
func WorkloadOf(l results.Level) (w Workload, ok bool) {
	w = Workload{
		Load:      l.Load(),
		Burst:     l.Start == results.Burst,
		BurstSize: float64(results.OrZero(cmp.Or(l.BurstRequests, l.Requests))),
		Poisson:   l.Arrivals != results.Constant,
		input:     parseLength(l.Input).measured(l.InputTokensMean),
		output:    parseLength(l.Output).measured(l.OutputTokensMean),
		shared:    float64(l.SharedPrefix),
		cached:    results.OrZero(l.CachedTokensMean),
	}
	if l.IsMix() {
		return mixOf(l, w)
	}
	if w.Load.Kind == results.PeopleLoad {
		pause, err := time.ParseDuration(l.Pause)
		w.pause = pause.Seconds()
		w.first, w.input, w.turns = parseLength(l.FirstInput), parseLength(l.TurnInput), parseLength(l.Turns)
		if err != nil || w.turns.mean == 0 {
			return w, false
		}
	}
	isText := !l.IsEmbedding() && l.Images == "" && w.Load.Kind != results.SpeedLoad
	return w, isText && w.input.mean > 0 && w.output.mean > 0
}

// meanPrompt is that of a request. A conversation's grows with each turn.
func (w Workload) meanPrompt() float64 {
	if w.turns.mean == 0 {
		return w.input.mean
	}
	return w.shared + w.first.mean + (w.turns.mean-1)/2*(w.input.mean+w.output.mean)
}

// meanContext is the tokens of a running request.
func (w Workload) meanContext() float64 { return w.meanPrompt() + w.output.mean/2 }
