// Package slo holds latency limits, and says which figure of a level each is set against. It is pure.
package slo

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"infercard/internal/badinput"
	"infercard/internal/results"
)

// A Limit caps one latency figure, such as ttft_p99 or tpot_mean, or that of one class of a mix: chat.ttft_p99.
type Limit struct {
	Figure string
	Max    time.Duration
}

// An SLO is a set of limits that must all hold.
type SLO []Limit

// Default is the SLO of a run that names none.
func Default() SLO {
	return SLO{
		{Figure: "ttft_p99", Max: 2 * time.Second},
		{Figure: "itl_p50", Max: 50 * time.Millisecond},
	}
}

// For returns the limits that apply to an endpoint. An embedding has only an
// end-to-end time, and its own default where s has no limit on that.
func (s SLO) For(endpoint string) SLO {
	if endpoint != results.Embeddings {
		return s
	}
	var endToEnd SLO
	for _, limit := range s {
		if strings.HasPrefix(limit.Figure, "e2e_") {
			endToEnd = append(endToEnd, limit)
		}
	}
	if len(endToEnd) == 0 {
		return SLO{{Figure: "e2e_p99", Max: 500 * time.Millisecond}}
	}
	return endToEnd
}

// Adjustable lists the figures that a reader of the site can put a limit on: the usual ones, and the SLO's own.
func (s SLO) Adjustable(endpoint string) []string {
	usual := []string{"ttft_p99", "ttft_mean", "itl_p50", "itl_mean", "tpot_p99", "tpot_mean", "e2e_p99", "e2e_mean"}
	if endpoint == results.Embeddings {
		usual = []string{"e2e_p50", "e2e_p99", "e2e_mean"}
	}
	own := s.Milliseconds()
	adjustable := slices.DeleteFunc(slices.Clone(figures), func(figure string) bool {
		return own[figure] == 0 && !slices.Contains(usual, figure)
	})
	for _, limit := range s.ofClasses() {
		if !slices.Contains(adjustable, limit.Figure) {
			adjustable = append(adjustable, limit.Figure)
		}
	}
	return adjustable
}

// Figures lists what a limit can cap, in the order in which limits are shown.
func Figures() []string { return slices.Clip(figures) }

var figures = listFigures()

func listFigures() (names []string) {
	for _, delay := range []string{"ttft", "itl", "tpot", "e2e"} {
		for _, rank := range []string{"p50", "p90", "p95", "p99", "mean"} {
			names = append(names, delay+"_"+rank)
		}
	}
	return names
}

// Parse reads limits written as "ttft_p99=2s,itl_p50=50ms", and reports every mistake.
func Parse(text string) (SLO, error) {
	var limits SLO
	var mistakes []error
	for part := range strings.SplitSeq(text, ",") {
		limit, err := parseLimit(part)
		isRepeated := slices.ContainsFunc(limits, func(l Limit) bool { return l.Figure == limit.Figure })
		if err != nil {
			mistakes = append(mistakes, err)
		} else if isRepeated {
			mistakes = append(mistakes, fmt.Errorf("%s is given twice; keep one", limit.Figure))
		}
		limits = append(limits, limit)
	}
	slices.SortFunc(limits, func(a, b Limit) int {
		byFigure := slices.Index(figures, a.bareFigure()) - slices.Index(figures, b.bareFigure())
		return cmp.Or(strings.Compare(a.Class(), b.Class()), byFigure)
	})
	return limits, errors.Join(mistakes...)
}

// parseLimit returns as much as it could read, even with an error.
func parseLimit(text string) (Limit, error) {
	name, value, _ := strings.Cut(strings.ReplaceAll(text, " ", ""), "=")
	class, figure := results.SplitClass(name)
	figure = strings.ToLower(figure)
	value = strings.ToLower(value)
	duration, err := time.ParseDuration(value)
	limit := Limit{Figure: results.InClass(class, figure), Max: duration}
	if class != "" && !results.ClassName.MatchString(class) {
		return limit, fmt.Errorf("unknown limit %q; %s", name, badinput.Suggest(name, Figures()))
	}
	if !slices.Contains(Figures(), figure) {
		return limit, fmt.Errorf("unknown limit %q; %s", figure, badinput.Suggest(figure, Figures()))
	}
	if err != nil || duration <= 0 {
		return limit, fmt.Errorf(`%s is %q; give a time with its unit, such as "2s" or "50ms"`, figure, value)
	}
	return limit, nil
}

// String is the form that Parse reads.
func (s SLO) String() string {
	parts := make([]string, len(s))
	for i, limit := range s {
		parts[i] = limit.Figure + "=" + limit.Max.String()
	}
	return strings.Join(parts, ",")
}

// Millis is the limit in the unit of the figures.
func (l Limit) Millis() float64 { return float64(l.Max) / float64(time.Millisecond) }

// Column is the figure that the limit is judged on: TPOT stands in where gaps are not those of tokens.
func (l Limit) Column(f results.Figures) results.Column {
	if l.Class() != "" {
		f = *f.OfClass(l.Class())
	}
	figure := l.bareFigure()
	if GapsMislead(f) {
		figure = strings.Replace(figure, "itl_", "tpot_", 1)
	}
	return results.ColumnNamed[results.Figures](results.InClass(l.Class(), figure+"_ms"))
}

// Value is the figure that the limit is judged on, or nil.
func (l Limit) Value(f results.Figures) *float64 {
	if ms, known := Latencies(f)[l.Figure]; known {
		return &ms
	}
	return nil
}

// Latencies gives, by a limit's name, the milliseconds that it is judged on. It leaves out those that are missing,
// and all where the level cannot be judged. Of a level that was stopped they are only lower bounds.
func Latencies(f results.Figures) map[string]float64 {
	if cannotBeJudged(f) {
		return map[string]float64{}
	}
	if f.Stopped != "" {
		return floorsOfStopped(f)
	}
	gaps := f.ITL
	if GapsMislead(f) {
		gaps = f.TPOT
	}
	latencies := make(map[string]float64, len(figures))
	for d, delay := range []results.Latency{f.TTFT, gaps, f.TPOT, f.E2E} {
		ranks := []*float64{delay.P50, delay.P90, delay.P95, delay.P99, delay.Mean}
		for r, ms := range ranks {
			if ms != nil {
				latencies[figures[d*len(ranks)+r]] = *ms
			}
		}
	}
	for _, class := range f.Classes {
		for figure, ms := range Latencies(class.Figures) {
			latencies[results.InClass(class.Name, figure)] = ms
		}
	}
	return latencies
}

// Milliseconds gives each limit by its figure.
func (s SLO) Milliseconds() map[string]float64 {
	byFigure := map[string]float64{}
	for _, limit := range s {
		byFigure[limit.Figure] = limit.Millis()
	}
	return byFigure
}

// Used is the figure as a multiple of its limit, or nil where it is missing.
func (l Limit) Used(f results.Figures) *float64 {
	value := l.Value(f)
	if value == nil {
		return nil
	}
	return new(*value / l.Millis())
}
