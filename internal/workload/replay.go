package workload

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/dataset"
	"infercard/internal/llm"
)

const (
	// MaxReplayed is how many of a file's records are used.
	MaxReplayed   = 100_000
	maxImageBytes = 32 << 20
	// With no tokenizer at hand, a recorded reply's length is taken from its size.
	bytesPerToken = 4
	// openEndedTokens caps the reply to a prompt that comes with no length.
	openEndedTokens = 512
)

var promptColumns = []string{"prompt", "text", "question", "input"}

// A Replay is the user's own prompts: JSONL, CSV or Parquet rows, ShareGPT, or ShareGPT4V.
type Replay struct {
	File string
	// Images is the folder that records' image paths count from. The default is the file's own.
	Images string
	// Template wraps each prompt, at {{prompt}}, for a server that applies none.
	Template string

	records []record
	digest  string
}

type record struct {
	before       []llm.Turn
	text         string
	images       []string
	outputTokens int
}

// Load reads the file once. It returns a remark if records were left out.
func (r *Replay) Load() (remark string, err error) {
	if r.records != nil {
		return "", nil
	}
	errEnough := errors.New("enough")
	hash := sha256.New()
	var noPrompt, noImage int
	err = dataset.Read(r.File, promptColumns, func(row dataset.Row) error {
		rec, err := r.read(row)
		switch {
		case errors.Is(err, os.ErrNotExist):
			noImage++
		case err != nil:
			return err
		case strings.TrimSpace(rec.text) == "":
			noPrompt++
		case len(r.records) == MaxReplayed:
			return errEnough
		default:
			rec.text = strings.Replace(cmp.Or(r.Template, "{{prompt}}"), "{{prompt}}", rec.text, 1)
			fmt.Fprintf(hash, "%q %q %d %d\n", rec.before, rec.text, len(rec.images), rec.outputTokens)
			r.records = append(r.records, rec)
		}
		return nil
	})
	r.digest = fmt.Sprintf("%x", hash.Sum(nil)[:8])
	leftOut := fmt.Sprintf("%d with no prompt and %d whose image is not under %s", noPrompt, noImage, r.imageFolder())
	switch {
	case errors.Is(err, errEnough):
		return fmt.Sprintf("%s: using its first %d prompts", r.File, MaxReplayed), nil
	case err != nil:
		r.records = nil
		return "", err
	case len(r.records) == 0:
		return "", badinput.Errorf("%s: no record can be sent; it has %s", r.File, leftOut)
	case noPrompt+noImage > 0:
		return fmt.Sprintf("%s: using %d prompts, and leaving out %s", r.File, len(r.records), leftOut), nil
	}
	return "", nil
}

// HasImages reports whether a loaded replay sends any.
func (r *Replay) HasImages() bool {
	return slices.ContainsFunc(r.records, func(rec record) bool { return len(rec.images) > 0 })
}

func (r *Replay) imageFolder() string { return cmp.Or(r.Images, filepath.Dir(r.File)) }

func firstOf(row dataset.Row, columns ...string) (value any, found bool) {
	for _, column := range columns {
		if value, found = row.Value(column); found {
			break
		}
	}
	return value, found
}

func (r *Replay) read(row dataset.Row) (rec record, err error) {
	if shared, ok := row.Value("conversations"); ok {
		err = rec.converse(shared, true)
	} else if messages, ok := row.Value("messages"); ok {
		err = rec.converse(messages, false)
	} else if text, ok := firstOf(row, promptColumns...); ok {
		rec.text = dataset.AsText(text)
	} else {
		err = errors.New("has no prompt; give each record prompt, messages or conversations")
	}
	if stated, _ := firstOf(row, "output_tokens", "max_tokens"); err == nil && dataset.AsText(stated) != "" {
		tokens, _ := strconv.ParseFloat(dataset.AsText(stated), 64)
		if rec.outputTokens = int(tokens); tokens < 1 || tokens > MaxTokens || float64(rec.outputTokens) != tokens {
			err = fmt.Errorf("its output length is %q; give a whole number from 1 to %d", dataset.AsText(stated), MaxTokens)
		}
	}
	if err == nil {
		err = r.findImages(&rec, row)
	}
	if err != nil {
		return rec, fmt.Errorf("%s: %w", row.Place, err)
	}
	return rec, nil
}

// converse takes a conversation up to a user's turn: ShareGPT's first, as other
// tools do, or else its last. The turn after that gives the reply's length.
func (rec *record) converse(value any, firstExchange bool) error {
	roles := map[string]string{"human": "user", "user": "user", "system": "system", "developer": "system"}
	list, ok := value.([]any)
	if !ok {
		return errors.New("its conversation is not a list of turns")
	}
	var turns []llm.Turn
	asks := -1
	for i, item := range list {
		fields, _ := item.(map[string]any)
		role, _ := firstOf(dataset.Row{Fields: fields}, "role", "from")
		content, _ := firstOf(dataset.Row{Fields: fields}, "content", "value")
		text, isText := content.(string)
		if !isText && content != nil || role == nil {
			return fmt.Errorf("turn %d needs a role and its content as text; name pictures in image", i+1)
		}
		turns = append(turns, llm.Turn{Role: cmp.Or(roles[strings.ToLower(dataset.AsText(role))], "assistant"), Content: text})
		if turns[i].Role == "user" && (asks < 0 || !firstExchange) {
			asks = i
		}
	}
	if asks < 0 {
		return nil
	}
	rec.text = turns[asks].Content
	rec.before = slices.DeleteFunc(slices.Clone(turns[:asks]), func(t llm.Turn) bool { return firstExchange && t.Role != "system" })
	if asks+1 < len(turns) {
		rec.outputTokens = (len(turns[asks+1].Content) + bytesPerToken - 1) / bytesPerToken
	}
	return nil
}

func (r *Replay) findImages(rec *record, row dataset.Row) error {
	named, _ := firstOf(row, "image", "images")
	names, isList := named.([]any)
	if !isList && dataset.AsText(named) != "" {
		names = []any{named}
	}
	for _, name := range names {
		// A file from elsewhere must not be able to send this machine's other files to a server.
		if !filepath.IsLocal(dataset.AsText(name)) {
			return fmt.Errorf("the image %.80q must be a path inside the images folder", dataset.AsText(name))
		}
		path := filepath.Join(r.imageFolder(), dataset.AsText(name))
		if info, err := os.Stat(path); err != nil {
			return err
		} else if !info.Mode().IsRegular() || info.Size() > maxImageBytes {
			return fmt.Errorf("the image %s must be a file of at most %d MiB", path, maxImageBytes>>20)
		}
		rec.images = append(rec.images, path)
		rec.text = strings.TrimSpace(strings.ReplaceAll(rec.text, "<image>", ""))
	}
	return nil
}

func (rec record) prompt() (llm.Prompt, error) {
	prompt := llm.Prompt{Before: rec.before, Text: rec.text, OutputTokens: cmp.Or(rec.outputTokens, openEndedTokens), MayStop: rec.outputTokens == 0}
	for _, path := range rec.images {
		image, err := os.ReadFile(path)
		if err != nil {
			return prompt, err
		}
		prompt.Images = append(prompt.Images, image)
	}
	return prompt, nil
}
