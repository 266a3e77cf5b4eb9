package render

import (
	"bytes"
	"encoding/csv"
	"errors"
	"slices"
	"strconv"
	"strings"

	"infercard/internal/results"
)

// A tablePart is some rows of one table. Its CSV is encoded early, as that can be done in parallel.
type tablePart struct {
	table string
	// rows and standings run side by side.
	rows, standings []any
	// lines have no endings.
	lines [][]byte
}

func newTablePart[Row any](table tableDescription, rows []Row, standings []any) tablePart {
	part := tablePart{table: table.Name, rows: results.Pointers(rows), standings: standings}
	var line bytes.Buffer
	writer := csv.NewWriter(&line)
	record := make([]string, len(table.own))
	for _, row := range part.rows {
		for i := range table.own {
			record[i] = csvField(table.own[i].Value(row))
		}
		_ = writer.Write(record) // a buffer does not fail
		writer.Flush()
		part.lines = append(part.lines, bytes.Clone(bytes.TrimSuffix(line.Bytes(), []byte("\n"))))
		line.Reset()
	}
	return part
}

// csv ends each line with the late columns, which need no quoting.
func (p tablePart) csv(late []results.Column) []byte {
	var pieces [][]byte
	for i, line := range p.lines {
		var ending []byte
		for _, column := range late {
			ending = append(ending, ',')
			ending = append(ending, csvField(column.Value(p.standings[i]))...)
		}
		pieces = append(pieces, line, append(ending, '\n'))
	}
	return slices.Concat(pieces...)
}

func csvField(value any) string {
	switch value := value.(type) {
	case string:
		return spreadsheetText(value)
	case int64:
		return strconv.FormatInt(value, 10)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case bool:
		return strconv.FormatBool(value)
	}
	return ""
}

// spreadsheetText keeps a cell from being run as a formula.
func spreadsheetText(text string) string {
	const formulaStarts = "=+-@\t\r\n"
	trimmed := strings.TrimLeft(text, " ")
	if strings.IndexAny(trimmed, formulaStarts) == 0 {
		return "'" + text
	}
	return text
}

func encodeCSV(records [][]string) []byte {
	var out bytes.Buffer
	_ = csv.NewWriter(&out).WriteAll(records) // a buffer does not fail
	return out.Bytes()
}

// A dataTable holds rows of all runs, as Parquet and as CSV. It grows a batch of runs at a time,
// and gets its late columns when it is written.
type dataTable struct {
	tableDescription
	parquet *results.Encoder
	// parts no longer hold their rows.
	parts    []tablePart
	rowCount int
}

func (t *dataTable) add(parts []tablePart) error {
	var rows []any
	for _, part := range parts {
		rows = append(rows, part.rows...)
		part.rows = nil
		t.parts = append(t.parts, part)
	}
	t.rowCount += len(rows)
	return t.parquet.Add(t.own, rows)
}

// write empties the table as it goes, so that its text is not held twice.
func (t *dataTable) write(s *site) ([]download, error) {
	var names []string
	for _, column := range t.Columns() {
		names = append(names, column.Name)
	}
	text := [][]byte{encodeCSV([][]string{names})}
	var standings []any
	for i, part := range t.parts {
		text = append(text, part.csv(t.late))
		standings = append(standings, part.standings...)
		t.parts[i] = tablePart{}
	}
	lateErr := t.parquet.Add(t.late, standings)
	encoded, finishErr := t.parquet.Finish()
	if err := errors.Join(lateErr, finishErr); err != nil {
		return nil, err
	}
	parquetFile, parquetErr := s.writeDownload("data/", t.Name+".parquet", encoded)
	csvFile, csvErr := s.writeDownload("data/", t.Name+".csv", text...)
	return []download{parquetFile, csvFile}, errors.Join(parquetErr, csvErr)
}

// dataTables is all that the data folder publishes.
type dataTables struct {
	all []*dataTable
	// standings are those that the rows point to.
	standings []*standing
	// runDownloads lists each run's own files, for the manifest.
	runDownloads []download
}

func newDataTables() *dataTables {
	t := &dataTables{}
	for _, table := range dataDictionary() {
		if table.Consolidated {
			t.all = append(t.all, &dataTable{tableDescription: table, parquet: results.NewEncoder(table.Columns())})
		}
	}
	return t
}

func (t *dataTables) addRuns(batch []runRows) error {
	var parts []tablePart
	for _, rows := range batch {
		parts = append(parts, rows.parts...)
		t.standings = append(t.standings, rows.standings...)
		t.runDownloads = append(t.runDownloads, rows.downloads...)
	}
	return t.add(parts...)
}

func (t *dataTables) add(parts ...tablePart) error {
	var errs []error
	for _, table := range t.all {
		isOfAnother := func(part tablePart) bool { return part.table != table.Name }
		errs = append(errs, table.add(slices.DeleteFunc(slices.Clone(parts), isOfAnother)))
	}
	return errors.Join(errs...)
}
