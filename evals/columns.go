package evals

import (
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"infercard/evals/internal/tools"
	"infercard/internal/badinput"
	"infercard/internal/dataset"
	"infercard/internal/llm"
	"infercard/internal/task"
)

// addMessagesIn adds a column of messages to those that the question has. BFCL wraps them in a list of one turn.
func (q *Question) addMessagesIn(column string) error {
	row := q.key.Row
	text, err := row.JSON(column)
	if err != nil {
		return err
	}
	messages := gjson.Parse(text).Array()
	if len(messages) == 1 && messages[0].IsArray() {
		messages = messages[0].Array()
	}
	lacksRole := func(message gjson.Result) bool { return message.Get("role").Str == "" }
	if len(messages) == 0 || slices.ContainsFunc(messages, lacksRole) {
		const wanted = `%s: %s must be a list like [{"role": "user", "content": "Hello"}]`
		return badinput.Errorf(wanted, row.Place, column)
	}
	var whole []any
	for _, turn := range q.Messages {
		whole = append(whole, map[string]string{"role": turn.Role, "content": turn.Content})
	}
	for _, message := range messages {
		whole = append(whole, json.RawMessage(message.Raw))
		turn := llm.Turn{Role: message.Get("role").Str, Content: message.Get("content").String()}
		q.Messages = append(q.Messages, turn)
	}
	q.whole, err = json.Marshal(whole)
	return err
}

// toolsIn returns a row's tools as its file has them, and as a request does.
func (t builder) toolsIn(row dataset.Row) (inFile, inRequest string, err error) {
	if t.Tools == "" {
		return "", "", nil
	}
	inFile, err = row.JSON(t.Tools)
	if err != nil {
		return "", "", err
	}
	write := tools.ForRequest
	if t.HasScorer(task.BFCL) {
		write = tools.BerkeleyForRequest
	}
	inRequest, err = write(inFile)
	if err != nil {
		return "", "", badinput.Errorf("%s: %w", row.Place, err)
	}
	return inFile, inRequest, nil
}

// turns returns the messages as they are sent.
func (q Question) turns() []llm.Turn {
	if q.needle == nil {
		return q.Messages
	}
	turns := slices.Clone(q.Messages)
	last := &turns[len(turns)-1]
	last.Content = q.needle.Haystack() + last.Content
	return turns
}

// RoughTokens guesses the prompt's length, for an estimate of a bill.
func (q Question) RoughTokens() int {
	if q.needle != nil {
		return q.needle.Tokens()
	}
	const bytesAToken = 4
	size := len(q.tools)
	for _, turn := range q.Messages {
		size += len(turn.Content)
	}
	return size / bytesAToken
}

// content stands for all that the question sends, in a digest.
func (q Question) content() any {
	if q.tools == "" && q.needle == nil && q.whole == nil {
		return q.Messages
	}
	return []any{q.Messages, q.tools, q.needle, q.whole}
}
