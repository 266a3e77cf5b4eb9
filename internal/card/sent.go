package card

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"infercard/internal/diagnose"
	"infercard/internal/results"
)

// sentNotes say where the profile's requests were not the usual ones, or would better not have been.
func (p Profile) sentNotes() (notes []string) {
	add := func(note string) {
		if !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	for _, level := range p.Levels {
		if level.Replayed != "" {
			add(level.Replayed)
		}
		for _, class := range level.Level.Classes {
			if class.Replayed != "" {
				add("Of " + class.Name + ": " + class.Replayed)
			}
		}
		if level.Refused != "" {
			for field := range strings.SplitSeq(level.Refused, ",") {
				add("The server refuses " + results.Remedy(field) + ".")
			}
		}
		if diagnose.MayFailByIgnoreEOS(level.Level) {
			add("Requests failed in mid-reply: " + diagnose.IgnoreEOSAdvice + ".")
		}
	}
	return notes
}

// samplingCaveat gives the sampling that was sent, if the plan's would have meant something else.
func (s score) samplingCaveat() string {
	if s.PlannedSampling == "" {
		return ""
	}
	planned := results.DecodeObject(s.PlannedSampling)
	sent := results.DecodeObject(s.Sampling)
	if fmt.Sprint(sent["temperature"]) == "0" { // top_p then does nothing
		delete(planned, "top_p")
		delete(sent, "top_p")
	}
	if maps.EqualFunc(planned, sent, func(a, b any) bool { return fmt.Sprint(a) == fmt.Sprint(b) }) {
		return ""
	}
	return fmt.Sprintf("the sampling sent was %s, in place of %s", s.Sampling, s.PlannedSampling)
}
