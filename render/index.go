package render

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/card"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/task"
)

// colours is how many the theme has for models.
const colours = 8

// An index is what is known of every published run before any card is built.
type index struct {
	// runs are newest first, and hold no levels or scores.
	runs    []results.Stored
	history map[string][]results.Run // by setup, oldest first
	colour  map[string]int           // by model
	// distinctions gives, by setup, only the settings that set it apart from setups that look the same.
	distinctions map[string]string
	// These two give the path of a page, by the name of its model or hardware.
	modelPages, hardwarePages map[string]string
	// spellings has each way in which a run writes its hardware, oldest first.
	spellings    []spelling
	builtInTasks []string
	// hidden has the ids of the runs that are not published.
	hidden []string
}

var safeID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,199}$`)

// readIndex finds the runs to publish, or every reason why not.
func (s *site) readIndex() error {
	dirs, listErr := results.Dirs(s.Results)
	all := make([]results.Stored, len(dirs))
	readErr := inParallel(len(dirs), func(i int) error {
		run, err := results.ReadRun(dirs[i])
		all[i] = results.Stored{Dir: dirs[i], Run: run}
		return err
	})
	var published []results.Stored
	var hidden []string
	for _, stored := range all {
		switch run := stored.Run; {
		case run.RunID == "": // it could not be read
		case s.Terms(run).Hides(run):
			hidden = append(hidden, run.RunID)
		default:
			published = append(published, stored)
		}
	}
	idErr := checkIDs(published)
	s.index = newIndex(published)
	s.index.hidden = hidden
	return errors.Join(listErr, readErr, idErr)
}

// checkIDs refuses a run whose id cannot name a folder of its own.
func checkIDs(runs []results.Stored) error {
	var errs []error
	dirByID := map[string]string{}
	for _, stored := range runs {
		id := stored.Run.RunID
		if !safeID.MatchString(id) {
			errs = append(errs, unsafeIDError(stored))
			continue
		}
		lowerID := strings.ToLower(id) // some file systems ignore case
		if otherDir, taken := dirByID[lowerID]; taken {
			err := badinput.Errorf("%s and %s both hold the run %s; move one away", otherDir, stored.Dir, id)
			errs = append(errs, err)
			continue
		}
		dirByID[lowerID] = stored.Dir
	}
	return errors.Join(errs...)
}

func unsafeIDError(stored results.Stored) error {
	const remedy = "use letters, digits, '.', '_' and '-', or move the run away"
	runFile := filepath.Join(stored.Dir, results.RunFile)
	return badinput.Errorf("%s: the run_id %q cannot name a folder; %s", runFile, stored.Run.RunID, remedy)
}

// newIndex hands out colours and addresses oldest first, so that a new run changes none.
func newIndex(runs []results.Stored) index {
	slices.SortFunc(runs, results.NewestFirst)
	x := index{
		runs:          runs,
		history:       map[string][]results.Run{},
		colour:        map[string]int{},
		modelPages:    map[string]string{},
		hardwarePages: map[string]string{},
		builtInTasks:  task.BuiltIn(),
	}
	for _, stored := range slices.Backward(runs) {
		run := stored.Run
		setup := run.Key()
		x.history[setup] = append(x.history[setup], run)

		model := modelName(run)
		if _, hasColour := x.colour[model]; !hasColour {
			x.colour[model] = len(x.colour) % colours
		}
	}
	taken := takenPaths{"models/index.html": true, "hardware/index.html": true}
	for _, run := range x.byClaim() {
		if model := modelName(run); x.modelPages[model] == "" {
			x.modelPages[model] = taken.claim("models/", model)
		}
	}
	x.placeHardware(taken)
	x.distinctions = distinctionsOf(x.history)
	return x
}

// byClaim puts the owner's runs first, and then each in the order of joining, so that none takes another's address.
func (x *index) byClaim() (runs []results.Run) {
	for _, stored := range slices.Backward(x.runs) {
		runs = append(runs, stored.Run)
	}
	slices.SortStableFunc(runs, func(a, b results.Run) int {
		return cmp.Or(judge.TrueFirst(a.Credit == "", b.Credit == ""), cmp.Compare(a.JoinedAt(), b.JoinedAt()))
	})
	return runs
}

// isTopicPage reports whether the path is that of a model's or a hardware's page.
func (x *index) isTopicPage(path string) bool {
	paths := slices.Collect(maps.Values(x.modelPages))
	paths = slices.AppendSeq(paths, maps.Values(x.hardwarePages))
	for _, s := range x.spellings {
		paths = append(paths, s.path)
	}
	return slices.Contains(paths, path)
}

func modelName(run results.Run) string { return cmp.Or(run.Model, "Unknown model") }

// takenPaths is the set of pages' paths that are in use.
type takenPaths map[string]bool

// claim gives a name a path of its own, with a number where another name has the same slug.
func (taken takenPaths) claim(folder, name string) string {
	stem := folder + results.Slug(name)
	path := stem + ".html"
	for n := 2; taken[path]; n++ {
		path = fmt.Sprintf("%s-%d.html", stem, n)
	}
	taken[path] = true
	return path
}

// lookalikeKey is equal for setups that a row's title and first line cannot tell apart.
func lookalikeKey(run results.Run) string {
	hardware := headingOf(run).Hardware()
	return fmt.Sprint(run.Model, run.Precision, hardware, run.Engine)
}

// settingColumns are the columns of a run that can tell apart setups which look alike.
var settingColumns = []string{
	"revision", "path_digest", "hardware", "max_len", "thinking", "slots",
	"tp", "pp", "dp", "ep", "replicas", "body", "unpublished",
}

// settingsOf lists a setup's settings as name=value, in order of name.
func settingsOf(run results.Run) []string {
	values := run.SettingsMap()
	run.Revision = card.ShortHash(run.Revision)
	for _, name := range settingColumns {
		column := results.ColumnNamed[results.Run](name)
		if value := column.Value(&run); value != nil {
			values[name] = fmt.Sprint(value)
		}
	}
	var settings []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		settings = append(settings, strings.TrimSuffix(name+"="+values[name], "=true"))
	}
	return settings
}

func distinctionsOf(history map[string][]results.Run) map[string]string {
	settings := map[string][]string{} // by setup
	common := map[string][]string{}   // by lookalikeKey
	for setup, runs := range history {
		settings[setup] = settingsOf(runs[0])
		key := lookalikeKey(runs[0])
		if _, seen := common[key]; !seen {
			common[key] = slices.Clone(settings[setup])
		}
		isUncommon := func(setting string) bool { return !slices.Contains(settings[setup], setting) }
		common[key] = slices.DeleteFunc(common[key], isUncommon)
	}
	distinctions := map[string]string{}
	for setup, runs := range history {
		shared := common[lookalikeKey(runs[0])]
		isShownAnyway := func(setting string) bool {
			namesHardware := setting == "hardware="+hardwareSpelling(runs[0])
			return namesHardware || slices.Contains(shared, setting)
		}
		distinctions[setup] = strings.Join(slices.DeleteFunc(settings[setup], isShownAnyway), ", ")
	}
	return distinctions
}
