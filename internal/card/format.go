package card

import (
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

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
			return fixed(value, 0)
		}
		return trimmed(value, 1)
	case "tok/s/user":
		return trimmed(value, 1)
	case "USD/Mtok":
		if value < 0.9995 {
			return "$" + fixed(value, 3)
		}
		return "$" + fixed(value, 2)
	case "USD/h":
		if cents := value * 100; value < 1 && math.Abs(cents-math.Round(cents)) > 1e-9 {
			return "$" + trimmed(value, 4) + "/h"
		}
		return "$" + fixed(value, 2) + "/h"
	case "share":
		return fixed(value*100, 1) + "%"
	case "tokens", "W":
		return fixed(value, 0) + " " + unit
	}
	return trimmed(value, 2)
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

// fixed adds decimals where a small figure would otherwise read as zero.
func fixed(value float64, decimals int) string {
	if value > 0 && value < 0.5*math.Pow10(-decimals) {
		decimals = min(9, int(math.Ceil(-math.Log10(value))))
	}
	if value >= 0 && value < 999 { // no thousands to separate, and the printer is slow
		return strconv.FormatFloat(value, 'f', decimals, 64)
	}
	return message.NewPrinter(language.English).Sprintf("%.*f", decimals, value)
}

// trimmed drops trailing zeros; it needs at least one decimal.
func trimmed(value float64, decimals int) string {
	return strings.TrimSuffix(strings.TrimRight(fixed(value, decimals), "0"), ".")
}

func finite(value float64) *float64 {
	if math.IsInf(value, 0) || math.IsNaN(value) {
		return nil
	}
	return &value
}
