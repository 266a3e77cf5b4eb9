package plan

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"

	"infercard/internal/badinput"
	"infercard/internal/dataset"
	"infercard/internal/task"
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
	tasks     map[string]*task.Task
	overrides map[string]task.Override
}

// sections are the top-level keys that are not settings of a pair.
var sections = []string{"model", "hardware", "attach", "profile", "except", "sweep", "task", "site", "results"}

// Read reads and checks a plan. flags override it.
func Read(path string, flags Flags) (*Plan, error) {
	document, meta, err := readDocument(path)
	if err != nil {
		return nil, err
	}
	s := &source{path: path, dir: filepath.Dir(path)}
	s.top = s.readLayer(path+": ", document, inTop, sections...)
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

func readDocument(path string) (document table, meta toml.MetaData, err error) {
	written, err := dataset.ReadTOML(path)
	if errors.Is(err, fs.ErrNotExist) {
		const remedy = "write one with `infercard init`, name one with -c, or give --url"
		return nil, meta, badinput.Errorf("%s: no such plan; %s", path, remedy)
	}
	if err != nil {
		return nil, meta, err
	}
	meta, err = toml.Decode(written, &document)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return nil, meta, badinput.Errorf("%s:%d: not valid TOML: %s", path, syntax.Position.Line, syntax.Message)
	}
	if err != nil {
		return nil, meta, badinput.Errorf("%s: %w", path, err)
	}
	return document, meta, nil
}

// ForURL makes the plan of one running server, from flags alone.
func ForURL(flags Flags) (*Plan, error) {
	s := &source{path: "--url", dir: "."}
	s.flags = s.readFlags(flags)
	if err := s.err(); err != nil {
		return nil, err
	}
	d := s.newDraft()
	d.profileNames = []string{"chat-128-128"}
	pair := s.finish(d, nil, "--url")
	return &Plan{Pairs: []Pair{pair}}, s.err()
}

// resolve makes a path in the plan usable from anywhere. An empty one stays empty.
func (s *source) resolve(path string) string {
	if path == "" {
		return ""
	}
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return dataset.Resolve(s.dir, path)
}
