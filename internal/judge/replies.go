package judge

import (
	"math"
	"slices"

	"infercard/internal/figure"
	"infercard/internal/results"
)

// WritesLessCode names the one warning that depends on the other entries.
const WritesLessCode = "writes-less"

const (
	// AlikeLengths is the ratio up to which prompts, or replies, are the same work.
	AlikeLengths = 1.1
	// errorsEachWay is how many standard errors a mean reply is taken to be off by, at most.
	errorsEachWay = 2
)

// Replies says how long an entry's replies are, where they end by themselves. Its mean lies between Low and High.
type Replies struct {
	Model string  `json:"model"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// repliesOf goes by the level that knows their length best. It is nil where lengths are forced.
func repliesOf(model string, levels []Level) *Replies {
	var surest *Level
	for i, level := range levels {
		tells := level.OutputTokensError != nil && level.Stopped == ""
		if tells && (surest == nil || results.OrZero(level.Requests) > results.OrZero(surest.Requests)) {
			surest = &levels[i]
		}
	}
	if surest == nil {
		return nil
	}
	mean, standardError := surest.FreeReplies()
	margin := errorsEachWay * standardError
	return &Replies{Model: model, Low: figure.SevenDigits(max(0, mean-margin)), High: figure.SevenDigits(mean + margin)}
}

// FreeReplies gives the mean length of the replies that end by themselves, and its error. Both are 0 without any.
func (l Level) FreeReplies() (mean, standardError float64) {
	if l.OutputTokensError == nil {
		return 0, 0
	}
	if !l.IsMix() {
		return results.OrZero(l.OutputTokensMean), *l.OutputTokensError
	}
	var shares float64
	for _, part := range l.Parts() {
		if class := l.OfClass(part.Name); class.OutputTokensError != nil {
			shares += part.Share
			mean += part.Share * results.OrZero(class.OutputTokensMean)
			standardError = math.Hypot(standardError, part.Share*results.OrZero(class.OutputTokensError))
		}
	}
	return divideOrZero(mean, shares), divideOrZero(standardError, shares)
}

// writesLess reports whether an entry does less work than is usual for its model: than the median entry or,
// of two, the wordier. How much a model writes is its own affair, and a guest has no say in what is usual.
func (e Entry) writesLess(all []Entry) bool {
	if e.Replies == nil {
		return false
	}
	var lengths []float64
	for _, other := range all {
		if other.Replies != nil && other.Replies.Model == e.Replies.Model && (e.Guest || !other.Guest) {
			lengths = append(lengths, other.Replies.Low)
		}
	}
	slices.Sort(lengths)
	return e.Replies.High*AlikeLengths < lengths[len(lengths)/2]
}
