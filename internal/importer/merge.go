package importer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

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

// merge makes one run of the parts that say the same of their run, its date aside.
func (r *reader) merge(parts []part) (runs []results.Stored, err error) {
	described, err := description(parts)
	if err != nil {
		return nil, err
	}
	redactor := redact.New("")
	if redactor.HoldsKey(r.Run.Credit) {
		return nil, errors.New("--credit holds what looks like a key; leave that out")
	}
	type origin struct{ model, place string }
	groups, origins := map[string]*results.Stored{}, map[string]origin{}
	var order []string
	for _, p := range slices.DeleteFunc(parts, part.describesRun) {
		own := origin{engine.PublicName(p.run.Model), p.place}
		if err := r.complete(&p, described, redactor); err != nil {
			return nil, fmt.Errorf("%s: %w", p.place, err)
		}
		undated := p.run
		undated.StartedAt = ""
		key := string(results.MarshalRow(undated))
		if groups[key] == nil {
			groups[key], origins[key], order = &results.Stored{Run: p.run}, own, append(order, key)
		}
		if first := origins[key]; first.model == "" {
			origins[key] = own
		} else if own.model != "" && own.model != first.model {
			return nil, fmt.Errorf("%s and %s are of different models, and would become one run; import them one at a time", first.place, own.place)
		}
		if err := add(groups[key], p); err != nil {
			return nil, fmt.Errorf("%s: %w", p.place, err)
		}
	}
	for _, key := range order {
		runs = append(runs, finish(*groups[key]))
	}
	if len(runs) == 0 {
		return nil, errors.New("the files describe a run, and hold no level or score; name a table of those too")
	}
	return runs, nil
}

// description is the row of a run's table, if one is among the parts.
func description(parts []part) (described results.Run, err error) {
	var place, id string
	for _, p := range parts {
		if id = cmp.Or(id, p.run.RunID); p.run.RunID != "" && p.run.RunID != id {
			return described, fmt.Errorf("%s: its run_id differs from the rows before; import one run at a time", p.place)
		}
		if !p.describesRun() || p.place == place {
			continue
		} else if place != "" {
			return described, fmt.Errorf("%s: describes a run, as %s does; import one run at a time", p.place, place)
		}
		described, place = p.run, p.place
	}
	return described, nil
}

// complete adds what the run's table and the options say, and checks the result.
func (r *reader) complete(p *part, described results.Run, redactor redact.Redactor) error {
	overlay(&p.run, described)
	overlay(&p.run, r.Run)
	p.run.Hardware, p.run.Tool = cmp.Or(p.run.Hardware, p.run.GPUName), cmp.Or(p.run.Tool, "CSV")
	err := cmp.Or(clean(&p.run, redactor), checkRun(p.run))
	p.run.Credit = cmp.Or(r.Run.Credit, p.run.Credit) // a link that the user types here is meant to be public
	if r.Join != nil {
		p.run.Setup = *r.Join
	}
	if p.run.Model == "" {
		err = cmp.Or(err, errors.New("names no model; give --model"))
	}
	for i := range p.levels {
		l := &p.levels[i]
		err = cmp.Or(err, clean(l, redactor), checkLevel(l), r.applyProfile(l))
		p.run.StartedAt = earlier(p.run.StartedAt, l.StartedAt)
	}
	for i := range p.scores {
		nameTask(&p.scores[i])
		err = cmp.Or(err, clean(&p.scores[i], redactor), checkScore(p.scores[i]))
	}
	return err
}

func earlier(a, b string) string { return cmp.Or(min(a, b), a, b) }

func add(run *results.Stored, p part) error {
	run.Run.StartedAt = earlier(run.Run.StartedAt, p.run.StartedAt)
	run.Levels = append(run.Levels, p.levels...)
	for _, s := range p.scores {
		at := slices.IndexFunc(run.Scores, func(old results.Score) bool {
			return old.Task == s.Task && old.Metric == s.Metric && old.Subject == s.Subject
		})
		if at < 0 {
			run.Scores = append(run.Scores, s)
		} else if !bytes.Equal(results.MarshalRow(s), results.MarshalRow(run.Scores[at])) {
			return fmt.Errorf("gives a second %s for %s; import the two results one at a time", s.Metric, s.Task)
		}
	}
	return nil
}
