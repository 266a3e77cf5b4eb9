package render

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"os"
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
	// text has each row's line with no ending, and lengths says how long each is.
	text    []byte
	lengths []int
}

func newTablePart[Row any](table tableDescription, rows []Row, standings []any) tablePart {
	part := tablePart{table: table.Name, rows: results.Pointers(rows), standings: standings}
	var text bytes.Buffer
	writer := csv.NewWriter(&text)
	record := make([]string, len(table.own))
	for _, row := range part.rows {
		for i := range table.own {
			record[i] = csvField(table.own[i].Value(row))
		}
		start := text.Len()
		_ = writer.Write(record) // a buffer does not fail
		writer.Flush()
		text.Truncate(text.Len() - len("\n"))
		part.lengths = append(part.lengths, text.Len()-start)
	}
	part.text = text.Bytes()
	return part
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
	// lines holds the parts' text, which for a large site would crowd the memory.
	lines     *os.File
	lengths   []int
	standings []any
}

func (t *dataTable) add(parts []tablePart) error {
	var rows []any
	for _, part := range parts {
		rows = append(rows, part.rows...)
		t.lengths = append(t.lengths, part.lengths...)
		t.standings = append(t.standings, part.standings...)
		if _, err := t.lines.Write(part.text); err != nil {
			return err
		}
	}
	return t.parquet.Add(t.own, rows)
}

func (t *dataTable) write(s *site) ([]download, error) {
	lateErr := t.parquet.Add(t.late, t.standings)
	encoded, finishErr := t.parquet.Finish()
	if err := errors.Join(lateErr, finishErr); err != nil {
		return nil, err
	}
	parquetFile, parquetErr := s.writeDownload("data/", t.Name+".parquet", piecesOf(encoded))
	csvFile, csvErr := s.writeDownload("data/", t.Name+".csv", t.writeCSV)
	return []download{parquetFile, csvFile}, errors.Join(parquetErr, csvErr)
}

// writeCSV ends each line with the late columns, which need no quoting.
func (t *dataTable) writeCSV(w io.Writer) error {
	if _, err := t.lines.Seek(0, io.SeekStart); err != nil {
		return err
	}
	const bufferBytes = 1 << 18
	lines := bufio.NewReaderSize(t.lines, bufferBytes)
	out := bufio.NewWriterSize(w, bufferBytes) // it keeps its first error for Flush
	var names []string
	for _, column := range t.Columns() {
		names = append(names, column.Name)
	}
	_, _ = out.Write(encodeCSV([][]string{names}))
	for i, length := range t.lengths {
		if _, err := io.CopyN(out, lines, int64(length)); err != nil {
			return err
		}
		for _, column := range t.late {
			_, _ = out.WriteString("," + csvField(column.Value(t.standings[i])))
		}
		_ = out.WriteByte('\n')
	}
	return out.Flush()
}

// dataTables is all that the data folder publishes.
type dataTables struct {
	all []*dataTable
	// standings are those that the rows point to.
	standings []*standing
	// runDownloads lists each run's own files, for the manifest.
	runDownloads []download
}

// openDataTables returns tables that the caller closes, even after an error.
func openDataTables(out *output) (*dataTables, error) {
	t := &dataTables{}
	for _, table := range dataDictionary() {
		if !table.Consolidated {
			continue
		}
		lines, err := out.scratch()
		if err != nil {
			return t, err
		}
		parquet := results.NewEncoder(table.Columns())
		t.all = append(t.all, &dataTable{tableDescription: table, parquet: parquet, lines: lines})
	}
	return t, nil
}

func (t *dataTables) close() {
	for _, table := range t.all {
		_ = table.lines.Close() // its text is published by now, or not wanted
	}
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
