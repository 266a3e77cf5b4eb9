package render

import (
	"slices"
	"strconv"
	"strings"

	"infercard/internal/figure"
)

// byteOrderMark tells a spreadsheet that the file is UTF-8.
const byteOrderMark = "\ufeff"

// csv is the table as the page first shows it, with bare numbers. theme/static/download.js repeats it.
func (p boardPage) csv() []byte {
	hiddenClass, judgedBy := "if-batch", p.SLO
	if p.Ranking.Batch {
		hiddenClass, judgedBy = "if-slo", "batch"
	}
	header := []string{"Rank", "Setup", "Hardware and engine", "Flags"}
	var shownColumns []int
	for i, c := range p.Columns {
		if !strings.Contains(c.Class, "if-sized") && !strings.Contains(c.Class, hiddenClass) {
			shownColumns = append(shownColumns, i)
			header = append(header, figure.Join(", ", c.Label, c.Unit))
		}
	}
	header = append(header, "First fail", "Tied", "Notes", "Judged by")
	records := [][]string{append(header, creditHeadings...)}
	for k, row := range p.Rows {
		standing := p.Standings[k]
		record := []string{csvNumber(float64(standing.Rank)), row.Title, row.Detail, strings.Join(row.Flags, ", ")}
		var notes []string
		for _, i := range shownColumns {
			record = append(record, csvCell(row.Cells[i]))
			notes = append(notes, row.Cells[i].Note)
		}
		tied := strconv.FormatBool(standing.Tied)
		record = append(record, csvNumber(standing.FirstFail), tied, figure.Join("; ", notes...), judgedBy)
		records = append(records, append(record, p.Script.Rows[k].Credits...))
	}
	for _, record := range records {
		for i := range record {
			record[i] = spreadsheetText(record[i])
		}
	}
	return slices.Concat([]byte(byteOrderMark), encodeCSV(records))
}

// csvCell is empty for a dash, and 0 for a figure that really is.
func csvCell(c cell) string {
	if c.Value == 0 && c.Text != figure.Dash {
		return "0"
	}
	return csvNumber(c.Value)
}

func csvNumber(value float64) string {
	if value == 0 {
		return ""
	}
	return strconv.FormatFloat(figure.SevenDigits(value), 'f', -1, 64)
}
