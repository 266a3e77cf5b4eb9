package workload

import (
	"fmt"
	"math/rand/v2"
	"strconv"
)

// A Length is a number of tokens, fixed or drawn anew for each request.
// With an SD it is normal, cut to Min and Max; without one it is uniform between them.
type Length struct {
	Mean, SD int
	// Min and Max are included. A normal length may have no Max.
	Min, Max int
}

// Fixed is a length that never varies.
func Fixed(tokens int) Length { return Uniform(tokens, tokens) }

// Uniform is any length from least to most.
func Uniform(least, most int) Length {
	return Length{Mean: least + (most-least)/2, Min: least, Max: most}
}

// String is the form that is stored.
func (l Length) String() string {
	switch {
	case l == Length{}:
		return ""
	case l.SD > 0 && l.Max > 0:
		return fmt.Sprintf("N(%d,%d) %d..%d", l.Mean, l.SD, l.Min, l.Max)
	case l.SD > 0:
		return fmt.Sprintf("N(%d,%d) %d..", l.Mean, l.SD, l.Min)
	case l.Min < l.Max:
		return fmt.Sprintf("%d..%d", l.Min, l.Max)
	}
	return strconv.Itoa(l.Mean)
}

func (l Length) valid() bool {
	aboveMin := 1 <= l.Min && l.Min <= l.Mean
	belowMax := l.Max == 0 || l.Mean <= l.Max
	withinLimit := l.Stated() <= MaxTokens && l.SD <= MaxTokens
	return aboveMin && belowMax && withinLimit
}

// Stated is the longest length that is written down: its bound, or else its mean.
func (l Length) Stated() int { return max(l.Max, l.Mean) }

func (l Length) draw(random *rand.Rand) int {
	if l.SD == 0 {
		return l.Min + random.IntN(l.Max-l.Min+1)
	}
	drawn := float64(l.Mean) + float64(l.SD)*random.NormFloat64()
	tokens := max(l.Min, int(drawn))
	if l.Max > 0 {
		return min(tokens, l.Max)
	}
	return min(tokens, MaxTokens)
}
