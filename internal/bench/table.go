package main

import (
	"fmt"
	"io"
	"math"
	"slices"
)

// A row is a trial's runs.
type row struct {
	trial
	outcomes []outcome
}

const heading = "| Users | Client | CPU µs a token | Peak MB | TTFT error p50, ms | p99 | Inter-token error p99, ms |"

func printTable(out io.Writer, rows []row) {
	fmt.Fprintln(out, heading)
	fmt.Fprintln(out, "|--:|---|--:|--:|--:|--:|--:|")
	for _, r := range rows {
		fmt.Fprintln(out, r)
	}
}

func (r row) String() string {
	name := r.client.name
	if slices.ContainsFunc(r.outcomes, func(o outcome) bool { return o.clientBound }) {
		name += " (client-bound)"
	}
	return fmt.Sprintf("| %d | %s | %s | %s | %s | %s | %s |", r.users, name,
		r.median(1, func(o outcome) *float64 { return o.microsPerToken }),
		r.median(0, func(o outcome) *float64 { return o.peakMB }),
		r.median(2, func(o outcome) *float64 { return o.ttftP50Off }),
		r.median(2, func(o outcome) *float64 { return o.ttftP99Off }),
		r.median(2, func(o outcome) *float64 { return o.itlOff }))
}

// median takes absolute values, so that errors in both directions do not cancel.
func (r row) median(decimals int, figure func(outcome) *float64) string {
	var sizes []float64
	for _, o := range r.outcomes {
		if value := figure(o); value != nil {
			sizes = append(sizes, math.Abs(*value))
		}
	}
	middle := percentile(sizes, 50)
	if middle == nil {
		return "–"
	}
	if *middle >= 100 {
		decimals = 0
	}
	return fmt.Sprintf("%.*f", decimals, *middle)
}
