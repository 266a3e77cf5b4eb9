package importer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"

	"infercard/internal/engine"
	"infercard/internal/redact"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// versionText is text such as "lm-eval 0.4.9.1", whose number would pass for an address.
var versionText = regexp.MustCompile(`^([A-Za-z][\w -]* )?\d(\.\d+)+[\w.+-]*$`)

// clean makes a row's text fit to publish, and refuses figures that cannot be.
func clean[Row any](row *Row, redactor redact.Redactor) error {
	for _, column := range results.Columns[Row]() {
		if err := checkNumber(column, column.Number(row)); err != nil {
			return err
		}
		text, _ := column.Value(row).(string)
		public := publicText(column, text, redactor)
		if public == text {
			continue
		}
		// A column that holds JSON would merge the new value into the old one, so it is emptied first.
		_ = column.Set(row, nil) // null fits every column
		if err := column.Set(row, public); err != nil {
			return fmt.Errorf("%s: %w", column.Name, err)
		}
	}
	return nil
}

func checkNumber(column results.Column, cell *float64) error {
	mayBeAnyNumber := column.Name == "seed" || column.Name == "salt"
	if cell == nil || mayBeAnyNumber {
		return nil
	}
	number := *cell
	if number < 0 || math.IsInf(number, 0) || math.IsNaN(number) {
		return fmt.Errorf("%s is %g, and must be a number from 0 up", column.Name, number)
	}
	atMostOne := column.Unit == "share" && column.Name != "latency_climb"
	if atMostOne && number > 1 {
		return fmt.Errorf("%s is %g, and must be a share from 0 to 1; write 0.632 or 63.2%%", column.Name, number)
	}
	return nil
}

func publicText(column results.Column, text string, redactor redact.Redactor) string {
	switch column.Name {
	case "model", "dataset":
		return redactor.Text(engine.PublicName(text))
	case "launch_command":
		return redactor.Command(wordsOf(text))
	case "settings":
		return redactor.Text(publicSettings(text, redactor))
	case "tool", "engine_version", "cuda":
		if versionText.MatchString(text) && !redactor.HoldsKey(text) {
			return text
		}
	}
	return redactor.Text(text)
}

func checkRun(run results.Run) error {
	if run.SLO != "" {
		if _, err := slo.Parse(run.SLO); err != nil {
			return fmt.Errorf("slo: %w", err)
		}
	}
	if run.Source == results.Simulated {
		return errors.New("its source is simulated, which an import would hide; copy the run's folder instead")
	}
	if run.Status != "" && run.Status != results.Complete {
		return fmt.Errorf("status is %q; only a complete run can be imported", run.Status)
	}
	return nil
}

func checkLevel(l results.Level) error {
	onlyUsers := results.OrZero(l.Users) != 0 && l.Rate == nil
	onlyRate := results.OrZero(l.Rate) != 0 && l.Users == nil
	switch {
	case !onlyUsers && !onlyRate:
		return errors.New("a level needs either users or a rate, above 0")
	case l.Start != "" && l.Start != results.Steady && l.Start != results.Burst:
		return fmt.Errorf("start is %q; write steady or burst", l.Start)
	case l.Requests != nil && results.OrZero(l.Failed) > *l.Requests:
		return fmt.Errorf("%d of %d requests failed; requests counts the failed ones too", *l.Failed, *l.Requests)
	}
	return nil
}

// checkPercentiles refuses stated figures that no measurement can give, as when columns or units are mixed up.
func checkPercentiles(levels ...results.Level) error {
	for _, l := range levels {
		err := cmp.Or(
			checkRising("ttft", l.TTFT),
			checkRising("itl", l.ITL),
			checkRising("tpot", l.TPOT),
			checkRising("e2e", l.E2E),
		)
		if err != nil {
			return err
		}
	}
	return nil
}

func checkRising(metric string, latency results.Latency) error {
	const rounding = 1e-6 // of the tools' own arithmetic
	names := []string{"p50", "p90", "p95", "p99"}
	var lower float64
	var lowerName string
	for i, figure := range []*float64{latency.P50, latency.P90, latency.P95, latency.P99} {
		if figure == nil {
			continue
		}
		name := metric + "_" + names[i] + "_ms"
		if lowerName != "" && lower > *figure+rounding {
			const message = "%s is %g, above %s of %g, which cannot be; check their order, units and decimal marks"
			return fmt.Errorf(message, lowerName, lower, name, *figure)
		}
		lower = *figure
		lowerName = name
	}
	return nil
}

// limitUsers lowers a level's users to the requests that it had: a tool's concurrency is only a ceiling.
// Requests that never ended are not among those counted, but show in the number in flight.
func (r *reader) limitUsers(place string, l *results.Level) {
	requests := results.OrZero(l.Requests)
	most := max(float64(requests), math.Ceil(results.OrZero(l.InFlightMean)))
	if l.Users == nil || requests == 0 || float64(*l.Users) <= most {
		return
	}
	const note = "%s: %d users were allowed, but it shows only %.0f requests, so it counts as that many users"
	r.note(note, place, *l.Users, most)
	l.Users = new(int(most))
}

// dropUnmeasured makes null of the zeros that the tools write for what they could not time.
func dropUnmeasured(l *results.Level) {
	isMeasured := func(figure *float64) bool { return results.OrZero(figure) != 0 }
	for _, latency := range []*results.Latency{&l.TTFT, &l.ITL, &l.TPOT, &l.E2E} {
		figures := []*float64{latency.P50, latency.P90, latency.P95, latency.P99, latency.Mean}
		if !slices.ContainsFunc(figures, isMeasured) {
			*latency = results.Latency{}
		}
	}
	writesNoTokens := l.IsEmbedding() || l.Endpoint == rerank
	if writesNoTokens {
		l.TTFT = results.Latency{}
		l.ITL = results.Latency{}
		l.TPOT = results.Latency{}
		l.OutputTokS = nil
		l.OutputTokensMean = nil
	}
}

func checkScore(s results.Score) error {
	switch {
	case s.Task == "" || s.Score == nil:
		return errors.New("a score needs a task and a score")
	case s.NTotal != nil && results.OrZero(s.N) > *s.NTotal:
		return fmt.Errorf("n is %d, above the task's n_total of %d", *s.N, *s.NTotal)
	}
	return nil
}

// noteUnknownFailures names the first result that does not count its failures.
func (r *reader) noteUnknownFailures(parts []part) {
	for _, p := range parts {
		if slices.ContainsFunc(p.levels, func(l results.Level) bool { return l.Failed == nil }) {
			note := "%s: does not say how many requests failed, so that is null"
			if p.run.Tool == sglangTool {
				note += "; SGLang saves it with --output-details"
			}
			r.note(note, p.place)
			return
		}
	}
}
