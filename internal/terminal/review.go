package terminal

import (
	"fmt"
	"io"

	"infercard/internal/figure"
	"infercard/internal/review"
)

// These keep all the sections of a review under the 1 MiB that GitHub shows of a step's summary.
const (
	maxSectionBytes = 64 << 10
	maxCellRunes    = 600
)

// Review prints what a change would do. hide takes keys out of a text, before any escape could disguise them.
func Review(w io.Writer, r review.Review, hide func(string) string) error {
	return printReview(w, &page{}, r, hide)
}

// ReviewMarkdown does the same for a pull request or a job's summary.
func ReviewMarkdown(w io.Writer, r review.Review, hide func(string) string) error {
	return printReview(w, &markdown{}, r, hide)
}

func printReview(w io.Writer, out form, r review.Review, hide func(string) string) error {
	out.answer(r.Answer)
	for _, section := range r.Sections() {
		if len(section.Rows) > 0 {
			out.heading(section.Title)
			out.table(abridged(section.Table, hide))
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// abridged cuts long cells short, and says how many rows it had no room for.
func abridged(t figure.Table, hide func(string) string) figure.Table {
	short := figure.Table{Columns: t.Columns}
	size := 0
	for i, row := range t.Rows {
		if size > maxSectionBytes {
			more := fmt.Sprintf("And %s more; --format json has them all.", figure.Count(len(t.Rows)-i))
			short.Footnotes = []figure.Footnote{{Text: more}}
			break
		}
		var texts []string
		for _, cell := range row.Cells {
			text := hide(cell.Text)
			if runes := []rune(text); len(runes) > maxCellRunes {
				text = string(runes[:maxCellRunes]) + "…"
			}
			texts = append(texts, text)
			size += len("| " + escaped(text) + " ")
		}
		short.Rows = append(short.Rows, figure.RowOf(texts...))
	}
	return short
}
