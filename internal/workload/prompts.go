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
	// order lists a replay's records, and sharedParts what each has in common with those before it.
	order       []int
	sharedParts []float64
	fit         *fit
}

// Salted returns the prompts of a new attempt. The salt is one that JSON readers hold exactly.
func (p Prompts) Salted() Prompts {
	p.Salt = rand.IntN(1 << 53)
	if p.Shape.Image.Count > 0 {
		p.painted = p.Shape.Image.paint()
	}
	return p.Arranged()
}

// seeded returns a generator that follows from the seeds alone.
func seeded(seeds ...any) *rand.Rand {
	seed := sha256.Sum256(fmt.Append(nil, seeds...))
	return rand.New(rand.NewChaCha8(seed))
}

// At returns the prompt with this index. It fails only if a replay's image has gone.
// For conversations and traces, which are sent otherwise, it returns a long one to try the server with.
func (p Prompts) At(index int) (llm.Prompt, error) {
	lengths := seeded(p.Seed, index)
	content := seeded(p.Seed, p.Salt, index)
	replays := p.Shape.Replay != nil
	embeds := p.Shape.Endpoint == llm.Embeddings
	switch {
	case p.fit != nil:
		return p.longPrompt(index), nil
	case replays && embeds:
		return p.replayedBatch(index), nil
	case replays:
		return p.replayed(index, lengths)
	case embeds:
		return p.generatedBatch(lengths, content), nil
	}
	return p.generated(lengths, content), nil
}

func (p Prompts) generatedBatch(lengths, content *rand.Rand) llm.Prompt {
	var prompt llm.Prompt
	for range p.Batch {
		input := p.cutToContext(p.Shape.Input.draw(lengths), 0)
		text, tokens := p.text(input, content)
		prompt.Inputs = append(prompt.Inputs, text)
		prompt.InputTokens += tokens
	}
	return prompt
}

func (p Prompts) generated(lengths, content *rand.Rand) llm.Prompt {
	var prompt llm.Prompt
	input := p.cutToContext(p.Shape.Input.draw(lengths), p.Shape.Output.Min)
	prompt.Text, prompt.InputTokens = p.text(input, content)
	output := p.cutToContext(p.Shape.Output.draw(lengths), prompt.InputTokens)
	prompt.OutputTokens = max(1, output)
	for range p.Shape.Image.Count {
		prompt.Images = append(prompt.Images, vary(p.painted, content))
	}
	return prompt
}

// cutToContext shortens a length to what the context has left once some of it is taken.
func (p Prompts) cutToContext(tokens, taken int) int {
	if p.Context > 0 {
		return min(tokens, p.Context-taken)
	}
	return tokens
}

// text returns a prompt of that many tokens or, below the template's size, the shortest there is.
func (p Prompts) text(tokens int, random *rand.Rand) (string, int) {
	words := max(0, tokens-max(1, p.Vocabulary.Template))
	var text strings.Builder
	text.Grow(len(firstWord) + bytesPerWord*words)
	text.WriteString(firstWord)
	shared := min(words, p.Shape.SharedPrefix)
	p.Vocabulary.write(&text, shared, seeded(p.Seed, p.Salt, " prefix"))
	p.Vocabulary.write(&text, words-shared, random)
	return text.String(), max(tokens, p.Vocabulary.Template)
}
