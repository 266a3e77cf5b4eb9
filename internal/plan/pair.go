// Package plan reads infercard.toml, reports all of its mistakes at once, and
// expands it into model and hardware pairs.
package plan

import (
	"time"

	"infercard/internal/engine"
	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/task"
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
	// hardwareByKey spares a site parsing each entry's name for each of its runs.
	hardwareByKey map[string][]Hardware
	// These have publish = false in their own table, which hides even the runs that no pair matches any more.
	hiddenModels, hiddenHardware []string
}

// A Pair is one model on one piece of hardware, with all that is to be measured on it.
type Pair struct {
	Name     string
	Hardware Hardware
	Server   engine.Spec
	// Labels are the user's own words for the setup.
	Labels map[string]string
	// Dir is where a launched server runs, and what the plan's paths are relative to.
	Dir string
	// URL is set for a server that is already running.
	URL    string
	KeyEnv string
	// TokenPrice is set for an API, and Budget is then the most USD to spend on it.
	TokenPrice results.TokenPrice
	Budget     float64
	// RenewsBudget is set by collect --fresh, on the first pair of each API.
	RenewsBudget bool
	// Headers are never stored.
	Headers map[string]string
	// Metrics has the address of each replica's metrics page, where that is not the one under URL.
	Metrics []string
	// DCGM has the addresses of the exporters for the server's GPUs.
	DCGM []string
	// AfterSave is a command to run whenever work is stored.
	AfterSave []string
	Slurm     Slurm
	// Skip is the reason why the pair is not run.
	Skip    string
	Publish bool
	// Credit says who measures, and is empty for the site's owner. It is the same for all of a plan's pairs.
	Credit string

	Profiles     []Profile
	SLO          slo.SLO
	Timeout      time.Duration
	ReadyTimeout time.Duration
	Seed         int
	// KVTokens stands in where the server does not report its cache.
	KVTokens int
	// ConversationHeader carries a conversation's id. It is empty for the default.
	ConversationHeader string
	// Body holds the changes to every request, from body and ignore_eos. A field that is nil is left out.
	Body llm.Fields

	Tasks []*task.Task
	// StatedSampling is what the plan says. Each task adds its own defaults.
	StatedSampling task.Sampling
	Samples        int
	Limit          int
	Concurrency    int
	Datasets       string

	Tunings []Tuning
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
