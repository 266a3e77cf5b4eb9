package render

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"infercard/evals"
	"infercard/internal/badinput"
	"infercard/internal/card"
	"infercard/internal/results"
)

// colours is how many the theme has for setups.
const colours = 8

// An index is what is known of every published run before any card is built.
type index struct {
	// runs are newest first, and hold no levels or scores.
	runs    []results.Stored
	history map[string][]results.Run // by setup
	colour  map[string]int           // by setup
	// shared lists the settings that all of a kin of setups have in common.
	shared map[string][]string
	// These two give a name's page.
	models, hardware map[string]string
	builtInTasks     []string
}

var safeID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,199}$`)

// inParallel does a job for each item, and returns every error in the items' order.
func inParallel(items int, job func(i int) error) error {
	errs := make([]error, items)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range items {
		group.Go(func() error {
			errs[i] = job(i)
			return nil
		})
	}
	return errors.Join(group.Wait(), errors.Join(errs...))
}

// readIndex finds the runs to publish, or every reason why not.
func (s *site) readIndex() error {
	dirs, err := results.Dirs(s.Results)
	all := make([]results.Stored, len(dirs))
	mistakes := []error{err, inParallel(len(dirs), func(i int) (err error) {
		all[i].Dir = dirs[i]
		all[i].Run, err = results.ReadRun(dirs[i])
		return err
	})}
	dirOf := map[string]string{}
	for _, stored := range all {
		id := stored.Run.RunID
		switch other := dirOf[strings.ToLower(id)]; {
		case id == "" || s.hides(stored.Run):
		case !safeID.MatchString(id):
			mistakes = append(mistakes, badinput.Errorf("%s: the run_id %q cannot name a folder; use letters, digits, '.', '_' and '-', or move the run away",
				filepath.Join(stored.Dir, results.RunFile), id))
		case other != "":
			mistakes = append(mistakes, badinput.Errorf("%s and %s both hold the run %s; move one away", other, stored.Dir, id))
		default:
			dirOf[strings.ToLower(id)] = stored.Dir
			s.index.runs = append(s.index.runs, stored)
		}
	}
	s.index.builtInTasks = evals.BuiltIn()
	s.index.arrange()
	return errors.Join(mistakes...)
}

func (s *site) hides(r results.Run) bool {
	return r.Publish != nil && !*r.Publish || s.Hidden != nil && s.Hidden(r)
}

// arrange hands out colours and addresses oldest first, so that a new run changes none.
func (x *index) arrange() {
	slices.SortFunc(x.runs, func(a, b results.Stored) int {
		return cmp.Or(cmp.Compare(b.Run.StartedAt, a.Run.StartedAt), cmp.Compare(b.Run.RunID, a.Run.RunID))
	})
	x.history, x.colour, x.models, x.hardware = map[string][]results.Run{}, map[string]int{}, map[string]string{}, map[string]string{}
	x.shared = map[string][]string{}
	paths := pathMaker{"models/index": true, "hardware/index": true}
	for _, stored := range slices.Backward(x.runs) {
		run, setup := stored.Run, stored.Run.Key()
		if x.history[setup] = append(x.history[setup], run); len(x.history[setup]) == 1 {
			x.colour[setup] = len(x.colour) % colours
			own := describe(run)
			if shared, seen := x.shared[kin(run)]; seen {
				own = slices.DeleteFunc(own, func(part string) bool { return !slices.Contains(shared, part) })
			}
			x.shared[kin(run)] = own
		}
		if model := modelName(run); x.models[model] == "" {
			x.models[model] = paths.make("models/", model) + ".html"
		}
		if hardware := hardwareName(run); x.hardware[hardware] == "" {
			x.hardware[hardware] = paths.make("hardware/", hardware) + ".html"
		}
	}
}

func modelName(run results.Run) string { return cmp.Or(run.Model, "Unknown model") }

// hardwareName leaves out the number of GPUs.
func hardwareName(run results.Run) string {
	run.GPUCount = nil
	return cmp.Or(card.Card{Run: run}.Hardware(), "Unknown hardware")
}

// A pathMaker gives names addresses of their own, though their slugs be the same.
type pathMaker map[string]bool

func (taken pathMaker) make(folder, name string) string {
	stem := folder + results.Slug(name)
	for n := 2; taken[stem]; n++ {
		stem = fmt.Sprintf("%s%s-%d", folder, results.Slug(name), n)
	}
	taken[stem] = true
	return stem
}

// kin is equal for setups that a row's title and first line cannot tell apart.
func kin(run results.Run) string {
	return fmt.Sprint(run.Model, run.Precision, card.Card{Run: run}.Hardware(), run.Engine)
}

// describe lists what else a setup is made of.
func describe(run results.Run) (parts []string) {
	settings := run.SettingsMap()
	run.Revision = card.ShortHash(run.Revision)
	for _, name := range []string{"revision", "hardware", "max_len", "thinking", "slots", "tp", "pp", "dp", "ep"} {
		if value := results.ColumnNamed[results.Run](name).Value(&run); value != nil {
			settings[name] = fmt.Sprint(value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		parts = append(parts, name+"="+settings[name])
	}
	return parts
}

// distinction gives only the settings that set a run apart from setups that look the same.
func (x *index) distinction(run results.Run) string {
	shared := x.shared[kin(run)]
	return strings.Join(slices.DeleteFunc(describe(run), func(part string) bool { return slices.Contains(shared, part) }), ", ")
}
