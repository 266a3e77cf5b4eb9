package predict

import (
	"cmp"
	"slices"
	"strconv"

	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// samplesOf takes the levels whose figures are whole, beyond doubt, and of a workload that the model can serve.
func samplesOf(j judge.Judged) (samples []sample) {
	for _, p := range j.Profiles {
		group := slices.IndexFunc(j.Profiles, func(other judge.Profile) bool { return other.Protocol == p.Protocol })
		for _, level := range p.Levels {
			w, canServe := WorkloadOf(level.Level)
			isWhole := level.Stopped == "" && !level.Failing()
			isSound := isWhole && !level.IsVoid() && !judge.ClientSetsMedians(level.Level)
			if !canServe || !isSound || level.IsMix() || level.Changes != "" {
				continue
			}
			s := sample{Workload: w, group: group, profile: p.Name, load: level.Name(), readings: readingsOf(level)}
			for _, column := range predictedColumns {
				if column.Number(&level.Figures) != nil {
					s.columns = append(s.columns, column.Name)
				}
			}
			if level.BurstRequests == nil {
				s.BurstSize /= float64(level.Repeats)
			}
			if w.Load.Kind.SetsInFlight {
				s.startIsOpen = level.Start == "" && level.DurationS == nil
				s.sizeIsOpen = s.BurstSize == 0 && (s.Burst || s.startIsOpen)
			}
			if j.Run.Source == results.Imported && w.Load.Kind.Open {
				s.Seconds = cutOffWindow(level)
			}
			if s.value(paces) > 0 {
				samples = append(samples, s)
			}
		}
	}
	return samples
}

// cutOffWindow is the window of an imported level, where replies are long enough for its ends to matter.
func cutOffWindow(level judge.Level) float64 {
	seconds := results.OrZero(level.DurationS)
	const fewestReplies = 30
	if seconds > fewestReplies*results.OrZero(cmp.Or(level.E2E.Mean, level.E2E.P50))/1000 {
		return 0
	}
	return seconds
}

func readingsOf(level judge.Level) (readings []reading) {
	for _, gauges := range choices {
		for _, g := range gauges {
			value := results.OrZero(results.ColumnNamed[results.Figures](g.column).Number(&level.Figures))
			if value > 0 && (g.column != "itl_p50_ms" || !slo.GapsMislead(level.Figures)) {
				readings = append(readings, reading{gauge: g, value: value})
				break
			}
		}
	}
	return readings
}

// budgetSettings are the engines' names for the tokens in a step.
var budgetSettings = []string{"max-num-batched-tokens", "chunked-prefill-size", "max_num_tokens", "batch-size"}

// knownOf gives the limits that a run records, and 0 for the others.
func knownOf(run results.Run) Engine {
	known := Engine{
		Slots:    float64(results.OrZero(run.Slots)),
		KVTokens: float64(results.OrZero(run.KVCacheTokens)),
		Reserves: slices.Contains([]string{"trtllm", "sglang", "llama.cpp", "ollama"}, run.Engine),
	}
	settings := run.SettingsMap()
	for _, name := range budgetSettings {
		if tokens, _ := strconv.Atoi(settings[name]); tokens > 0 {
			known.Budget = float64(tokens)
		}
	}
	return known
}
