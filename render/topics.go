package render

import (
	"errors"
	"fmt"
	"html/template"
	"maps"
	"slices"

	"infercard/internal/card"
	"infercard/internal/results"
	"infercard/render/internal/board"
)

// topicPage is the data of topic.html.
type topicPage struct {
	Notes  template.HTML
	Tables []topicTable
}

type topicTable struct {
	Title   string
	Columns []link
	Rows    []setupRow
}

// A topicKind is one way to group runs into pages: by model, or by hardware.
type topicKind struct {
	title  string
	folder string
	pages  map[string]string // each page's path, by name
	nameOf func(results.Run) string
}

// topicColumns are the columns that a topic's tables may have.
type topicColumns struct {
	boards []topicBoard
	tasks  []board.Task
}

// A topicBoard is a board, as a column of a topic's page.
type topicBoard struct {
	heading link
	cells   map[string]cell // by setup
}

func (s *site) writeTopics(runs []*board.Digest, boards []placedBoard, tasks []board.Task) error {
	columns := topicColumns{tasks: tasks}
	for _, b := range boards {
		columns.boards = append(columns.boards, newTopicBoard(b))
	}
	models := topicKind{title: "Models", folder: "models", pages: s.index.modelPages, nameOf: modelName}
	hardware := topicKind{title: "Hardware", folder: "hardware", pages: s.index.hardwarePages, nameOf: hardwareName}
	modelsErr := s.writeTopicsOfKind(models, runs, columns)
	hardwareErr := s.writeTopicsOfKind(hardware, runs, columns)
	return errors.Join(modelsErr, hardwareErr)
}

// writeTopicsOfKind writes a page for each name, and the page that lists them.
func (s *site) writeTopicsOfKind(kind topicKind, runs []*board.Digest, columns topicColumns) error {
	runsByName := map[string][]*board.Digest{}
	for _, run := range runs {
		name := kind.nameOf(run.Run)
		runsByName[name] = append(runsByName[name], run)
	}

	var listing []setupRow
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(runsByName)) {
		t := topic{name: name, path: kind.pages[name], runs: runsByName[name]}
		t.setups = newestOfEachSetup(t.runs)
		errs = append(errs, s.writeTopic(t, columns))
		listing = append(listing, t.listingRow())
	}
	listingErr := s.writePage("topics.html", page{
		Path:        kind.folder + "/index.html",
		Title:       kind.title,
		Description: kind.title + " with measured results.",
		Data:        listing,
	})
	errs = append(errs, listingErr)
	return errors.Join(errs...)
}

// A topic is one model, or one kind of hardware.
type topic struct {
	name, path string
	// runs are newest first, and setups holds the newest run of each setup.
	runs, setups []*board.Digest
}

func (t topic) listingRow() setupRow {
	cells := []cell{
		{Text: figure(float64(len(t.setups)))},
		{Text: figure(float64(len(t.runs)))},
		{Text: t.runs[0].Date()},
	}
	return setupRow{Title: t.name, Href: t.path, Cells: cells}
}

func (s *site) writeTopic(t topic, columns topicColumns) error {
	tables := []topicTable{
		s.capacityTable(t.setups, columns.boards),
		s.scoreTable(t.setups, columns.tasks),
		s.runTable(t.runs),
	}
	isEmpty := func(table topicTable) bool { return len(table.Columns) == 0 }
	tables = slices.DeleteFunc(tables, isEmpty)
	return s.writePage("topic.html", page{
		Path:        t.path,
		Title:       t.name,
		Description: fmt.Sprintf("Capacity, cost and accuracy of %d setups of %s.", len(t.setups), t.name),
		Data:        topicPage{Notes: s.notes[t.path].html, Tables: tables},
	})
}

func newTopicBoard(b placedBoard) topicBoard {
	cells := map[string]cell{}
	for _, row := range b.Rows {
		cells[row.Setup] = standingCell(b, row)
	}
	return topicBoard{heading: link{Text: b.Label, Path: b.Path}, cells: cells}
}

func standingCell(b placedBoard, row board.Row) cell {
	c := cell{Text: capacity(row.Standing, b.IsOpen())}
	switch {
	case !row.Complete:
		c.Note = row.Result.Status
	case row.Standing.Cost > 0:
		c.Note = "$" + dollars(row.Standing.Cost) + "/1M tok"
	case row.Standing.TokS > 0:
		c.Note = figure(row.Standing.TokS) + " tok/s"
	}
	if b.IsOpen() && row.Standing.Judged {
		c.Text += " req/s"
	}
	return c
}

// newestOfEachSetup takes runs that are newest first.
func newestOfEachSetup(runs []*board.Digest) []*board.Digest {
	var newest []*board.Digest
	seen := map[string]bool{}
	for _, run := range runs {
		if !seen[run.Setup] {
			seen[run.Setup] = true
			newest = append(newest, run)
		}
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
			cells[i].Text = card.Dash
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

func (s *site) capacityTable(setups []*board.Digest, boards []topicBoard) topicTable {
	t := s.newTopicTable("Max users within each workload's SLO", setups)
	for _, column := range boards {
		t.addColumn(column.heading, setups, func(run *board.Digest) cell { return column.cells[run.Setup] })
	}
	return t
}

func (s *site) scoreTable(setups []*board.Digest, tasks []board.Task) topicTable {
	t := s.newTopicTable("Accuracy, %", setups)
	for _, task := range tasks {
		t.addColumn(link{Text: task.Label()}, setups, func(run *board.Digest) cell {
			score, _ := cite(task, run)
			return cell{Text: score.Text, Note: score.Note}
		})
	}
	return t
}

func (s *site) runTable(runs []*board.Digest) topicTable {
	t := s.newTopicTable("All runs", runs)
	t.addColumn(link{Text: "Date"}, runs, func(run *board.Digest) cell { return cell{Text: run.Date()} })
	return t
}
