// Package plan reads infercard.toml, reports all of its mistakes at once, and
// expands it into model and hardware pairs.
package plan

import (
	"slices"
	"time"

	"infercard/evals"
	"infercard/internal/engine"
	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/workload"
)

// A Plan is a file's pairs, and what it says of the site.
type Plan struct {
	// Path is empty for the plan that flags alone make.
	Path  string
	Pairs []Pair
	Site  Site
	// Results is the folder of runs, or empty for the default.
	Results string

	slo      slo.SLO
	hardware map[string]Hardware
}

// A Pair is one model on one piece of hardware, with all that is to be measured on it.
type Pair struct {
	Name     string
	Hardware Hardware
	Server   engine.Spec
	// Dir is where a launched server runs, and what the plan's paths are relative to.
	Dir string
	// URL is set for a server that is already running.
	URL    string
	KeyEnv string
	// Metrics and DCGM are the addresses of the server's metrics page, if it is apart, and of its GPUs' exporter.
	Metrics, DCGM string
	// AfterSave is a command to run whenever work is stored.
	AfterSave []string
	Slurm     Slurm
	// Skip is the reason why the pair is not run.
	Skip    string
	Publish bool

	Profiles     []Profile
	SLO          slo.SLO
	Timeout      time.Duration
	ReadyTimeout time.Duration
	Seed         int
	// KVTokens stands in where the server does not report its cache.
	KVTokens int

	Tasks       []*evals.Task
	Sampling    evals.Sampling
	Limit       int
	Concurrency int
	Datasets    string
}

// HasWork reports whether there is anything to measure on the pair.
func (p Pair) HasWork() bool { return p.Skip == "" && len(p.Profiles)+len(p.Tasks) > 0 }

// Hardware is a plan's hardware entry. Zero values are not stated.
type Hardware struct {
	Name, GPU, Machine string
	GPUs               int
	// Devices names the server's GPUs by index, where they cannot be found out.
	Devices   []int
	Price     *float64
	PriceDate string
	Spot      *bool
}

// A Profile is a profile, and the levels at which to measure it.
type Profile struct {
	workload.Shape
	// Users is empty for the automatic ladder.
	Users []int
	// Arrivals is closed, or else Rates stands in for Users.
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

// Limits is the SLO that the profile is searched under.
func (l Profile) Limits() slo.SLO {
	if l.SLO == nil {
		return slo.Default().For(l.Endpoint)
	}
	return l.SLO.For(l.Endpoint)
}

// Batches lists the batch sizes to measure. Where none applies, that is one 0.
func (l Profile) Batches() []int {
	switch {
	case l.Endpoint != results.Embeddings:
		return []int{0}
	case len(l.Batch) == 0:
		return []int{1}
	}
	return slices.Sorted(slices.Values(l.Batch))
}

// Given lists the loads that were asked for, users or rates, lightest first.
func (l Profile) Given() []float64 {
	loads := slices.Clone(l.Rates)
	for _, users := range l.Users {
		loads = append(loads, float64(users))
	}
	slices.Sort(loads)
	return loads
}

// Note describes the load for storing. It keeps only the overrides that its start uses.
func (l Profile) Note() results.ProfileNote {
	note := results.ProfileNote{Name: l.Name, Protocol: l.Protocol(), SLO: l.Limits().String(), Status: results.Unfinished}
	note.Protocol.Arrivals, note.Protocol.Start = l.Arrivals, l.Start
	seconds := func(d *time.Duration) *float64 {
		if d == nil {
			return nil
		}
		return new(d.Seconds())
	}
	if l.Start == results.Steady {
		note.Window = results.Window{WarmupS: seconds(l.Warmup), DurationS: seconds(l.Duration)}
	} else if l.Requests > 0 {
		note.Window.BurstRequests = new(l.Requests)
	}
	return note
}
