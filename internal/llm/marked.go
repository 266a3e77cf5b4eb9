package llm

import (
	"maps"
	"slices"
	"unicode/utf8"
)

// A Mark is a few characters past which a prefix cache finds nothing of a prompt that was sent before.
type Mark struct {
	Text string
	// Turn and Part count from 0, and Offset is in the bytes of that text. Content that is no list is one part.
	Turn, Part, Offset int
}

func (m Mark) into(text string) string {
	offset := min(m.Offset, len(text))
	for offset < len(text) && !utf8.RuneStart(text[offset]) { // as where parts were joined
		offset++
	}
	return text[:offset] + m.Text + text[offset:]
}

// intoParts goes before a part that is no text.
func (m Mark) intoParts(parts []any) []any {
	parts = slices.Clone(parts)
	if m.Part < len(parts) {
		part, _ := parts[m.Part].(object)
		if text, isText := part["text"].(string); isText {
			part = maps.Clone(part)
			part["text"] = m.into(text)
			parts[m.Part] = part
			return parts
		}
	}
	return slices.Insert(parts, m.Part, any(object{"type": "text", "text": m.Text}))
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
		message["content"] = mark.intoParts(parts)
	} else {
		text, _ := message["content"].(string)
		message["content"] = mark.into(text)
	}
	p.Recorded.Messages = slices.Clone(p.Recorded.Messages)
	p.Recorded.Messages[mark.Turn] = message
	return p
}
