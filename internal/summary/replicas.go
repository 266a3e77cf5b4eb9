package summary

import (
	"maps"
	"slices"

	"infercard/internal/results"
)

// splitBy gives the rows of each replica or exporter, in order of number, as if it were the only one.
func splitBy(rows []results.Telemetry, numberOf func(results.Telemetry) *int) (parts [][]results.Telemetry) {
	byNumber := map[int][]results.Telemetry{}
	for _, row := range rows {
		if number := numberOf(row); number != nil {
			row.Replica, row.Exporter = nil, nil
			byNumber[*number] = append(byNumber[*number], row)
		}
	}
	for _, number := range slices.Sorted(maps.Keys(byNumber)) {
		parts = append(parts, byNumber[number])
	}
	return parts
}

func splitByReplica(rows []results.Telemetry) [][]results.Telemetry {
	return splitBy(rows, func(row results.Telemetry) *int { return row.Replica })
}

func splitByExporter(rows []results.Telemetry) [][]results.Telemetry {
	return splitBy(rows, func(row results.Telemetry) *int { return row.Exporter })
}

// tokensOf takes one replica's rows.
func tokensOf(rows []results.Telemetry) (s series) {
	for _, row := range rows {
		if tokens := row.Tokens(); tokens != nil {
			s = append(s, reading{at: row.AtUS, value: *tokens})
		}
	}
	return s
}

// RestartedReplica is the number of the first one whose counters fell, or 0. The others' growth can hide that in a sum.
func RestartedReplica(rows []results.Telemetry) int {
	wasReset := func(own []results.Telemetry) bool { return tokensOf(own).wasReset() }
	return slices.IndexFunc(splitByReplica(rows), wasReset) + 1
}

// withWholeServer adds, for each moment at which replicas were read, a row of them all as one server.
func withWholeServer(rows []results.Telemetry) []results.Telemetry {
	replicas := len(splitByReplica(rows))
	moments := map[int][]results.Telemetry{}
	for _, row := range rows {
		if row.Replica != nil {
			moments[row.AtUS] = append(moments[row.AtUS], row)
		}
	}
	rows = slices.Clip(rows)
	for _, at := range slices.Sorted(maps.Keys(moments)) {
		whole := results.Telemetry{AtUS: at}
		for _, column := range results.Columns[results.ServerGauges]() {
			var values []float64
			for _, row := range moments[at] {
				if value := column.Number(&row.ServerGauges); value != nil {
					values = append(values, *value)
				}
			}
			if len(values) == replicas { // a sum that lacks one would look whole
				_ = column.Set(&whole.ServerGauges, joinGauge(column.Name, values)) // a number always fits
			}
		}
		rows = append(rows, whole)
	}
	return rows
}

func joinGauge(name string, values []float64) float64 {
	switch name {
	case "kv_use", "cache_block_tokens":
		return slices.Max(values)
	case "acceptance_rate", "accepted_length":
		var ofThoseSet mean // it reads 0 until its replica first drafts
		for _, value := range values {
			if value > 0 {
				ofThoseSet.add(value)
			}
		}
		return results.OrZero(ofThoseSet.value())
	}
	return sum(values)
}

func measureReplicas(rows []results.Telemetry, w window) (replicas []results.Replica) {
	allAnswered := map[int]bool{}
	for _, row := range rows {
		if row.Replica == nil && row.Tokens() != nil {
			allAnswered[row.AtUS] = true
		}
	}
	parts := splitByReplica(rows)
	var tokens []float64
	for _, own := range parts {
		shared := slices.DeleteFunc(tokensOf(own), func(r reading) bool { return !allAnswered[r.at] })
		tokens = append(tokens, results.OrNaN(shared.growthSince(w.start)))
	}
	for i, own := range parts {
		var readings results.Readings
		measureEngine(&readings, own, w)
		replicas = append(replicas, results.Replica{
			Number:       i + 1,
			Share:        rounded(results.Finite(tokens[i] / sum(tokens))),
			RunningMean:  rounded(readings.RunningMean),
			WaitingMean:  rounded(readings.WaitingMean),
			KVUseMax:     rounded(readings.KVUseMax),
			CacheHitRate: rounded(readings.CacheHitRate),
		})
	}
	return replicas
}

// mergeReplicas takes each figure's mean, so that the shares still add up to 1.
func mergeReplicas(repeats []results.Level) []results.Replica {
	merged := slices.Clone(repeats[0].ByReplica)
	for i := range merged {
		for _, column := range results.Columns[results.Replica]() {
			var m mean
			for _, repeat := range repeats {
				if i < len(repeat.ByReplica) && column.Number(&repeat.ByReplica[i]) != nil {
					m.add(*column.Number(&repeat.ByReplica[i]))
				}
			}
			if value := rounded(m.value()); value != nil {
				_ = column.Set(&merged[i], *value) // a number always fits a numeric column
			}
		}
	}
	return merged
}

// joinExporters measures each on its own, as they collect at different times. A figure that one lacks is null.
func joinExporters(exporters [][]results.Telemetry, w window) results.Readings {
	var gpus, watts, busyGPUs, memory, throttled float64
	for _, rows := range exporters {
		own := gpuReadings(rows, w)
		count := results.OrNaN(rows[0].GPUs)
		gpus += count
		watts += results.OrNaN(own.Watts)
		busyGPUs += count * results.OrNaN(own.GPUUtilMean)
		memory += results.OrNaN(own.GPUMemoryMiBMax)
		throttled = max(throttled, results.OrNaN(own.ThrottledShare))
	}
	return results.Readings{
		Watts:           results.Finite(watts),
		GPUUtilMean:     results.Finite(busyGPUs / gpus),
		GPUMemoryMiBMax: results.Finite(memory),
		ThrottledShare:  results.Finite(throttled),
	}
}
