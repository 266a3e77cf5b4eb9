package workload

import (
	"errors"
	"slices"
	"strings"

	"infercard/internal/dataset"
)

// An exchange is the turns that one request sends, and the recorded reply to them.
type exchange struct {
	sent  []turn
	reply []turn // at most one
}

// readExchange also counts the record's turns that are no part of the exchange.
func readExchange(source *fields) (asked exchange, otherTurns int, err error) {
	turns, isShareGPT, err := readAllTurns(source)
	if err != nil {
		return exchange{}, 0, err
	}
	asked = lastExchange(turns)
	if isShareGPT {
		asked = firstExchange(turns)
	}
	return asked, len(turns) - len(asked.sent) - len(asked.reply), nil
}

func readAllTurns(source *fields) (turns []turn, isShareGPT bool, err error) {
	conversation, found := source.take("conversations")
	isShareGPT = found
	if !found {
		conversation, found = source.take("messages")
	}
	if !found && isConversation(source.peek("prompt")) {
		conversation, found = source.take("prompt")
	}
	if found {
		turns, err = readTurns(conversation)
	} else {
		turns, err = readPrompt(source)
	}
	return withSystem(source, turns), isShareGPT, err
}

func isConversation(value any) bool {
	list, _ := value.([]any)
	if len(list) == 0 {
		return false
	}
	first, _ := list[0].(map[string]any)
	return first["role"] != nil
}

// withSystem starts the turns with the system prompt that a record keeps beside them, unless they have their own.
func withSystem(source *fields, turns []turn) []turn {
	if len(turns) == 0 || turns[0].role == "system" {
		return turns
	}
	value, _ := source.take("system", "system_prompt")
	if isEmpty(value) {
		return turns
	}
	content, ok := readContent(value, false)
	if !ok {
		content = dataset.AsText(value)
	}
	return slices.Insert(turns, 0, turn{role: "system", content: content})
}

// readPrompt reads a record that is no conversation.
func readPrompt(source *fields) ([]turn, error) {
	instruction, hasInstruction := source.take("instruction")
	order := strings.TrimSpace(dataset.AsText(instruction))
	if order != "" && !strings.Contains(dataset.AsText(source.peek("prompt")), order) {
		return readInstructed(source, order), nil
	}
	text, found := source.take(promptColumns...)
	if !found && !hasInstruction {
		return nil, errors.New("has no prompt; give each record prompt, instruction, messages or conversations")
	}
	return []turn{{role: "user", content: dataset.AsText(text)}}, nil
}

// readInstructed reads an instruction, what it applies to, and its reply, as Alpaca and Dolly keep them.
func readInstructed(source *fields, instruction string) []turn {
	text := instruction
	// Alpaca's text, which comes last here, is the whole exchange with its answer.
	subject := source.takeText("prompt", "input", "context", "question", "text")
	if strings.TrimSpace(subject) != "" {
		text += "\n\n" + subject
	}
	reply := source.takeText("output", "response")
	return []turn{{role: "user", content: text}, {role: "assistant", content: reply}}
}

// firstExchange is how other tools replay ShareGPT: the first user turn, with any system turn before it.
func firstExchange(turns []turn) exchange {
	asked := slices.IndexFunc(turns, turn.isUser)
	if asked < 0 {
		return exchange{}
	}
	var sent []turn
	for _, t := range turns[:asked] {
		if t.isSystem() {
			sent = append(sent, t)
		}
	}
	return exchange{sent: append(sent, turns[asked]), reply: firstOf(turns[asked+1:])}
}

// lastExchange is all that comes before the assistant's closing turns. It may end with a tool's result.
func lastExchange(turns []turn) exchange {
	if !slices.ContainsFunc(turns, turn.isUser) {
		return exchange{}
	}
	end := len(turns)
	for turns[end-1].role == "assistant" {
		end--
	}
	return exchange{sent: turns[:end], reply: firstOf(turns[end:])}
}

func firstOf(turns []turn) []turn { return turns[:min(1, len(turns))] }
