package importer

import (
	"errors"
	"fmt"
	"slices"

	"infercard/internal/dataset"
	"infercard/internal/results"
)

// ownColumns are set by the import, whatever a table says.
var ownColumns = []string{"level_id", "format_version", "profiles", "checksums", "plan_digest", "method_version"}

// headerColumns tell a table's header from a title, and our tables from others.
var headerColumns = []string{
	"profile", "users", "rate", "ttft_p99_ms", "output_tok_s", // of levels
	"task", "score", // of scores
	"model", "hardware", "price_per_hour", "credit", // of a run
}

// readTable reads rows of levels or of scores, which may have the run's columns too, or the run's one row.
func (r *reader) readTable(path string) (parts []part, err error) {
	extra := extraColumns{}
	points := pointWatch{hasDecimals: map[string]bool{}}
	err = dataset.Read(path, headerColumns, r.note, func(row dataset.Row) error {
		if len(parts) == maxRows {
			return fmt.Errorf("%s: has over %d rows; split it", path, maxRows)
		}
		cells := map[string]string{}
		for name, value := range row.Fields {
			cells[dataset.Fold(name)] = dataset.AsText(value)
		}
		points.add(row, cells)
		p, err := takePart(cells)
		if err != nil {
			return fmt.Errorf("%s: %w", row.Place, err)
		}
		p.place = row.Place
		extra.add(p, cells)
		parts = append(parts, p)
		return nil
	})
	if reason, noHeader := errors.AsType[dataset.NoHeaderError](err); noHeader {
		return nil, fmt.Errorf("%s: %w: it has %w", path, errNoReport, reason)
	}
	if err != nil {
		return nil, err
	}
	if len(parts) == 0 {
		return nil, fmt.Errorf("%s: holds no rows", path)
	}
	if err := points.check(); err != nil {
		return nil, err
	}
	for _, p := range parts {
		if err := checkPercentiles(p.levels...); err != nil {
			return nil, fmt.Errorf("%s: %w", p.place, err)
		}
	}
	if err := extra.settle(path, r.note); err != nil {
		return nil, err
	}
	return parts, nil
}

// takePart moves a row's cells into a part. Those of unknown columns stay behind.
func takePart(cells map[string]string) (part, error) {
	var p part
	p.run.RunID = cells["run_id"]
	switch {
	case hasAnyCell(cells, "task", "score"):
		var score results.Score
		if err := takeCells(&score, cells); err != nil {
			return part{}, err
		}
		p.scores = []results.Score{score}
	case hasAnyCell(cells, "users", "rate", "profile", "output_tok_s"):
		var level results.Level
		if err := takeCells(&level, cells); err != nil {
			return part{}, err
		}
		p.levels = []results.Level{level}
	}
	err := takeCells(&p.run, cells)
	return p, err
}

// columnNames lists the columns that the part's row may have.
func (p part) columnNames() []string {
	names := columnNames[results.Run]()
	if len(p.scores) > 0 {
		return append(names, columnNames[results.Score]()...)
	}
	if len(p.levels) > 0 {
		return append(names, columnNames[results.Level]()...)
	}
	return names
}

func hasAnyCell(cells map[string]string, names ...string) bool {
	for _, name := range names {
		if _, found := cells[name]; found {
			return true
		}
	}
	return false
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
