// Package figure turns numbers into text, and holds tables that are ready to print. It is pure.
package figure

import (
	"math"
	"strconv"
	"strings"

	"infercard/internal/results"
)

// Dash stands for what was not measured.
const Dash = "–"

// Format prints a figure as suits its column's unit.
func Format(unit string, value float64) string {
	switch unit {
	case "ms":
		return Duration(value)
	case "s":
		return Duration(value * 1000)
	case "tok/s":
		if value >= 100 {
			return Fixed(math.Round(value), 0)
		}
		return Trimmed(value, 1)
	case "tok/s/user":
		return Trimmed(value, 1)
	case "USD/Mtok":
		if value < 0.9995 {
			return "$" + Fixed(value, 3)
		}
		return "$" + Fixed(value, 2)
	case "USD":
		if value == 0 {
			return "$0"
		}
		return "$" + Dollars(value)
	case "USD/h":
		return hourlyPrice(value)
	case "share":
		return Fixed(value*100, 1) + "%"
	case "times":
		return Brief(value) + "×"
	case "tokens", "W":
		return Fixed(value, 0) + " " + unit
	}
	return Trimmed(value, 2)
}

// hourlyPrice keeps the fractions of a cent in a price under a dollar.
func hourlyPrice(usd float64) string {
	cents := usd * 100
	hasFractionOfCent := math.Abs(cents-math.Round(cents)) > 1e-9
	if usd < 1 && hasFractionOfCent {
		return "$" + Trimmed(usd, 4) + "/h"
	}
	return "$" + Fixed(usd, 2) + "/h"
}

// OrDash prints a figure that may be missing.
func OrDash(unit string, value *float64) string {
	if value == nil {
		return Dash
	}
	return Format(unit, *value)
}

// Text prints a row's cell.
func Text(column results.Column, row any) string {
	if number := column.Number(row); number != nil {
		return Format(column.Unit, *number)
	}
	if text, ok := column.Value(row).(string); ok {
		return text
	}
	return Dash
}

// Duration changes unit where rounding would otherwise print "1,000 ms" or "10.00 s".
func Duration(ms float64) string {
	switch {
	case ms < 0.995:
		return Trimmed(ms, 2) + " ms"
	case ms < 999.95:
		return Trimmed(ms, 1) + " ms"
	case ms < 9995:
		return Fixed(ms/1000, 2) + " s"
	}
	return Fixed(ms/1000, 1) + " s"
}

// Count prints a whole number.
func Count(n int) string { return Fixed(float64(n), 0) }

// Fixed prints so many decimals, or more where a small figure would otherwise read as zero.
func Fixed(value float64, decimals int) string {
	roundsToZero := value > 0 && value < 0.5*math.Pow10(-decimals)
	if roundsToZero {
		firstDigitAt := int(math.Ceil(-math.Log10(value)))
		decimals = min(9, firstDigitAt)
	}
	text := strconv.FormatFloat(value, 'f', decimals, 64)
	whole, _, _ := strings.Cut(text, ".")
	for at := len(whole) - 3; at > strings.Count(text, "-"); at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// Trimmed drops trailing zeros; it needs at least one decimal.
func Trimmed(value float64, decimals int) string {
	text := strings.TrimRight(Fixed(value, decimals), "0")
	return strings.TrimSuffix(text, ".")
}

// OneDecimal prints a mean or an estimate, to at most one decimal.
func OneDecimal(value float64) string { return Trimmed(value, 1) }

// PerSecond prints a rate of requests.
func PerSecond(rate float64) string { return Format("req/s", rate) + " req/s" }

// Plural counts a noun.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Count(n) + " " + noun + "s"
}
