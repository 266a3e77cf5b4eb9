// Package collect runs the pairs of a plan, and stores what it measures.
package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"infercard/collect/internal/gpu"
	"infercard/collect/internal/process"
	"infercard/evals"
	"infercard/internal/hub"
	"infercard/internal/llm"
	"infercard/internal/plan"
	"infercard/internal/redact"
)

// Options is what collect needs besides the pairs.
type Options struct {
	Results string
	// Fresh starts new runs, where existing ones could be continued.
	Fresh bool
	// Smoke sends one request of each kind to each pair, and stores nothing.
	Smoke bool
	// PlanPath is empty where there is no plan.
	PlanPath string
	// Tool is this program's name and version.
	Tool string
	// Cache is the folder for datasets and for the records of launched servers.
	Cache    string
	Getenv   func(string) string
	Progress Progress
	// Dial is nil outside tests.
	Dial llm.DialFunc
}

// An Outcome is how one pair ended.
type Outcome struct {
	Pair plan.Pair
	// Dir is the run's folder, or empty if nothing was stored.
	Dir string
	Err error
}

// A collector holds what the pairs of one collect share.
type collector struct {
	Options
	hub      hub.Hub
	machine  *gpu.Machine
	noGPU    error // why machine is nil
	stateDir string
	// digests are of the pairs as planned, before their revisions were pinned.
	digests map[string]string
	exams   map[examKey]*evals.QuestionSet
}

func newCollector(options Options) *collector {
	c := &collector{Options: options, hub: hub.FromEnv(options.Getenv, options.Cache), exams: map[examKey]*evals.QuestionSet{}, digests: map[string]string{}}
	host, _ := os.Hostname() // machines of a cluster share a home folder, but not their processes
	c.stateDir = filepath.Join(c.Cache, "servers", cmp.Or(host, "localhost"))
	return c
}

// Run checks every pair, then measures each in turn and tells ended of it. One
// pair's failure does not stop the rest: the error is only for what stops all.
func Run(ctx context.Context, pairs []plan.Pair, options Options, ended func(Outcome)) error {
	c := newCollector(options)
	c.machine, c.noGPU = gpu.Open(c.Getenv)
	defer c.machine.Close()
	if stopped, err := process.StopOrphans(c.stateDir); err != nil {
		return err
	} else if stopped > 0 {
		c.Progress.Line("Stopped %d server(s) that a killed collect left behind", stopped)
	}
	pairs, err := c.preflight(ctx, pairs)
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	for i, pair := range pairs {
		if c.Smoke && pair.Name != "" {
			c.Progress.Line("Pair %d of %d: %s", i+1, len(pairs), pair.Name)
		} else if len(pairs) > 1 {
			c.Progress.Line("Pair %d of %d: %s, %s", i+1, len(pairs), pair.Name, roughTime(Estimate(pair)))
		}
		dir, err := c.measurePair(ctx, pair)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			err = hiddenKeys{err, c.redactor(pair)}
		}
		ended(Outcome{pair, dir, err})
	}
	return nil
}

func (c *collector) measurePair(ctx context.Context, pair plan.Pair) (dir string, err error) {
	if pair.Name != "" {
		// Two of one pair would load one GPU twice, and spoil each other's figures.
		folder, _ := filepath.Abs(c.Results)
		release, err := process.Lock(c.stateDir, folder+"\x00"+pair.Name)
		if errors.Is(err, process.ErrBusy) {
			return "", errors.New("another collect is running this pair; wait for it to end, or stop it")
		} else if err != nil {
			return "", err
		}
		defer release()
	}
	server, err := c.connect(ctx, pair)
	if err != nil {
		return "", err
	}
	defer server.disconnect()
	if c.Smoke {
		return "", server.smoke(ctx)
	}
	store, err := c.openRun(server)
	if err != nil {
		return "", err
	}
	s := &session{server: server, store: store}
	return s.close(ctx, s.measure(ctx))
}

func (c *collector) key(pair plan.Pair) string { return c.Getenv(cmp.Or(pair.KeyEnv, DefaultKeyEnv)) }

func (c *collector) redactor(pair plan.Pair) redact.Redactor {
	return redact.New(pair.URL, c.key(pair))
}

// DefaultKeyEnv holds the server's key unless another variable is named. It is
// not OPENAI_API_KEY, so that a key for OpenAI never goes to a stranger's server.
const DefaultKeyEnv = "INFERCARD_API_KEY"

// hiddenKeys is for errors that quote a server, which may quote the key.
type hiddenKeys struct {
	error
	redactor redact.Redactor
}

func (h hiddenKeys) Error() string { return h.redactor.Keys(h.error.Error()) }
func (h hiddenKeys) Unwrap() error { return h.error }

func prefixed(name string, err error) error {
	if err == nil || name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}
