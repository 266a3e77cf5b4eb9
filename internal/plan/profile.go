package plan

import (
	"slices"
	"time"

	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/workload"
)

// A Profile is a shape of request, and the loads at which to measure it.
type Profile struct {
	workload.Shape
	// Users is empty for the automatic ladder.
	Users []int
	// Arrivals is closed for a profile with Users. Any other kind has Rates instead.
	Arrivals    string
	Rates       []float64
	MaxInFlight int
	// Batch lists the sizes of embedding request.
	Batch            []int
	Search           bool
	Start            string
	Warmup, Duration *time.Duration
	// Requests is the size of a burst, or 0 for the automatic one.
	Requests int
	// SLO is nil where the plan states none.
	SLO slo.SLO
}

// IsOpen reports whether the profile is measured at set rates, and not at numbers of users.
func (p Profile) IsOpen() bool { return p.Arrivals != results.Closed }

// Limits is the SLO that the profile is searched under.
func (p Profile) Limits() slo.SLO {
	if p.SLO == nil {
		return slo.Default().For(p.Endpoint)
	}
	return p.SLO.For(p.Endpoint)
}

// Batches lists the batch sizes to measure. Where none applies, that is one 0.
func (p Profile) Batches() []int {
	switch {
	case p.Endpoint != results.Embeddings:
		return []int{0}
	case len(p.Batch) == 0:
		return []int{1}
	}
	return slices.Sorted(slices.Values(p.Batch))
}

// Given lists the loads that were asked for, users or rates, lightest first.
func (p Profile) Given() []float64 {
	loads := slices.Clone(p.Rates)
	for _, users := range p.Users {
		loads = append(loads, float64(users))
	}
	slices.Sort(loads)
	return loads
}

// Note describes the profile for storing. It keeps only the overrides that its kind of start uses.
func (p Profile) Note() results.ProfileNote {
	note := results.ProfileNote{
		Name:     p.Name,
		Protocol: p.Protocol(),
		SLO:      p.Limits().String(),
		Status:   results.Unfinished,
	}
	note.Protocol.Arrivals = p.Arrivals
	note.Protocol.Start = p.Start
	if p.Start == results.Steady {
		note.Window = results.Window{WarmupS: seconds(p.Warmup), DurationS: seconds(p.Duration)}
	} else if p.Requests > 0 {
		note.Window.BurstRequests = new(p.Requests)
	}
	return note
}

func seconds(d *time.Duration) *float64 {
	if d == nil {
		return nil
	}
	return new(d.Seconds())
}
