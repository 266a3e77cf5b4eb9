package card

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
		return duration(value)
	case "s":
		return duration(value * 1000)
	case "tok/s":
		if value >= 100 {
			return fixed(math.Round(value), 0)
		}
		return trimmed(value, 1)
	case "tok/s/user":
		return trimmed(value, 1)
	case "USD/Mtok":
		if value < 0.9995 {
			return "$" + fixed(value, 3)
		}
		return "$" + fixed(value, 2)
	case "USD":
		if value == 0 {
			return "$0"
		}
		return "$" + Dollars(value)
	case "USD/h":
		return hourlyPrice(value)
	case "share":
		return fixed(value*100, 1) + "%"
	case "times":
		return Figure(value) + "×"
	case "tokens", "W":
		return fixed(value, 0) + " " + unit
	}
	return trimmed(value, 2)
}

// hourlyPrice keeps the fractions of a cent in a price under a dollar.
func hourlyPrice(usd float64) string {
	cents := usd * 100
	hasFractionOfCent := math.Abs(cents-math.Round(cents)) > 1e-9
	if usd < 1 && hasFractionOfCent {
		return "$" + trimmed(usd, 4) + "/h"
	}
	return "$" + fixed(usd, 2) + "/h"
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

// duration changes unit where rounding would otherwise print "1,000 ms" or "10.00 s".
func duration(ms float64) string {
	switch {
	case ms < 0.995:
		return trimmed(ms, 2) + " ms"
	case ms < 999.95:
		return trimmed(ms, 1) + " ms"
	case ms < 9995:
		return fixed(ms/1000, 2) + " s"
	}
	return fixed(ms/1000, 1) + " s"
}

func count(n int) string { return fixed(float64(n), 0) }

// fixed prints so many decimals, or more where a small figure would otherwise read as zero.
func fixed(value float64, decimals int) string {
	roundsToZero := value > 0 && value < 0.5*math.Pow10(-decimals)
	if roundsToZero {
		firstDigitAt := int(math.Ceil(-math.Log10(value)))
		decimals = min(9, firstDigitAt)
	}
	text := strconv.FormatFloat(value, 'f', decimals, 64)
	wholeEnd := len(strings.Split(text, ".")[0])
	for at := wholeEnd - 3; at > strings.Count(text, "-"); at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// trimmed drops trailing zeros; it needs at least one decimal.
func trimmed(value float64, decimals int) string {
	text := strings.TrimRight(fixed(value, decimals), "0")
	return strings.TrimSuffix(text, ".")
}

// oneDecimal prints a mean or an estimate, to at most one decimal.
func oneDecimal(value float64) string { return trimmed(value, 1) }

func perSecond(rate float64) string { return Format("req/s", rate) + " req/s" }

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return count(n) + " " + noun + "s"
}

// load names the level in a sentence.
func (l Level) load() string {
	text := plural(results.OrZero(l.Users), "user")
	if l.Rate != nil {
		text = perSecond(*l.Rate)
	}
	if l.Speed != nil {
		text = "speed " + Figure(*l.Speed)
	}
	if l.Batch != nil {
		text += " and batch " + count(*l.Batch)
	}
	return text
}
