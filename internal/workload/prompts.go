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
// salt shares no prefix with anything that the server has cached.
type Prompts struct {
	Profile    Profile
	Vocabulary Vocabulary
	Seed, Salt int
}

// NewSalt returns a salt that JSON readers hold exactly.
func NewSalt() int { return rand.IntN(1 << 53) }

// At returns the prompt with this index. Below the template's size it is the shortest there is.
func (p Prompts) At(index int) llm.Prompt {
	random := rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, p.Seed, p.Salt, index))))
	words := max(0, p.Profile.Input-max(1, p.Vocabulary.Template))
	var text strings.Builder
	text.Grow(len(firstWord) + 6*words)
	text.WriteString(firstWord)
	for range words {
		text.WriteByte(' ')
		text.WriteString(p.Vocabulary.Words[random.IntN(len(p.Vocabulary.Words))])
	}
	return llm.Prompt{Text: text.String(), InputTokens: max(p.Profile.Input, p.Vocabulary.Template), OutputTokens: p.Profile.Output}
}
