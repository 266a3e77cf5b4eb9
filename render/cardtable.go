package render

import (
	"html"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"infercard/internal/card"
	"infercard/internal/results"
)

// A pageTable is a card's table as a page shows it: without columns that hold nothing, and with
// milliseconds named once, in the heading. Its rows are written here, as a template takes ten times as long.
type pageTable struct {
	Head, Body template.HTML
	Footnotes  []card.Footnote
}

// markup escapes all text, and is the only way in which these rows are written.
type markup struct{ strings.Builder }

func (m *markup) open(tag, attributes, class string) {
	m.WriteByte('<')
	m.WriteString(tag)
	m.WriteString(attributes)
	if class != "" {
		m.WriteString(` class="` + class + `"`)
	}
	m.WriteByte('>')
}

func (m *markup) text(text string) { m.WriteString(html.EscapeString(text)) }

func tidy(t card.Table) pageTable {
	var head, body markup
	var shown []int
	for i, column := range t.Columns {
		if i > 0 && !slices.ContainsFunc(t.Rows, func(row card.Row) bool { return row.Cells[i].Text != card.Dash && row.Cells[i].Text != "" }) {
			continue
		}
		shown = append(shown, i)
		head.open("th", ` scope="col" title="`+html.EscapeString(column.Doc)+`"`, classOf(&column))
		if head.text(column.Label); column.Unit == "ms" {
			head.WriteString("<small>ms</small>")
		}
		head.WriteString("</th>")
	}
	for _, row := range t.Rows {
		if row.AtCapacity {
			body.open("tr", "", "capacity")
		} else {
			body.open("tr", "", "")
		}
		for _, i := range shown {
			body.cell(&t.Columns[i], row, i)
		}
		body.WriteString("</tr>\n")
	}
	return pageTable{template.HTML(head.String()), template.HTML(body.String()), t.Footnotes}
}

func classOf(column *results.Column) string {
	switch {
	case column.Name == "slo":
		return "text verdict"
	case column.Type == results.TypeString:
		return "text"
	}
	return ""
}

func (m *markup) cell(column *results.Column, row card.Row, i int) {
	cell, end := row.Cells[i], "</td>"
	switch class := classOf(column); {
	case i == 0:
		m.open("th", ` scope="row"`, class)
		if end = "</th>"; row.Marks != "" {
			m.WriteString("<sup>" + html.EscapeString(row.Marks) + "</sup> ")
		}
	case column.Name == "slo":
		m.open("td", "", class+" "+cell.Verdict)
	case cell.Verdict != "":
		m.open("td", ` title="Fails the SLO"`, "broken")
	default:
		m.open("td", "", class)
	}
	if column.Unit == "ms" && cell.Value != nil {
		cell.Text = milliseconds(*cell.Value)
	}
	m.text(cell.Text)
	m.WriteString(end)
}

func milliseconds(ms float64) string {
	if ms >= 999.95 {
		return figure(ms)
	}
	return strconv.FormatFloat(ms, 'f', 1, 64)
}
