package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"infercard/internal/card"
	"infercard/internal/results"
	"infercard/render/internal/board"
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

func (p *boardPage) addLimitFields() {
	own := p.Terms().Limits
	for _, name := range p.Figures {
		limit := field{Name: name, Label: results.ColumnNamed[results.Figures](name + "_ms").Label}
		if own[name] > 0 {
			limit.Value = strconv.FormatFloat(own[name], 'f', -1, 64)
		}
		p.Limits = append(p.Limits, limit)
	}
}

func (p *boardPage) addPriceFields() {
	prices := map[string]string{}
	for _, row := range p.Script.Rows {
		price := dollars(row.Price)
		if earlier, seen := prices[row.Hardware]; seen && earlier != price {
			price = "varies"
		}
		prices[row.Hardware] = price
	}
	for _, hardware := range slices.Sorted(maps.Keys(prices)) {
		label := cmp.Or(hardware, "Unknown hardware")
		p.Prices = append(p.Prices, field{Name: hardware, Label: label, Value: prices[hardware]})
	}
}

// addColumns leaves out those that no setup measured. The theme hides those that wait for a price or a load.
func (p *boardPage) addColumns() {
	add := func(c column) { p.Columns = append(p.Columns, c) }
	tokens := p.Script.Tokens
	add(capacityColumn(p.Script.Rates))
	add(column{
		Name: "cost", Label: "Cost", Unit: "$/1M " + tokens + " tok", Class: "if-priced",
		Doc: "The hardware's price for a million " + tokens + " tokens at that load.",
	})
	add(column{
		Name: "machines", Label: "Machines", Unit: "for your load", Class: "if-sized",
		Doc: "Your load over this setup's capacity, rounded up.",
	})
	add(column{
		Name: "monthly", Label: "Monthly", Unit: "$", Class: "if-sized if-priced",
		Doc: fmt.Sprintf("Those machines for %d hours.", board.HoursAMonth),
	})
	add(column{
		Name: "tokS", Label: "Throughput", Unit: tokens + " tok/s",
		Doc: "Tokens a second over all users, at that load.",
	})
	if slices.ContainsFunc(p.Script.Rows, func(row scriptRow) bool { return row.GPUs > 0 }) {
		add(column{Name: "perGPU", Label: "Per GPU", Unit: "tok/s", Doc: "That throughput over the number of GPUs."})
	}
	if p.hasLevel(func(l board.LevelDigest) bool { return l.Speed > 0 }) {
		add(column{
			Name: "speed", Label: "Speed", Unit: "tok/s/user",
			Doc: "The pace that one user sees, at that load.",
		})
	}
	if p.hasLevel(func(l board.LevelDigest) bool { return l.PerJoule > 0 }) {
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

func capacityColumn(isRate bool) column {
	if isRate {
		return column{
			Name: "capacity", Label: "Max rate", Unit: "req/s",
			Doc: "The highest rate that passes the SLO, below the lowest that fails.",
		}
	}
	return column{
		Name: "capacity", Label: "Max users",
		Doc: "The most simultaneous requests that pass the SLO, below the fewest that fail.",
	}
}

func (p boardPage) hasLevel(wanted func(board.LevelDigest) bool) bool {
	return slices.ContainsFunc(p.Script.Rows, func(row scriptRow) bool {
		return slices.ContainsFunc(row.Levels, wanted)
	})
}

// cells gives a row's cells by their columns' names. boardCells in theme/static/format.js repeats it.
func (p boardPage) cells(s board.Standing, row scriptRow) map[string]cell {
	var level board.LevelDigest
	if s.At >= 0 {
		level = row.Levels[s.At]
	}
	var warnings []string
	if s.FewSamples {
		warnings = append(warnings, card.FewSamplesCode)
	}
	warnings = append(warnings, level.Warnings...)
	var score cited
	if len(p.Tasks) > 0 {
		score = row.Scores[p.Tasks[0].Path]
	}
	return map[string]cell{
		"capacity": {Text: capacity(s, p.Script.Rates), Note: card.Join(", ", warnings...)},
		"cost":     {Text: dollars(s.Cost)},
		"machines": {Text: figure(s.Machines)},
		"monthly":  {Text: figure(s.Monthly)},
		"tokS":     {Text: figure(s.TokS)},
		"perGPU":   {Text: figure(s.PerGPU)},
		"speed":    {Text: figure(level.Speed)},
		"perJoule": {Text: figure(level.PerJoule)},
		"accuracy": {Text: cmp.Or(score.Text, card.Dash), Note: score.Note},
		"price":    {Text: dollars(s.Price), Note: row.PriceNote},
	}
}

// csv is the table as the page first shows it.
func (p boardPage) csv() []byte {
	header := []string{"Rank", "Setup", "Hardware and engine", "Flags"}
	var shownColumns []int
	for i, c := range p.Columns {
		if !strings.Contains(c.Class, "if-sized") {
			shownColumns = append(shownColumns, i)
			header = append(header, card.Join(", ", c.Label, c.Unit))
		}
	}
	records := [][]string{header}
	for _, row := range p.Rows {
		place := strings.Replace(row.Rank, "=", "tied ", 1)
		record := []string{place, row.Title, row.Detail, strings.Join(row.Flags, ", ")}
		for _, i := range shownColumns {
			text := strings.TrimPrefix(row.Cells[i].Text, card.Dash)
			record = append(record, card.Join("; ", text, row.Cells[i].Note))
		}
		records = append(records, record)
	}
	for _, record := range records {
		for i := range record {
			record[i] = spreadsheetText(record[i])
		}
	}
	return encodeCSV(records)
}
