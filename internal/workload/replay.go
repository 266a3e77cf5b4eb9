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
	"infercard/internal/results"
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
	// RecordedLengths forces each reply to its recorded length, where otherwise it ends by itself.
	RecordedLengths bool
	// Natural marks the built-in profile of real text, which has no file.
	Natural bool

	records []record
	chats   []chat
	// primers has a record for each preamble.
	primers []record
	// isLog is set where any record is a request, and no bare prompt.
	isLog  bool
	left   leftOut
	digest string
}

// Len is the number of prompts that a loaded replay goes through before it sends one again.
func (r *Replay) Len() int { return len(r.records) }

// Load reads the file once. It returns a remark, of a line or more, if anything was left out.
func (r *Replay) Load() (remark string, err error) {
	if r.digest != "" {
		return "", nil
	}
	var remarks []string
	note := func(format string, args ...any) { remarks = append(remarks, fmt.Sprintf(format, args...)) }
	r.records, r.chats, r.left = nil, nil, leftOut{}
	left := &r.left
	err = dataset.Read(r.File, headerColumns, note, r.add)
	used := len(r.records) + len(r.chats)
	switch {
	case errors.Is(err, errEnough):
		left.hasMore = true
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
	if remark := r.modelsRemark(); remark != "" {
		note("%s: %s", r.File, remark)
	}
	r.findPreambles()
	r.digest = r.digestOfAll()
	return strings.Join(remarks, "\n"), nil
}

var errEnough = errors.New("enough")

// add keeps a record, or counts it as left out.
func (r *Replay) add(row dataset.Row) (err error) {
	left := &r.left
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
		r.isLog = r.isLog || recorded.isLogged()
		left.add(unsent)
	default:
		template := cmp.Or(r.Template, "{{prompt}}")
		rec.text = strings.Replace(template, "{{prompt}}", rec.text, 1)
		rec.size = len(rec.flatTools()) + len(rec.flatPrompt())
		r.records = append(r.records, rec)
		r.isLog = r.isLog || rec.isLogged()
		left.add(unsent)
	}
	return nil
}

// requests lists that of each record.
func (r *Replay) requests() (all []request) {
	for _, rec := range r.records {
		all = append(all, rec.request)
	}
	for _, c := range r.chats {
		all = append(all, c.request)
	}
	return all
}

// digestOfAll names the protocol. Its first line keeps it apart from that of releases which forced lengths.
func (r *Replay) digestOfAll() string {
	hash := sha256.New()
	fmt.Fprintln(hash, "as logged", r.isLog)
	for _, rec := range r.records {
		fmt.Fprintf(hash, "%q %q %d %d\n", rec.before, rec.text, len(rec.images), rec.outputTokens)
		fmt.Fprintln(hash, dataset.AsText(rec.recorded().Messages))
	}
	for _, c := range r.chats {
		for _, t := range c.turns {
			fmt.Fprint(hash, dataset.AsText(t.message()))
		}
		fmt.Fprintln(hash)
	}
	for _, request := range r.requests() {
		fmt.Fprintln(hash, dataset.AsText(decoded(dataset.AsText(request.fields))), request.header, request.limit)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

func (r *Replay) describe(protocol *results.Protocol) {
	protocol.PromptSource = "replay:" + r.digest
	if r.Natural {
		protocol.PromptSource = results.NaturalSource + r.digest
	}
	if r.RecordedLengths {
		protocol.Output = results.RecordedLengths
	}
}

// Fingerprints name each prompt of a loaded replay, whatever file it is in.
func (r *Replay) Fingerprints() (all []string) {
	for _, rec := range r.records {
		digest := sha256.Sum256([]byte(rec.flatPrompt()))
		all = append(all, fmt.Sprintf("%x", digest[:6]))
	}
	return all
}

// HasTenants reports whether any record has a logged salt.
func (r *Replay) HasTenants() bool {
	return slices.ContainsFunc(r.records, func(rec record) bool { return rec.tenant() != "" })
}

// HasImages reports whether a loaded replay sends any.
func (r *Replay) HasImages() bool {
	return slices.ContainsFunc(r.records, func(rec record) bool { return len(rec.images) > 0 })
}

func (r *Replay) imageFolder() string { return cmp.Or(r.Images, filepath.Dir(r.File)) }
