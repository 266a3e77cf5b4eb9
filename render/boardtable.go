package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"infercard/internal/card"
	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
)

// addFilters offers each value that some row has.
func (p *boardPage) addFilters() {
	filters := []filter{
		{Name: "model", Label: "Model"},
		{Name: "hardware", Label: "Hardware"},
		{Name: "gpus", Label: "GPUs"},
		{Name: "precision", Label: "Precision"},
		{Name: "engine", Label: "Engine"},
	}
	for _, f := range filters {
		for _, row := range p.Script.Rows {
			f.Values = append(f.Values, row.Facets[f.Name])
		}
		slices.Sort(f.Values)
		f.Values = slices.Compact(f.Values)
		p.Filters = append(p.Filters, f)
	}
}

// addLimitFields has one for each figure of the SLO, and for each other that most rows have.
func (p *boardPage) addLimitFields() {
	own := p.Asked.Milliseconds()
	used := p.View().Limits
	for _, name := range p.Figures {
		isOffered := slices.Contains(p.Known, name) && used[name] == 0
		if own[name] == 0 && !isOffered {
			continue
		}
		limit := field{Name: name, Label: results.ColumnNamed[results.Figures](name + "_ms").Label}
		if standIn := p.StandIns[name]; standIn != "" {
			limit.Label += " (here: " + figure.Name(standIn+"_ms") + ")"
		}
		if own[name] > 0 {
			limit.Value = strconv.FormatFloat(own[name], 'f', -1, 64)
		}
		p.Limits = append(p.Limits, limit)
	}
}

// addPriceFields has one for each kind of GPU, or of machine where there are no GPUs.
func (p *boardPage) addPriceFields() {
	byKind := map[string]field{}
	for _, row := range p.Script.Rows {
		if row.Rates != nil {
			continue
		}
		f := field{Name: row.Kind, Label: cmp.Or(row.Kind, "Unknown hardware") + ", $/h"}
		f.Value = figure.Dollars(row.Price / max(1, row.GPUs))
		if row.GPUs > 0 {
			f.Label += " for one GPU"
		}
		if earlier, seen := byKind[row.Kind]; seen && earlier.Value != f.Value {
			f.Value = "varies"
		}
		byKind[row.Kind] = f
	}
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		p.Prices = append(p.Prices, byKind[kind])
	}
}

// addColumns leaves out those that no setup measured. The theme hides those that wait for a price or a load.
func (p *boardPage) addColumns() {
	add := func(c column) { p.Columns = append(p.Columns, c) }
	tokens := p.Script.Tokens
	add(capacityColumn(p.Protocol))
	add(peakColumn(p.Protocol))
	if p.LoadKind().UsesCache {
		add(column{Name: "inFlight", Label: "In flight", Unit: "requests", Doc: "Requests at once, at that load."})
		add(column{Name: "cached", Label: "Cached", Unit: "%", Doc: "Prompt tokens found in the cache, at that load."})
	}
	add(column{
		Name: "cost", Label: "Cost", Unit: "$/1M " + tokens + " tok", Class: "if-priced",
		Doc: "The hardware's price for a million " + tokens + " tokens at that load, or an API's for such requests.",
	})
	if slices.ContainsFunc(p.Script.Rows, func(row scriptRow) bool { return row.Rates != nil }) {
		const doc = "The cost of 1,000 requests at that load."
		add(column{Name: "perKRequest", Label: "Per 1,000", Unit: "$, requests", Doc: doc})
	}
	add(column{
		Name: "machines", Label: "Machines", Unit: "for your load", Class: "if-sized",
		Doc: "Your load over this setup's capacity less the headroom, rounded up, and any spare.",
	})
	add(column{
		Name: "full", Label: "Full", Unit: "%", Class: "if-sized",
		Doc: "The share of those machines' capacity that your load takes.",
	})
	add(column{
		Name: "monthly", Label: "Monthly", Unit: "$", Class: "if-sized if-priced",
		Doc: fmt.Sprintf("Those machines for %d hours, or an API's bill for your average load.", judge.HoursAMonth),
	})
	add(column{
		Name: "tokS", Label: "Throughput", Unit: tokens + " tok/s",
		Doc: "Tokens a second over all users, at that load.",
	})
	if slices.ContainsFunc(p.Script.Rows, func(row scriptRow) bool { return row.GPUs > 0 }) {
		add(column{Name: "perGPU", Label: "Per GPU", Unit: "tok/s", Doc: "That throughput over the number of GPUs."})
	}
	if p.hasLevel(func(l judge.Point) bool { return l.Speed > 0 }) {
		add(column{
			Name: "speed", Label: "Speed", Unit: "tok/s/user",
			Doc: "The pace that one user sees, at that load.",
		})
	}
	if p.hasLevel(func(l judge.Point) bool { return l.MS[waitFigure] > 0 }) {
		add(column{
			Name: "wait", Label: "TTFT p99", Unit: "s", Class: "if-batch",
			Doc: "The wait for the first token that 99 requests in 100 stay within, at that load.",
		})
	}
	if p.hasLevel(func(l judge.Point) bool { return l.PerJoule > 0 }) {
		add(column{
			Name: "perJoule", Label: "Energy", Unit: "tok/J",
			Doc: "Output tokens for each joule of the GPUs, at that load.",
		})
	}
	if len(p.Tasks) > 0 {
		add(column{
			Name: "accuracy", Label: "Accuracy, %", Unit: p.Tasks[0].Text,
			Doc: "The task's headline score. A setup without one cites that of the same model and precision.",
		})
	}
	add(column{
		Name: "price", Label: "Price", Unit: "$/h", Class: "if-priced",
		Doc: "The price of the whole machine, with its kind and date.",
	})
}

