// Package slo holds latency limits, judges levels by them, and finds capacity. It is pure.
package slo

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"infercard/internal/badinput"
	"infercard/internal/results"
)

const (
	// MaxFailedShare is the share of failed requests above which any SLO fails.
	MaxFailedShare = 0.01
	// packedAbove is the tokens a chunk above which chunk gaps stop being token gaps.
	packedAbove = 1.1
)

// Verdicts on a level. The third, Unknown, is stored as null.
const (
	Pass    = "pass"
	Fail    = "fail"
	Unknown = ""
)

// These stand among the broken limits when too many requests failed, and when an open loop fell behind.
const (
	Errors = "failed"
	Behind = "request_s"
)

// A Limit caps one latency figure, such as ttft_p99.
type Limit struct {
	Figure string
	Max    time.Duration
}

// An SLO is a set of limits that must all hold.
type SLO []Limit

// Default is the SLO of a run that names none.
func Default() SLO { return SLO{{"ttft_p99", 2 * time.Second}, {"itl_p50", 50 * time.Millisecond}} }

// For returns the limits that apply to an endpoint. An embedding has only an
// end-to-end time, and its own default where s has no limit on that.
func (s SLO) For(endpoint string) SLO {
	if endpoint != results.Embeddings {
		return s
	}
	own := slices.DeleteFunc(slices.Clone(s), func(l Limit) bool { return !strings.HasPrefix(l.Figure, "e2e_") })
	if len(own) == 0 {
		return SLO{{"e2e_p99", 500 * time.Millisecond}}
	}
	return own
}

// Figures lists what a limit can cap, in the order in which limits are shown.
func Figures() (names []string) {
	for _, delay := range []string{"ttft", "itl", "tpot", "e2e"} {
		for _, rank := range []string{"p50", "p90", "p95", "p99"} {
			names = append(names, delay+"_"+rank)
		}
	}
	return names
}

// Parse reads limits written as "ttft_p99=2s,itl_p50=50ms", and reports every mistake.
func Parse(text string) (SLO, error) {
	var limits SLO
	var mistakes []error
	figures := Figures()
	for part := range strings.SplitSeq(text, ",") {
		figure, value, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(part), " ", ""), "=")
		most, err := time.ParseDuration(value)
		switch {
		case !slices.Contains(figures, figure):
			mistakes = append(mistakes, fmt.Errorf("unknown limit %q; %s", figure, badinput.Suggest(figure, figures)))
		case err != nil || most <= 0:
			mistakes = append(mistakes, fmt.Errorf("%s is %q; give a time with its unit, such as \"2s\" or \"50ms\"", figure, value))
		case slices.ContainsFunc(limits, func(l Limit) bool { return l.Figure == figure }):
			mistakes = append(mistakes, fmt.Errorf("%s is given twice; keep one", figure))
		}
		limits = append(limits, Limit{figure, most})
	}
	slices.SortFunc(limits, func(a, b Limit) int { return slices.Index(figures, a.Figure) - slices.Index(figures, b.Figure) })
	return limits, errors.Join(mistakes...)
}

// String is the form that Parse reads.
func (s SLO) String() string {
	parts := make([]string, len(s))
	for i, limit := range s {
		parts[i] = limit.Figure + "=" + limit.Max.String()
	}
	return strings.Join(parts, ",")
}

// Packed reports whether the server put several tokens into a chunk.
func Packed(f results.Figures) bool {
	return f.TokensPerChunk != nil && *f.TokensPerChunk > packedAbove
}

// Millis is the limit in the unit of the figures.
func (l Limit) Millis() float64 { return float64(l.Max) / float64(time.Millisecond) }

// Column is the figure that the limit is judged on: TPOT stands in for packed gaps.
func (l Limit) Column(f results.Figures) results.Column {
	figure := l.Figure
	if Packed(f) {
		figure = strings.Replace(figure, "itl_", "tpot_", 1)
	}
	return results.ColumnNamed[results.Figures](figure + "_ms")
}

// Used is the figure as a multiple of its limit, or nil where it is missing.
func (l Limit) Used(f results.Figures) *float64 {
	value := l.Column(f).Number(&f)
	if value == nil {
		return nil
	}
	return new(*value / l.Millis())
}

// Judge returns a level's verdict, and the columns whose limits are broken.
func (s SLO) Judge(f results.Figures) (verdict string, broken []string) {
	verdict = Pass
	for _, limit := range s {
		if used := limit.Used(f); used == nil {
			verdict = Unknown
		} else if *used > 1 {
			broken = append(broken, limit.Column(f).Name)
		}
	}
	if tooManyFailed(f) {
		broken = append(broken, Errors)
	}
	if FellBehind(f) {
		broken = append(broken, Behind)
	}
	if len(broken) > 0 {
		return Fail, broken
	}
	return verdict, nil
}

// FellBehind reports whether completions trailed arrivals by over 5% while the backlog kept growing.
func FellBehind(f results.Figures) bool {
	return f.ArrivalS != nil && f.RequestS != nil && f.BacklogGrowth != nil && *f.RequestS < 0.95**f.ArrivalS && *f.BacklogGrowth > 0
}

func tooManyFailed(f results.Figures) bool {
	if f.Failed == nil || f.Requests == nil {
		return false
	}
	carried := results.OrZero(f.FailedFromWarmup)
	return float64(*f.Failed+carried) > MaxFailedShare*float64(*f.Requests+carried)
}

// NearLimit reports whether a figure is within 10% of its limit, where noise could flip the verdict.
func (s SLO) NearLimit(f results.Figures) bool {
	return slices.ContainsFunc(s, func(limit Limit) bool {
		used := limit.Used(f)
		return used != nil && math.Abs(*used-1) <= 0.1
	})
}
