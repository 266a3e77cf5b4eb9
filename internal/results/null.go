package results

import (
	"cmp"
	"math"
)

// OrZero takes a null cell as its type's zero.
func OrZero[T any](cell *T) (zero T) {
	if cell == nil {
		return zero
	}
	return *cell
}

// OrNaN is the first cell that is not null, or else NaN, with which every comparison is false.
func OrNaN[T int | float64](cells ...*T) float64 {
	if cell := cmp.Or(cells...); cell != nil {
		return float64(*cell)
	}
	return math.NaN()
}

// Finite is the value as a cell: null where it is NaN or infinite.
func Finite(value float64) *float64 {
	if math.IsInf(value, 0) || math.IsNaN(value) {
		return nil
	}
	return &value
}

// Ratio is null unless both figures are known and the result is finite.
func Ratio(numerator, denominator *float64, scale float64) *float64 {
	if numerator == nil || denominator == nil || *denominator <= 0 {
		return nil
	}
	quotient := *numerator / *denominator
	return Finite(quotient * scale)
}
