package workload

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"infercard/internal/dataset"
	"infercard/internal/llm"
)

const (
	maxImageBytes = 32 << 20
	// With no tokenizer at hand, a recorded reply's length is taken from its size.
	bytesPerToken = 4
	// openEndedTokens caps the reply to a prompt that comes with no length.
	openEndedTokens = 512
)

var promptColumns = []string{"prompt", "text", "question", "input"}

// roles maps the names that files use to the API's. Any other name is the assistant.
var roles = map[string]string{"human": "user", "user": "user", "system": "system", "developer": "system"}

// A record is one prompt of a replay.
type record struct {
	before       []llm.Turn
	text         string
	images       []string
	outputTokens int
}

func readRecord(row dataset.Row, imageFolder string) (record, error) {
	var rec record
	err := rec.readPrompt(row)
	if err == nil {
		err = rec.readOutputTokens(row)
	}
	if err == nil {
		err = rec.findImages(row, imageFolder)
	}
	if err != nil {
		return rec, fmt.Errorf("%s: %w", row.Place, err)
	}
	return rec, nil
}

func firstOf(row dataset.Row, columns ...string) (value any, found bool) {
	for _, column := range columns {
		value, found = row.Value(column)
		if found {
			break
		}
	}
	return value, found
}

func (rec *record) readPrompt(row dataset.Row) error {
	if shareGPT, ok := row.Value("conversations"); ok {
		return rec.readConversation(shareGPT, true)
	}
	if messages, ok := row.Value("messages"); ok {
		return rec.readConversation(messages, false)
	}
	text, ok := firstOf(row, promptColumns...)
	if !ok {
		return errors.New("has no prompt; give each record prompt, messages or conversations")
	}
	rec.text = dataset.AsText(text)
	return nil
}

func (rec *record) readOutputTokens(row dataset.Row) error {
	value, _ := firstOf(row, "output_tokens", "max_tokens")
	stated := dataset.AsText(value)
	if stated == "" {
		return nil
	}
	tokens, _ := strconv.ParseFloat(stated, 64)
	isWhole := float64(int(tokens)) == tokens
	if !isWhole || tokens < 1 || tokens > MaxTokens {
		return fmt.Errorf("its output length is %q; give a whole number from 1 to %d", stated, MaxTokens)
	}
	rec.outputTokens = int(tokens)
	return nil
}

// readConversation takes a conversation up to a user's turn: ShareGPT's first, as other
// tools do, or else its last. The turn after that gives the reply's length.
func (rec *record) readConversation(value any, firstExchange bool) error {
	turns, err := readTurns(value)
	if err != nil {
		return err
	}
	asked := -1
	for i, turn := range turns {
		if turn.Role != "user" {
			continue
		}
		asked = i
		if firstExchange {
			break
		}
	}
	if asked < 0 {
		return nil
	}
	rec.text = turns[asked].Content
	rec.before = make([]llm.Turn, 0, asked)
	for _, turn := range turns[:asked] {
		if !firstExchange || turn.Role == "system" {
			rec.before = append(rec.before, turn)
		}
	}
	if asked+1 < len(turns) {
		reply := turns[asked+1].Content
		rec.outputTokens = (len(reply) + bytesPerToken - 1) / bytesPerToken
	}
	return nil
}

func readTurns(value any) ([]llm.Turn, error) {
	list, ok := value.([]any)
	if !ok {
		return nil, errors.New("its conversation is not a list of turns")
	}
	var turns []llm.Turn
	for i, item := range list {
		fields, _ := item.(map[string]any)
		row := dataset.Row{Fields: fields}
		speaker, _ := firstOf(row, "role", "from")
		content, _ := firstOf(row, "content", "value")
		text, isText := content.(string)
		hasOtherContent := content != nil && !isText
		if speaker == nil || hasOtherContent {
			return nil, fmt.Errorf("turn %d needs a role and its content as text; name pictures in image", i+1)
		}
		role := roles[strings.ToLower(dataset.AsText(speaker))]
		turns = append(turns, llm.Turn{Role: cmp.Or(role, "assistant"), Content: text})
	}
	return turns, nil
}

func (rec *record) findImages(row dataset.Row, folder string) error {
	named, _ := firstOf(row, "image", "images")
	names, isList := named.([]any)
	if !isList && dataset.AsText(named) != "" {
		names = []any{named}
	}
	for _, name := range names {
		path, err := imagePath(folder, dataset.AsText(name))
		if err != nil {
			return err
		}
		rec.images = append(rec.images, path)
		rec.text = strings.TrimSpace(strings.ReplaceAll(rec.text, "<image>", ""))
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

func (rec record) prompt() (llm.Prompt, error) {
	prompt := llm.Prompt{
		Before:       rec.before,
		Text:         rec.text,
		OutputTokens: cmp.Or(rec.outputTokens, openEndedTokens),
		MayStop:      rec.outputTokens == 0,
	}
	for _, path := range rec.images {
		image, err := os.ReadFile(path)
		if err != nil {
			return prompt, err
		}
		prompt.Images = append(prompt.Images, image)
	}
	return prompt, nil
}
