package telemetry

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"infercard/internal/badinput"
	"infercard/internal/engine"
	"infercard/internal/llm"
	"infercard/internal/results"
)

const (
	// probesPerPage are enough for a random router to reach a given replica, all but once in 3,000 times.
	probesPerPage = 8
	// fewestProbes give a load balancer's page the time to show several replicas' counts.
	fewestProbes = 4
	// readingsPerProbe keep those counts from rising by chance, and show a page that lags another.
	readingsPerProbe = 6
)

// Pages are the metrics pages of a server's replicas.
type Pages struct {
	Engine *engine.Engine
	Path   string
	// Located are all the addresses that the plan's names stood for, and Replicas those left when each counts once.
	Located, Replicas []Address
}

// Clients has one for each replica.
func (p Pages) Clients() (clients []*llm.Client) {
	for _, replica := range p.Replicas {
		clients = append(clients, replica.Client)
	}
	return clients
}

// Gauges reads every replica at once.
func (p Pages) Gauges(ctx context.Context) ([]results.ServerGauges, []error) {
	gauges := make([]results.ServerGauges, len(p.Replicas))
	errs := make([]error, len(p.Replicas))
	var reading sync.WaitGroup
	for i, replica := range p.Replicas {
		reading.Go(func() {
			var page engine.Page
			page, errs[i] = readPage(ctx, replica.Client, p.Path)
			gauges[i] = p.Engine.Gauges(page) // an empty page has none
		})
	}
	reading.Wait()
	return gauges, errs
}

// Read is a Source. Several replicas each get a numbered row, even one that did not answer.
func (p Pages) Read(ctx context.Context) (rows []results.Telemetry) {
	gauges, _ := p.Gauges(ctx)
	if len(gauges) == 1 {
		return unlessEmpty(results.Telemetry{ServerGauges: gauges[0]})
	}
	for i := range gauges {
		rows = append(rows, results.Telemetry{Replica: new(i + 1), ServerGauges: gauges[i]})
	}
	return rows
}

// ReadEvery fails unless each replica answers with an engine's page. A busy one gets three tries.
func (p Pages) ReadEvery(ctx context.Context) (gauges []results.ServerGauges, err error) {
	for range 3 {
		var errs []error
		gauges, errs = p.Gauges(ctx)
		i := slices.Index(gauges, results.ServerGauges{})
		switch {
		case i < 0:
			return gauges, nil
		case errs[i] == nil:
			return nil, badinput.Errorf("%v has no engine's metrics; name only the replicas' own pages", p.Replicas[i])
		}
		err = fmt.Errorf("cannot read %v: %w", p.Replicas[i], errs[i])
	}
	return nil, err
}

// DropAliases keeps one address of each replica. Addresses cannot tell, as one server may have several and one
// proxy may front several servers. So probe sends requests through the router, and pages are one replica's
// if their counters move, and only ever together.
func (p *Pages) DropAliases(ctx context.Context, probe func(number int) error) error {
	counts := make([]counter, len(p.Replicas))
	for number := range probesPerPage * len(counts) {
		for range readingsPerProbe {
			if err := p.extend(ctx, counts); err != nil {
				return err
			}
		}
		if number >= fewestProbes && len(distinct(counts, counter.keptStepWith)) == len(counts) {
			return nil
		}
		if err := probe(number); err != nil {
			return err
		}
	}
	isAlias := func(a, b counter) bool { return a.keptStepWith(b) && (a.moved() || a.place == b.place) }
	p.Replicas = nil
	for _, kept := range distinct(counts, isAlias) {
		p.Replicas = append(p.Replicas, kept.Address)
	}
	return nil
}

// A counter is a page's count of tokens, at each reading.
type counter struct {
	Address
	tokens []float64
}

// extend adds a reading to each replica's counter.
func (p Pages) extend(ctx context.Context, counts []counter) error {
	const fell = "%v answers for several replicas in turn, as a load balancer does; " +
		"name each replica's own page, or a headless Service"
	gauges, err := p.ReadEvery(ctx)
	if err != nil {
		return err
	}
	for i := range counts {
		counts[i] = counter{p.Replicas[i], append(counts[i].tokens, results.OrZero(gauges[i].Tokens()))}
		if !slices.IsSorted(counts[i].tokens) {
			return badinput.Errorf(fell, p.Replicas[i])
		}
	}
	return nil
}

func (c counter) moved() bool { return c.tokens[0] < c.tokens[len(c.tokens)-1] }

// keptStepWith reports whether both could be one rising counter: neither is ever below the other's last reading.
func (c counter) keptStepWith(other counter) bool {
	for i := 1; i < len(c.tokens); i++ {
		if c.tokens[i] < other.tokens[i-1] || other.tokens[i] < c.tokens[i-1] {
			return false
		}
	}
	return true
}

// distinct keeps the first of those that are the same.
func distinct(counts []counter, same func(a, b counter) bool) (kept []counter) {
	for _, c := range counts {
		if !slices.ContainsFunc(kept, func(earlier counter) bool { return same(earlier, c) }) {
			kept = append(kept, c)
		}
	}
	return kept
}
