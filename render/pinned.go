package render

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"infercard/internal/badinput"
	"infercard/internal/board"
	"infercard/internal/card"
	"infercard/internal/engine"
	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
)

// mostSuggestedRuns bounds the ids in a message.
const mostSuggestedRuns = 5

// A pinnedRun is judged by the SLO and price that it stores, so that no change of the plan alters a post.
type pinnedRun struct {
	stored results.Stored
	card   card.Card
	// changes say how the run itself has changed since the page's date.
	changes []string
}

// readPinned takes only a whole id, as a later run could make any other name mean something else.
func (e embedder) readPinned(run mention) (pinnedRun, error) {
	i := slices.IndexFunc(e.index.runs, func(stored results.Stored) bool { return stored.Run.RunID == run.name })
	if i < 0 {
		return pinnedRun{}, e.noSuchRun(run)
	}
	stored, err := results.ReadRest(e.index.runs[i].Dir, e.index.runs[i].Run)
	if err != nil {
		return pinnedRun{}, err
	}
	changes := changesSince(e.doc.date, stored)
	for _, change := range changes {
		fmt.Fprintf(e.Log, "%s: %s: %s The page says so; check its text.\n", run.place, run.name, change)
	}
	if stored.Run.Retracted != "" {
		fmt.Fprintf(e.Log, "%s: %s is retracted. The page says so; check its text.\n", run.place, run.name)
	}
	c := card.Of(stored, judge.Terms{}, engine.About(stored.Run))
	return pinnedRun{stored: stored, card: c, changes: changes}, nil
}

func (e embedder) noSuchRun(run mention) error {
	if slices.Contains(e.index.hidden, run.name) {
		return run.errorf("the run %s is not published, as its publish is false; pin another", run.name)
	}
	var ids, holding []string
	for _, stored := range e.index.runs {
		ids = append(ids, stored.Run.RunID)
		if strings.Contains(stored.Run.RunID, run.name) || stored.Run.Pair == run.name {
			holding = append(holding, stored.Run.RunID)
		}
	}
	suggestion := badinput.Suggest(run.name, ids)
	if holding != nil || !strings.HasPrefix(suggestion, "did you mean") {
		near := slices.Concat(holding, ids)[:min(cmp.Or(len(holding), len(ids)), mostSuggestedRuns)]
		suggestion = strings.Join(append([]string{"give a whole id, as `infercard list` shows it"}, near...), "\n  ")
	}
	return run.errorf("the site has no run %q; %s", run.name, suggestion)
}

// remarkColumns can be edited with no effect on a figure or a name.
var remarkColumns = []string{"note", "accepted", "retracted", "price_date"}

// changesSince lists the edits made on or after a day, and any loads measured after it.
func changesSince(date time.Time, stored results.Stored) (changes []string) {
	day := date.UTC().Format(time.DateOnly)
	for _, edit := range stored.Run.Edits {
		if dayOf(edit.At) < day || slices.Contains(remarkColumns, edit.Column) {
			continue
		}
		from, to := cmp.Or(edit.From, figure.Dash), cmp.Or(edit.To, figure.Dash)
		change := fmt.Sprintf("Edited on %s: %s, from %s to %s.", dayOf(edit.At), edit.Column, from, to)
		changes = append(changes, change)
	}
	lastDay := ""
	for _, level := range stored.Levels {
		lastDay = max(lastDay, dayOf(level.StartedAt))
	}
	if lastDay > day && lastDay > dayOf(stored.Run.StartedAt) {
		changes = append(changes, "More loads were measured on "+lastDay+".")
	}
	return changes
}

func dayOf(stamp string) string {
	day, _, _ := strings.Cut(stamp, "T")
	return day
}

// pinnedBoard is the board of a site that has only the block's runs.
func (e embedder) pinnedBoard(block embed) (embeddedBoard, error) {
	view := embeddedBoard{IsPinned: true}
	var runs []results.Stored
	digests := map[string]*board.Digest{}
	var errs []error
	for _, run := range block.runs {
		if digests[run.name] != nil {
			continue
		}
		pinned, err := e.readPinned(run)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		runs = append(runs, pinned.stored)
		digests[run.name] = board.NewDigest(pinned.card)
		view.Notices = append(view.Notices, pinned.notices()...)
	}
	if errs != nil {
		return view, errors.Join(errs...)
	}

	own := &site{index: newIndex(runs)}
	own.index.colour = e.index.colour
	var newestFirst []*board.Digest
	for _, stored := range own.index.runs {
		digest := digests[stored.Run.RunID]
		own.index.setApart(digest)
		newestFirst = append(newestFirst, digest)
	}
	own.rank(newestFirst)
	found, err := findBoard(block.subject, own.boards, "these runs have")
	if err != nil {
		return view, err
	}
	for _, run := range block.runs {
		if !slices.ContainsFunc(found.Rows, func(row board.Row) bool { return row.Run.RunID == run.name }) {
			errs = append(errs, run.errorf("%s has no result on %s; take it out of runs", run.name, found.ID()))
		}
	}
	view.boardPage = own.newBoardPage(found)
	if i := slices.IndexFunc(e.boards, func(b placedBoard) bool { return b.Workload == found.Workload }); i >= 0 {
		view.Current = e.boards[i].Path
	}
	return view, errors.Join(errs...)
}

// notices name the run, as they stand over several.
func (p pinnedRun) notices() (notices []string) {
	name := figure.Join(", ", p.card.Title(), p.card.Hardware(), runInBrief(p.stored.Run))
	if reason := p.stored.Run.Retracted; reason != "" {
		notices = append(notices, name+". Retracted: "+reason)
	}
	for _, change := range p.changes {
		notices = append(notices, name+". "+change)
	}
	return notices
}

// runInBrief tells a run from its lookalikes by the end of its id.
func runInBrief(run results.Run) string {
	return "run " + run.RunID[strings.LastIndex(run.RunID, "_")+1:]
}

// setApart makes a run a setup of its own, so that a post can show one setup before and after a change.
func (x *index) setApart(run *board.Digest) {
	distinction := x.distinctions[run.Setup]
	if len(x.history[run.Setup]) > 1 {
		distinction = figure.Join(", ", distinction, runInBrief(run.Run))
	}
	run.Setup = run.Run.RunID
	x.distinctions[run.Setup] = distinction
}
