package render

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"infercard/internal/card"
	"infercard/internal/results"
	"infercard/render/internal/board"
)

func (p *boardPage) addControls() {
	for _, f := range []filter{{Name: "model", Label: "Model"}, {Name: "hardware", Label: "Hardware"}, {Name: "gpus", Label: "GPUs"}, {Name: "precision", Label: "Precision"}, {Name: "engine", Label: "Engine"}} {
		for _, row := range p.Script.Rows {
			f.Values = append(f.Values, row.Facets[f.Name])
		}
		slices.Sort(f.Values)
		f.Values = slices.Compact(f.Values)
		p.Filters = append(p.Filters, f)
	}
	own := p.Terms().Limits
	for _, name := range p.Figures {
		limit := field{Name: name, Label: results.ColumnNamed[results.Figures](name + "_ms").Label}
		if own[name] > 0 {
			limit.Value = strconv.FormatFloat(own[name], 'f', -1, 64)
		}
		p.Limits = append(p.Limits, limit)
	}
	prices := map[string]string{}
	for _, row := range p.Script.Rows {
		if seen, ok := prices[row.Hardware]; ok && seen != dollars(row.Price) {
			prices[row.Hardware] = "varies"
		} else {
			prices[row.Hardware] = dollars(row.Price)
		}
	}
	for _, hardware := range slices.Sorted(maps.Keys(prices)) {
		p.Prices = append(p.Prices, field{hardware, cmp.Or(hardware, "Unknown hardware"), prices[hardware]})
	}
}

// addColumns leaves out those that no setup measured. The theme hides those that wait for a price or a load.
func (p *boardPage) addColumns(tokens string) {
	measured := func(has func(scriptRow, board.Level) bool) bool {
		return slices.ContainsFunc(p.Script.Rows, func(row scriptRow) bool {
			return slices.ContainsFunc(row.Levels, func(l board.Level) bool { return has(row, l) })
		})
	}
	add := func(wanted bool, c column) {
		if wanted {
			p.Columns = append(p.Columns, c)
		}
	}
	add(!p.Script.Rates, column{Name: "capacity", Label: "Max users", Doc: "The most simultaneous requests that pass the SLO, below the fewest that fail."})
	add(p.Script.Rates, column{Name: "capacity", Label: "Max rate", Unit: "req/s", Doc: "The highest rate that passes the SLO, below the lowest that fails."})
	add(true, column{"cost", "Cost", "$/1M " + tokens + " tok", "The hardware's price for a million " + tokens + " tokens at that load.", "if-priced"})
	add(true, column{"machines", "Machines", "for your load", "Your load over this setup's capacity, rounded up.", "if-sized"})
	add(true, column{"monthly", "Monthly", "$", "Those machines for 730 hours.", "if-sized if-priced"})
	add(true, column{Name: "tokS", Label: "Throughput", Unit: tokens + " tok/s", Doc: "Tokens a second over all users, at that load."})
	add(measured(func(r scriptRow, _ board.Level) bool { return r.GPUs > 0 }), column{Name: "perGPU", Label: "Per GPU", Unit: "tok/s", Doc: "That throughput over the number of GPUs."})
	add(measured(func(_ scriptRow, l board.Level) bool { return l.Speed > 0 }), column{Name: "speed", Label: "Speed", Unit: "tok/s/user", Doc: "The pace that one user sees, at that load."})
	add(measured(func(_ scriptRow, l board.Level) bool { return l.PerJoule > 0 }), column{Name: "perJoule", Label: "Energy", Unit: "tok/J", Doc: "Output tokens for each joule of the GPUs, at that load."})
	if len(p.Tasks) > 0 {
		add(true, column{Name: "accuracy", Label: "Accuracy, %", Unit: p.Tasks[0].Text, Doc: "The task's headline score. A setup without one cites that of the same model and precision."})
	}
	add(true, column{"price", "Price", "$/h", "The price of the whole machine, with its kind and date.", "if-priced"})
}

func (p boardPage) cells(s board.Standing, row scriptRow) map[string]cell {
	var level board.Level
	if s.At >= 0 {
		level = row.Levels[s.At]
	}
	doubts := card.Join(", ", append([]string{map[bool]string{true: "few-samples"}[s.FewSamples]}, level.Doubts...)...)
	cells := map[string]cell{
		"capacity": {Text: capacity(s, p.Script.Rates), Note: doubts}, "cost": {Text: dollars(s.Cost)}, "price": {Text: dollars(s.Price), Note: row.PriceNote},
		"tokS": {Text: figure(s.TokS)}, "perGPU": {Text: figure(s.PerGPU)}, "speed": {Text: figure(level.Speed)}, "perJoule": {Text: figure(level.PerJoule)},
		"machines": {Text: card.Dash}, "monthly": {Text: card.Dash},
	}
	if len(p.Tasks) > 0 {
		score := row.Scores[p.Tasks[0].Path]
		cells["accuracy"] = cell{Text: cmp.Or(score.Text, card.Dash), Note: score.Note}
	}
	return cells
}

// csv is the table as the page first shows it.
func (p boardPage) csv() []byte {
	records := [][]string{{"Rank", "Setup", "Hardware and engine", "Flags"}}
	for _, row := range p.Rows {
		records = append(records, []string{strings.Replace(row.Rank, "=", "tied ", 1), row.Title, row.Detail, strings.Join(row.Flags, ", ")})
	}
	for i, c := range p.Columns {
		if strings.Contains(c.Class, "if-sized") {
			continue
		}
		records[0] = append(records[0], card.Join(", ", c.Label, c.Unit))
		for r, row := range p.Rows {
			records[r+1] = append(records[r+1], card.Join("; ", strings.TrimPrefix(row.Cells[i].Text, card.Dash), row.Cells[i].Note))
		}
	}
	for _, record := range records {
		for i := range record {
			record[i] = spreadsheetText(record[i])
		}
	}
	return encodeCSV(records)
}
