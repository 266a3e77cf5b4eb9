package importer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"infercard/internal/engine"
	"infercard/internal/redact"
	"infercard/internal/results"
)

// overlay copies the columns that are not null.
func overlay[Row any](onto *Row, from Row) {
	for _, column := range results.Columns[Row]() {
		if value := column.Value(&from); value != nil {
			_ = column.Set(onto, value) // it came from the same column
		}
	}
}

// merge makes one run of the parts whose run columns agree, the date aside.
func (r *reader) merge(parts []part) ([]results.Stored, error) {
	described, err := describedRun(parts)
	if err != nil {
		return nil, err
	}
	redactor := redact.New("")
	if redactor.HoldsKey(r.Run.Credit) {
		return nil, errors.New("--credit holds what looks like a key; leave that out")
	}
	var completed []part
	for _, p := range parts {
		if p.describesRun() {
			continue
		}
		p.fileModel = engine.PublicName(p.run.Model)
		p.fileGPU = strings.TrimPrefix(p.run.Hardware, "rtx")
		if err := r.complete(&p, described, redactor); err != nil {
			return nil, fmt.Errorf("%s: %w", p.place, err)
		}
		completed = append(completed, p)
	}
	if len(completed) == 0 {
		return nil, errors.New("the files describe a run, and hold no level or score; name a table of those too")
	}

	var runs []results.Stored
	for _, group := range results.GroupBy(completed, part.undatedRun) {
		run, err := join(group)
		if err != nil {
			return nil, err
		}
		runs = append(runs, finish(run))
	}
	return runs, nil
}

func (p part) undatedRun() string {
	p.run.StartedAt = ""
	return string(results.MarshalRow(p.run))
}

// describedRun is the row of a run's table, if one is among the parts.
func describedRun(parts []part) (results.Run, error) {
	const remedy = "import one run at a time"
	var described results.Run
	var describedAt, runID string
	for _, p := range parts {
		runID = cmp.Or(runID, p.run.RunID)
		if p.run.RunID != "" && p.run.RunID != runID {
			return results.Run{}, fmt.Errorf("%s: its run_id differs from the rows before; %s", p.place, remedy)
		}
		if !p.describesRun() || p.place == describedAt {
			continue
		}
		if describedAt != "" {
			return results.Run{}, fmt.Errorf("%s: describes a run, as %s does; %s", p.place, describedAt, remedy)
		}
		described = p.run
		describedAt = p.place
	}
	return described, nil
}

// complete adds what the run's table and the options say, and checks the result.
func (r *reader) complete(p *part, described results.Run, redactor redact.Redactor) error {
	if err := r.completeRun(&p.run, described, redactor); err != nil {
		return err
	}
	for i := range p.levels {
		l := &p.levels[i]
		if err := r.completeLevel(l, redactor); err != nil {
			return err
		}
		r.limitUsers(p.place, l)
		p.run.StartedAt = earlier(p.run.StartedAt, l.StartedAt)
	}
	for i := range p.scores {
		if err := completeScore(&p.scores[i], redactor); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) completeRun(run *results.Run, described results.Run, redactor redact.Redactor) error {
	overlay(run, described)
	overlay(run, r.Run)
	run.Hardware = cmp.Or(run.Hardware, run.GPUName)
	run.Tool = cmp.Or(run.Tool, "CSV")
	run.PathDigest = cmp.Or(run.PathDigest, engine.PathDigest(run.Model))
	if err := clean(run, redactor); err != nil {
		return err
	}
	if err := checkRun(*run); err != nil {
		return err
	}
	run.Credit = cmp.Or(r.Run.Credit, run.Credit) // a link that the user types here is meant to be public
	if r.Join != nil {
		run.Setup = *r.Join
	}
	if run.Model == "" {
		return errors.New("names no model; give --model")
	}
	return nil
}

func (r *reader) completeLevel(l *results.Level, redactor redact.Redactor) error {
	if err := clean(l, redactor); err != nil {
		return err
	}
	dropUnmeasured(l)
	if err := checkLevel(*l); err != nil {
		return err
	}
	if err := r.applyStart(l); err != nil {
		return err
	}
	return r.applyProfile(l)
}

func completeScore(s *results.Score, redactor redact.Redactor) error {
	nameTask(s)
	if err := clean(s, redactor); err != nil {
		return err
	}
	return checkScore(*s)
}

// earlier picks between two times, of which either may be empty.
func earlier(a, b string) string {
	if a == "" || b == "" {
		return cmp.Or(a, b)
	}
	return min(a, b)
}

// join makes one run of a group. It refuses files of different models or GPUs, which only flags have made alike.
func join(group []part) (results.Stored, error) {
	run := results.Stored{Run: group[0].run}
	var model, gpu agreement
	for _, p := range group {
		err := cmp.Or(model.require(p.fileModel, p.place, "models"), gpu.require(p.fileGPU, p.place, "GPUs"))
		if err != nil {
			return run, err
		}
		run.Run.StartedAt = earlier(run.Run.StartedAt, p.run.StartedAt)
		run.Levels = append(run.Levels, p.levels...)
		for _, s := range p.scores {
			if err := addScore(&run, s); err != nil {
				return run, fmt.Errorf("%s: %w", p.place, err)
			}
		}
	}
	return run, nil
}

// An agreement is the first name that a part's own file gave, and that part's place.
type agreement struct{ name, place string }

func (a *agreement) require(name, place, things string) error {
	if a.name == "" {
		*a = agreement{name: name, place: place}
	}
	if name != "" && name != a.name {
		const message = "%s and %s are of different %s, and would become one run; import them one at a time"
		return fmt.Errorf(message, a.place, place, things)
	}
	return nil
}

// addScore drops a copy of a score that the run has, and refuses one that differs from it.
func addScore(run *results.Stored, s results.Score) error {
	for _, old := range run.Scores {
		if old.Task != s.Task || old.Metric != s.Metric || old.Subject != s.Subject {
			continue
		}
		if bytes.Equal(results.MarshalRow(s), results.MarshalRow(old)) {
			return nil
		}
		return fmt.Errorf("gives a second %s for %s; import the two results one at a time", s.Metric, s.Task)
	}
	run.Scores = append(run.Scores, s)
	return nil
}
