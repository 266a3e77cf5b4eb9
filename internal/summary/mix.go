package summary

import (
	"slices"

	"infercard/internal/results"
)

// ByClass splits a mix's raw rows. Telemetry is the whole server's, so no class has any.
func ByClass(m results.Measurement) (classes []results.Measurement) {
	for _, level := range m.Level.ByClass() {
		level.Stopped = m.Level.Stopped
		class := results.Measurement{Level: level}
		for request := range m.Requests.All {
			if request.Class == level.Profile {
				class.Requests.Add(request)
			}
		}
		isOfOtherClass := func(gap results.Gap) bool { return gap.Class != level.Profile }
		class.Gaps = slices.DeleteFunc(slices.Clone(m.Gaps), isOfOtherClass)
		classes = append(classes, class)
	}
	return classes
}

// measureClasses gives each class its figures, and mends those of the whole that unlike requests would distort.
func measureClasses(whole *results.Figures, m results.Measurement) {
	whole.Classes = slices.Clone(m.Level.Classes)
	var classes []results.Level
	for i, class := range ByClass(m) {
		class.Level.Stopped = whole.Stopped
		whole.Classes[i].Figures = Level(class)
		classes = append(classes, results.Level{Figures: whole.Classes[i].Figures})
	}
	ofEach := func(figure string) []float64 { return Values(classes, results.ColumnNamed[results.Figures](figure)) }
	whole.LatencyClimb = combined(ofEach("latency_climb"), slices.Max)
	whole.MixDrift = combined(ofEach("mix_drift"), slices.Max)
	whole.WorkingSet = combined(ofEach("working_set_tokens"), sum)
	if served := ofEach("request_s"); len(served) == len(classes) {
		whole.RequestS = combined(served, sum)
	}
}

func combined(values []float64, combine func([]float64) float64) *float64 {
	if len(values) == 0 {
		return nil
	}
	return new(combine(values))
}

// RepeatsByClass gives, for each class of a mix, its part of each of a load's repeats.
func RepeatsByClass(repeats []results.Level) [][]results.Level {
	var all []results.Level
	for _, repeat := range repeats {
		all = append(all, repeat.ByClass()...)
	}
	return results.GroupBy(all, func(class results.Level) string { return class.Profile })
}

// mergeClasses takes the classes of the first repeat.
func mergeClasses(repeats []results.Level) []results.Class {
	merged := results.Figures{Classes: slices.Clone(repeats[0].Classes)}
	for _, ofClass := range RepeatsByClass(repeats) {
		*merged.OfClass(ofClass[0].Profile) = Merge(ofClass).Figures
	}
	return merged.Classes
}
