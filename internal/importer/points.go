package importer

import (
	"fmt"
	"strings"

	"infercard/internal/dataset"
	"infercard/internal/results"
)

// A pointWatch finds a number such as 2.190 in a table that does not show what its points mean.
// Spreadsheets separate cells by something other than a comma where a point groups thousands.
type pointWatch struct {
	separator rune
	doubts    []doubt
	// hasDecimals holds the columns with a number, such as 61.5, whose point can only be a decimal one.
	hasDecimals map[string]bool
}

type doubt struct{ place, column, cell string }

var fractionalColumns = listFractionalColumns()

func listFractionalColumns() (names []string) {
	for _, column := range append(results.Columns[results.Level](), results.Columns[results.Run]()...) {
		isNumber := column.Type != results.TypeString && column.Type != results.TypeBool
		if isNumber && column.Type != results.TypeInt && column.Unit != "share" {
			names = append(names, column.Name)
		}
	}
	return names
}

func (w *pointWatch) add(row dataset.Row, cells map[string]string) {
	w.separator = row.Separator
	for _, column := range fractionalColumns {
		cell := cells[column]
		switch {
		case dataset.MayBeGrouped(cell):
			w.doubts = append(w.doubts, doubt{place: row.Place, column: column, cell: cell})
		case strings.Contains(cell, "."):
			w.hasDecimals[column] = true
		}
	}
}

func (w *pointWatch) check() error {
	// Programs write tabs too, so there one column answers for all.
	showsDecimals := w.separator != ';' && len(w.hasDecimals) > 0
	if w.separator == ',' || showsDecimals {
		return nil
	}
	for _, d := range w.doubts {
		if w.hasDecimals[d.column] {
			continue
		}
		const message = "%s: %s is %q: that point may mark decimals or thousands; write %s or %s0"
		return fmt.Errorf(message, d.place, d.column, d.cell, strings.Replace(d.cell, ".", "", 1), d.cell)
	}
	return nil
}
