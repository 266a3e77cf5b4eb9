package engine

import (
	"bytes"
	"fmt"
	"math"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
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
	families, err := parser.TextToMetricFamilies(bytes.NewReader(append(bytes.TrimSpace(text), '\n')))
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
			series := Series{Labels: map[string]string{}, Value: metric.GetGauge().GetValue() + metric.GetCounter().GetValue() + metric.GetUntyped().GetValue()}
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
	running, waiting []string
}

// Gauges is the state of a server at one moment. What it does not report is nil.
type Gauges struct {
	Running, Waiting *float64
}

// Gauges reads a metrics page. An unknown engine is tried by every known one's names.
func (e *Engine) Gauges(page Page) Gauges {
	names := e.metrics
	for _, other := range all() {
		if e == generic && page.sum(other.metrics.running) != nil {
			names = other.metrics
		}
	}
	return Gauges{Running: page.sum(names.running), Waiting: page.sum(names.waiting)}
}

func (p Page) sum(names []string) *float64 {
	for _, name := range names {
		if len(p[name]) == 0 {
			continue
		}
		total := 0.0
		for _, series := range p[name] {
			total += series.Value
		}
		return &total
	}
	return nil
}
