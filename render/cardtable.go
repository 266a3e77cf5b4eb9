package render

import (
	"html"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"infercard/internal/card"
	"infercard/internal/figure"
	"infercard/internal/results"
)

// A pageTable is a card's table as a page shows it: without columns that hold nothing, and with
// milliseconds named once, in the heading. Its rows are written here, as a template takes ten times as long.
type pageTable struct {
	Head, Body template.HTML
	Footnotes  []figure.Footnote
}

// markup builds a table's HTML. All text must go through its text method, which escapes it.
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

func (m *markup) html() template.HTML { return template.HTML(m.String()) }

// newPageTable is the templates' function "tidy".
func newPageTable(t figure.Table) pageTable {
	var head markup
	var shown []int
	for i := range t.Columns {
		if i == 0 || columnHasValues(t.Rows, i) {
			shown = append(shown, i)
			head.heading(&t.Columns[i])
		}
	}

	var body markup
	for _, row := range t.Rows {
		class := ""
		if row.AtCapacity {
			class = "capacity"
		}
		body.open("tr", "", class)
		for _, i := range shown {
			if i == 0 {
				body.rowHeading(&t.Columns[i], row)
			} else {
				body.cell(&t.Columns[i], row, i)
			}
		}
		body.WriteString("</tr>\n")
	}
	return pageTable{Head: head.html(), Body: body.html(), Footnotes: t.Footnotes}
}

func columnHasValues(rows []figure.Row, i int) bool {
	return slices.ContainsFunc(rows, func(row figure.Row) bool {
		text := row.Cells[i].Text
		return text != figure.Dash && text != ""
	})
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

// unitsInGlossary are those of the columns whose labels the glossary explains, and which so need no title.
var unitsInGlossary = []string{"ms", "tok/s", "tok/s/user", "tok/J", "USD/Mtok"}

func (m *markup) heading(column *results.Column) {
	attributes := ` scope="col" data-column="` + column.Name + `"`
	if !slices.Contains(unitsInGlossary, column.Unit) {
		attributes += ` title="` + html.EscapeString(column.Doc) + `"`
	}
	m.open("th", attributes, classOf(column))
	m.text(column.Label)
	if column.Unit == "ms" {
		m.WriteString("<small>ms</small>")
	}
	m.WriteString("</th>")
}

// rowHeading writes a row's first cell, with the marks of its footnotes.
func (m *markup) rowHeading(column *results.Column, row figure.Row) {
	m.open("th", ` scope="row"`, classOf(column))
	if row.Marks != "" {
		m.WriteString("<sup>")
		m.text(row.Marks)
		m.WriteString("</sup> ")
	}
	m.text(pageTableText(column, row, 0))
	m.WriteString("</th>")
}

func (m *markup) cell(column *results.Column, row figure.Row, i int) {
	class := classOf(column)
	verdict := row.Cells[i].Verdict
	switch {
	case column.Name == "slo":
		m.open("td", "", class+" "+verdict)
	case row.Cells[i].Heat != nil:
		m.open("td", heatStyle(*row.Cells[i].Heat), "heat")
	case verdict != "":
		m.open("td", ` title="Fails the SLO"`, "broken")
	default:
		m.open("td", "", class)
	}
	m.text(pageTableText(column, row, i))
	m.WriteString("</td>")
}

func heatStyle(share float64) string {
	return ` style="--right: ` + strconv.Itoa(int(100*share)) + `%"`
}

// pageTableText gives milliseconds without their unit, which is in the heading.
func pageTableText(column *results.Column, row figure.Row, i int) string {
	cell := row.Cells[i]
	if column.Unit == "ms" && cell.Value != nil {
		if strings.HasPrefix(cell.Text, card.AtLeast) {
			return card.AtLeast + milliseconds(*cell.Value)
		}
		return milliseconds(*cell.Value)
	}
	return cell.Text
}

func milliseconds(ms float64) string {
	const roundsToAThousand = 999.95
	if ms >= roundsToAThousand {
		return figure.Brief(ms)
	}
	return strconv.FormatFloat(ms, 'f', 1, 64)
}
