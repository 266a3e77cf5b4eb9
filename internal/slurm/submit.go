package slurm

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// A Campaign is the jobs of a plan's pairs.
type Campaign struct {
	Cluster
	Jobs []Job
	// Finished names the pairs whose stored runs have all that the plan asks, each with what it is finished for.
	Finished func() map[string]string
	// Order, if set, has every pair that is not queued measured anew. It is called before each is sent.
	Order func(pair string) error
	// Progress prints what is under way, and Report prints how each pair ended.
	Progress, Report func(format string, args ...any)
}

// Run submits what is neither finished nor queued and, if asked, waits for it all to end.
func (c Campaign) Run(ctx context.Context, wait bool) error {
	queued, err := c.Queued(ctx)
	if err != nil {
		return err
	}
	jobs, failed := c.submitMissing(ctx, queued)
	if wait {
		endedBadly, err := c.waitFor(ctx, jobs)
		if err != nil {
			return err
		}
		failed = append(failed, endedBadly...)
	}
	if len(failed) > 0 {
		const message = "%d of %d pairs did not finish: %s. Their finished work is kept, and submit sends them again"
		return fmt.Errorf(message, len(failed), len(c.Jobs), strings.Join(failed, ", "))
	}
	return ctx.Err()
}

// submitMissing returns the jobs that are now in the queue, by id, and the pairs that could not be submitted.
func (c Campaign) submitMissing(ctx context.Context, queued map[string]string) (jobs map[string]Job, failed []string) {
	jobs = map[string]Job{}
	finished := c.Finished()
	for _, job := range c.Jobs {
		if id, isQueued := queued[job.Name]; isQueued {
			c.Progress("%s: already queued as job %s", job.Pair, id)
			jobs[id] = job
			continue
		}
		if standing := finished[job.Pair]; standing != "" && c.Order == nil {
			c.Report("%s: already %s", job.Pair, standing)
			continue
		}
		id, err := c.send(ctx, job)
		if err != nil {
			c.Report("%s: not submitted: %v", job.Pair, err)
			c.explainDefaults(job)
			failed = append(failed, job.Pair)
			continue
		}
		c.Progress("%s: submitted as job %s", job.Pair, id)
		jobs[id] = job
	}
	return jobs, failed
}

func (c Campaign) send(ctx context.Context, job Job) (id string, err error) {
	if c.Order != nil {
		if err := c.Order(job.Pair); err != nil {
			return "", err
		}
	}
	return c.Submit(ctx, job)
}

func (c Campaign) explainDefaults(job Job) {
	if len(job.Defaults) == 0 {
		return
	}
	const note = "%s: asked by default for %s; to ask for less, put such options in the plan's sbatch"
	c.Report(note, job.Pair, strings.Join(job.Defaults, " "))
}

// waitFor follows the jobs to their end, and returns the pairs that did not finish.
func (c Campaign) waitFor(ctx context.Context, jobs map[string]Job) (failed []string, err error) {
	ids := slices.Collect(maps.Keys(jobs))
	err = c.Follow(ctx, ids, func(id, state string, over bool) {
		job := jobs[id]
		switch {
		case !over:
			c.Progress("%s: job %s is %s", job.Pair, id, strings.ToLower(state))
		case c.succeeded(job, state):
			c.Report("%s: finished", job.Pair)
		default:
			log := filepath.Join(c.Dir, job.Log(id))
			c.Report("%s: job %s ended as %s; see %s", job.Pair, id, strings.ToLower(state), log)
			failed = append(failed, job.Pair)
		}
	})
	return failed, err
}

// succeeded asks the stored runs about a job that Slurm has forgotten.
func (c Campaign) succeeded(job Job, state string) bool {
	if state == Gone {
		finished := c.Finished()
		return finished[job.Pair] != ""
	}
	return state == Completed
}
