package llm

import (
	"maps"
	"strings"
	"unicode/utf8"

	"github.com/openai/openai-go/v3"

	"infercard/internal/results"
)

// tokensOf reads one chunk's logprobs. Under speculative decoding, a server may make some up: llama.cpp
// gives 0 and no alternatives, and SGLang repeats those of the chunk's first token. Such a token has no Top.
func tokensOf(chunk []openai.ChatCompletionTokenLogprob) (tokens []results.Token) {
	for i, given := range chunk {
		token := results.Token{Text: given.Token, Top: alternatives(given)}
		isRepeated := i > 0 && maps.Equal(token.Top, alternatives(chunk[0]))
		if isRepeated || len(given.TopLogprobs) == 0 {
			token.Top = nil
		} else if _, isListed := token.Top[given.Token]; !isListed {
			token.Top[given.Token] = given.Logprob
		}
		tokens = append(tokens, token)
	}
	return tokens
}

// alternatives leaves out those that are only part of a character, since their texts cannot be told apart.
func alternatives(given openai.ChatCompletionTokenLogprob) map[string]float64 {
	top := map[string]float64{}
	for _, other := range given.TopLogprobs {
		if other.Token != "" && !strings.ContainsRune(other.Token, utf8.RuneError) {
			top[other.Token] = other.Logprob
		}
	}
	return top
}

// spelling gives each token the part of the text that it stands for: none, for a mark such as the end of a turn.
// It is nil if the tokens do not spell the text, as where a server drops their spaces, or gives their ids.
func spelling(tokens []results.Token, text string) (spelled []results.Token) {
	rest := text
	for _, token := range tokens {
		if rest == text && !strings.HasPrefix(rest, token.Text) {
			token.Text = strings.TrimLeft(token.Text, " ") // decoders drop the space that starts a reply
		}
		var isShown bool
		rest, isShown = strings.CutPrefix(rest, token.Text)
		if !isShown {
			token.Text = ""
		}
		spelled = append(spelled, token)
	}
	if rest != "" {
		return nil
	}
	return spelled
}
