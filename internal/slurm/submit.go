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
	// Finished names the pairs whose stored runs have all that the plan asks.
	Finished func() map[string]bool
	// Progress hears of what is under way, and Report of each pair's end.
	Progress, Report func(format string, args ...any)
}

// Run submits what is neither finished nor queued and, if asked, waits for it all to end.
func (c Campaign) Run(ctx context.Context, wait bool) error {
	queued, err := c.Queued(ctx)
	if err != nil {
		return err
	}
	followed, finished := map[string]Job{}, c.Finished()
	var failed []string
	for _, job := range c.Jobs {
		id, isQueued := queued[job.Name]
		switch {
		case isQueued:
			c.Progress("%s: already queued as job %s", job.Pair, id)
		case finished[job.Pair]:
			c.Report("%s: already finished", job.Pair)
			continue
		default:
			if id, err = c.Submit(ctx, job); err != nil {
				c.Report("%s: not submitted: %v", job.Pair, err)
				failed = append(failed, job.Pair)
				continue
			}
			c.Progress("%s: submitted as job %s", job.Pair, id)
		}
		followed[id] = job
	}
	if wait {
		err = c.Follow(ctx, slices.Collect(maps.Keys(followed)), func(id, state string, over bool) {
			switch job := followed[id]; {
			case !over:
				c.Progress("%s: job %s is %s", job.Pair, id, strings.ToLower(state))
			case state == Completed || state == Gone && c.Finished()[job.Pair]:
				c.Report("%s: finished", job.Pair)
			default:
				c.Report("%s: job %s ended as %s; see %s", job.Pair, id, strings.ToLower(state), filepath.Join(c.Dir, job.Log(id)))
				failed = append(failed, job.Pair)
			}
		})
		if err != nil {
			return err
		}
	}
	if len(failed) > 0 {
		return fmt.Errorf("%d of %d pairs did not finish: %s. Their finished work is kept, and submit sends them again", len(failed), len(c.Jobs), strings.Join(failed, ", "))
	}
	return ctx.Err()
}
