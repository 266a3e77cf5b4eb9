package llm

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
)

// Marked starts the prompt with a few characters that follow from its salt, for a server that takes no salt.
func (p Prompt) Marked() Prompt {
	digest := sha256.Sum256([]byte(p.CacheSalt))
	mark := fmt.Sprintf("[%x] ", digest[:4])
	if len(p.Before) > 0 {
		p.Before = slices.Clone(p.Before)
		p.Before[0].Content = mark + p.Before[0].Content
	} else {
		p.Text = mark + p.Text
	}
	if len(p.Recorded.Messages) == 0 {
		return p
	}
	first := maps.Clone(p.Recorded.Messages[0])
	if parts, hasParts := first["content"].([]any); hasParts {
		first["content"] = slices.Concat([]any{object{"type": "text", "text": mark}}, parts)
	} else {
		text, _ := first["content"].(string)
		first["content"] = mark + text
	}
	p.Recorded.Messages = slices.Concat([]object{first}, p.Recorded.Messages[1:])
	return p
}
