package workload

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"strings"

	"infercard/internal/llm"
)

// Prompts makes the prompts of one attempt at a level. Each follows from the seed,
// the salt and its index alone, so a stored level can be sent again, while a new
// salt shares no prefix with anything that the server has cached. Lengths and
// replayed records do not depend on the salt, so every server gets the same ones.
type Prompts struct {
	Shape      Shape
	Vocabulary Vocabulary
	Seed, Salt int
	// Batch is the inputs of an embedding request.
	Batch int
	// Context, if it is known, cuts the far tail of a length that has no bound.
	Context int

	painted []byte
	order   []int
}

// Salted returns the prompts of a new attempt. The salt is one that JSON readers hold exactly.
func (p Prompts) Salted() Prompts {
	p.Salt = rand.IntN(1 << 53)
	if p.Shape.Image.Count > 0 {
		p.painted = p.Shape.Image.paint()
	}
	if p.Shape.Replay != nil {
		p.order = stream(p.Seed).Perm(len(p.Shape.Replay.records))
	}
	return p
}

func stream(seeds ...any) *rand.Rand {
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, seeds...))))
}

// At returns the prompt with this index. It fails only if a replay's image has gone.
func (p Prompts) At(index int) (prompt llm.Prompt, err error) {
	lengths, random := stream(p.Seed, index), stream(p.Seed, p.Salt, index)
	switch {
	case p.Shape.Replay != nil && p.Shape.Endpoint == llm.Embeddings:
		for i := range p.Batch {
			prompt.Inputs = append(prompt.Inputs, p.record(index*p.Batch+i).text)
		}
	case p.Shape.Replay != nil:
		prompt, err = p.record(index).prompt()
		if prompt.CacheSalt = fmt.Sprint(p.Salt, "-", index); p.Shape.Output != (Length{}) {
			prompt.OutputTokens, prompt.MayStop = p.Shape.Output.draw(lengths), false
		}
	case p.Shape.Endpoint == llm.Embeddings:
		for range p.Batch {
			text, tokens := p.text(p.within(p.Shape.Input.draw(lengths), 0), random)
			prompt.Inputs, prompt.InputTokens = append(prompt.Inputs, text), prompt.InputTokens+tokens
		}
	default:
		prompt.Text, prompt.InputTokens = p.text(p.within(p.Shape.Input.draw(lengths), p.Shape.Output.Min), random)
		prompt.OutputTokens = max(1, p.within(p.Shape.Output.draw(lengths), prompt.InputTokens))
		for range p.Shape.Image.Count {
			prompt.Images = append(prompt.Images, vary(p.painted, random))
		}
	}
	return prompt, err
}

func (p Prompts) record(index int) record {
	return p.Shape.Replay.records[p.order[index%len(p.order)]]
}

func (p Prompts) within(tokens, taken int) int {
	if p.Context > 0 {
		return min(tokens, p.Context-taken)
	}
	return tokens
}

// text returns a prompt of that many tokens or, below the template's size, the shortest there is.
func (p Prompts) text(tokens int, random *rand.Rand) (string, int) {
	words := max(0, tokens-max(1, p.Vocabulary.Template))
	var text strings.Builder
	text.Grow(len(firstWord) + 6*words)
	text.WriteString(firstWord)
	shared := stream(p.Seed, p.Salt, " prefix")
	for i := range words {
		source := random
		if i < p.Shape.SharedPrefix {
			source = shared
		}
		text.WriteByte(' ')
		text.WriteString(p.Vocabulary.Words[source.IntN(len(p.Vocabulary.Words))])
	}
	return text.String(), max(tokens, p.Vocabulary.Template)
}
