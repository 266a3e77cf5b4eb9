package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"infercard/evals"
	"infercard/internal/badinput"
)

// readTaskOverrides reads the [task.NAME] tables, which reword a task for the whole plan.
func (s *source) readTaskOverrides(value any) {
	if value == nil {
		return
	}
	tables, err := tableOf(tableOf(anything))(value)
	s.add(s.path+": task", err)
	s.overrides = map[string]evals.Override{}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		var override evals.Override
		for _, key := range slices.Sorted(maps.Keys(tables[name])) {
			switch value := tables[name][key]; key {
			case "prompt":
				override.Prompt, err = pointerTo(word)(value)
			case "system":
				override.System, err = pointerTo(word)(value)
			case "shots":
				override.Shots, err = pointerTo(whole(0, 1000))(value)
			default:
				err = badinput.Errorf("unknown key; %s", badinput.Suggest(key, []string{"prompt", "system", "shots"}))
			}
			s.add(s.path+": task."+name+"."+key, err)
		}
		s.overrides[name] = override
	}
}

// task loads each task once, so that pairs share its data. It is nil after a mistake.
func (s *source) task(name, place string) *evals.Task {
	dir := s.dir
	if strings.HasPrefix(place, "--") {
		dir = "."
	}
	key := dir + "\x00" + name
	if task, loaded := s.tasks[key]; loaded {
		return task
	}
	if s.tasks == nil {
		s.tasks = map[string]*evals.Task{}
	}
	s.tasks[key] = nil
	task, err := evals.Load(name, dir)
	if s.add(place, err); err == nil {
		s.add(s.path+": task."+task.Name, task.Apply(s.overrides[task.Name]))
		s.tasks[key] = task
	}
	return s.tasks[key]
}

func (s *source) checkOverrides() {
	known := evals.BuiltIn()
	for _, task := range s.tasks {
		if task != nil {
			known = append(known, task.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.overrides)) {
		if !slices.Contains(known, name) && !s.flags.has("tasks") {
			s.addf(s.path+": task."+name, "names no task; %s", badinput.Suggest(name, known))
		}
	}
}

// Task returns the plan's task of that name, or else the built-in one, or nil.
func (p *Plan) Task(name string) *evals.Task {
	for _, pair := range p.Pairs {
		if i := slices.IndexFunc(pair.Tasks, func(task *evals.Task) bool { return task.Name == name }); i >= 0 {
			return pair.Tasks[i]
		}
	}
	if !slices.Contains(evals.BuiltIn(), name) {
		return nil
	}
	task, _ := evals.Load(name, "") // a test loads every built-in task
	return task
}

func sampling(value any) (table, error) {
	known := []string{"temperature", "top_p", "top_k", "min_p", "max_tokens", "seed", "presence_penalty", "frequency_penalty", "repetition_penalty", "reasoning_effort"}
	fields, err := tableOf(anything)(value)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		_, isText := fields[name].(string)
		if n, isNumber := number(fields[name]); !slices.Contains(known, name) {
			err = errors.Join(err, fmt.Errorf("unknown key %s; %s", name, badinput.Suggest(name, known)))
		} else if name != "reasoning_effort" && (isText || !isNumber || name == "max_tokens" && n < 1) {
			err = errors.Join(err, fmt.Errorf("%s %w", name, wrong(fields[name], "a number")))
		}
	}
	return fields, err
}
