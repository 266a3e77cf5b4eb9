package render

import (
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"maps"
	"net/url"
	"slices"
	"strings"

	"infercard/internal/board"
	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
)

// topicPage is the data of topic.html.
type topicPage struct {
	Notes  template.HTML
	Tables []topicTable
}

type topicTable struct {
	Title string
	// Answer leads a workload's table, and Board is the address of the leaderboard that has all of its rows.
	Answer  string
	Board   string
	Columns []link
	Rows    []setupRow
}

// A topicKind is one way to group runs into pages: by model, or by hardware.
type topicKind struct {
	title string
	// facet is the leaderboard's filter for this kind.
	facet  string
	pages  map[string]string // each page's path, by name
	nameOf func(results.Run) string
}

func (k topicKind) listingPath() string { return strings.ToLower(k.title) + "/index.html" }

// topicRows is the most rows that a topic's page shows of one leaderboard.
const topicRows = 10

func (s *site) writeTopics() error {
	models := topicKind{title: "Models", facet: "model", pages: s.index.modelPages, nameOf: modelName}
	hardware := topicKind{title: "Hardware", facet: "hardware", pages: s.index.hardwarePages, nameOf: hardwareName}
	return errors.Join(s.writeTopicsOfKind(models), s.writeTopicsOfKind(hardware))
}

// writeTopicsOfKind writes a page for each name, and the page that lists them.
func (s *site) writeTopicsOfKind(kind topicKind) error {
	runsByName := map[string][]*board.Digest{}
	for _, run := range s.runs {
		name := kind.nameOf(run.Run)
		runsByName[name] = append(runsByName[name], run)
	}

	var listing []setupRow
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(runsByName)) {
		t := topic{kind: kind, name: name, path: kind.pages[name], runs: runsByName[name]}
		t.setups = newestOfEachSetup(t.runs)
		errs = append(errs, s.writeTopic(t))
		listing = append(listing, t.listingRow())
	}
	listingErr := s.writePage("topics.html", page{
		Path:        kind.listingPath(),
		Title:       kind.title,
		Description: kind.title + " with measured results.",
		Data:        listing,
	})
	errs = append(errs, listingErr)
	return errors.Join(errs...)
}

// A topic is one model, or one kind of hardware.
type topic struct {
	kind       topicKind
	name, path string
	// runs are newest first, and setups holds the newest that speaks for each setup.
	runs, setups []*board.Digest
}

func (t topic) listingRow() setupRow {
	cells := []cell{
		figureCell(float64(len(t.setups))),
		figureCell(float64(len(t.runs))),
		{Text: cmp.Or(t.runs[0].Date(), figure.Dash)},
	}
	return setupRow{Title: t.name, Href: t.path, Cells: cells}
}

func (s *site) writeTopic(t topic) error {
	var tables []topicTable
	for _, b := range s.boards {
		tables = append(tables, s.workloadTable(t, b))
	}
	tables = append(tables, s.scoreTable(t.setups), s.runTable(t.runs))
	isEmpty := func(table topicTable) bool { return len(table.Columns) == 0 }
	tables = slices.DeleteFunc(tables, isEmpty)
	paths := append([]string{t.path}, s.index.otherPaths(t.path)...)
	data := topicPage{Tables: tables}
	for _, path := range paths {
		data.Notes += s.notes[path].html
	}
	var errs []error
	for _, path := range paths {
		errs = append(errs, s.writePage("topic.html", page{
			Path:        path,
			Section:     t.kind.listingPath(),
			Title:       t.name,
			Description: fmt.Sprintf("Capacity, cost and accuracy of %d setups of %s.", len(t.setups), t.name),
			Data:        data,
		}))
	}
	return errors.Join(errs...)
}

