package terminal

import (
	"html"
	"io"
	"regexp"
	"strings"

	"infercard/internal/compare"
	"infercard/internal/figure"
	"infercard/internal/results"
)

// markup holds what could start a link, a tag, a mention, emphasis or a table's cell.
var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#@!$:]")

// issueNumber becomes a link on GitHub even after a backslash.
var issueNumber = regexp.MustCompile(`#(\d)`)

// escaped keeps users' and models' text as text.
func escaped(text string) string {
	text = markup.ReplaceAllString(Clean(text), `\$0`)
	text = strings.ReplaceAll(text, "www.", `www\.`) // GitHub would make it a link
	text = issueNumber.ReplaceAllString(text, "#&#8203;$1")
	return strings.ReplaceAll(text, `@`, "@&#8203;") // a mention is found even after a backslash
}

type markdown struct{ strings.Builder }

// ComparisonMarkdown prints a comparison for a pull request or a job's summary.
func ComparisonMarkdown(w io.Writer, c compare.Comparison) error {
	var out markdown
	if c.Gate != nil {
		out.answer(c.Gate.Answer())
		out.table(c.Gate.Table())
	}
	lines := []string{"A: " + c.A, "B: " + c.B}
	for _, v := range c.Verdicts {
		lines = append(lines, v.Topic+": "+v.Text)
	}
	out.items(append(lines, c.Warnings...)...)
	out.folded("Settings that differ", nil, c.SettingsTable())
	for _, pair := range c.Profiles {
		out.folded(pair.Title(), append(pair.Doubts, pair.Warnings...), pair.Table())
	}
	out.folded("Accuracy", nil, c.AccuracyTable())
	out.folded("Drift", nil, c.DriftTable())
	_, err := io.WriteString(w, out.String())
	return err
}

// SideBySideMarkdown does the same for more than two runs.
func SideBySideMarkdown(w io.Writer, s compare.SideBySide) error {
	var out markdown
	lines := s.Answers()
	for _, run := range s.Runs {
		lines = append(lines, run.Letter+": "+run.ID)
	}
	out.items(append(lines, s.Warnings...)...)
	for _, t := range s.Tables() {
		out.folded(t.Title, nil, t.Table)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (m *markdown) folded(title string, notes []string, t figure.Table) {
	if len(t.Rows)+len(notes) == 0 {
		return
	}
	m.WriteString("<details><summary>" + html.EscapeString(Clean(title)) + "</summary>\n\n")
	m.items(notes...)
	m.table(t)
	m.WriteString("</details>\n\n")
}

func (m *markdown) table(t figure.Table) {
	if len(t.Rows) == 0 {
		return
	}
	var labels, rules []string
	for _, column := range t.Columns {
		labels = append(labels, escaped(column.Label))
		if column.Type == results.TypeString {
			rules = append(rules, "---")
		} else {
			rules = append(rules, "--:")
		}
	}
	m.row(labels)
	m.row(rules)
	for _, row := range t.Rows {
		var cells []string
		for _, cell := range row.Cells {
			cells = append(cells, escaped(cell.Text))
		}
		cells[len(cells)-1] += escaped(strings.TrimRight(" "+bracketed(row.Marks), " "))
		m.row(cells)
	}
	m.WriteString("\n")
	for _, footnote := range t.Footnotes {
		m.WriteString(escaped(bracketed(footnote.Mark)+footnote.Text) + "\n\n")
	}
}

func (m *markdown) row(cells []string) { m.WriteString("| " + strings.Join(cells, " | ") + " |\n") }
