package render

import (
	"bytes"
	"encoding/csv"
	"errors"
	"slices"
	"strconv"
	"strings"

	"infercard/internal/card"
	"infercard/internal/results"
)

// origin keeps a row from passing as measured or finished when it is read without its run.
type origin struct {
	Source    string `json:"source" doc:"The run's source: measured, imported or simulated."`
	RunStatus string `json:"run_status" doc:"The run's status: complete, unfinished or failed."`
}

type levelRow struct {
	card.Level
	Origin origin
}

type scoreRow struct {
	card.Score
	Origin origin
}

// runRows is one run's part of the tables, with its CSV already written, as that can be done in parallel.
type runRows struct {
	run    part[results.Run]
	levels part[levelRow]
	scores part[scoreRow]
	files  []file
}

type part[Row any] struct {
	rows []Row
	csv  []byte
}

func rowsOf(c card.Card, levels []card.Level, files []file) runRows {
	from := origin{c.Run.Source, c.Run.Status}
	levelRows, scoreRows := make([]levelRow, 0, len(levels)), make([]scoreRow, 0, len(c.Scores))
	for _, level := range levels {
		levelRows = append(levelRows, levelRow{level, from})
	}
	for _, score := range c.Scores {
		scoreRows = append(scoreRows, scoreRow{score, from})
	}
	return runRows{partOf([]results.Run{c.Run}), partOf(levelRows), partOf(scoreRows), files}
}

func partOf[Row any](rows []Row) part[Row] {
	records, columns := make([][]string, len(rows)), results.Columns[Row]()
	for i := range rows {
		records[i] = make([]string, 0, len(columns))
		for _, column := range columns {
			var text string
			switch value := column.Value(&rows[i]).(type) {
			case string:
				text = spreadsheetText(value)
			case int64:
				text = strconv.FormatInt(value, 10)
			case float64:
				text = strconv.FormatFloat(value, 'f', -1, 64)
			case bool:
				text = strconv.FormatBool(value)
			}
			records[i] = append(records[i], text)
		}
	}
	return part[Row]{rows, encodeCSV(records)}
}

// spreadsheetText keeps a cell from being run as a formula.
func spreadsheetText(text string) string {
	if strings.IndexAny(strings.TrimLeft(text, " "), "=+-@\t\r\n") == 0 {
		return "'" + text
	}
	return text
}

func encodeCSV(records [][]string) []byte {
	var out bytes.Buffer
	_ = csv.NewWriter(&out).WriteAll(records) // a buffer does not fail
	return out.Bytes()
}

// A table grows a batch of runs at a time.
type table[Row any] struct {
	parquet *results.Encoder[Row]
	csv     [][]byte
}

func newTable[Row any]() table[Row] {
	var header []string
	for _, column := range results.Columns[Row]() {
		header = append(header, column.Name)
	}
	return table[Row]{results.NewEncoder[Row](), [][]byte{encodeCSV([][]string{header})}}
}

func (t *table[Row]) add(batch []runRows, pick func(runRows) part[Row]) error {
	var rows [][]Row
	for _, run := range batch {
		rows, t.csv = append(rows, pick(run).rows), append(t.csv, pick(run).csv)
	}
	return t.parquet.Add(slices.Concat(rows...))
}

func (t *table[Row]) write(s *site, name string) ([]file, error) {
	encoded, err := t.parquet.Finish()
	if err != nil {
		return nil, err
	}
	parquet, err1 := s.writeDownload("data/", name+".parquet", encoded)
	text, err2 := s.writeDownload("data/", name+".csv", slices.Concat(t.csv...))
	return []file{parquet, text}, errors.Join(err1, err2)
}

// tables are those over all runs.
type tables struct {
	runs   table[results.Run]
	levels table[levelRow]
	scores table[scoreRow]
	files  []file
}

func newTables() *tables {
	return &tables{runs: newTable[results.Run](), levels: newTable[levelRow](), scores: newTable[scoreRow]()}
}

func (t *tables) add(batch []runRows) error {
	for _, run := range batch {
		t.files = append(t.files, run.files...)
	}
	return errors.Join(
		t.runs.add(batch, func(r runRows) part[results.Run] { return r.run }),
		t.levels.add(batch, func(r runRows) part[levelRow] { return r.levels }),
		t.scores.add(batch, func(r runRows) part[scoreRow] { return r.scores }))
}
