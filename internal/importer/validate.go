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

// version is text such as "lm-eval 0.4.9.1", whose number would pass for an address.
var version = regexp.MustCompile(`^([A-Za-z][\w -]* )?\d(\.\d+)+[\w.+-]*$`)

// clean makes a row's text fit to publish, and refuses figures that cannot be.
func clean[Row any](row *Row, redactor redact.Redactor) error {
	for _, column := range results.Columns[Row]() {
		if number := column.Number(row); number != nil && column.Name != "seed" && column.Name != "salt" {
			if *number < 0 || math.IsInf(*number, 0) || math.IsNaN(*number) {
				return fmt.Errorf("%s is %g, and must be a number from 0 up", column.Name, *number)
			} else if column.Unit == "share" && *number > 1 && column.Name != "latency_climb" {
				return fmt.Errorf("%s is %g, and must be a share from 0 to 1; write 0.632 or 63.2%%", column.Name, *number)
			}
		}
		text, _ := column.Value(row).(string)
		public := redactor.Text(text)
		switch column.Name {
		case "model", "dataset":
			public = redactor.Text(engine.PublicName(text))
		case "tool", "engine_version", "cuda":
			if version.MatchString(text) && !redactor.HoldsKey(text) {
				continue
			}
		}
		if public != text {
			if err := errors.Join(column.Set(row, nil), column.Set(row, public)); err != nil {
				return fmt.Errorf("%s: %w", column.Name, err)
			}
		}
	}
	return nil
}

func checkRun(run results.Run) error {
	if _, err := slo.Parse(run.SLO); run.SLO != "" && err != nil {
		return fmt.Errorf("slo: %w", err)
	}
	if run.Source == results.Simulated {
		return errors.New("its source is simulated, which an import would hide; copy the run's folder instead")
	}
	if cmp.Or(run.Status, results.Complete) != results.Complete {
		return fmt.Errorf("status is %q; only a complete run can be imported", run.Status)
	}
	return nil
}

func checkLevel(l *results.Level) error {
	dropUnmeasured(l)
	switch {
	case (l.Users == nil) == (l.Rate == nil), results.OrZero(l.Users) == 0 && results.OrZero(l.Rate) == 0:
		return errors.New("a level needs either users or a rate, above 0")
	case !slices.Contains([]string{"", results.Steady, results.Burst}, l.Start):
		return fmt.Errorf("start is %q; write steady or burst", l.Start)
	case l.Requests != nil && results.OrZero(l.Failed) > *l.Requests:
		return fmt.Errorf("%d of %d requests failed; requests counts the failed ones too", *l.Failed, *l.Requests)
	}
	return nil
}

// dropUnmeasured makes null of the zeros that the tools write for what they could not time.
func dropUnmeasured(l *results.Level) {
	for _, delay := range []*results.Latency{&l.TTFT, &l.ITL, &l.TPOT, &l.E2E} {
		if max(results.OrZero(delay.P50), results.OrZero(delay.P90), results.OrZero(delay.P95), results.OrZero(delay.P99), results.OrZero(delay.Mean)) == 0 {
			*delay = results.Latency{}
		}
	}
	if l.IsEmbedding() || l.Endpoint == "rerank" {
		l.TTFT, l.ITL, l.TPOT, l.OutputTokS, l.OutputTokensMean = results.Latency{}, results.Latency{}, results.Latency{}, nil, nil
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
