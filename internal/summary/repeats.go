package summary

import (
	"cmp"
	"slices"

	"infercard/internal/results"
)

// ByLoad groups one profile's levels into repeats of one load, lightest first.
// Of each load it keeps only the measurements of the fullest kind.
func ByLoad(levels []results.Level) (groups [][]results.Level) {
	levels = slices.Clone(levels)
	slices.SortStableFunc(levels, func(a, b results.Level) int { return a.Load().Compare(b.Load()) })
	first := 0
	for end := 1; end <= len(levels); end++ {
		if end == len(levels) || levels[end].Load() != levels[first].Load() {
			groups = append(groups, fullest(lastTried(levels[first:end:end])))
			first = end
		}
	}
	return groups
}

// lastTried drops the measurements that a retry has replaced.
func lastTried(repeats []results.Level) []results.Level {
	var last int
	for i := range repeats {
		last = max(last, results.OrZero(repeats[i].Retry))
	}
	if last == 0 {
		return repeats
	}
	isReplaced := func(l results.Level) bool { return results.OrZero(l.Retry) < last }
	return slices.DeleteFunc(slices.Clone(repeats), isReplaced)
}

// fullest keeps the whole repeats or, failing that, the shortened ones, unless the last was stopped.
func fullest(repeats []results.Level) []results.Level {
	isCut := func(l results.Level) bool { return !l.IsWhole() }
	wasStopped := func(l results.Level) bool { return l.Stopped != "" }
	last := len(repeats) - 1
	switch {
	case !slices.ContainsFunc(repeats, isCut):
		return repeats
	case wasStopped(repeats[last]): // it was measured again as the others had not shown enough
		return repeats[last:]
	case slices.ContainsFunc(repeats, results.Level.IsWhole):
		return slices.DeleteFunc(slices.Clone(repeats), isCut)
	}
	return slices.DeleteFunc(slices.Clone(repeats), wasStopped)
}

// Merge makes one level of a load's repeats: the first, with their latencies pooled,
// each other figure's median, and each count's sum.
func Merge(repeats []results.Level) results.Level {
	merged := repeats[0]
	if len(repeats) == 1 {
		return merged
	}
	for _, column := range results.Columns[results.Figures]() {
		values := Values(repeats, column)
		if len(values) == 0 {
			continue
		}
		value := *Median(values)
		if column.Summed {
			value = sum(values)
		}
		_ = column.Set(&merged.Figures, value) // a number always fits a numeric column
	}
	if repeats[len(repeats)-1].MethodVersion >= pooledFrom {
		poolLatencies(&merged.Figures, repeats)
	}
	merged.Undecided = repeats[len(repeats)-1].Undecided
	merged.Classes = mergeClasses(repeats)
	merged.ByReplica = mergeReplicas(repeats)
	merged.Failures = map[string]int{}
	for _, repeat := range repeats {
		merged.FirstError = cmp.Or(merged.FirstError, repeat.FirstError)
		for class, count := range repeat.Failures {
			merged.Failures[class] += count
		}
	}
	return merged
}

// Values lists a figure over the repeats that have it.
func Values(repeats []results.Level, figure results.Column) (values []float64) {
	for i := range repeats {
		if value := figure.Number(&repeats[i].Figures); value != nil {
			values = append(values, *value)
		}
	}
	return values
}
