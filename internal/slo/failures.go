package slo

import (
	"slices"

	"infercard/internal/results"
)

const (
	// MaxFailedShare is the share of failed requests above which any SLO fails.
	MaxFailedShare = 0.01
	// minServedShare is the share of an open loop's arrivals that must be completed for it to keep up.
	minServedShare = 0.95
	// maxStrayErrors is the most failures that can be bad luck.
	maxStrayErrors = 2
	// mostCleanRepeats ends the measuring again of a level whose requests are too few ever to decide its share.
	mostCleanRepeats = 12
)

// These stand among the broken limits when too many requests failed, and when an open loop fell behind.
const (
	Errors = "failed"
	Behind = "request_s"
)

// FailedOf counts the failures and the requests that a level is judged by.
// They include the warm-up's that failed after the window opened.
func FailedOf(f results.Figures) (failed, requests int) {
	fromWarmup := results.OrZero(f.FailedFromWarmup)
	return results.OrZero(f.Failed) + fromWarmup, results.OrZero(f.Requests) + fromWarmup
}

func failedCount(f results.Figures) int {
	failed, _ := FailedOf(f)
	return failed
}

func isOverShare(count int, f results.Figures) bool {
	if f.Failed == nil || f.Requests == nil {
		return false
	}
	_, requests := FailedOf(f)
	return float64(count) > MaxFailedShare*float64(requests)
}

// TooManyFailed reports whether so many requests failed that the level fails any SLO.
func TooManyFailed(f results.Figures) bool { return LostTooMany(f) && !cannotBeJudged(f) }

// LostTooMany reports whether over 1% of the requests, or of one class's, failed, for whatever reason.
func LostTooMany(f results.Figures) bool {
	return inAnyClass(f, func(f results.Figures) bool { return isOverShare(failedCount(f), f) })
}

// RateLimited reports whether a rate limit refused too many requests. The level then measured that limit.
func RateLimited(f results.Figures) bool {
	return inAnyClass(f, func(f results.Figures) bool { return isOverShare(results.OrZero(f.RateLimited), f) })
}

// FewErrorsAreOverShare reports whether one or two errors, which may be bad luck, are over the allowed share.
func FewErrorsAreOverShare(f results.Figures) bool {
	areMany := func(f results.Figures) bool {
		failed := failedCount(f)
		return failed > maxStrayErrors && isOverShare(failed, f)
	}
	return LostTooMany(f) && !inAnyClass(f, areMany)
}

// WithoutFailures gives the figures as they would be judged if no request had failed.
func WithoutFailures(f results.Figures) results.Figures {
	f.Failed = nil
	f.Classes = slices.Clone(f.Classes)
	for i := range f.Classes {
		f.Classes[i].Failed = nil
	}
	return f
}

// ErrorsUndecided reports whether one or two errors are still over the allowed share after many clean repeats.
func ErrorsUndecided(f results.Figures) bool {
	return FewErrorsAreOverShare(f) && results.OrZero(f.CleanRepeats) >= mostCleanRepeats
}

func cannotBeJudged(f results.Figures) bool { return RateLimited(f) || ErrorsUndecided(f) }

// FailsAnySLO reports whether a level fails whatever the limits are.
func FailsAnySLO(f results.Figures) bool { return TooManyFailed(f) || FellBehind(f) }

// FellBehind reports whether completions trailed arrivals by over 5% while the backlog kept growing.
func FellBehind(f results.Figures) bool { return inAnyClass(f, fellBehind) }

func fellBehind(f results.Figures) bool {
	if f.ArrivalS == nil || f.RequestS == nil || f.BacklogGrowth == nil || f.Stopped != "" {
		return false
	}
	arrived := *f.ArrivalS
	return *f.RequestS < minServedShare*arrived && *f.BacklogGrowth > 0
}
