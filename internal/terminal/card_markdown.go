package terminal

import (
	"io"
	"regexp"
	"strings"

	"infercard/internal/card"
	"infercard/internal/figure"
	"infercard/internal/results"
)

// CardMarkdown prints a run's card for a README or a model card, under whose own title it is to stand.
func CardMarkdown(w io.Writer, c card.Card) error {
	var out markdownCard
	cardPrinter{&out}.card(c)
	_, err := io.WriteString(w, strings.TrimSuffix(out.String(), "\n"))
	return err
}

type markdownCard struct{ markdown }

// listOrRule finds what starts one only at the start of a line.
var listOrRule = regexp.MustCompile(`^(\d+)([.)](?: |$))|^([-+=])`)

func escapedLine(text string) string {
	return listOrRule.ReplaceAllString(strings.TrimSpace(escaped(text)), `$1\$2$3`)
}

func (m *markdownCard) block(opening, text string) {
	m.WriteString(opening + escapedLine(text) + "\n\n")
}

func (m *markdownCard) title(text string)      { m.block("## ", text) }
func (m *markdownCard) heading(text string)    { m.block("### ", text) }
func (m *markdownCard) subheading(text string) { m.block("#### ", text) }
func (m *markdownCard) line(text string)       { m.block("", text) }
func (m *markdownCard) finding(text string)    { m.block("", text) }

func (m *markdownCard) headline(fact card.Fact, conditions string) {
	m.block("**"+escaped(fact.Label+": "+fact.Value)+"** ", conditions)
}

func (m *markdownCard) items(lines ...string) {
	for _, line := range lines {
		m.WriteString("- " + escapedLine(line) + "\n")
	}
	m.WriteString("\n")
}

func (m *markdownCard) notes(notes []string) {
	for _, note := range notes {
		m.block("> ", note)
	}
}

func (m *markdownCard) facts(facts []card.Fact) {
	t := figure.Table{Columns: figure.Headings(results.TypeString, "Setting", "Value")}
	for _, fact := range facts {
		t.Rows = append(t.Rows, figure.RowOf(fact.Label, fact.Value))
	}
	m.table(t)
}

// command takes a fence longer than any in the text.
func (m *markdownCard) command(text string) {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	m.WriteString(fence + "sh\n" + Clean(text) + "\n" + fence + "\n\n")
}
