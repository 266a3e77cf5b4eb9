package results

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"infercard/internal/badinput"
)

// These follow a name and an @, to pick one of its runs by time.
const (
	latest   = "latest"
	previous = "previous"
)

func splitAge(text string) (name, age string, hasAge bool) {
	for _, age := range []string{latest, previous} {
		if name, found := strings.CutSuffix(text, "@"+age); found {
			return name, age, true
		}
	}
	return text, "", false
}

// NamesLatest reports whether the text is NAME@latest.
func NamesLatest(text string) bool { return strings.HasSuffix(text, "@"+latest) }

// NamesPrevious reports whether the text is NAME@previous.
func NamesPrevious(text string) bool { return strings.HasSuffix(text, "@"+previous) }

// findByAge passes over retracted runs. The latest may be unfinished, so that a gate
// never judges an older run in its place. The previous is the complete one before it.
func findByAge(dirs []string, name, age, credit string) (string, error) {
	ofAnyone, err := newestOf(dirs)
	if err != nil {
		return "", err
	}
	all := ownRuns(ofAnyone, credit)
	if len(all) == 0 {
		const notOwn = "every run of %q has another credit than yours; name one by its id, such as %s"
		return "", badinput.Errorf(notOwn, name, ofAnyone[0].Run.RunID)
	}
	runs := slices.DeleteFunc(slices.Clone(all), func(s Stored) bool { return s.Run.Retracted != "" })
	if len(runs) == 0 {
		const allRetracted = "every run of %q is retracted; measure it again, or name one by its id, such as %s"
		return "", badinput.Errorf(allRetracted, name, all[0].Run.RunID)
	}
	newest := runs[0]
	if age == latest {
		return newest.Dir, nil
	}
	for _, earlier := range runs[1:] {
		if isSameSubject(earlier.Run, newest.Run) && earlier.Run.Status == Complete && !earlier.OnlyCalibrates() {
			return earlier.Dir, nil
		}
	}
	const remedy = "measure another with collect --fresh"
	return "", badinput.Errorf("%s@%s: no complete run comes before %s; %s", name, age, newest.Run.RunID, remedy)
}

// ownRuns keeps those of a credit. Where none is given and the owner has no run, a lone contributor's are meant.
func ownRuns(runs []Stored, credit string) []Stored {
	byCredit := GroupBy(runs, func(s Stored) string { return s.Run.Credit })
	for _, own := range byCredit {
		if own[0].Run.Credit == credit || credit == "" && len(byCredit) == 1 {
			return own
		}
	}
	return nil
}

// OnlyCalibrates is true of a run that a later one cannot be held to. Only its run.parquet need have been read.
func (s Stored) OnlyCalibrates() bool {
	if len(s.Run.Profiles) != 1 || !s.Run.Profiles[0].Protocol.IsCalibration() {
		return false
	}
	whole, err := ReadRest(s.Dir, s.Run)
	return err == nil && len(whole.Scores) == 0
}

// isSameSubject holds for one credit's runs of one pair or, without a plan, of one setup.
func isSameSubject(a, b Run) bool {
	return a.Credit == b.Credit && a.Pair == b.Pair && (a.Pair != "" || a.Key() == b.Key())
}

// newestOf reads only each run.parquet, and puts the newest first.
func newestOf(dirs []string) (runs []Stored, err error) {
	for _, dir := range dirs {
		run, err := ReadRun(dir)
		if err != nil {
			return nil, err
		}
		runs = append(runs, Stored{Dir: dir, Run: run})
	}
	slices.SortFunc(runs, NewestFirst)
	return runs, nil
}

// History lists the runs of the same subject in a run's folder, newest first, with only their run.parquet read.
func History(of Stored) ([]Stored, error) {
	dirs, err := Dirs(filepath.Dir(of.Dir))
	if err != nil {
		return nil, err
	}
	asName := "_" + Slug(nameOf(of.Run)) + "_"
	dirs = slices.DeleteFunc(dirs, func(dir string) bool {
		return dir != of.Dir && !strings.Contains(filepath.Base(dir), asName)
	})
	runs, err := newestOf(dirs)
	return slices.DeleteFunc(runs, func(s Stored) bool { return !isSameSubject(s.Run, of.Run) }), err
}

// NewestFirst orders runs by their start.
func NewestFirst(a, b Stored) int {
	return cmp.Or(cmp.Compare(b.Run.StartedAt, a.Run.StartedAt), cmp.Compare(b.Run.RunID, a.Run.RunID))
}
