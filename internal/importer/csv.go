package importer

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"infercard/internal/badinput"
	"infercard/internal/dataset"
	"infercard/internal/results"
)

// ownColumns are set by the import, whatever a table says.
var ownColumns = []string{"level_id", "format_version", "profiles", "checksums", "plan_digest", "method_version"}

// headerColumns tell a table's header from a title, and our tables from others.
var headerColumns = []string{"profile", "users", "rate", "ttft_p99_ms", "output_tok_s", "task", "score", "model", "hardware", "price_per_hour", "credit"}

// readTable reads rows of levels or of scores, which may have the run's columns too, or the run's one row.
func readTable(path string) (parts []part, err error) {
	err = dataset.Read(path, headerColumns, func(row dataset.Row) error {
		if len(parts) == maxRows {
			return fmt.Errorf("%s: has over %d rows; split it", path, maxRows)
		}
		p, err := readRow(row)
		if err != nil {
			return fmt.Errorf("%s: %w", row.Place, err)
		}
		parts = append(parts, p)
		return nil
	})
	if reason, headless := errors.AsType[dataset.NoHeaderError](err); headless {
		err = fmt.Errorf("%s: %w: it has %w", path, errNoReport, reason)
	} else if err == nil && len(parts) == 0 {
		err = fmt.Errorf("%s: holds no rows", path)
	}
	return parts, err
}

func readRow(row dataset.Row) (p part, err error) {
	p.place = row.Place
	cells := map[string]string{}
	for name, value := range row.Fields {
		cells[dataset.Fold(name)] = dataset.AsText(value)
	}
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { _, found := cells[name]; return found })
	}
	known := columnNames[results.Run]()
	p.run.RunID = cells["run_id"]
	switch {
	case has("task", "score"):
		p.scores, known = make([]results.Score, 1), append(known, columnNames[results.Score]()...)
		err = takeCells(&p.scores[0], cells)
	case has("users", "rate", "profile", "output_tok_s"):
		p.levels, known = make([]results.Level, 1), append(known, columnNames[results.Level]()...)
		err = takeCells(&p.levels[0], cells)
	}
	if err == nil {
		err = takeCells(&p.run, cells)
	}
	if unknown := slices.Sorted(maps.Keys(cells)); err == nil && len(unknown) > 0 {
		err = fmt.Errorf("unknown column %q; %s", unknown[0], badinput.Suggest(unknown[0], known))
		if p.describesRun() {
			err = fmt.Errorf("%w; a table of levels needs users or rate, and one of scores needs task", err)
		}
	}
	return p, err
}

func columnNames[Row any]() (names []string) {
	for _, column := range results.Columns[Row]() {
		names = append(names, column.Name)
	}
	return names
}

// takeCells moves the cells that are the row's columns into it.
func takeCells[Row any](row *Row, cells map[string]string) error {
	for _, column := range results.Columns[Row]() {
		cell, found := cells[column.Name]
		delete(cells, column.Name)
		if !found || slices.Contains(ownColumns, column.Name) {
			continue
		}
		value, err := parseCell(column, cell)
		if err == nil {
			err = column.Set(row, value)
		}
		if err != nil {
			return fmt.Errorf("%s is %.40q: %w", column.Name, cell, err)
		}
	}
	return nil
}

func parseCell(column results.Column, cell string) (any, error) {
	lower := strings.ToLower(cell)
	switch {
	case slices.Contains([]string{"", "null", "nan", "na", "n/a", "-", "–", "—"}, lower):
		return nil, nil
	case column.Type == results.TypeBool:
		if value, ok := map[string]bool{"true": true, "yes": true, "on": true, "1": true, "false": false, "no": false, "off": false, "0": false}[lower]; ok {
			return value, nil
		}
		return nil, errors.New("write true or false")
	case column.Type != results.TypeString:
		return parseNumber(column, cell)
	case strings.ContainsFunc(cell, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }):
		return nil, errors.New("remove its control characters")
	case (column.Name == "profile" || column.Name == "task") && slices.Contains([]string{"total", "totals", "sum", "average", "mean"}, lower):
		return nil, errors.New("a row that sums up others is no result; remove it")
	case column.Name == "started_at" || column.Name == "price_date":
		at := node{cell}.time()
		if at == "" {
			return nil, errors.New("write a date as 2026-09-24, or a time as 2026-09-24T12:50:45Z")
		} else if column.Name == "price_date" {
			at, _, _ = strings.Cut(at, "T")
		}
		return at, nil
	case slices.Contains([]string{"status", "endpoint", "arrivals", "start", "precision", "engine"}, column.Name):
		return lower, nil
	case slices.Contains([]string{"model", "hardware", "profile", "task", "metric", "subject"}, column.Name):
		return strings.Join(strings.Fields(cell), " "), nil // so that another kind of space makes no other name
	}
	return cell, nil
}

var (
	plainNumber = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)
	grouped     = regexp.MustCompile(`^\d{1,3}\.\d{3}$`)
)

func parseNumber(column results.Column, cell string) (any, error) {
	if percent, ok := strings.CutSuffix(cell, "%"); ok && column.Unit == "share" {
		cell = strings.TrimSpace(percent) + "e-2"
	}
	number, err := strconv.ParseFloat(cell, 64)
	switch whole := column.Type == results.TypeInt; {
	case strings.Contains(cell, ","), whole && grouped.MatchString(cell):
		return nil, errors.New("that may mark decimals or thousands; write numbers as 1234.5, with no grouping")
	case err != nil || !plainNumber.MatchString(cell):
		return nil, errors.New("write a plain number such as 1234.5, in the column's own unit, or leave the cell empty")
	case whole && (number != math.Trunc(number) || math.Abs(number) > maxCount):
		return nil, errors.New("write a whole number")
	}
	return number, nil
}
