package workload

import (
	"errors"
	"fmt"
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
	turns, isScript, err := readAllTurns(source)
	if err != nil {
		return exchange{}, 0, err
	}
	asked = lastExchange(turns)
	switch {
	case isScript:
		asked = firstExchange(turns)
	case source.isBody: // a closing turn of the assistant's is then the start of its reply
		asked = exchange{sent: turns}
	}
	return asked, countRecorded(turns) - len(asked.sent) - countRecorded(asked.reply), nil
}

func countRecorded(turns []turn) (count int) {
	for _, t := range turns {
		if !t.isUnrecorded {
			count++
		}
	}
	return count
}

// readAllTurns tells a script, which starts at its first user turn, from a logged request, which is sent as it is.
func readAllTurns(source *fields) (turns []turn, isScript bool, err error) {
	conversation, found := source.take("conversations")
	isScript = found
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
	if errors.Is(err, errNoPrompt) && isFilledList(source.peek("turns")) {
		conversation, _ = source.take("turns")
		turns, err = readUserTurns(conversation)
		isScript = true
	}
	return withSystem(source, turns), isScript, err
}

// readUserTurns reads a user's messages, as MT-Bench lists them, and leaves a place for the reply to each but the last.
func readUserTurns(value any) (turns []turn, err error) {
	list, _ := decoded(value).([]any)
	if isConversation(list) {
		return readTurns(list)
	}
	for i, item := range list {
		if object, isObject := item.(map[string]any); isObject && len(object) == 1 { // as Arena-Hard has it
			item = object["content"]
		}
		text, isText := item.(string)
		if !isText {
			return nil, fmt.Errorf(`turn %d is no text; write turns like ["first message", "second message"]`, i+1)
		}
		if i > 0 {
			turns = append(turns, turn{role: "assistant", isUnrecorded: true})
		}
		turns = append(turns, turn{role: "user", content: text})
	}
	return turns, nil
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

var errNoPrompt = errors.New("has no prompt; give each record prompt, instruction, messages, conversations or turns")

var errListedPrompt = errors.New("its body has a list as its prompt or input; give the body messages, or one text")

// responsesFields tell a request of that API from one for embeddings.
var responsesFields = []string{"instructions", "text", "max_output_tokens", "reasoning", "previous_response_id"}

var errResponsesAPI = errors.New("its body is for the Responses API, which is not replayed; give the body messages")

// readPrompt reads a record that is no conversation.
func readPrompt(source *fields) ([]turn, error) {
	isGiven := func(name string) bool { return source.peek(name) != nil }
	if source.isBody && isGiven("input") && slices.ContainsFunc(responsesFields, isGiven) {
		return nil, errResponsesAPI
	}
	instruction, hasInstruction := source.take("instruction")
	order := strings.TrimSpace(dataset.AsText(instruction))
	if order != "" && !strings.Contains(dataset.AsText(source.peek("prompt")), order) {
		return readInstructed(source, order), nil
	}
	text, found := source.take(promptColumns...)
	if _, isList := text.([]any); isList && source.isBody {
		return nil, errListedPrompt
	}
	if !found && !hasInstruction {
		return nil, errNoPrompt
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

// fromFirstUser drops all but system turns from before the first user turn, as a record may be cut from a longer one.
func fromFirstUser(turns []turn) (kept []turn) {
	for i, t := range turns {
		if t.isUser() {
			return append(kept, turns[i:]...)
		}
		if t.isSystem() {
			kept = append(kept, t)
		}
	}
	return nil
}

// firstExchange is how other tools replay ShareGPT: the first user turn, with any system turn before it.
func firstExchange(turns []turn) exchange {
	turns = fromFirstUser(turns)
	end := slices.IndexFunc(turns, turn.isUser) + 1
	return exchange{sent: turns[:end], reply: firstOf(turns[end:])}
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
