package figure

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// theme/static/format.js repeats Brief and Dollars. Like JavaScript they round
// a half up, which is why they use big.Rat: strconv rounds a half to even.

// The site's scripts are sent these.
const (
	// WholeFrom is the figure from which no decimals are shown.
	WholeFrom = 100
	OneCent   = 0.01
	// RoundsToADollar is the least that three decimals would show as 1.000.
	RoundsToADollar = 0.9995
)

// Brief gives three digits, or a whole number. 0 is not known.
func Brief(value float64) string {
	if value == 0 {
		return Dash
	}
	if value >= WholeFrom || value == math.Round(value) {
		return Fixed(math.Round(value), 0)
	}
	// The decimal 1.005 is rounded, and not the float just below it.
	decimal, _ := new(big.Rat).SetString(strconv.FormatFloat(value, 'g', -1, 64))
	magnitude := int(math.Floor(math.Log10(value)))
	digits := decimal.FloatString(max(1, 2-magnitude))
	return strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
}

// Dollars prints a sum of money, with no sign.
func Dollars(value float64) string {
	switch {
	case value < OneCent || value >= WholeFrom:
		return Brief(value)
	case value < RoundsToADollar:
		return new(big.Rat).SetFloat64(value).FloatString(3)
	}
	return new(big.Rat).SetFloat64(value).FloatString(2)
}

// Margin says how far the larger of two figures exceeds the smaller: "12% more" or "2.4 times as much".
func Margin(larger, smaller float64) string {
	times := larger / smaller
	if times >= 2 {
		return Brief(math.Round(10*times)/10) + " times as much"
	}
	percent := math.Round(100 * (times - 1))
	if percent == 0 {
		return "under 1% more"
	}
	return Brief(percent) + "% more"
}

// Percent prints a share, to one decimal.
func Percent(share float64) string { return new(big.Rat).SetFloat64(100*share).FloatString(1) + "%" }

// SevenDigits drops the digits that no page shows.
func SevenDigits(value float64) float64 { return Digits(value, 7) }

// Digits rounds to so many significant ones.
func Digits(value float64, count int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', count, 64), 64)
	return rounded
}
