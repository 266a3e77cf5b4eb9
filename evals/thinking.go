package evals

import (
	"regexp"
	"strings"

	"infercard/internal/llm"
)

const blanks = " \t\r\n"

var thinkingTags = []struct {
	open, close string
	// onlyFirst is for a tag that a reply may also use for its own ends.
	onlyFirst bool
}{
	{open: "<think>", close: "</think>"},
	{open: "<thinking>", close: "</thinking>"},
	{open: "<thought>", close: "</thought>"},
	{open: "<Thought>", close: "</Thought>"},
	{open: "<reasoning>", close: "</reasoning>", onlyFirst: true},
	{open: "[THINK]", close: "[/THINK]"},
	{open: "<seed:think>", close: "</seed:think>"},
	{open: "◁think▷", close: "◁/think▷"},
	{open: "<|channel>thought", close: "<channel|>"},
	{open: "<|START_THINKING|>", close: "<|END_THINKING|>"},
	{open: "<|begin_of_thought|>", close: "<|end_of_thought|>"},
}

// answerTags may stand around a model's final text, or the answer in it.
var answerTags = strings.NewReplacer(
	"<|START_RESPONSE|>", "", "<|END_RESPONSE|>", "",
	"<|START_TEXT|>", "", "<|END_TEXT|>", "",
	"<|begin_of_box|>", "", "<|end_of_box|>", "",
	"<|begin_of_solution|>", "", "<|end_of_solution|>", "",
)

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
		if tag.onlyFirst && !strings.HasPrefix(strings.TrimLeft(text, blanks), tag.open) {
			continue
		}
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