// workloadTable has the topic's best rows of one leaderboard, in its order. It has no columns if there are none.
func (s *site) workloadTable(t topic, b placedBoard) topicTable {
	table := topicTable{Title: b.Label}
	for _, row := range b.Rows {
		if !slices.ContainsFunc(t.setups, func(run *board.Digest) bool { return run.Setup == row.Setup }) {
			continue
		}
		if len(table.Rows) == topicRows {
			break
		}
		shown := s.rankedRowFor(row)
		if len(table.Rows) == 0 && row.Standing.Rank > 0 {
			shown.Mark = bestWords[b.By]
		}
		load := cell{Text: row.Standing.Text(b.LoadKind().Step, figure.Brief)}
		if b.Ranking.Batch {
			load = figureCell(row.Standing.Max)
		}
		standing := row.Standing
		shown.Cells = []cell{dollarsCell(standing.Cost), load, figureCell(standing.TokS), dollarsCell(standing.Price)}
		table.Rows = append(table.Rows, shown)
	}
	if len(table.Rows) == 0 {
		return table
	}

	load := capacityColumn(b.Protocol)
	by := judge.RankedByWords[b.By]
	table.Answer = fmt.Sprintf("Ranked by %s, within the SLO (%s).", by, judge.DescribeSLO(b.Limits))
	if b.Ranking.Batch {
		load = peakColumn(b.Protocol)
		table.Answer = fmt.Sprintf("No setup meets the SLO, so they are ranked by %s at peak throughput.", by)
	}
	table.Answer = figure.Join(" ", table.Answer, b.StandInNote())
	loadHeading := figure.Join(", ", load.Label, load.Unit)
	for _, heading := range []string{"Cost, $/1M tok", loadHeading, "Throughput, tok/s", "Price, $/h"} {
		table.Columns = append(table.Columns, link{Text: heading})
	}
	filter := url.Values{t.kind.facet: {t.name}}
	table.Board = b.Path + "#" + filter.Encode()
	return table
}

var bestWords = map[string]string{judge.ByCost: "cheapest", judge.ByPerGPU: "most for a GPU", judge.ByTokS: "fastest"}

// newestOfEachSetup takes runs that are newest first.
func newestOfEachSetup(runs []*board.Digest) (newest []*board.Digest) {
	for _, history := range board.BySetup(runs) {
		newest = append(newest, board.SpeakingFor(history)[0])
	}
	return newest
}

// addColumn adds a column unless no setup has a cell for it.
func (t *topicTable) addColumn(heading link, setups []*board.Digest, cellOf func(*board.Digest) cell) {
	cells := make([]cell, len(setups))
	filled := false
	for i, setup := range setups {
		cells[i] = cellOf(setup)
		if cells[i].Text == "" {
			cells[i].Text = figure.Dash
		} else {
			filled = true
		}
	}
	if !filled {
		return
	}
	t.Columns = append(t.Columns, heading)
	for i := range t.Rows {
		t.Rows[i].Cells = append(t.Rows[i].Cells, cells[i])
	}
}

func (s *site) newTopicTable(title string, runs []*board.Digest) topicTable {
	t := topicTable{Title: title}
	for _, run := range runs {
		t.Rows = append(t.Rows, s.rowFor(run, ""))
	}
	return t
}

func (s *site) scoreTable(setups []*board.Digest) topicTable {
	t := s.newTopicTable("Accuracy, %", setups)
	for _, task := range s.tasks {
		t.addColumn(link{Text: task.Label()}, setups, func(run *board.Digest) cell {
			score, _ := cite(task, run)
			return cell{Text: score.Text, Note: score.Note}
		})
	}
	return t
}

func (s *site) runTable(runs []*board.Digest) topicTable {
	t := s.newTopicTable("All runs", runs)
	for i, run := range runs {
		t.Rows[i].Byline.Measured = byWhom(run.Run)
	}
	t.addColumn(link{Text: "Date"}, runs, func(run *board.Digest) cell {
		return cell{Text: cmp.Or(run.Date(), "undated")}
	})
	return t
}
