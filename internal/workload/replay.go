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

	records []record
	digest  string
}

// Load reads the file once. It returns a remark, of a line or more, if anything was left out.
func (r *Replay) Load() (remark string, err error) {
	if r.records != nil {
		return "", nil
	}
	var remarks []string
	note := func(format string, args ...any) { remarks = append(remarks, fmt.Sprintf(format, args...)) }
	errEnough := errors.New("enough")
	left := leftOut{fields: map[string]int{}}
	var records []record
	err = dataset.Read(r.File, headerColumns, note, func(row dataset.Row) error {
		rec, unsent, err := readRecord(row, r.imageFolder())
		switch {
		case errors.Is(err, os.ErrNotExist):
			left.noImage++
		case err != nil:
			return fmt.Errorf("%s: %w", row.Place, err)
		case !rec.hasPrompt():
			left.noPrompt++
		case len(records) == MaxReplayed:
			return errEnough
		default:
			template := cmp.Or(r.Template, "{{prompt}}")
			rec.text = strings.Replace(template, "{{prompt}}", rec.text, 1)
			records = append(records, rec)
			left.add(unsent)
		}
		return nil
	})
	switch {
	case errors.Is(err, errEnough):
		note("%s: using its first %d prompts", r.File, MaxReplayed)
	case err != nil:
		return "", err
	case len(records) == 0:
		return "", badinput.Errorf("%s: no record can be sent; it has %s", r.File, left.records(r.imageFolder()))
	}
	if left.noPrompt+left.noImage > 0 {
		note("%s: using %d prompts, and leaving out %s", r.File, len(records), left.records(r.imageFolder()))
	}
	if parts := left.parts(); parts != "" {
		note("%s: not sent: %s", r.File, parts)
	}
	r.records = records
	r.digest = digestOf(records)
	return strings.Join(remarks, "\n"), nil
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
	if count == 0 {
		return ""
	}
	lost := "tools, tool calls or content parts"
	if endpoint == llm.Embeddings {
		lost = "earlier turns, " + lost
	}
	const message = "%s: %d of %d prompts have %s, which are left out, as only text can be sent here"
	return fmt.Sprintf(message, r.File, count, len(r.records), lost)
}

// HasImages reports whether a loaded replay sends any.
func (r *Replay) HasImages() bool {
	return slices.ContainsFunc(r.records, func(rec record) bool { return len(rec.images) > 0 })
}

func (r *Replay) imageFolder() string { return cmp.Or(r.Images, filepath.Dir(r.File)) }
