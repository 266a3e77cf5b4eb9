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

// topicPage is the data of topic.html: one model, or one kind of hardware.
type topicPage struct {
	Notes  template.HTML
	Tables []topicTable
}

type topicTable struct {
	Title   string
	Columns []link
	Rows    []setupRow
}

func (s *site) writeTopics(runs []*board.Run, boards []placedBoard, tasks []board.Task) error {
	standings := make([]map[string]cell, len(boards)) // by setup
	for i, b := range boards {
		standings[i] = map[string]cell{}
		for _, row := range b.Rows {
			standings[i][row.Setup] = standingCell(b, row)
		}
	}
	write := func(title, folder string, paths map[string]string, nameOf func(results.Run) string) error {
		byName := map[string][]*board.Run{}
		for _, run := range runs {
			byName[nameOf(run.Run)] = append(byName[nameOf(run.Run)], run)
		}
		var listed []setupRow
		var mistakes []error
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			own, setups := byName[name], newestOfEachSetup(byName[name])
			view := topicPage{Notes: s.notes[paths[name]].html, Tables: slices.DeleteFunc([]topicTable{
				s.capacityTable(setups, boards, standings), s.scoreTable(setups, tasks), s.runTable(own),
			}, func(t topicTable) bool { return len(t.Columns) == 0 })}
			mistakes = append(mistakes, s.writePage("topic.html", page{
				Path: paths[name], Title: name, Description: fmt.Sprintf("Capacity, cost and accuracy of %d setups of %s.", len(setups), name), Data: view,
			}))
			listed = append(listed, setupRow{Title: name, Href: paths[name], Cells: []cell{{Text: figure(float64(len(setups)))}, {Text: figure(float64(len(own)))}, {Text: own[0].Date()}}})
		}
		return errors.Join(append(mistakes, s.writePage("topics.html", page{Path: folder + "/index.html", Title: title, Description: title + " with measured results.", Data: listed}))...)
	}
	return errors.Join(write("Models", "models", s.index.models, modelName), write("Hardware", "hardware", s.index.hardware, hardwareName))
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

func newestOfEachSetup(runs []*board.Run) []*board.Run {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(runs), func(run *board.Run) (older bool) {
		older, seen[run.Setup] = seen[run.Setup], true
		return older
	})
}

// addColumn adds a column unless no setup has a cell for it.
func (t *topicTable) addColumn(heading link, setups []*board.Run, cellOf func(*board.Run) cell) {
	cells, filled := make([]cell, len(setups)), false
	for i, setup := range setups {
		if cells[i] = cellOf(setup); cells[i].Text == "" {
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

func (s *site) newTopicTable(title string, runs []*board.Run) topicTable {
	t := topicTable{Title: title}
	for _, run := range runs {
		t.Rows = append(t.Rows, s.rowFor(run, ""))
	}
	return t
}

func (s *site) capacityTable(setups []*board.Run, boards []placedBoard, standings []map[string]cell) topicTable {
	t := s.newTopicTable("Max users within each workload's SLO", setups)
	for i, b := range boards {
		t.addColumn(link{b.Label, b.Path}, setups, func(run *board.Run) cell { return standings[i][run.Setup] })
	}
	return t
}

func (s *site) scoreTable(setups []*board.Run, tasks []board.Task) topicTable {
	t := s.newTopicTable("Accuracy, %", setups)
	for _, task := range tasks {
		t.addColumn(link{Text: task.Label()}, setups, func(run *board.Run) cell {
			score, _ := cite(task, run)
			return cell{Text: score.Text, Note: score.Note}
		})
	}
	return t
}

func (s *site) runTable(runs []*board.Run) topicTable {
	t := s.newTopicTable("All runs", runs)
	t.addColumn(link{Text: "Date"}, runs, func(run *board.Run) cell { return cell{Text: run.Date()} })
	return t
}
