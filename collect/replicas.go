package collect

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"infercard/collect/internal/telemetry"
	"infercard/internal/engine"
	"infercard/internal/llm"
	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/internal/summary"
)

var errReplicasChanged = errors.New(
	"the replicas changed during a level, which is not kept; once they are steady, run the same command to go on")

// findPages looks once for the metrics pages, so that a server without one is not asked all through a level.
func (s *server) findPages(ctx context.Context) (telemetry.Pages, error) {
	pages := telemetry.Pages{Engine: s.identity.Engine, Path: s.identity.Engine.MetricsPath()}
	pages.Replicas = []telemetry.Address{{Client: s.client}}
	isNamed := len(s.pair.Metrics) > 0
	if isNamed {
		pages.Path = engine.DefaultMetricsPath
		pages.Located = s.host.locate(ctx, s.pair.Metrics)
		pages.Replicas = pages.Located
	}
	if len(pages.Located) > 1 {
		err := pages.DropAliases(ctx, func(number int) error { return s.probeAsNewUser(ctx, number) })
		return pages, prefixed("metrics", err)
	}
	gauges, errs := pages.Gauges(ctx)
	switch {
	case llm.FailureOf(errs[0]).Class == llm.Timeout: // it is there, and slow
	case errs[0] != nil && isNamed:
		return pages, fmt.Errorf("metrics: cannot read %v: %w", pages.Located[0], errs[0])
	case gauges[0] == results.ServerGauges{}:
		s.host.progress.Line("The server has no metrics page, so its queue and KV cache are not recorded")
		return telemetry.Pages{}, nil
	}
	return pages, nil
}

// probeAsNewUser sends a short request under a new conversation's id, so that a sticky router spreads them too.
func (s *server) probeAsNewUser(ctx context.Context, number int) error {
	s.host.progress.Status("Telling the replicas apart")
	dialect := s.dialectWith(plan.Changes{})
	for _, name := range s.conversationHeaders() {
		dialect.Header.Set(name, "probe-"+strconv.Itoa(number))
	}
	_, err := s.sendShortestAs(ctx, dialect)
	return err
}

// checkReplicasStayed ends the pair where a level was not served throughout by the replicas that its setup counts.
func (s *server) checkReplicasStayed(ctx context.Context, rows []results.Telemetry) error {
	change := s.replicasChange(ctx, rows)
	if change == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	s.host.progress.Line("metrics: %v", change) // it may name an address, and a run's error is published
	return fatalError{errReplicasChanged}
}

func (s *server) replicasChange(ctx context.Context, rows []results.Telemetry) error {
	pages := s.instruments.pages
	before := len(pages.Replicas)
	if len(pages.Located) > 0 && !telemetry.SamePlaces(pages.Located, s.host.locate(ctx, s.pair.Metrics)) {
		now, err := s.findPages(ctx)
		if err != nil {
			return err
		}
		if before > 1 || len(now.Replicas) > 1 { // a lone server's addresses may change, as a load balancer's do
			return fmt.Errorf("it now has other addresses, for %d in place of %d replicas", len(now.Replicas), before)
		}
		s.instruments.pages = now
	}
	if before <= 1 {
		return nil
	}
	if restarted := summary.RestartedReplica(rows); restarted > 0 {
		return fmt.Errorf("the counters of replica %d fell: it restarted, or is a load balancer", restarted)
	}
	_, err := pages.ReadEvery(ctx)
	return err
}