func capacityColumn(p results.Protocol) column {
	kind := p.LoadKind()
	c := column{Name: "capacity", Label: kind.Capacity, Class: "if-slo"}
	c.Doc = "The most simultaneous requests that pass the SLO, below the fewest that fail."
	switch {
	case kind == results.PeopleLoad:
		c.Unit = card.StartLabel(p)
		c.Doc = "The most people or agents that pass the SLO, below the fewest that fail."
	case kind.Open:
		c.Unit = kind.Unit
		c.Doc = "The highest " + kind.Column + " that passes the SLO, below the lowest that fails."
	}
	return c
}

func peakColumn(p results.Protocol) column {
	peak := column{Name: "peak", Label: "Peak at", Unit: p.LoadKind().Unit, Class: "if-batch"}
	peak.Doc = "The load that gave the highest throughput."
	return peak
}

// waitFigure is the latency that the batch view shows, though it sets no limit.
const waitFigure = "ttft_p99"

func (p boardPage) hasLevel(wanted func(judge.Point) bool) bool {
	return slices.ContainsFunc(p.Script.Rows, func(row scriptRow) bool {
		return slices.ContainsFunc(row.Levels, wanted)
	})
}

// cells gives a row's cells by their columns' names. boardCells in theme/static/format.js repeats it.
func (p boardPage) cells(s judge.Standing, row scriptRow) map[string]cell {
	var level judge.Point
	if s.At >= 0 {
		level = row.Levels[s.At]
	}
	warnings := strings.Join(row.WarningsAt(s), ", ")
	var score cited
	if len(p.Tasks) > 0 {
		score = row.Scores[p.Tasks[0].Path]
	}
	peak := cell{Text: figure.Brief(level.Load), Note: warnings, Value: level.Load}
	if s.At < 0 && slices.ContainsFunc(row.Levels, func(l judge.Point) bool { return l.Lossy }) {
		peak.Note = "errors"
	}
	cached := figureCell(results.OrZero(level.Cached))
	if level.Cached != nil && *level.Cached == 0 {
		cached.Text = "0"
	}
	return map[string]cell{
		"inFlight":    figureCell(level.InFlight),
		"cached":      cached,
		"capacity":    {Text: s.Text(p.Script.Step, figure.Brief), Note: warnings, Value: s.Max},
		"peak":        peak,
		"cost":        dollarsCell(s.Cost),
		"perKRequest": dollarsCell(s.PerKRequest),
		"machines":    figureCell(s.Machines),
		"full":        figureCell(100 * s.Full),
		"monthly":     figureCell(s.Monthly),
		"tokS":        figureCell(s.TokS),
		"perGPU":      figureCell(s.PerGPU),
		"speed":       figureCell(level.Speed),
		"wait":        figureCell(level.MS[waitFigure] / 1000),
		"perJoule":    figureCell(level.PerJoule),
		"accuracy":    {Text: cmp.Or(score.Text, figure.Dash), Note: score.Note, Value: 100 * score.Score},
		"price":       {Text: figure.Dollars(s.Price), Note: row.PriceNote, Value: s.Price},
	}
}
