package engine

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"infercard/internal/results"
)

// A Series is one labelled value of a Prometheus page.
type Series struct {
	Labels map[string]string
	Value  float64
}

// A Page holds the finite gauges and counters of a Prometheus page, by name.
type Page map[string][]Series

// ParsePage reads Prometheus's text format.
func ParsePage(text []byte) (Page, error) {
	parser := expfmt.NewTextParser(model.UTF8Validation)
	text = append(bytes.TrimSpace(text), '\n') // the parser needs the last line to end
	families, err := parser.TextToMetricFamilies(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("not a Prometheus page: %w", err)
	}
	page := Page{}
	for name, family := range families {
		if kind := family.GetType(); kind == dto.MetricType_HISTOGRAM || kind == dto.MetricType_SUMMARY {
			continue
		}
		for _, metric := range family.GetMetric() {
			// Only one of the three is set.
			value := metric.GetGauge().GetValue() + metric.GetCounter().GetValue() + metric.GetUntyped().GetValue()
			series := Series{Labels: map[string]string{}, Value: value}
			for _, label := range metric.GetLabel() {
				series.Labels[label.GetName()] = label.GetValue()
			}
			if !math.IsNaN(series.Value) && !math.IsInf(series.Value, 0) {
				page[name] = append(page[name], series)
			}
		}
	}
	return page, nil
}

// metricNames lists each quantity's names, newest first. Where a version has both, one is read.
type metricNames struct {
	running, waiting, kvUse, preemptions, cacheHits, cacheTotal []string
	// promptTokens counts cached ones too.
	promptTokens, outputTokens []string
	// speculation is the start of the names of those for speculative decoding.
	speculation string
	// path is the page's, where that is not /metrics.
	path string
	// lateCounters marks an engine that lists a counter only from its first event on.
	lateCounters bool
}

// DefaultMetricsPath is where most programs have their Prometheus page.
const DefaultMetricsPath = "/metrics"

// MetricsPath is the path of the engine's Prometheus page.
func (e *Engine) MetricsPath() string { return cmp.Or(e.metrics.path, DefaultMetricsPath) }

// Gauges reads a metrics page. An unknown engine is tried by every known one's names.
func (e *Engine) Gauges(page Page) results.ServerGauges {
	names := e.metrics
	for _, other := range all() {
		if e == generic && page.sum(other.metrics.running) != nil {
			names = other.metrics
		}
	}
	gauges := results.ServerGauges{
		Running:      page.queueLength(names.running),
		Waiting:      page.queueLength(names.waiting),
		Preemptions:  page.sum(names.preemptions),
		CacheHits:    page.sum(names.cacheHits),
		CacheLookups: page.sum(names.cacheTotal),
		KVUse:        page.combine(names.kvUse, math.Max),
		PromptTokens: page.sum(names.promptTokens),
		OutputTokens: page.sum(names.outputTokens),
		CacheBlock:   vllmCacheBlock(page),
	}
	gauges.SpeculationGauges = page.speculation(names.speculation)
	if names.lateCounters && gauges.Running != nil {
		gauges.Preemptions = new(results.OrZero(gauges.Preemptions))
		gauges.CacheHits = new(results.OrZero(gauges.CacheHits))
		gauges.CacheLookups = new(results.OrZero(gauges.CacheLookups))
		gauges.PromptTokens = new(results.OrZero(gauges.PromptTokens))
		gauges.OutputTokens = new(results.OrZero(gauges.OutputTokens))
	}
	return gauges
}

// queueLength leaves out the parts by priority, which SGLang lists beside their total.
// Its counters have no such total, so there every part counts.
func (p Page) queueLength(names []string) *float64 {
	isPart := func(s Series) bool { return s.Labels["priority"] != "" }
	totals := Page{}
	for _, name := range names {
		totals[name] = slices.DeleteFunc(slices.Clone(p[name]), isPart)
	}
	return cmp.Or(totals.sum(names), p.sum(names))
}

func (p Page) sum(names []string) *float64 {
	return p.combine(names, func(a, b float64) float64 { return a + b })
}

// replica names the replica that a series is of: its labels, less the ranks within a replica.
func (s Series) replica() string {
	labels := maps.Clone(s.Labels)
	delete(labels, "tp_rank")
	delete(labels, "pp_rank")
	delete(labels, "moe_ep_rank")
	return fmt.Sprint(labels)
}

// combine joins a metric's replicas. Ranks that share one replica's requests count once.
func (p Page) combine(names []string, join func(a, b float64) float64) *float64 {
	for _, name := range names {
		replicas := map[string]float64{}
		for _, series := range p[name] {
			replica := series.replica()
			replicas[replica] = max(replicas[replica], series.Value)
		}
		if len(replicas) == 0 {
			continue
		}
		total := 0.0
		for _, value := range replicas {
			total = join(total, value)
		}
		return &total
	}
	return nil
}
