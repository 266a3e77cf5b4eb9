package summary

import (
	"math"
	"slices"
)

// Normal95 is how many standard errors each way hold 95% of a normal distribution.
const Normal95 = 1.96

// Mean is of at least one value.
func Mean(values []float64) float64 {
	total := 0.0
	for _, value := range values {
		total += value
	}
	return total / float64(len(values))
}

// StandardError is that of the values' mean. It is nil for fewer than two.
func StandardError(values []float64) *float64 {
	if len(values) < 2 {
		return nil
	}
	if slices.Min(values) == slices.Max(values) { // rounding would leave a trace
		return new(0.0)
	}
	centre := Mean(values)
	squares := 0.0
	for _, value := range values {
		squares += (value - centre) * (value - centre)
	}
	n := float64(len(values))
	return new(math.Sqrt(squares / (n - 1) / n))
}

// Wilson is the 95% interval of a share of n.
func Wilson(share float64, n int) (low, high float64) {
	weight := Normal95 * Normal95 / float64(n)
	centre := (share + weight/2) / (1 + weight)
	reach := math.Sqrt(weight*share*(1-share)+weight*weight/4) / (1 + weight)
	return max(0, centre-reach), min(1, centre+reach)
}

// StudentP is the two-sided chance of a t this far from 0, by the finite series for whole degrees of freedom.
func StudentP(t float64, freedom int) float64 {
	angle := math.Atan(math.Abs(t) / math.Sqrt(float64(freedom)))
	sine, cosine := math.Sincos(angle)
	isOdd := freedom%2 == 1
	term := 1.0
	if isOdd {
		term = cosine
	}
	series := 0.0
	for power := freedom % 2; power <= freedom-2; power += 2 {
		series += term
		term *= cosine * cosine * float64(power+1) / float64(power+2)
	}
	within := sine * series
	if isOdd {
		within = (angle + within) * 2 / math.Pi
	}
	return max(0, 1-within)
}

// Student95 is how many standard errors each way hold 95% of Student's distribution.
func Student95(freedom int) float64 {
	low, high := 1.9, 13.0 // beyond the values for endless degrees, and for one
	for high-low > 1e-6 {
		middle := (low + high) / 2
		if StudentP(middle, freedom) > 0.05 {
			low = middle
		} else {
			high = middle
		}
	}
	return high
}
