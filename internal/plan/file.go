package plan

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"infercard/evals"
	"infercard/internal/badinput"
	"infercard/internal/dataset"
)

// DefaultPath is where commands look for a plan.
const DefaultPath = "infercard.toml"

// A source is a plan as it was written, with each table read into a layer.
type source struct {
	mistakes
	path, dir string
	top       layer
	flags     layer
	models    []entry
	hardware  []entry
	attached  []entry
	profiles  []entry
	excepts   []*exception
	sweeps    []sweep
	tasks     map[string]*evals.Task
	overrides map[string]evals.Override
}

// An entry is a named table.
type entry struct {
	name, place string
	layer
	// variants are a model's settings for one precision.
	variants []entry
	used     *bool
}

func find(entries []entry, name string) (entry, bool) {
	i := slices.IndexFunc(entries, func(e entry) bool { return e.name == name })
	if i < 0 {
		return entry{}, false
	}
	return entries[i], true
}

func namesOf(entries []entry) (names []string) {
	for _, e := range entries {
		names = append(names, e.name)
	}
	return names
}

// Read reads and checks a plan. flags override it.
func Read(path string, flags Flags) (*Plan, error) {
	written, err := dataset.ReadTOML(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, badinput.Errorf("%s: no such plan; write one with `infercard init`, name one with -c, or give --url", path)
	} else if err != nil {
		return nil, err
	}
	var document table
	meta, err := toml.Decode(written, &document)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return nil, badinput.Errorf("%s:%d: not valid TOML: %s", path, syntax.Position.Line, syntax.Message)
	} else if err != nil {
		return nil, badinput.Errorf("%s: %w", path, err)
	}

	s := &source{path: path, dir: filepath.Dir(path)}
	s.top = s.readLayer(path+": ", document, inTop, "model", "hardware", "attach", "profile", "except", "sweep", "task", "site", "results")
	s.models = s.readEntries(document, meta, "model", inModel)
	s.hardware = s.readEntries(document, meta, "hardware", inHardware)
	s.attached = s.readEntries(document, meta, "attach", inAttach)
	s.profiles = s.readEntries(document, meta, "profile", inProfile)
	s.readExceptions(document["except"])
	s.readSweeps(document["sweep"])
	s.readTaskOverrides(document["task"])
	s.flags = s.readFlags(flags)

	plan := &Plan{Path: path, Site: s.readSite(document["site"])}
	if folder, ok := document["results"]; ok {
		plan.Results, err = text(folder)
		plan.Results = s.resolve(plan.Results)
		s.add(path+": results", err)
	}
	s.expand(plan)
	return plan, s.err()
}

// ForURL makes the plan of one running server, from flags alone.
func ForURL(flags Flags) (*Plan, error) {
	s := &source{path: "--url", dir: "."}
	s.flags = s.readFlags(flags)
	if err := s.err(); err != nil {
		return nil, err
	}
	d := s.newDraft()
	d.profiles = []string{"chat-128-128"}
	pair := s.finish(d, nil, "--url")
	return &Plan{Pairs: []Pair{pair}}, s.err()
}

// resolve makes a path in the plan usable from anywhere.
func (s *source) resolve(path string) string {
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.dir, path)
}

// readEntries keeps the file's order, which is the order in which pairs run.
func (s *source) readEntries(document table, meta toml.MetaData, section string, in scope) (entries []entry) {
	tables, ok := document[section].(table)
	if !ok && document[section] != nil {
		s.add(s.path+": "+section, wrong(document[section], fmt.Sprintf("named tables, such as [%s.my-name]", section)))
	}
	for _, key := range meta.Keys() {
		if len(key) < 2 || key[0] != section || !ok || slices.Contains(namesOf(entries), key[1]) {
			continue
		}
		e := entry{name: key[1], place: s.path + ": " + key[:2].String()}
		body, isTable := tables[e.name].(table)
		if !isTable {
			s.add(e.place, wrong(tables[e.name], fmt.Sprintf("a table; settings go under a name, as in [%s.my-name]", section)))
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(body)) {
			variant, nested := body[name].(table)
			if _, known := keys[name]; in == inModel && nested && !known {
				e.variants = append(e.variants, entry{name: name, place: e.place + "." + name, used: new(false)})
				if looksLikeSettings(variant) {
					e.variants[len(e.variants)-1].layer = s.readLayer(e.place+"."+name+".", variant, inModel)
				}
			}
		}
		e.layer = s.readLayer(e.place+".", body, in, namesOf(e.variants)...)
		if e.has("replay") { // every pair shares this one value, and so reads the file once
			var d draft
			e.applyTo(&d)
			d.load.Replay.File, d.load.Replay.Images = s.resolve(d.load.Replay.File), s.resolve(d.load.Replay.Images)
		}
		entries = append(entries, e)
	}
	return entries
}

// looksLikeSettings tells a precision's table from a misspelt key's, which is reported once, as a whole.
func looksLikeSettings(t table) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(t)), func(name string) bool {
		return keys[name].in&inModel != 0 || strings.HasPrefix(badinput.Suggest(name, []string{"repo", "file", "revision"}), "did")
	})
}
