package collect

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"infercard/internal/plan"
	"infercard/internal/results"
)

func sameServer(a, b results.Run) bool {
	return a.Key() == b.Key() && a.EngineVersion == b.EngineVersion && a.Source == b.Source
}

// openRun continues the pair's newest run if it is of this server, and else starts one.
func (c *collector) openRun(s *server) (*results.Store, error) {
	run := s.describeRun()
	newest, dir, err := c.newestRun(run, s.pair)
	switch {
	case err != nil:
		return nil, err
	case dir == "" || c.Fresh || run.Pair == "" && newest.Status == results.Complete:
	case !sameServer(run, newest):
		c.Progress.Line("The setup differs from that of %s, so this is a new run", newest.RunID)
	default:
		store, err := results.Open(dir)
		if errors.Is(err, results.ErrLocked) && run.Pair == "" {
			err = fmt.Errorf("%w; if this is another server, name it with --hardware", err)
		}
		if err != nil {
			return nil, err
		}
		c.Progress.Line("Continuing %s", newest.RunID)
		kept := &store.Run
		kept.Status, kept.Error, kept.SLO, kept.Publish, kept.PlanDigest = run.Status, "", run.SLO, run.Publish, run.PlanDigest
		if run.PricePerHour != nil {
			kept.PricePerHour, kept.PriceDate, kept.Spot = run.PricePerHour, run.PriceDate, run.Spot
		}
		return store, nil
	}
	run.GitCommit = gitCommit(c.PlanPath)
	return results.Create(c.Results, run, time.Now())
}

// newestRun knows a plan's pair by its name, and a server given by --url by its setup and its profiles.
func (c *collector) newestRun(like results.Run, pair plan.Pair) (newest results.Run, dir string, err error) {
	dirs, err := results.Dirs(c.Results)
	for _, candidate := range dirs {
		run, err := results.ReadRun(candidate)
		if err != nil {
			c.Progress.Line("Passing over a run: %v", err)
			continue
		}
		ours := run.Pair == like.Pair && run.Source != results.Imported && (like.Pair != "" || sameServer(run, like) && finishes(pair, run))
		if ours && run.StartedAt >= newest.StartedAt {
			newest, dir = run, candidate
		}
	}
	return newest, dir, err
}

// finishes reports whether the pair would do all the profiles that a run has left.
func finishes(pair plan.Pair, run results.Run) bool {
	return !slices.ContainsFunc(run.Profiles, func(note results.ProfileNote) bool {
		planned := slices.ContainsFunc(pair.Profiles, func(l plan.Profile) bool { return l.Name == note.Name && l.Note().Protocol == note.Protocol })
		return note.Status == results.Unfinished && !planned
	})
}
