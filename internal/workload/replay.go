package workload

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/dataset"
	"infercard/internal/llm"
)

// MaxReplayed is how many of a file's records are used.
const MaxReplayed = 100_000

// A Replay is the user's own prompts: JSONL, CSV or Parquet rows, chat requests, Alpaca, ShareGPT or ShareGPT4V.
type Replay struct {
	File string
	// Images is the folder that records' image paths count from. The default is the file's own.
	Images string
	// Template wraps each prompt, at {{prompt}}, for a server that applies none.
	Template string
	// Conversations sends each record's turns in order, where otherwise it gives one request.
	Conversations bool

	records []record
	chats   []chat
	digest  string
}

// Load reads the file once. It returns a remark, of a line or more, if anything was left out.
func (r *Replay) Load() (remark string, err error) {
	if r.digest != "" {
		return "", nil
	}
	var remarks []string
	note := func(format string, args ...any) { remarks = append(remarks, fmt.Sprintf(format, args...)) }
	left := leftOut{fields: map[string]int{}}
	r.records, r.chats = nil, nil
	err = dataset.Read(r.File, headerColumns, note, func(row dataset.Row) error { return r.add(row, &left) })
	used := len(r.records) + len(r.chats)
	switch {
	case errors.Is(err, errEnough):
		note("%s: using its first %d prompts", r.File, MaxReplayed)
	case err != nil && isTrace(r.File):
		return "", badinput.Errorf("%s: is a trace, with lengths and no text; give it as trace, not as replay", r.File)
	case err != nil:
		return "", err
	case used == 0:
		return "", badinput.Errorf("%s: no record can be sent; it has %s", r.File, left.records(r.imageFolder()))
	}
	if left.noPrompt+left.noImage > 0 {
		note("%s: using %d prompts, and leaving out %s", r.File, used, left.records(r.imageFolder()))
	}
	if parts := left.parts(); parts != "" {
		note("%s: not sent: %s", r.File, parts)
	}
	r.digest = digestOf(r.records)
	if r.Conversations {
		r.digest = digestOfChats(r.chats)
	}
	return strings.Join(remarks, "\n"), nil
}

var errEnough = errors.New("enough")

// add keeps a record, or counts it as left out.
func (r *Replay) add(row dataset.Row, left *leftOut) (err error) {
	var rec record
	var recorded chat
	var unsent unsent
	if r.Conversations {
		recorded, unsent, err = readChat(row)
	} else {
		rec, unsent, err = readRecord(row, r.imageFolder())
	}
	switch {
	case errors.Is(err, os.ErrNotExist):
		left.noImage++
	case err != nil:
		return fmt.Errorf("%s: %w", row.Place, err)
	case !rec.hasPrompt() && len(recorded.requests) == 0:
		left.noPrompt++
	case len(r.records)+len(r.chats) == MaxReplayed:
		return errEnough
	case r.Conversations:
		r.chats = append(r.chats, recorded)
		left.add(unsent)
	default:
		template := cmp.Or(r.Template, "{{prompt}}")
		rec.text = strings.Replace(template, "{{prompt}}", rec.text, 1)
		r.records = append(r.records, rec)
		left.add(unsent)
	}
	return nil
}

// digestOf is stored with each level, so a record of roles and text alone must always add the same line.
func digestOf(records []record) string {
	hash := sha256.New()
	for _, rec := range records {
		fmt.Fprintf(hash, "%q %q %d %d\n", rec.before, rec.text, len(rec.images), rec.outputTokens)
		if rec.exceedsText() {
			recorded := rec.recorded()
			fmt.Fprintln(hash, dataset.AsText(recorded.Messages), dataset.AsText(recorded.Fields))
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

// TextOnlyRemark counts what a loaded replay loses where there is no chat API. It is empty if that is nothing.
func (r *Replay) TextOnlyRemark(endpoint string) string {
	count := 0
	for _, rec := range r.records {
		losesTurns := endpoint == llm.Embeddings && len(rec.before) > 0
		if rec.exceedsText() || losesTurns {
			count++
		}
	}
	for _, c := range r.chats {
		if len(c.fields) > 0 || slices.ContainsFunc(c.turns, turn.exceedsText) {
			count++
		}
	}
	if count == 0 {
		return ""
	}
	lost := "tools, tool calls or content parts"
	if endpoint == llm.Embeddings {
		lost = "earlier turns, " + lost
	}
	const message = "%s: %d of %d prompts have %s, which are left out, as only text can be sent here"
	return fmt.Sprintf(message, r.File, count, len(r.records)+len(r.chats), lost)
}

// HasImages reports whether a loaded replay sends any.
func (r *Replay) HasImages() bool {
	return slices.ContainsFunc(r.records, func(rec record) bool { return len(rec.images) > 0 })
}

func (r *Replay) imageFolder() string { return cmp.Or(r.Images, filepath.Dir(r.File)) }
