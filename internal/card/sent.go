package card

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"infercard/internal/results"
)

// IgnoreEOSAdvice is for requests that break off while they ask the model to write past its end.
const IgnoreEOSAdvice = "some models and servers fail when made to write past the end of a reply; " +
	"try ignore_eos = false (--ignore-eos=false)"

// MayFailByIgnoreEOS reports whether a level's requests broke off while they held ignore_eos.
func MayFailByIgnoreEOS(l results.Level) bool {
	for class, failed := range l.Failures {
		if failed > 0 && results.BrokeOff(class) {
			return decodeObject(l.Sent)[results.IgnoreEOS] == true
		}
	}
	return false
}

// sentNotes say where the profile's requests were not the usual ones, or would better not have been.
func (p Profile) sentNotes() (notes []string) {
	add := func(note string) {
		if !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	for _, level := range p.Levels {
		if level.Refused != "" {
			for field := range strings.SplitSeq(level.Refused, ",") {
				add("The server refuses " + results.Remedy(field) + ".")
			}
		}
		if MayFailByIgnoreEOS(level.Level) {
			add("Requests failed in mid-reply: " + IgnoreEOSAdvice + ".")
		}
	}
	return notes
}

// samplingCaveat gives the sampling that was sent, if the plan's would have meant something else.
func (s Score) samplingCaveat() string {
	if s.PlannedSampling == "" {
		return ""
	}
	planned := decodeObject(s.PlannedSampling)
	sent := decodeObject(s.Sampling)
	if fmt.Sprint(sent["temperature"]) == "0" { // top_p then does nothing
		delete(planned, "top_p")
		delete(sent, "top_p")
	}
	if maps.EqualFunc(planned, sent, func(a, b any) bool { return fmt.Sprint(a) == fmt.Sprint(b) }) {
		return ""
	}
	return fmt.Sprintf("the sampling sent was %s, in place of %s", s.Sampling, s.PlannedSampling)
}

// decodeObject keeps numbers as they are written. It is nil for anything but a JSON object.
func decodeObject(text string) map[string]any {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var members map[string]any
	if err := decoder.Decode(&members); err != nil {
		return nil
	}
	return members
}
