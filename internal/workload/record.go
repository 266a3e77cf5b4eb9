package workload

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"infercard/internal/dataset"
	"infercard/internal/llm"
)

const (
	maxImageBytes = 32 << 20
	// With no tokenizer at hand, a recorded reply's length is taken from its size.
	bytesPerToken = 4
)

var (
	promptColumns = []string{"prompt", "text", "question", "input"}
	// headerColumns tell a table's header from a title.
	headerColumns = slices.Concat(promptColumns, []string{"instruction", "messages", "conversations", "turns", "body"})
)

// A record is one prompt of a replay.
type record struct {
	before []llm.Turn
	text   string
	images []string
	// outputTokens is the reply's length as recorded: as stated, or else its limit, or else by its size. It may be 0.
	outputTokens int
	// turns is the whole conversation, where before and text cannot hold all of it.
	turns []turn
	request
	// size is about the bytes of all that the server reads as the prompt.
	size int
	own  ownStart
}

// unsent is what a record holds, and its request does not.
type unsent struct {
	turns  int
	fields []string
}

func readRecord(row dataset.Row, imageFolder string) (record, unsent, error) {
	source, outer := openRecord(row)
	asked, otherTurns, err := readExchange(source)
	if err != nil {
		return record{}, unsent{}, err
	}
	rec := newRecord(asked)
	statedTokens, err := takeLength(outer, "output_tokens")
	if err != nil {
		return record{}, unsent{}, err
	}
	if err := rec.findImages(source, imageFolder); err != nil {
		return record{}, unsent{}, err
	}
	left := unsent{turns: otherTurns}
	if rec.request, left.fields, err = readRequest(source, outer); err != nil {
		return record{}, unsent{}, err
	}
	rec.outputTokens = cmp.Or(statedTokens, rec.limit, rec.outputTokens)
	for _, t := range asked.sent {
		left.fields = append(left.fields, t.unsent...)
	}
	return rec, left, nil
}

func newRecord(asked exchange) (rec record) {
	if len(asked.sent) == 0 {
		return rec
	}
	last := len(asked.sent) - 1
	for _, t := range asked.sent[:last] {
		rec.before = append(rec.before, llm.Turn{Role: t.role, Content: t.text()})
	}
	rec.text = asked.sent[last].text()
	if !asked.sent[last].isUser() || slices.ContainsFunc(asked.sent, turn.exceedsText) {
		rec.turns = asked.sent
	}
	for _, reply := range asked.reply {
		rec.outputTokens = (len(reply.text()) + bytesPerToken - 1) / bytesPerToken
	}
	return rec
}

func (rec record) preambleShare() float64 { return float64(rec.own.preamble) / float64(rec.size) }

// hasPrompt allows a last turn with no text where that turn is a tool's result, or has other parts.
func (rec record) hasPrompt() bool {
	if strings.TrimSpace(rec.text) != "" {
		return true
	}
	if len(rec.turns) == 0 {
		return false
	}
	last := rec.turns[len(rec.turns)-1]
	parts, _ := last.content.([]any)
	return last.isToolResult() || slices.ContainsFunc(parts, isNotText)
}

func (rec *record) findImages(source *fields, folder string) error {
	named, _ := source.take("image", "images")
	names, isList := named.([]any)
	if !isList && dataset.AsText(named) != "" {
		names = []any{named}
	}
	if len(names) == 0 {
		return nil
	}
	for _, name := range names {
		path, err := imagePath(folder, dataset.AsText(name))
		if err != nil {
			return err
		}
		rec.images = append(rec.images, path)
	}
	rec.text = strings.TrimSpace(strings.ReplaceAll(rec.text, "<image>", ""))
	for i, t := range rec.turns {
		if parts, hasParts := t.content.([]any); hasParts {
			rec.turns[i].content = slices.DeleteFunc(parts, isImageMark)
		}
	}
	return nil
}

func imagePath(folder, name string) (string, error) {
	// A file from elsewhere must not be able to send this machine's other files to a server.
	if !filepath.IsLocal(name) {
		return "", fmt.Errorf("the image %.80q must be a path inside the images folder", name)
	}
	path := filepath.Join(folder, name)
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > maxImageBytes {
		return "", fmt.Errorf("the image %s must be a file of at most %d MiB", path, maxImageBytes>>20)
	}
	return path, nil
}

// prompt has no length yet.
func (rec record) prompt(isLogged bool) (llm.Prompt, error) {
	prompt := llm.Prompt{Before: rec.before, Text: rec.text, Recorded: rec.recorded()}
	prompt.Recorded.IsLogged = isLogged
	for _, path := range rec.images {
		image, err := os.ReadFile(path)
		if err != nil {
			return prompt, err
		}
		prompt.Images = append(prompt.Images, image)
	}
	return prompt, nil
}

// recorded is what the record sends beyond roles and text.
func (rec record) recorded() llm.Recorded {
	recorded := llm.Recorded{Fields: rec.fields, Header: rec.header}
	for i, t := range rec.turns {
		_, isText := t.content.(string)
		if isText && i == len(rec.turns)-1 {
			t.content = rec.text // which has its template
		}
		recorded.Messages = append(recorded.Messages, t.message())
	}
	return recorded
}

// hasTools reports whether the request loses anything where only text can be sent.
func (r request) hasTools() bool { return r.fields[llm.Tools] != nil || r.fields["functions"] != nil }
