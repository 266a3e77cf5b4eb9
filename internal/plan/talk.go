package plan

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"infercard/internal/results"
	"infercard/internal/workload"
)

// The speeds at which a trace may be replayed.
const (
	slowestSpeed = 0.01
	fastestSpeed = 100_000
)

var headerName = matching(regexp.MustCompile(`^[\w-]+$`), `a header's name, such as "X-Session-ID"`)

// A traceSlice is the part of a trace that window names. It is zero for the whole.
type traceSlice struct{ from, to time.Duration }

func window(value any) (traceSlice, error) {
	bounds, err := listOf(duration(0))(value)
	if err != nil {
		return traceSlice{}, err
	}
	if len(bounds) != 2 || bounds[0] >= bounds[1] {
		return traceSlice{}, errors.New(`needs a start and a later end, such as ["10m", "20m"]`)
	}
	return traceSlice{from: bounds[0], to: bounds[1]}, nil
}

func trace(value any) (*workload.Trace, error) {
	file, err := text(value)
	return &workload.Trace{File: file}, err
}

func speeds(value any) ([]float64, error) {
	list, err := setOf(positive)(value)
	outOfRange := func(speed float64) bool { return speed < slowestSpeed || speed > fastestSpeed }
	if err == nil && slices.ContainsFunc(list, outOfRange) {
		err = fmt.Errorf("takes speeds from %v to %d", slowestSpeed, fastestSpeed)
	}
	return list, err
}

// resolveTalk gives conversations and traces their kind of arrivals, and refuses the settings of other kinds.
func (s *source) resolveTalk(profile *Profile, slice traceSlice, own entry) error {
	for _, key := range []string{"users", "speeds"} {
		if own.has(key) {
			profile.ownLoad = key
		}
	}
	isClosedAndSteady := profile.LoadKind() == results.UsersLoad && profile.Start == results.Steady
	switch {
	case profile.Trace != nil && own.has("rates", "arrivals", "start"):
		return errors.New("has a trace, which says when its requests start; remove rates, arrivals and start")
	case profile.Trace != nil:
		profile.Arrivals = results.Timed // until SuitTrace has seen the file
		profile.Start = results.Steady
		profile.Rates = nil
		profile.Trace.From = slice.from
		profile.Trace.To = slice.to
		return nil
	case own.has("speeds", "window") || s.path == "--url" && s.flags.has("speeds", "window"):
		return errors.New("has speeds or a window, which are for a trace; give trace too")
	case profile.HasConversations() && !isClosedAndSteady:
		return errors.New(`has conversations, which take users and start = "steady"; set those in its own table`)
	case profile.HasConversations():
		profile.Arrivals = results.Paused
	}
	profile.Speeds = nil
	return nil
}
