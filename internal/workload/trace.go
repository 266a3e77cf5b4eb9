package workload

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"infercard/internal/badinput"
	"infercard/internal/dataset"
)

// maxTraceRequests bounds the requests that are held, and so the memory. A window keeps a longer trace under it.
const maxTraceRequests = 2_000_000

// A Trace is a record of real traffic with no text: lengths, shared blocks, and either times or agents' turns.
type Trace struct {
	// File may also be a folder of agents' traces.
	File string
	// From and To slice a timed trace, counted from its first request. A To of 0 is its end.
	From, To time.Duration

	rows        []traceRow
	agents      [][]PlannedTurn
	blockTokens int
	meanPause   time.Duration
	digest      string
	totals      TraceTotals
}

// TraceTotals sum up the requests of a loaded trace.
type TraceTotals struct {
	Requests, Input, Output int
	// IdealHits is the prompt tokens that a cache of unlimited size would hold.
	IdealHits int
	// Failed counts the rows that are left out because they had no reply when they were recorded.
	Failed int
}

type traceRow struct {
	at            time.Duration
	input, output int32
	blocks        []uint32
}

func (r traceRow) request() PlannedTurn {
	return PlannedTurn{input: int(r.input), output: int(r.output), blocks: r.blocks}
}

func byTime(a, b traceRow) int { return cmp.Compare(a.at, b.at) }

func spanOf(rows []traceRow) time.Duration {
	if len(rows) == 0 {
		return 0
	}
	return rows[len(rows)-1].at - rows[0].at
}

// IsTimed reports whether the trace's requests have set times. It is true of one that is not loaded.
func (t *Trace) IsTimed() bool { return len(t.agents) == 0 }

// Totals is zero until the trace is loaded.
func (t *Trace) Totals() TraceTotals { return t.totals }

// Span is the time from a timed trace's first request to its last.
func (t *Trace) Span() time.Duration { return spanOf(t.rows) }

// Load reads the trace once, and returns a remark that describes it.
func (t *Trace) Load() (remark string, err error) {
	if t.digest != "" {
		return "", nil
	}
	reader := &traceReader{trace: t}
	if err := reader.readAll(); err != nil {
		return "", err
	}
	if reader.earliest < 0 && t.To > 0 { // the rows are not in order, so the window was counted from the wrong one
		reader = &traceReader{trace: t, origin: reader.origin.Add(reader.earliest)}
		if err := reader.readAll(); err != nil {
			return "", err
		}
	}
	slices.SortStableFunc(t.rows, byTime)
	if err := t.checkUsable(reader.latest - reader.earliest); err != nil {
		return "", badinput.Errorf("%s: %w", t.File, err)
	}
	if t.IsTimed() {
		t.addToTotals(t.rows)
	}
	t.fillFirstPauses()
	t.digest = t.digestOfRequests()
	return strings.Join(append(reader.notes, t.describe()), "\n"), nil
}

func (t *Trace) checkUsable(wholeSpan time.Duration) error {
	switch {
	case !t.IsTimed() && len(t.rows) > 0:
		return errors.New("holds both agents' traces and timed rows; keep one kind")
	case !t.IsTimed() && t.To > 0:
		return errors.New("holds agents' conversations, which have no one clock; remove window")
	case !t.IsTimed() || t.Span() > 0:
		return nil
	case t.To > 0:
		return fmt.Errorf("has no two times from %v to %v, and lasts %v; change window", t.From, t.To, wholeSpan)
	}
	return errors.New("needs requests at two or more different times")
}

// addToTotals takes requests that share one cache, in order of time.
func (t *Trace) addToTotals(rows []traceRow) {
	cache := newIdealCache(t.blockTokens)
	for _, row := range rows {
		t.totals.Requests++
		t.totals.Input += int(row.input)
		t.totals.Output += int(row.output)
		t.totals.IdealHits += cache.lookUp(row.request())
	}
}

// fillFirstPauses gives the pause between two agents' conversations, which no trace records, the mean of the others.
func (t *Trace) fillFirstPauses() {
	var total time.Duration
	pauses := 0
	for _, turns := range t.agents {
		for _, turn := range turns[1:] {
			total += turn.Pause
			pauses++
		}
	}
	t.meanPause = total / time.Duration(max(1, pauses))
	for _, turns := range t.agents {
		turns[0].Pause = t.meanPause
	}
}

func (t *Trace) digestOfRequests() string {
	digest := sha256.New()
	fmt.Fprintln(digest, t.blockTokens)
	for _, row := range t.rows {
		request := row.request()
		request.Pause = row.at - t.rows[0].at
		addToDigest(digest, request)
	}
	for _, turns := range t.agents {
		addToDigest(digest, turns...)
	}
	return fmt.Sprintf("%x", digest.Sum(nil)[:8])
}

func addToDigest(digest hash.Hash, turns ...PlannedTurn) {
	for _, turn := range turns {
		fmt.Fprintln(digest, turn.Pause.Microseconds(), turn.input, turn.output, len(turn.blocks))
		_ = binary.Write(digest, binary.LittleEndian, turn.blocks) // a hash takes any bytes
		for _, sub := range turn.subAgents {
			addToDigest(digest, sub...)
		}
	}
	fmt.Fprintln(digest)
}

func (t *Trace) describe() string {
	text := fmt.Sprintf("%s: %d requests over %v", t.File, t.totals.Requests, t.Span().Round(time.Second))
	if !t.IsTimed() {
		text = fmt.Sprintf("%s: %d requests in %d agents' conversations", t.File, t.totals.Requests, len(t.agents))
	}
	if t.blockTokens > 0 {
		ideal := 100 * float64(t.totals.IdealHits) / float64(t.totals.Input)
		text += fmt.Sprintf(", with an ideal hit rate of %.2f%%", ideal)
	}
	if t.totals.Failed > 0 {
		text += fmt.Sprintf(", leaving out %d that had failed when they were recorded", t.totals.Failed)
	}
	return text
}

// files lists a folder's JSON files by name, or else the one file.
func (t *Trace) files() ([]string, error) {
	entries, err := os.ReadDir(t.File)
	if err != nil {
		return []string{t.File}, nil //nolint:nilerr // it is no folder, and reading it will say what it is
	}
	var paths []string
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		if strings.HasPrefix(filepath.Ext(name), ".json") && !strings.HasPrefix(name, ".") {
			paths = append(paths, filepath.Join(t.File, entry.Name()))
		}
	}
	if len(paths) == 0 {
		return nil, badinput.Errorf("%s: holds no .json file; name a trace, or a folder of agents' traces", t.File)
	}
	return paths, nil
}

// isTrace looks at a file's first record.
func isTrace(path string) (found bool) {
	_ = dataset.Read(path, traceColumns(), nil, func(row dataset.Row) error { // what cannot be read is no trace
		_, isTimed := formatOf(row)
		found = isTimed || isAgentTrace(row)
		return errEnough
	})
	return found
}
