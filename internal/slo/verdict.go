package slo

import (
	"math"
	"slices"
	"strings"

	"infercard/internal/results"
)

const (
	// EnoughRequests is the fewest whose slowest bounds the true p99 with 95% confidence.
	EnoughRequests = 299
	// minServedShare is the share of an open loop's arrivals that must be completed for it to keep up.
	minServedShare = 0.95
	// nearLimitShare is how far from its limit a figure may be for noise to flip the verdict.
	nearLimitShare = 0.1
)

// Verdicts on a level. The third, Unknown, is stored as null.
const (
	Pass    = "pass"
	Fail    = "fail"
	Unknown = ""
)

// These stand among the broken limits when too many requests failed, and when an open loop fell behind.
const (
	Errors = "failed"
	Behind = "request_s"
)

// A Reading is a latency figure beside its limit. Cards and leaderboards both judge these.
type Reading struct {
	// Figure is the limit's name, such as ttft_p99.
	Figure string
	// MS is nil where the figure was not measured.
	MS      *float64
	LimitMS float64
	// AtLeast marks a lower bound, which can break a limit and never keeps one.
	AtLeast bool
}

func (r Reading) isMissing() bool { return r.MS == nil || r.AtLeast }

func (r Reading) isOverLimit() bool { return r.MS != nil && *r.MS > r.LimitMS }

func (r Reading) isTailOverHalfLimit() bool {
	isTail := !strings.HasSuffix(r.Figure, "_p50")
	return isTail && !r.isMissing() && *r.MS > r.LimitMS/2
}

// Readings sets each of the limits beside a level's figure.
func (s SLO) Readings(f results.Figures) []Reading {
	stopped := f.Stopped != ""
	readings := make([]Reading, len(s))
	for i, limit := range s {
		readings[i] = Reading{Figure: limit.Figure, MS: limit.Value(f), LimitMS: limit.Millis(), AtLeast: stopped}
	}
	return readings
}

// VerdictOf judges a level. A missing figure leaves the verdict unknown, unless the level fails anyway.
func VerdictOf(readings []Reading, failsAnySLO bool) string {
	switch {
	case failsAnySLO || slices.ContainsFunc(readings, Reading.isOverLimit):
		return Fail
	case slices.ContainsFunc(readings, Reading.isMissing):
		return Unknown
	}
	return Pass
}

// FewSamples reports whether a verdict rests on a tail figure that too few requests stand behind.
// It is false where their number is not known.
func FewSamples(readings []Reading, requests *int) bool {
	if requests == nil || *requests >= EnoughRequests {
		return false
	}
	return slices.ContainsFunc(readings, Reading.isTailOverHalfLimit)
}

// Judge returns a level's verdict, and the columns whose limits are broken.
func (s SLO) Judge(f results.Figures) (verdict string, broken []string) {
	readings := s.Readings(f)
	for i, reading := range readings {
		if reading.isOverLimit() {
			broken = append(broken, s[i].Column(f).Name)
		}
	}
	if TooManyFailed(f) {
		broken = append(broken, Errors)
	}
	if FellBehind(f) {
		broken = append(broken, Behind)
	}
	return VerdictOf(readings, FailsAnySLO(f)), broken
}

// FailsAnySLO reports whether a level fails whatever the limits are.
func FailsAnySLO(f results.Figures) bool { return TooManyFailed(f) || FellBehind(f) }

// FellBehind reports whether completions trailed arrivals by over 5% while the backlog kept growing.
func FellBehind(f results.Figures) bool {
	if f.ArrivalS == nil || f.RequestS == nil || f.BacklogGrowth == nil || f.Stopped != "" {
		return false
	}
	arrived := *f.ArrivalS
	return *f.RequestS < minServedShare*arrived && *f.BacklogGrowth > 0
}

// NearLimit reports whether a figure is within 10% of its limit, where noise could flip the verdict.
func (s SLO) NearLimit(f results.Figures) bool {
	return slices.ContainsFunc(s, func(limit Limit) bool {
		used := limit.Used(f)
		return used != nil && math.Abs(*used-1) <= nearLimitShare
	})
}
