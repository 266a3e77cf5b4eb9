package llm

import (
	"maps"
	"slices"
)

// A Mark is a few characters past which a prefix cache finds nothing of a prompt that was sent before.
type Mark struct {
	Text string
	// Turn counts from 0, and Offset is in the bytes of its text. A list of parts is marked at its start.
	Turn, Offset int
}

func (m Mark) into(text string) string {
	offset := min(m.Offset, len(text))
	return text[:offset] + m.Text + text[offset:]
}

// Marked puts the prompt's mark into it, once. A generated prompt has none.
func (p Prompt) Marked() Prompt {
	mark := p.Mark
	p.Mark = Mark{}
	if mark.Text == "" {
		return p
	}
	if mark.Turn < len(p.Before) {
		p.Before = slices.Clone(p.Before)
		p.Before[mark.Turn].Content = mark.into(p.Before[mark.Turn].Content)
	} else {
		p.Text = mark.into(p.Text)
	}
	if len(p.Recorded.Messages) == 0 {
		return p
	}
	message := maps.Clone(p.Recorded.Messages[mark.Turn])
	if parts, hasParts := message["content"].([]any); hasParts {
		message["content"] = slices.Concat([]any{object{"type": "text", "text": mark.Text}}, parts)
	} else {
		text, _ := message["content"].(string)
		message["content"] = mark.into(text)
	}
	p.Recorded.Messages = slices.Clone(p.Recorded.Messages)
	p.Recorded.Messages[mark.Turn] = message
	return p
}
