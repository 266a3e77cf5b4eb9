package predict

import (
	"errors"
	"fmt"
	"slices"

	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
)

const (
	// fewestLevels is the least that a fit is made from.
	fewestLevels = 5
	// worstPaceError is the median error of TPOT, on levels that were left out, above which a fit is not trusted.
	worstPaceError = 0.25
	// leastSlowdown is how much slower a heavy level must be than a light one, to show a server of one's own.
	leastSlowdown = 1.2
)

const (
	calibrate     = "measure `infercard collect --profile calibration` on the same server"
	measureItself = "measure the workload itself, with `infercard collect --profile`"
)

// Fit fits the model to a run's levels. Its error says why the run cannot be trusted to predict, and what to measure.
func Fit(run judge.Judged) (*Model, error) {
	samples := samplesOf(run)
	if err := whyUnfit(run, samples); err != nil {
		return nil, err
	}
	m := newModel(run.Run, samples)
	if missed := m.medianErrors[paces]; missed > worstPaceError {
		const poor = "the model misses its TPOT by %s at the median, so this server works in some other way; %s"
		return nil, fmt.Errorf(poor, figure.Percent(missed), measureItself)
	}
	return m, nil
}

func whyUnfit(run judge.Judged, samples []sample) error {
	switch {
	case run.Run.Retracted != "":
		return errors.New("it is retracted; " + calibrate)
	case run.Run.TokenPrice.IsSet():
		return errors.New("it is of a hosted API, whose speed depends on other customers; " + measureItself)
	case hasSeveralEngines(run):
		const why = "its requests were shared among several replicas, and the model is of one; " +
			"calibrate one replica by itself, or "
		return errors.New(why + measureItself)
	case speculates(run):
		const why = "its server sends several tokens at a time, as in speculative decoding, " +
			"where speed depends on the text; "
		return errors.New(why + measureItself)
	case len(samples) < fewestLevels:
		const few = "a fit needs %d whole levels of text outside any mix, with TPOT and no doubt, and it has %d; %s"
		return fmt.Errorf(few, fewestLevels, len(samples), calibrate)
	case run.Run.Engine == results.GenericEngine && !slowsUnderLoad(samples):
		const why = "no load slowed its server, so that may be a hosted API; if it is your own, "
		return errors.New(why + calibrate + ", and otherwise " + measureItself)
	}
	return nil
}

// hasSeveralEngines also knows a router by its metrics page, which counts only part of the load.
func hasSeveralEngines(run judge.Judged) bool {
	isStated := run.Run.ReplicaCount() > 1 || results.OrZero(run.Run.DP) > 1
	return isStated || shareOfLevels(run, judge.Level.MetricsArePart) > 0.5
}

// speculates goes by the chunks of most levels, where no setting or counter tells,
// as a busy server may pack chunks for other reasons.
func speculates(run judge.Judged) bool {
	drafted := func(l judge.Level) bool { return results.OrZero(l.Speculated) > 0 }
	isPacked := func(l judge.Level) bool { return slo.GapsMislead(l.Figures) }
	return run.Run.IsSetToSpeculate() || shareOfLevels(run, drafted) > 0 || shareOfLevels(run, isPacked) > 0.5
}

func shareOfLevels(run judge.Judged, holds func(judge.Level) bool) float64 {
	var those, all float64
	for _, p := range run.Profiles {
		for _, level := range p.Levels {
			all++
			if holds(level) {
				those++
			}
		}
	}
	return those / max(1, all)
}

func slowsUnderLoad(samples []sample) bool {
	replyTime := func(s sample) float64 { return s.value(waits) + s.value(paces)*s.output.mean }
	return slices.ContainsFunc(samples, func(light sample) bool {
		return slices.ContainsFunc(samples, func(heavy sample) bool {
			isHeavier := heavy.group == light.group && heavy.Load.Amount > light.Load.Amount
			return isHeavier && replyTime(heavy) > leastSlowdown*replyTime(light)
		})
	})
}
