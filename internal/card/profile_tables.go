package card

import (
	"fmt"
	"slices"
	"strings"

	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// loadColumnNames are the columns that tell the profile's levels apart.
func (p Profile) loadColumnNames() []string {
	names := []string{p.LoadKind().Column}
	if p.IsEmbedding() {
		names = append(names, "batch")
	}
	return names
}

// delayColumnNames are the delays that a profile of this kind always shows.
func (p Profile) delayColumnNames() []string {
	switch {
	case p.IsMix(): // the delays of unlike requests together say little
		return nil
	case p.IsEmbedding():
		return []string{"e2e_p50_ms", "e2e_p95_ms", "e2e_p99_ms"}
	case !p.LoadKind().SetsInFlight:
		return []string{"ttft_p50_ms", "ttft_p99_ms", "itl_p50_ms", "tpot_p99_ms", "e2e_p99_ms"}
	}
	return []string{
		"ttft_p95_ms", "ttft_p99_ms",
		"itl_p50_ms", "itl_p95_ms", "itl_p99_ms",
		"tpot_p99_ms",
		"e2e_p95_ms", "e2e_p99_ms",
	}
}

var meanColumnNames = []string{"ttft_mean_ms", "itl_mean_ms", "tpot_mean_ms", "e2e_mean_ms"}

// HasOnlyMeans is true for a source that gave none of the usual percentiles, but did give means.
func (p Profile) HasOnlyMeans() bool {
	lacksPercentiles := !p.IsMix() && len(p.measuredColumns(p.delayColumnNames())) == 0
	return lacksPercentiles && len(p.measuredColumns(meanColumnNames)) > 0
}

func (p Profile) workColumnNames() []string {
	if p.IsEmbedding() {
		return []string{"inputs_s", "input_tok_s", "usd_per_mtok_input"}
	}
	return []string{"output_tok_s", "tok_s_user", "tokens_per_joule", "usd_per_mtok"}
}

// WorkColumns are the profile's figures of throughput and cost. The first is throughput, and the last cost.
func (p Profile) WorkColumns() []results.Column {
	return results.ColumnsNamed[judge.Level](p.workColumnNames()...)
}

// JudgedColumns lists the figures that some level's verdict rests on.
func (p Profile) JudgedColumns() []results.Column {
	var names []string
	for _, limit := range p.Limits {
		for _, level := range p.Levels {
			name := limit.Column(level.Figures).Name
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return results.ColumnsNamed[judge.Level](names...)
}

var telemetryColumnNames = []string{
	"running_mean", "waiting_mean", "kv_use_max", "preemptions", "cache_hit_rate", "gpu_util_mean", "watts",
}

// Telemetry is the table of what the server and its GPUs reported. It has no rows where they reported nothing.
func (p Profile) Telemetry() figure.Table {
	reported := p.measuredColumns(telemetryColumnNames)
	if len(reported) == 0 {
		return figure.Table{}
	}
	load := p.measuredColumns(append(p.loadColumnNames(), "in_flight_mean"))
	t := figure.Table{Columns: p.withLoadExplained(slices.Concat(load, reported))}
	for i := range p.Levels {
		var texts []string
		for _, column := range t.Columns {
			texts = append(texts, figure.Text(column, &p.Levels[i]))
		}
		t.Rows = append(t.Rows, figure.RowOf(texts...))
	}
	return t
}

// measuredColumns are those of the named columns that some level has a figure for.
func (p Profile) measuredColumns(names []string) (measured []results.Column) {
	for _, column := range results.ColumnsNamed[judge.Level](names...) {
		for i := range p.Levels {
			if column.Number(&p.Levels[i]) != nil {
				measured = append(measured, column)
				break
			}
		}
	}
	return measured
}

// Table is the SLO table.
func (p Profile) Table() figure.Table {
	t := figure.Table{Columns: p.sloTableColumns()}
	for i := range p.Levels {
		level := &p.Levels[i]
		setsCapacity := func(series judge.Series) bool { return series.AtCapacity() == level }
		row := figure.Row{AtCapacity: slices.ContainsFunc(p.Series, setsCapacity)}
		for _, column := range t.Columns {
			row.Cells = append(row.Cells, levelCell(level, column))
		}
		texts := p.footnoteTexts(*level)
		if unchecked := p.Rows[i].uncheckedFootnote(t.Columns); unchecked != "" {
			texts = append(texts, unchecked)
		}
		for _, text := range texts {
			row.Marks = figure.Join(",", row.Marks, t.Mark(text))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// sloTableColumns are the usual ones, and one for each limit on a figure outside them.
func (p Profile) sloTableColumns() []results.Column {
	names := p.loadColumnNames()
	switch {
	case p.LoadKind().UsesCache:
		names = append(names, "request_s", "in_flight_mean", "cached_share", "ideal_share")
	case p.LoadKind().Open:
		names = append(names, "request_s", "goodput_s", "backlog")
	}
	sharesPrefixes := func(l judge.Level) bool { return results.OrZero(l.IdealShare) > judge.FallenHits }
	if !p.LoadKind().UsesCache && slices.ContainsFunc(p.Levels, sharesPrefixes) {
		names = append(names, "cached_share", "ideal_share")
	}
	delays := p.delayColumnNames()
	for _, column := range p.JudgedColumns() {
		if !slices.Contains(delays, column.Name) {
			delays = append(delays, column.Name)
		}
	}
	if p.HasOnlyMeans() {
		delays = nil
		for _, column := range p.measuredColumns(meanColumnNames) {
			delays = append(delays, column.Name)
		}
	}
	names = append(names, p.withAcceptance(delays)...)
	if p.IsEmbedding() && !p.LoadKind().Open {
		names = append(names, "request_s")
	}
	names = append(names, p.workColumnNames()...)
	if slices.ContainsFunc(p.Levels, func(l judge.Level) bool { return l.USDPerKRequest != nil }) {
		names = append(names, "usd_per_krequest")
	}
	names = append(names, "slo")
	return p.withLoadExplained(results.ColumnsNamed[judge.Level](names...))
}

// withAcceptance puts the figures of speculative decoding, where they are known, after TPOT.
func (p Profile) withAcceptance(delays []string) []string {
	var known []string
	for _, column := range p.measuredColumns([]string{"acceptance_rate", "accepted_length"}) {
		known = append(known, column.Name)
	}
	at := len(delays)
	if i := slices.IndexFunc(delays, func(name string) bool { return strings.HasPrefix(name, "tpot") }); i >= 0 {
		at = i + 1
	}
	return slices.Insert(delays, at, known...)
}

// withLoadExplained says in the first column, that of the load, what this profile's users do.
func (p Profile) withLoadExplained(columns []results.Column) []results.Column {
	switch p.LoadKind() {
	case results.PeopleLoad:
		columns[0].Doc = "People, who pause after each reply (" + p.StartLabel() + ")."
	case results.UsersLoad:
		columns[0].Doc = "Requests at once. Each user sends a new one as soon as the last is answered."
	}
	return columns
}

// AtLeast stands before a figure that is a lower bound.
const AtLeast = "≥ "

var verdictText = map[string]string{judge.Pass: "✓ pass", judge.Fail: "✕ fail", judge.Unknown: figure.Dash}

func levelCell(l *judge.Level, column results.Column) figure.Cell {
	if column.Name == "slo" {
		return figure.Cell{Text: verdictText[l.Verdict], Verdict: l.Verdict}
	}
	cell := figure.Cell{Text: figure.Text(column, l), Value: column.Number(l)}
	delay := slo.Limit{Figure: column.Name}.Delay()
	isWait := delay == "ttft" || delay == "e2e"
	if l.Stopped != "" && isWait && cell.Value != nil {
		cell.Text = AtLeast + cell.Text
	}
	if slices.Contains(l.Broken, column.Name) {
		cell.Verdict = judge.Fail
	}
	return cell
}

// footnoteTexts are a level's warnings, its failures, and the spread of its repeats.
func (p Profile) footnoteTexts(l judge.Level) (texts []string) {
	for _, code := range l.Warnings {
		texts = append(texts, code+": "+judge.WarningText(code))
	}
	if slices.Contains(l.Broken, slo.Behind) {
		texts = append(texts, "The server fell behind the arrivals and its backlog kept growing, which fails any SLO.")
	}
	if slo.OffLength(l.Level) {
		const offLength = "Replies were %s of the length asked for, so a leaderboard gives this level no rank."
		texts = append(texts, fmt.Sprintf(offLength, figure.Fixed(100**l.OutputRatio, 0)+"%"))
	}
	if code, _ := l.VoidedBy(); code != "" {
		texts = append(texts, "There is no verdict, as "+code+" could flatter the figures.")
	}
	if slo.ErrorsUndecided(l.Figures) {
		texts = append(texts, "Too few requests were measured to tell whether over 1% fail, so there is no verdict.")
	}
	if l.LoadKind() == results.RateLoad && l.GoodputSLO != "" && l.GoodputSLO != l.Limits {
		texts = append(texts, "Goodput was counted under another SLO ("+l.GoodputSLO+"), and is left out.")
	}
	if results.OrZero(l.Failed)+results.OrZero(l.FailedOutside) > 0 {
		texts = append(texts, failuresFootnote(l))
	}
	texts = append(texts, classFootnotes(l)...)
	if l.Repeats > 1 {
		texts = append(texts, p.repeatsFootnote(l))
	}
	return texts
}

func failuresFootnote(l judge.Level) string {
	failed := figure.Count(results.OrZero(l.Failed))
	requests := figure.Count(results.OrZero(l.Requests))
	text := fmt.Sprintf("%s: %s of %s requests failed", l.Name(), failed, requests)
	if outside := results.OrZero(l.FailedOutside); outside > 0 {
		text += ", and " + figure.Count(outside) + " outside the window"
	}
	return figure.Join(". The first said: ", text, l.FirstError)
}

// repeatsFootnote gives the range of each judged figure, and of throughput.
func (p Profile) repeatsFootnote(l judge.Level) string {
	parts := []string{fmt.Sprintf("%s: %d repeats", l.Name(), l.Repeats)}
	throughput := p.WorkColumns()[0]
	for _, column := range append(p.JudgedColumns(), throughput) {
		span, ok := l.Spread[column.Name]
		if !ok {
			continue
		}
		lowest := figure.Format(column.Unit, span[0])
		highest := figure.Format(column.Unit, span[1])
		parts = append(parts, fmt.Sprintf("%s %s to %s", column.Label, lowest, highest))
	}
	return strings.Join(parts, "; ") + "."
}
