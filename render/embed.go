package render

import (
	"errors"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/judge"
)

// An embed keeps to as many rows and lines as a board's own page first shows.
const (
	mostEmbeddedRows   = 25
	mostEmbeddedCurves = 100
)

// An embedder fills in the embeds of one page.
type embedder struct {
	*site
	doc *userPage
}

// embeddedBoard is the data of a board's or a chart's template in embed.html.
type embeddedBoard struct {
	boardPage
	IsPinned bool
	// Notices say what has happened to the pinned runs.
	Notices []string
	// Current is the path of the site's own board. It is empty if all of its runs are retracted.
	Current string
	// Setups counts the rows before they were cut.
	Setups int
	Chart  embeddedChart
}

// IsTask is false, as the reader chooses no task here.
func (embeddedBoard) IsTask(string) bool { return false }

// ChartFlags are those of the chart's setups, such as "simulated", which a line cannot show.
func (b embeddedBoard) ChartFlags() (flags []string) {
	for _, setup := range b.Chart.Setups {
		flags = append(flags, setup.Flags...)
	}
	slices.Sort(flags)
	return slices.Compact(flags)
}

// embeddedChart is what embed.js reads.
type embeddedChart struct {
	Setups []scriptRow        `json:"setups"`
	Limits map[string]float64 `json:"limits"`
	Batch  bool               `json:"batch"`
	Tokens string             `json:"tokens"`
}

// embeddedRun is the data of a run's template in embed.html.
type embeddedRun struct {
	cardPage
	// Changes say how the run has changed since the page's date.
	Changes []string
}

// SLOs names each that the run's profiles are judged by.
func (r embeddedRun) SLOs() string { return strings.Join(slosOf(r.Sections), "; ") }

// fill reports every wrong reference of the page.
func (e embedder) fill() error {
	texts := strings.Split(string(e.doc.html), embedMark)
	filled := []string{texts[0]}
	var errs []error
	for i, block := range e.doc.embeds {
		html, err := e.htmlOf(block)
		filled = append(filled, string(html), texts[i+1])
		errs = append(errs, err)
	}
	e.doc.html = template.HTML(strings.Join(filled, "")) // safe: the templates escape what they are given
	return errors.Join(errs...)
}

func (e embedder) htmlOf(block embed) ([]byte, error) {
	var data any
	var err error
	switch block.kind {
	case boardKey:
		data, err = e.board(block)
	case chartKey:
		data, err = e.chart(block)
	case runKey:
		data, err = e.headline(block.subject)
	}
	if err != nil {
		return nil, err
	}
	return e.execute("embedded-"+block.kind, page{Path: e.doc.path, Data: data})
}

func (e embedder) headline(run mention) (embeddedRun, error) {
	pinned, err := e.readPinned(run)
	if err != nil {
		return embeddedRun{}, err
	}
	view := e.newCardPage(pinned.card.WithStandIns(pinned.stored, judge.Terms{}), nil)
	view.Address = page{Path: e.doc.path}.Root() + cardPath(view.Run)
	if len(view.Sections)+len(view.Bars) == 0 {
		return embeddedRun{}, run.errorf("%s has no capacity and no score to show; link to its card instead", run.name)
	}
	return embeddedRun{cardPage: view, Changes: pinned.changes}, nil
}

func (e embedder) board(block embed) (view embeddedBoard, err error) {
	if block.runs != nil {
		view, err = e.pinnedBoard(block)
	} else {
		view, err = e.currentBoard(block.subject)
	}
	view.Setups = len(view.Rows)
	if !view.IsPinned {
		view.Rows = view.Rows[:min(len(view.Rows), mostEmbeddedRows)]
	}
	return view, err
}

func (e embedder) currentBoard(name mention) (embeddedBoard, error) {
	found, err := findBoard(name, e.boards, "the site has")
	if err != nil {
		return embeddedBoard{}, err
	}
	return embeddedBoard{boardPage: e.newBoardPage(found), Current: found.Path}, nil
}

func (e embedder) chart(block embed) (embeddedBoard, error) {
	if e.doc.isNote {
		const remedy = "embed the board here, or move the chart to another page"
		return embeddedBoard{}, block.subject.errorf("a note on a generated page takes no chart; %s", remedy)
	}
	view, err := e.board(block)
	if err != nil {
		return view, err
	}
	hasSpeed := func(level judge.Point) bool { return level.Speed > 0 }
	hasNoLine := func(row scriptRow) bool { return !row.Complete || !slices.ContainsFunc(row.Levels, hasSpeed) }
	setups := slices.DeleteFunc(view.Script.Rows, hasNoLine)
	if len(setups) == 0 {
		const noChart = "%s has no chart, as no finished result gives a user's speed; embed it with board: instead"
		return view, block.subject.errorf(noChart, block.subject.name)
	}
	view.Chart = embeddedChart{
		Setups: setups[:min(len(setups), mostEmbeddedCurves)],
		Limits: view.View().Limits,
		Batch:  view.Ranking.Batch,
		Tokens: view.Script.Tokens,
	}
	return view, nil
}

// findBoard takes a board's id, or its profile's name. The holder is who has the boards, with its verb.
func findBoard(wanted mention, boards []placedBoard, holder string) (placedBoard, error) {
	var named []placedBoard
	var known, choices []string
	for _, b := range boards {
		if strings.HasSuffix(wanted.name, b.IDSuffix()) {
			return b, nil
		}
		known = append(known, b.ID(), b.Name)
		if strings.EqualFold(b.Name, wanted.name) {
			named = append(named, b)
			choices = append(choices, fmt.Sprintf("\n  %s (%s)", b.ID(), b.Label))
		}
	}
	switch len(named) {
	case 0:
		slices.Sort(known)
		suggestion := badinput.Suggest(wanted.name, slices.Compact(known))
		return placedBoard{}, wanted.errorf("%s no board %q; %s", holder, wanted.name, suggestion)
	case 1:
		return named[0], nil
	}
	const several = "%q fits %d boards; give one of these ids:%s"
	return placedBoard{}, wanted.errorf(several, wanted.name, len(named), strings.Join(choices, ""))
}
