package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"infercard/internal/board"
	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/predict"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// A frontModel is all that the front page knows of one model. It is loaded when the reader picks that model.
type frontModel struct {
	// ID is the model's whole name, and Name leaves out its owner.
	ID     string       `json:"id"`
	Name   string       `json:"name"`
	Setups []frontSetup `json:"setups"`
	// Workloads are those that were measured. The page opens on the first.
	Workloads []frontWorkload `json:"workloads"`
	// Basis is that of a workload that nothing measured.
	Basis basis  `json:"basis"`
	Tasks []link `json:"tasks"`

	Page      string `json:"-"`
	Simulated bool   `json:"-"`
}

// Script is the path of the file that holds the model.
func (m frontModel) Script() string {
	return "front/" + strings.TrimSuffix(path.Base(m.Page), ".html") + ".js"
}

// A frontSetup has no levels. Its price and its link are those of the run that predicts for it.
type frontSetup struct {
	scriptRow
	// WhyNot says why it has no grid.
	WhyNot string `json:"whyNot,omitempty"`

	grid json.RawMessage
	run  *board.Digest
}

// A basis is what results are judged by, until a reader sets other limits.
type basis struct {
	Limits   judge.Limits `json:"limits"`
	Figures  []string     `json:"figures"`
	StandIns slo.StandIns `json:"standIns"`
}

type lengths struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
}

// A frontWorkload is one model's part of a board.
type frontWorkload struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	Board string `json:"board"`
	// Sending is how its requests were sent, which decides the questions that it can answer.
	Sending string `json:"sending"`
	// Lengths are set where the setups that did not measure it can be predicted.
	Lengths *lengths   `json:"lengths,omitempty"`
	Basis   basis      `json:"basis"`
	Rows    []frontRow `json:"rows"`

	limits slo.SLO
}

// sendingOf is also the key of the sentence that says so.
func sendingOf(p results.Protocol) string {
	switch {
	case p.ArrivesAtRandom():
		return "random"
	case p.LoadKind().Open:
		return "paced"
	case p.Start == results.Burst:
		return "burst"
	case p.Start == results.Steady:
		return "steady"
	}
	return "unstated"
}

type frontRow struct {
	scriptRow
	// Setup indexes the model's.
	Setup int `json:"setup"`
}

// frontModels puts real models before simulated ones, and those with more setups first.
func (s *site) frontModels() (models []frontModel) {
	for _, ofModel := range results.GroupBy(s.runs, func(run *board.Digest) string { return modelName(run.Run) }) {
		models = append(models, s.newFrontModel(ofModel))
	}
	slices.SortStableFunc(models, func(a, b frontModel) int {
		return cmp.Or(judge.TrueFirst(!a.Simulated, !b.Simulated), len(b.Setups)-len(a.Setups), cmp.Compare(a.ID, b.ID))
	})
	return models
}

func (s *site) newFrontModel(runs []*board.Digest) frontModel {
	id := modelName(runs[0].Run)
	m := frontModel{ID: id, Name: runs[0].ModelName(), Page: s.index.modelPages[id]}
	m.Setups, m.Workloads, m.Tasks = []frontSetup{}, []frontWorkload{}, []link{}
	m.Simulated = !slices.ContainsFunc(runs, func(run *board.Digest) bool { return !run.IsSimulated() })
	isOtherKind := func(run *board.Digest) bool { return run.IsSimulated() != m.Simulated }
	runs = slices.DeleteFunc(board.Ranked(runs), isOtherKind)
	hasOtherEngine := func(run *board.Digest) bool { return run.Run.Engine != runs[0].Run.Engine }
	namesEngine := slices.ContainsFunc(runs, hasOtherEngine)
	for _, history := range board.BySetup(runs) {
		m.Setups = append(m.Setups, s.newFrontSetup(board.SpeakingFor(history), namesEngine))
	}
	for _, task := range s.tasks {
		m.addTask(task)
	}
	for _, b := range s.boards {
		if b.Simulated == m.Simulated {
			s.addWorkload(&m, b)
		}
	}
	slices.SortStableFunc(m.Workloads, func(a, b frontWorkload) int {
		metFirst := judge.TrueFirst(a.isMet(), b.isMet())
		return cmp.Or(metFirst, len(b.Rows)-len(a.Rows), cmp.Compare(a.tokens(), b.tokens()))
	})
	m.Basis = basis{Limits: slo.Default().Milliseconds(), Figures: slo.Figures(), StandIns: slo.StandIns{}}
	if i := slices.IndexFunc(m.Workloads, func(w frontWorkload) bool { return w.Lengths != nil }); i >= 0 {
		m.Basis = m.Workloads[i].Basis
	}
	return m
}

