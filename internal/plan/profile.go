package plan

import (
	"fmt"
	"slices"
	"time"

	"infercard/internal/badinput"
	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/workload"
)

// A Profile is a shape of request, and the loads at which to measure it.
type Profile struct {
	workload.Shape
	Changes Changes
	// Mix, if set, has the profiles that are sent together. The shape then has only a name and an endpoint.
	Mix []Class
	// Users is empty for a search.
	Users []int
	// Arrivals is closed or paused for a profile with Users, and timed for one with Speeds. Any other has Rates.
	Arrivals    string
	Rates       []float64
	Speeds      []float64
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

	// Calibrates is set on the profile that picks its own lengths and loads, and on each of its parts.
	Calibrates bool
	// Thorough searches more finely, and ends no level early.
	Thorough bool
	// Repeats is how often each level is measured, at least.
	Repeats int

	// statedSearch is nil where the plan leaves Search to the loads.
	statedSearch *bool
	// ownLoad is the key for loads in the profile's own table, as opposed to one that it inherits.
	ownLoad string
}

// LoadKind is what the profile's loads count.
func (p Profile) LoadKind() results.LoadKind { return results.LoadKindOf(p.Arrivals) }

// HasSetLength reports whether the plan says how long each level is.
func (p Profile) HasSetLength() bool {
	return p.Start == results.Burst || p.Duration != nil && p.LoadKind() != results.SpeedLoad
}

// SuitTrace keeps the loads of the kind that the profile's trace, once it is loaded, turns out to take.
func (p *Profile) SuitTrace() error {
	problem := ""
	if p.Trace.IsTimed() {
		p.Users = nil
		if p.Arrivals == results.Paused {
			problem = "has the times of its requests, so it cannot be a class of a mix"
		}
		if p.ownLoad == results.PeopleLoad.Key || p.Talk.Pause > 0 {
			problem = "has the times of its requests, so it takes speeds, and no users or pause"
		}
		if results.OrZero(p.Warmup) >= p.Trace.Span() {
			problem = fmt.Sprintf("lasts %v, which leaves nothing after the warmup; shorten that", p.Trace.Span())
		}
	} else {
		p.Arrivals = results.Paused
		p.Speeds = nil
		if p.ownLoad == results.SpeedLoad.Key {
			problem = "holds agents' conversations, so it takes users, and no speeds"
		}
	}
	p.decideSearch()
	if problem != "" {
		return badinput.Errorf("profile %q: %s %s", p.Name, p.Trace.File, problem)
	}
	return nil
}

func (p *Profile) decideSearch() {
	p.Search = len(p.Given()) == 0
	if p.statedSearch != nil {
		p.Search = *p.statedSearch
	}
}

// Limits is the SLO that the profile is searched under. A calibration has none.
func (p Profile) Limits() slo.SLO {
	if p.Calibrates {
		return nil
	}
	if p.Mix != nil {
		return p.limitsOfMix()
	}
	if p.SLO == nil {
		return slo.Default().For(p.Endpoint)
	}
	return p.SLO.For(p.Endpoint)
}

// WithDefaultSLO gives limits to the profile, or to those of its classes, for which the plan states none.
func (p Profile) WithDefaultSLO(limits slo.SLO) Profile {
	if p.SLO == nil {
		p.SLO = limits
	}
	p.Mix = slices.Clone(p.Mix)
	for i, class := range p.Mix {
		p.Mix[i].Profile = class.WithDefaultSLO(limits)
	}
	return p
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

// Given lists the loads that were asked for, users, rates or speeds, lightest first.
func (p Profile) Given() []float64 {
	loads := slices.Concat(p.Rates, p.Speeds)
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
	if p.Mix != nil {
		note.Protocol = p.mixProtocol()
	}
	note.Protocol.Changes = p.Changes.String()
	note.Protocol.Arrivals = p.Arrivals
	note.Protocol.Start = p.Start
	switch {
	case p.Calibrates: // the size of each burst is automatic
		note.Protocol.PromptSource = results.Calibration
	case p.LoadKind() == results.SpeedLoad:
		note.Window.WarmupS = seconds(p.Warmup)
	case p.Start == results.Steady:
		note.Window = results.Window{WarmupS: seconds(p.Warmup), DurationS: seconds(p.Duration)}
	case p.Requests > 0:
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
