package importer

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"infercard/internal/dataset"
	"infercard/internal/results"
)

// nullSpellings are the ways in which tables say that a cell is empty.
var nullSpellings = []string{"", "null", "nan", "na", "n/a", "-", "–", "—"}

func isNull(cell string) bool { return slices.Contains(nullSpellings, strings.ToLower(cell)) }

// parseCell reads a table's cell as a value of the column's type, or as nil.
func parseCell(column results.Column, cell string) (any, error) {
	if isNull(cell) {
		return nil, nil
	}
	switch column.Type {
	case results.TypeBool:
		return parseBool(cell)
	case results.TypeString:
		return parseText(column, cell)
	default:
		return parseNumber(column, cell)
	}
}

func parseBool(cell string) (bool, error) {
	switch strings.ToLower(cell) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, errors.New("write true or false")
}

func parseText(column results.Column, cell string) (string, error) {
	if strings.ContainsFunc(cell, isControl) {
		return "", errors.New("remove its control characters")
	}
	lower := strings.ToLower(cell)
	labelsRow := column.Name == "model" || column.Name == "profile" || column.Name == "task"
	if labelsRow && dataset.IsTotalLabel(cell) {
		return "", errors.New("a row that sums up others is no result; remove it")
	}
	switch column.Name {
	case "started_at":
		return parseTime(cell)
	case "price_date":
		at, err := parseTime(cell)
		date, _, _ := strings.Cut(at, "T")
		return date, err
	case "status", "endpoint", "arrivals", "start", "precision", "engine":
		return lower, nil
	case "model", "hardware", "profile", "task", "metric", "subject":
		// Two names that differ only in their spaces, or in how an accent is encoded, are one name.
		words := strings.Fields(norm.NFC.String(cell))
		return strings.Join(words, " "), nil
	}
	return cell, nil
}

// isControl does not count tabs and line ends.
func isControl(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }

func parseTime(cell string) (string, error) {
	at := node{cell}.time()
	if at == "" {
		return "", errors.New("write a date as 2026-09-24, or a time as 2026-09-24T12:50:45Z")
	}
	return at, nil
}

var (
	plainNumber = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)
	// anyNumber is a figure however it is grouped, with any short unit.
	anyNumber = regexp.MustCompile(`^[+-]?\$?[\d.,]+([eE][+-]?\d+)? ?(%|ms|s|W)?$`)
)

func parseNumber(column results.Column, cell string) (float64, error) {
	if percent, ok := strings.CutSuffix(cell, "%"); ok && column.Unit == "share" {
		cell = strings.TrimSpace(percent) + "e-2" // dividing by 100 would round twice
	}
	needsWhole := column.Type == results.TypeInt
	hasComma := strings.Contains(cell, ",")
	hasGroupingDot := needsWhole && dataset.MayBeGrouped(cell)
	if hasComma || hasGroupingDot {
		return 0, errors.New("that may mark decimals or thousands; write numbers as 1234.5, with no grouping")
	}
	number, err := strconv.ParseFloat(cell, 64)
	if err != nil || !plainNumber.MatchString(cell) {
		return 0, errors.New("write a plain number such as 1234.5, in the column's own unit, or leave the cell empty")
	}
	isWhole := number == math.Trunc(number) && math.Abs(number) <= maxCount
	if needsWhole && !isWhole {
		return 0, errors.New("write a whole number")
	}
	return number, nil
}