// newFrontSetup takes a setup's runs, newest first. The one whose model was fitted to the most levels speaks for it.
func (s *site) newFrontSetup(history []*board.Digest, namesEngine bool) frontSetup {
	fittedLevels := func(run *board.Digest) int {
		return results.OrZero(s.fits.byRun[run.Run.RunID].Machine).Levels
	}
	run := slices.MaxFunc(history, func(a, b *board.Digest) int { return fittedLevels(a) - fittedLevels(b) })
	entry := run.Entry(judge.Profile{Status: results.Complete}, judge.Series{})
	found := s.fits.byRun[run.Run.RunID]
	row := newScriptRow(board.Row{Digest: run, Entry: entry}, s.rowFor(run, ""))
	row.Name = s.nameInSentence(run, namesEngine)
	return frontSetup{scriptRow: row, grid: found.Grid, WhyNot: found.WhyNot, run: run}
}

// addTask gives each setup its score, and offers the task if one has a score that can be set against a limit.
func (m *frontModel) addTask(task board.Task) {
	offered := link{Text: task.Label(), Path: taskID(task)}
	for _, setup := range m.Setups {
		score, found := cite(task, setup.run)
		if !found || !score.Whole {
			continue
		}
		setup.Scores[offered.Path] = score
		if !slices.Contains(m.Tasks, offered) {
			m.Tasks = append(m.Tasks, offered)
		}
	}
}

func (s *site) addWorkload(m *frontModel, b placedBoard) {
	w := frontWorkload{
		ID:      b.ID(),
		Label:   b.Label,
		Board:   b.Path,
		limits:  b.Limits,
		Sending: sendingOf(b.Protocol),
		Basis:   basis{Limits: b.View().Limits, Figures: b.Figures, StandIns: b.StandIns},
	}
	for _, row := range b.Rows {
		if modelName(row.Run) != m.ID {
			continue
		}
		setup := slices.IndexFunc(m.Setups, func(setup frontSetup) bool { return setup.run.Setup == row.Setup })
		scripted := newScriptRow(row, s.rankedRowFor(row))
		scripted.Name, scripted.Scores = m.Setups[setup].Name, m.Setups[setup].Scores
		scripted.Guest = false // the reader asks for the cheapest, whoever priced it
		w.Rows = append(w.Rows, frontRow{scriptRow: scripted, Setup: setup})
	}
	if len(w.Rows) == 0 {
		return
	}
	if input, output, isPlain := predict.GridLengths(b.Protocol); isPlain && b.LeftOut == 0 {
		w.Lengths = &lengths{Input: input, Output: output}
		plain := fmt.Sprintf("%s tokens in, %s out", figure.Fixed(input, 0), figure.Fixed(output, 0))
		if !slices.ContainsFunc(m.Workloads, func(other frontWorkload) bool { return other.Label == plain }) {
			w.Label = plain
		}
	}
	m.Workloads = append(m.Workloads, w)
}

func (w frontWorkload) entries() (entries []judge.Entry) {
	for _, row := range w.Rows {
		entries = append(entries, row.Entry)
	}
	return entries
}

func (w frontWorkload) isMet() bool {
	return !judge.Rank(w.entries(), judge.View{Limits: w.Basis.Limits}).NoneMeetsSLO
}

func (w frontWorkload) tokens() float64 {
	mean := results.OrZero(w.Lengths)
	return mean.Input + mean.Output
}
