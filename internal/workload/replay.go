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
)

// MaxReplayed is how many of a file's records are used.
const MaxReplayed = 100_000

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

// Load reads the file once. It returns a remark if records were left out.
func (r *Replay) Load() (remark string, err error) {
	if r.records != nil {
		return "", nil
	}
	errEnough := errors.New("enough")
	hash := sha256.New()
	var noPrompt, noImage int
	err = dataset.Read(r.File, promptColumns, func(row dataset.Row) error {
		rec, err := readRecord(row, r.imageFolder())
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
			template := cmp.Or(r.Template, "{{prompt}}")
			rec.text = strings.Replace(template, "{{prompt}}", rec.text, 1)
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
