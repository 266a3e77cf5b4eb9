package render

import (
	"bytes"
	"encoding/csv"
	"errors"
	"slices"
	"strconv"
	"strings"

	"infercard/internal/card"
	"infercard/internal/judge"
	"infercard/internal/results"
)

// origin is added to levels and scores, so that a reader can tell a simulated or unfinished row without its run.
type origin struct {
	Source    string `json:"source" doc:"The run's source: measured, imported or simulated."`
	RunStatus string `json:"run_status" doc:"The run's status: complete, unfinished or failed."`
	// Unverified is of the row, and not of its whole run.
	Unverified bool `json:"unverified" doc:"The row is imported, or check cannot confirm it from the run's own files."`
}

type levelRow struct {
	judge.Level
	Origin origin
}

type scoreRow struct {
	judge.Score
	Origin origin
}

// runRows is what one run adds to the data tables.
type runRows struct {
	run       tablePart[results.Run]
	capacity  tablePart[capacityRow]
	levels    tablePart[levelRow]
	scores    tablePart[scoreRow]
	downloads []download
}

// A tablePart is one run's rows of one table. Its CSV is encoded early, as that can be done in parallel.
type tablePart[Row any] struct {
	rows []Row
	csv  []byte
}

func newRunRows(c card.Card, levels []judge.Level, downloads []download) runRows {
	isImported := c.Run.Source == results.Imported
	from := origin{Source: c.Run.Source, RunStatus: c.Run.Status, Unverified: isImported || c.Unverified.Levels}
	levelRows := make([]levelRow, len(levels))
	for i, level := range levels {
		levelRows[i] = levelRow{Level: level, Origin: from}
	}
	scoreRows := make([]scoreRow, len(c.Scores))
	for i, score := range c.Scores {
		scoreRows[i] = scoreRow{Score: score, Origin: from}
		scoreRows[i].Origin.Unverified = isImported || c.Unverified.HasTask(score.Task)
	}
	var capacityRows []capacityRow
	for _, profile := range c.Rated() {
		capacityRows = append(capacityRows, newCapacityRow(c.Run.RunID, profile, from))
	}
	return runRows{
		capacity:  newTablePart(capacityRows),
		run:       newTablePart([]results.Run{c.Run}),
		levels:    newTablePart(levelRows),
		scores:    newTablePart(scoreRows),
		downloads: downloads,
	}
}

func newTablePart[Row any](rows []Row) tablePart[Row] {
	columns := results.Columns[Row]()
	var text bytes.Buffer
	writer := csv.NewWriter(&text)
	record := make([]string, len(columns))
	for i := range rows {
		for j := range columns {
			record[j] = csvField(columns[j].Value(&rows[i]))
		}
		_ = writer.Write(record) // a buffer does not fail
	}
	writer.Flush()
	return tablePart[Row]{rows: rows, csv: bytes.Clone(text.Bytes())}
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

// A dataTable holds rows of all runs, as Parquet and as CSV. It grows a batch of runs at a time.
type dataTable[Row any] struct {
	parquet *results.Encoder[Row]
	csv     [][]byte
}

func newDataTable[Row any]() dataTable[Row] {
	var names []string
	for _, column := range results.Columns[Row]() {
		names = append(names, column.Name)
	}
	header := encodeCSV([][]string{names})
	return dataTable[Row]{parquet: results.NewEncoder[Row](), csv: [][]byte{header}}
}

func (t *dataTable[Row]) add(parts []tablePart[Row]) error {
	var rows [][]Row
	for _, part := range parts {
		rows = append(rows, part.rows)
		t.csv = append(t.csv, part.csv)
	}
	return t.parquet.Add(slices.Concat(rows...))
}

func (t *dataTable[Row]) write(s *site, name string) ([]download, error) {
	encoded, err := t.parquet.Finish()
	if err != nil {
		return nil, err
	}
	parquetFile, parquetErr := s.writeDownload("data/", name+".parquet", encoded)
	csvFile, csvErr := s.writeDownload("data/", name+".csv", t.csv...)
	return []download{parquetFile, csvFile}, errors.Join(parquetErr, csvErr)
}

// dataTables is all that the data folder publishes.
type dataTables struct {
	runs     dataTable[results.Run]
	capacity dataTable[capacityRow]
	levels   dataTable[levelRow]
	scores   dataTable[scoreRow]
	// runDownloads lists each run's own files, for the manifest.
	runDownloads []download
}

func newDataTables() *dataTables {
	return &dataTables{
		runs:     newDataTable[results.Run](),
		capacity: newDataTable[capacityRow](),
		levels:   newDataTable[levelRow](),
		scores:   newDataTable[scoreRow](),
	}
}

func (t *dataTables) add(batch []runRows) error {
	var runs []tablePart[results.Run]
	var capacity []tablePart[capacityRow]
	var levels []tablePart[levelRow]
	var scores []tablePart[scoreRow]
	for _, rows := range batch {
		runs = append(runs, rows.run)
		capacity = append(capacity, rows.capacity)
		levels = append(levels, rows.levels)
		scores = append(scores, rows.scores)
		t.runDownloads = append(t.runDownloads, rows.downloads...)
	}
	return errors.Join(t.runs.add(runs), t.capacity.add(capacity), t.levels.add(levels), t.scores.add(scores))
}
