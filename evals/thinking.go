package evals

import (
	"regexp"
	"strings"

	"infercard/internal/llm"
)

const blanks = " \t\r\n"

var thinkingTags = []struct{ open, close string }{
	{"<think>", "</think>"},
	{"<thinking>", "</thinking>"},
	{"[THINK]", "[/THINK]"},
	{"<seed:think>", "</seed:think>"},
	{"◁think▷", "◁/think▷"},
	{"<|channel>thought", "<channel|>"},
	{"<|START_THINKING|>", "<|END_THINKING|>"},
}

// answerTags may stand around the final text of a model that thinks.
var answerTags = strings.NewReplacer("<|START_RESPONSE|>", "", "<|END_RESPONSE|>", "")

// gpt-oss writes in channels. Where a server drops special tokens, their names run on into the text:
// "analysisWe add them.assistantfinalIt is 4."
var (
	finalChannel    = regexp.MustCompile(`assistantfinal|<\|channel\|>final[ \w]*(?:<\|constrain\|>\w*)?<\|message\|>`)
	analysisChannel = regexp.MustCompile(`^\s*(?:assistant)?analysis[\p{Lu}\d]|<\|channel\|>analysis`)
	channelEnd      = regexp.MustCompile(`<\|(?:end|return|call|start|channel)\|>`)
)

// finalText is the reply without its thinking. thinking says that the model was told to think.
func finalText(r llm.Reply, thinking bool) (text string, thought bool) {
	text, thought = withoutAnalysis(r.Content)
	thought = thought || r.Reasoning != ""
	for _, tag := range thinkingTags {
		if end := strings.LastIndex(text, tag.close); end >= 0 {
			text = strings.TrimLeft(text[end+len(tag.close):], blanks)
			thought = true
		}
		if before, _, unclosed := strings.Cut(text, tag.open); unclosed {
			text = before
			thought = true
		}
	}
	// The opening tag may have been in the prompt, so a reply that was cut off with no tag is all thinking.
	if thinking && !thought && r.FinishReason == atTokenLimit {
		return "", true
	}
	return answerTags.Replace(text), thought
}

// withoutAnalysis returns the final channel of a reply that has channels, and any other reply as it is.
func withoutAnalysis(reply string) (text string, hasChannels bool) {
	parts := finalChannel.Split(reply, -1)
	switch {
	case len(parts) > 1:
		text = parts[len(parts)-1]
	case analysisChannel.MatchString(reply):
		_, text, _ = strings.Cut(reply, "<|end|>") // some servers drop only the final channel's header
	default:
		return reply, false
	}
	text = channelEnd.Split(text, 2)[0]
	return strings.TrimLeft(text, blanks), true
}
