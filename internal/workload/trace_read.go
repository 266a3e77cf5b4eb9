package workload

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"infercard/internal/dataset"
)

// A traceFormat names the columns of one kind of timed trace. In each, the input is the whole prompt.
type traceFormat struct {
	input, output string
	// marker is a column that tells it from a later format of the same names.
	marker string
	// unit is that of a timestamp that is a number.
	unit        time.Duration
	blockTokens int
	// emptyFailed means that a row with no output had failed.
	emptyFailed bool
}

const (
	timeColumn   = "timestamp"
	blocksColumn = "hash_ids"
)

// traceFormats are Azure's, BurstGPT's, Qwen Bailian's and Mooncake's.
var traceFormats = []traceFormat{
	{input: "ContextTokens", output: "GeneratedTokens", unit: time.Second},
	{input: "context_tokens", output: "generated_tokens", unit: time.Second},
	{input: "Request tokens", output: "Response tokens", unit: time.Second, emptyFailed: true},
	{input: "input_length", output: "output_length", marker: "chat_id", unit: time.Second, blockTokens: 16},
	{input: "input_length", output: "output_length", unit: time.Millisecond, blockTokens: 512},
}

func traceColumns() (names []string) {
	for _, format := range traceFormats {
		names = append(names, format.input, format.output)
	}
	return append(names, timeColumn)
}

func has(row dataset.Row, column string) bool {
	_, found := row.Value(column)
	return found
}

func formatOf(row dataset.Row) (traceFormat, bool) {
	for _, format := range traceFormats {
		if has(row, format.input) && (format.marker == "" || has(row, format.marker)) {
			return format, true
		}
	}
	return traceFormat{}, false
}

// A traceReader fills a trace row by row, and holds only the rows of its window.
type traceReader struct {
	trace   *Trace
	format  traceFormat
	numbers blockNumbers
	// origin is the first row's time, unless it is set. earliest and latest count from it.
	origin           time.Time
	earliest, latest time.Duration
	notes            []string
}

func (r *traceReader) readAll() error {
	*r.trace = Trace{File: r.trace.File, From: r.trace.From, To: r.trace.To}
	r.numbers = blockNumbers{}
	paths, err := r.trace.files()
	if err != nil {
		return err
	}
	note := func(format string, args ...any) { r.notes = append(r.notes, fmt.Sprintf(format, args...)) }
	for _, path := range paths {
		err := dataset.Read(path, traceColumns(), note, func(row dataset.Row) error {
			if err := r.add(row, len(paths)); err != nil {
				return fmt.Errorf("%s: %w", row.Place, err)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

var errNoTrace = errors.New("is no row of a trace; give TIMESTAMP, ContextTokens and GeneratedTokens as Azure does, " +
	"or timestamp, input_length and output_length as Mooncake does. For prompts with text, use replay")

func (r *traceReader) add(row dataset.Row, files int) error {
	if len(r.trace.rows)+r.trace.totals.Requests >= maxTraceRequests {
		const remedy = `take a slice, such as window = ["10m", "20m"]`
		return fmt.Errorf("is past the limit of %d requests; %s", maxTraceRequests, remedy)
	}
	if r.format.input != "" {
		return r.addTimed(row)
	}
	if isAgentTrace(row) {
		return r.trace.addAgent(row)
	}
	var isKnown bool
	r.format, isKnown = formatOf(row)
	switch {
	case !isKnown:
		return errNoTrace
	case files > 1:
		return errors.New("is a timed trace, which has a clock of its own; name this one file, and not its folder")
	case r.format.blockTokens > 0 && has(row, "session_id"):
		return errors.New("has session_id, so its lengths may count only each turn's new tokens; give whole prompts")
	}
	return r.addTimed(row)
}

func (r *traceReader) addTimed(row dataset.Row) error {
	moment, err := readMoment(row, r.format.unit)
	if err != nil {
		return err
	}
	request, ids, err := readTraced(row, r.format)
	if err != nil {
		return err
	}
	if r.origin.IsZero() {
		r.origin = moment
	}
	request.at = moment.Sub(r.origin)
	r.earliest = min(r.earliest, request.at)
	r.latest = max(r.latest, request.at)

	t := r.trace
	switch {
	case t.To > 0 && (request.at < t.From || request.at >= t.To):
	case request.output == 0 && r.format.emptyFailed:
		t.totals.Failed++
	default:
		request.output = max(1, request.output)
		request.blocks = r.numbers.of(ids)
		t.rows = append(t.rows, request)
	}
	if len(ids) > 0 {
		t.blockTokens = r.format.blockTokens
	}
	return nil
}

var timeLayouts = []string{time.DateTime, time.DateTime + "Z07:00", time.RFC3339, "2006-01-02T15:04:05"}

// latestSecond is in the year 2200. A later one was written in a smaller unit than its format's.
const latestSecond = 7.3e9

func readMoment(row dataset.Row, unit time.Duration) (time.Time, error) {
	written := cell(row, timeColumn)
	for _, layout := range timeLayouts {
		if moment, err := time.Parse(layout, written); err == nil {
			return moment, nil
		}
	}
	if row.Separator != ',' {
		written = strings.Replace(written, ",", ".", 1)
	}
	count, err := strconv.ParseFloat(written, 64)
	seconds := count * unit.Seconds()
	if inRange := 0 <= seconds && seconds < latestSecond; err != nil || !inRange {
		const remedy = "write it like 2023-11-16 18:15:46.68, or as a number in units of %v"
		return time.Time{}, fmt.Errorf("its timestamp is %.40q; "+remedy, written, unit)
	}
	return time.UnixMicro(int64(math.Round(seconds * 1e6))), nil
}

func cell(row dataset.Row, column string) string {
	value, _ := row.Value(column)
	return strings.TrimSpace(dataset.AsText(value))
}

// readTraced reads a request's lengths and its blocks' ids, but not its time.
func readTraced(row dataset.Row, format traceFormat) (request traceRow, ids []string, err error) {
	request.input, err = readTokens(row, format.input)
	if err != nil {
		return request, nil, err
	}
	request.output, err = readTokens(row, format.output)
	if err != nil || format.blockTokens == 0 {
		return request, nil, err
	}
	ids, err = readBlockIDs(row)
	if err != nil || len(ids) == 0 {
		return request, nil, err
	}
	blocks := float64(request.input) / float64(format.blockTokens)
	if math.Abs(float64(len(ids))-blocks) >= 1 {
		const mismatch = "has %d hash_ids for %d tokens, which is not one for each block of %d; " +
			"check that the length is the whole prompt's, and the size of a block"
		return request, nil, fmt.Errorf(mismatch, len(ids), request.input, format.blockTokens)
	}
	return request, ids, nil
}

func readTokens(row dataset.Row, column string) (int32, error) {
	written := cell(row, column)
	tokens, err := strconv.ParseFloat(written, 64)
	isWhole := err == nil && tokens == math.Trunc(tokens) && !dataset.MayBeGrouped(written)
	if !isWhole || tokens < 0 || tokens > MaxTokens {
		const notWhole = "its %s is %.40q; give a whole number up to %d, in digits alone"
		return 0, fmt.Errorf(notWhole, column, written, MaxTokens)
	}
	return int32(tokens), nil
}
