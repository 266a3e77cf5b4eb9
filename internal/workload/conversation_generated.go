package workload

import (
	"math/rand/v2"
	"strings"

	"infercard/internal/llm"
)

const (
	// openingWord is one token even with no space before it.
	openingWord = "The"
	// templatePerTurn allows for the tokens that a chat template puts round a message and its reply.
	templatePerTurn = 16
	// replyGrowth allows for a forced reply that has more tokens when it is read again: one more for so many.
	replyGrowth = 20
)

// drawTurns plans a conversation, and counts how many of its turns fit the context.
func (p Prompts) drawTurns(random *rand.Rand) (turns []PlannedTurn, fitting int) {
	turns = make([]PlannedTurn, min(maxTurns, p.Shape.turns().draw(random)))
	needed := p.Vocabulary.Template + p.Shape.Talk.System
	for i := range turns {
		message := p.Shape.Input
		if i == 0 {
			message = p.Shape.firstInput()
		}
		turn := PlannedTurn{input: message.draw(random), output: p.Shape.Output.draw(random)}
		turns[i] = turn
		needed += turn.input + turn.output + templatePerTurn
		if p.fits(needed) {
			fitting++
		}
		needed += turn.output / replyGrowth
	}
	return turns, fitting
}

func (p Prompts) generatedConversation(id string, turns []PlannedTurn) *Conversation {
	return &Conversation{Turns: turns, id: id, replies: make([]string, len(turns)), write: p.writeGenerated}
}

// writeGenerated starts with the level's own text and goes on with the conversation's, so no other can match either.
func (p Prompts) writeGenerated(c *Conversation, turn int) llm.Prompt {
	system := p.Shape.Talk.System
	prompt := llm.Prompt{InputTokens: system, OutputTokens: c.Turns[turn].output}
	if system > 0 {
		text := p.message(system, seeded(p.Seed, p.Salt, " system"))
		prompt.Before = append(prompt.Before, llm.Turn{Role: "system", Content: text})
	}
	for i, earlier := range c.Turns[:turn] {
		asked := p.message(earlier.input, seeded(c.id, " message ", i))
		reply := c.replies[i]
		if reply == "" {
			reply = p.message(earlier.output, seeded(c.id, " reply ", i))
		}
		prompt.Before = append(prompt.Before, llm.Turn{Role: "user", Content: asked})
		prompt.Before = append(prompt.Before, llm.Turn{Role: "assistant", Content: reply})
		prompt.InputTokens += earlier.input + earlier.output
	}
	prompt.Text = p.message(c.Turns[turn].input, seeded(c.id, " message ", turn))
	prompt.InputTokens += c.Turns[turn].input

	prompt.Ideal = &llm.IdealHits{PromptsAlone: system, WithReplies: system}
	if turn > 0 {
		prompt.Ideal = c.idealAfter(c.replies[turn-1] != "")
	}
	return prompt
}

// message is a text of so many tokens, with no template.
func (p Prompts) message(tokens int, random *rand.Rand) string {
	var text strings.Builder
	text.Grow(bytesPerWord * tokens)
	text.WriteString(openingWord)
	p.Vocabulary.write(&text, tokens-1, random)
	return text.String()
}
