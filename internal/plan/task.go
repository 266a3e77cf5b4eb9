package plan

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/task"
)

// readTaskOverrides reads the [task.NAME] tables, which reword a task for the whole plan.
func (s *source) readTaskOverrides(value any) {
	if value == nil {
		return
	}
	tables, err := tableOf(tableOf(anything))(value)
	s.add(s.path+": task", err)
	s.overrides = map[string]task.Override{}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		s.overrides[name] = s.readOverride(s.path+": task."+name, tables[name])
	}
}

func (s *source) readOverride(place string, body table) (override task.Override) {
	for _, key := range slices.Sorted(maps.Keys(body)) {
		var err error
		switch key {
		case "prompt":
			override.Prompt, err = pointerTo(word)(body[key])
		case "system":
			override.System, err = pointerTo(word)(body[key])
		case "shots":
			override.Shots, err = pointerTo(whole(0, 1000))(body[key])
		default:
			err = badinput.Errorf("unknown key; %s", badinput.Suggest(key, []string{"prompt", "system", "shots"}))
		}
		s.add(place+"."+key, err)
	}
	return override
}

// task loads each task once, so that pairs share its data. It is nil after a mistake.
func (s *source) task(name, place string) *task.Task {
	dir := s.dir
	if strings.HasPrefix(place, "--") { // a flag's path is from the working folder
		dir = "."
	}
	key := dir + "\x00" + name
	if t, loaded := s.tasks[key]; loaded {
		return t
	}
	if s.tasks == nil {
		s.tasks = map[string]*task.Task{}
	}
	t, err := task.Load(name, dir)
	if err != nil {
		s.add(place, err)
		s.tasks[key] = nil
		return nil
	}
	s.add(s.path+": task."+t.Name, t.Apply(s.overrides[t.Name]))
	s.tasks[key] = t
	return t
}

func (s *source) checkOverrides() {
	known := task.BuiltIn()
	for _, t := range s.tasks {
		if t != nil {
			known = append(known, t.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.overrides)) {
		if !slices.Contains(known, name) && !s.flags.has("tasks") {
			s.addf(s.path+": task."+name, "names no task; %s", badinput.Suggest(name, known))
		}
	}
}

// Task returns the plan's task of that name, or else the built-in one, or nil.
func (p *Plan) Task(name string) *task.Task {
	for _, pair := range p.Pairs {
		for _, t := range pair.Tasks {
			if t.Name == name {
				return t
			}
		}
	}
	if !slices.Contains(task.BuiltIn(), name) {
		return nil
	}
	t, _ := task.Load(name, "") // a test loads every built-in task
	return t
}

func sampling(value any) (table, error) {
	fields, err := tableOf(anything)(value)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if mistake := task.CheckSampling(name, fields[name]); mistake != nil {
			err = errors.Join(err, mistake)
		}
	}
	return fields, err
}
