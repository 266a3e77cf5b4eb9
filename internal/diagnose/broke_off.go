package diagnose

import (
	"infercard/internal/results"
)

// IgnoreEOSAdvice is for requests that break off while they ask the model to write past its end.
const IgnoreEOSAdvice = "some models and servers fail when made to write past the end of a reply; " +
	"try ignore_eos = false (--ignore-eos=false)"

// MayFailByIgnoreEOS reports whether a level's requests broke off while they held ignore_eos.
func MayFailByIgnoreEOS(l results.Level) bool {
	for class, failed := range l.Failures {
		if failed > 0 && results.BrokeOff(class) {
			return results.DecodeObject(l.Sent)[results.IgnoreEOS] == true
		}
	}
	return false
}
