package terminal

import (
	"fmt"
	"io"
	"strings"

	"infercard/internal/figure"
	"infercard/internal/task"
)

// shownCharacters is how much of a long text is printed. Its end holds the question, or the answer.
const shownCharacters = 600

// Questions prints a sentence, and then each question with its replies.
func Questions(w io.Writer, opening string, list []task.Reviewed) error {
	var out page
	out.line(opening)
	for _, question := range list {
		out.heading(question.Task + " " + question.ID)
		out.labelled("Question", question.Question)
		out.labelled("Gold", question.Gold)
		for _, reply := range question.Replies {
			label := figure.Join(" ", "Reply", reply.Run)
			if reply.Sample > 0 {
				label += fmt.Sprint(" ", reply.Sample+1)
			}
			out.labelled(label, figure.Join(": ", reply.Outcome, reply.Extracted, reply.Why))
			out.labelled("", reply.Response)
			for _, call := range reply.ToolCalls {
				out.labelled("", call.Name+" "+call.Arguments)
			}
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (p *page) labelled(label, text string) {
	if characters := []rune(text); len(characters) > shownCharacters {
		text = "…" + string(characters[len(characters)-shownCharacters:])
	}
	for line := range strings.Lines(strings.TrimSpace(text)) {
		p.line(fmt.Sprintf("  %-12s%s", label, strings.TrimRight(line, "\r\n")))
		label = ""
	}
}
