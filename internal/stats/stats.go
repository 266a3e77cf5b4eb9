// Package stats holds intervals and tests. It is pure.
package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Normal95 is how many standard errors each way hold 95% of a normal distribution.
const Normal95 = 1.96

// Mean is of at least one value.
func Mean(values []float64) float64 { return stat.Mean(values, nil) }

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

// StudentP is the two-sided chance of a t this far from 0.
func StudentP(t float64, freedom int) float64 { return 2 * student(freedom).CDF(-math.Abs(t)) }

// Student95 is how many standard errors each way hold 95% of Student's distribution.
func Student95(freedom int) float64 { return StudentQuantile(0.975, freedom) }

// StudentQuantile is the t below which this share of Student's distribution lies.
func StudentQuantile(share float64, freedom int) float64 { return student(freedom).Quantile(share) }

func student(freedom int) distuv.StudentsT { return distuv.StudentsT{Sigma: 1, Nu: float64(freedom)} }

// McNemar is the exact two-sided chance of so uneven a split, were each disagreement a coin's toss.
func McNemar(onlyA, onlyB int) float64 {
	tosses := distuv.Binomial{N: float64(onlyA + onlyB), P: 0.5}
	return min(1, 2*tosses.CDF(float64(min(onlyA, onlyB))))
}
