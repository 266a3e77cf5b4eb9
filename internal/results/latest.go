package results

import (
	"cmp"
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

// findByAge passes over retracted runs. The latest may be unfinished, so that a gate
// never judges an older run in its place. The previous is the complete one before it.
func findByAge(dirs []string, name, age string) (string, error) {
	var runs []Stored
	for _, dir := range dirs {
		run, err := ReadRun(dir)
		if err != nil {
			return "", err
		}
		if run.Retracted == "" {
			runs = append(runs, Stored{Dir: dir, Run: run})
		}
	}
	if len(runs) == 0 {
		return "", badinput.Errorf("every run of %q is retracted; measure it again", name)
	}
	slices.SortFunc(runs, NewestFirst)
	newest := runs[0]
	if age == latest {
		return newest.Dir, nil
	}
	for _, earlier := range runs[1:] {
		isNamedOrAlike := newest.Run.Pair != "" || earlier.Run.Key() == newest.Run.Key()
		isSameSubject := earlier.Run.Pair == newest.Run.Pair && isNamedOrAlike
		if isSameSubject && earlier.Run.Status == Complete {
			return earlier.Dir, nil
		}
	}
	const remedy = "measure another with collect --fresh"
	return "", badinput.Errorf("%s@%s: no complete run comes before %s; %s", name, age, newest.Run.RunID, remedy)
}

// NewestFirst orders runs by their start.
func NewestFirst(a, b Stored) int {
	return cmp.Or(cmp.Compare(b.Run.StartedAt, a.Run.StartedAt), cmp.Compare(b.Run.RunID, a.Run.RunID))
}
