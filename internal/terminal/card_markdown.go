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
	var out markdown
	cardPrinter{&out}.card(c)
	_, err := io.WriteString(w, strings.TrimSuffix(out.String(), "\n"))
	return err
}

// listOrRule finds what starts one only at the start of a line.
var listOrRule = regexp.MustCompile(`^(\d+)([.)](?: |$))|^([-+=])`)

// EscapeMarkdown keeps text as text, even at the start of a line.
func EscapeMarkdown(text string) string {
	return listOrRule.ReplaceAllString(strings.TrimSpace(escaped(text)), `$1\$2$3`)
}

func (m *markdown) block(opening, text string) {
	m.WriteString(opening + EscapeMarkdown(text) + "\n\n")
}

func (m *markdown) title(text string)      { m.block("## ", text) }
func (m *markdown) heading(text string)    { m.block("### ", text) }
func (m *markdown) subheading(text string) { m.block("#### ", text) }
func (m *markdown) line(text string)       { m.block("", text) }
func (m *markdown) finding(text string)    { m.block("", text) }

func (m *markdown) answer(text string) { m.WriteString("**" + escaped(text) + "**\n\n") }

func (m *markdown) headline(fact card.Fact, conditions string) {
	m.block("**"+escaped(fact.Label+": "+fact.Value)+"** ", conditions)
}

func (m *markdown) items(lines ...string) {
	for _, line := range lines {
		m.WriteString("- " + EscapeMarkdown(line) + "\n")
	}
	m.WriteString("\n")
}

func (m *markdown) notes(notes []string) {
	for _, note := range notes {
		m.block("> ", note)
	}
}

func (m *markdown) facts(facts []card.Fact) {
	t := figure.Table{Columns: figure.Headings(results.TypeString, "Setting", "Value")}
	for _, fact := range facts {
		t.Rows = append(t.Rows, figure.RowOf(fact.Label, fact.Value))
	}
	m.table(t)
}

// command takes a fence longer than any in the text.
func (m *markdown) command(text string) {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	m.WriteString(fence + "sh\n" + Clean(text) + "\n" + fence + "\n\n")
}
