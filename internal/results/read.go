package results

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"infercard/internal/badinput"
)

// The files of a run's folder.
const (
	RunFile       = "run.parquet"
	LevelsFile    = "levels.parquet"
	RequestsFile  = "requests.parquet"
	GapsFile      = "gaps.parquet"
	TelemetryFile = "telemetry.parquet"
	ScoresFile    = "scores.parquet"
	SamplesFile   = "samples.parquet"
	RepliesFolder = "replies"
)

func repliesFile(task string) string { return RepliesFolder + "/" + task + ".parquet" }

// Stored is a run's small tables: all that a card needs.
type Stored struct {
	Dir    string
	Run    Run
	Levels []Level
	Scores []Score
	// Greedy holds the samples of a drift task, which no score sums up.
	Greedy []Sample
	// Unverifiable says, by task, why its verdicts cannot be held to its replies, as a clause that follows its name.
	Unverifiable map[string]string
}

// Raw is a run's large tables.
type Raw struct {
	Requests  Requests
	Gaps      []Gap
	Telemetry []Telemetry
	Samples   []Sample
	Replies   map[string][]Reply // by task
}

// Dirs lists the run folders under root, by name. A missing root holds none.
func Dirs(root string) ([]string, error) {
	entries, err := os.ReadDir(root)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, badinput.Mark(err)
	}
	var dirs []string
	for _, entry := range entries {
		dir := filepath.Join(root, entry.Name())
		if !strings.HasPrefix(entry.Name(), ".") && isRun(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs, nil
}

// isRun is true also of a folder that has lost its run.parquet, so that the loss is reported.
func isRun(dir string) bool {
	return exists(dir, RunFile) || exists(dir, LevelsFile) || exists(dir, ScoresFile)
}

// Named finds each of the runs, or with no names every run under root.
func Named(root string, names []string) (dirs []string, err error) {
	if len(names) == 0 {
		return Dirs(root)
	}
	for _, name := range names {
		dir, findErr := Find(root, name)
		dirs = append(dirs, dir)
		err = errors.Join(err, findErr)
	}
	return dirs, err
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

// Find returns the folder that a user means by a path, a run's id, a pair's name, or a part of only one id.
// Where a name fits several, NAME@latest and NAME@previous pick one of the owner's.
func Find(root, name string) (string, error) { return FindAs("", root, name) }

// FindAs is Find for a contributor, whose own runs those then pick from.
func FindAs(credit, root, name string) (string, error) {
	for _, dir := range []string{name, filepath.Join(root, name)} {
		if isRun(dir) {
			return dir, nil
		}
	}
	dirs, err := Dirs(root)
	if err != nil {
		return "", err
	}
	name, age, hasAge := splitAge(name)
	matches := bestMatches(dirs, name)
	if hasAge && len(matches) > 0 {
		return findByAge(matches, name, age, credit)
	}
	switch len(matches) {
	case 0:
		const remedy = "give a run's id or folder, or name its parent with --results"
		return "", badinput.Errorf("no run %q in %s; %s", name, root, remedy)
	case 1:
		return matches[0], nil
	}
	const several = "%q fits %d runs; add @latest, or give one of:\n  %s"
	return "", badinput.Errorf(several, name, len(matches), strings.Join(matches, "\n  "))
}

// bestMatches lets a whole name win over the longer ones that hold it, such as a sweep's.
func bestMatches(dirs []string, name string) []string {
	asName := "_" + Slug(name) + "_" // how an id holds its run's name
	var ofPair, named, holding []string
	for _, dir := range dirs {
		id := filepath.Base(dir)
		switch {
		case strings.Contains(id, asName) && isOfPair(dir, name):
			ofPair = append(ofPair, dir)
		case strings.Contains(id, asName):
			named = append(named, dir)
		case strings.Contains(id, name):
			holding = append(holding, dir)
		}
	}
	switch {
	case len(ofPair) > 0:
		return ofPair
	case len(named) > 0:
		return named
	}
	return holding
}

// isOfPair reads the run, since an id holds only the start of a long name.
func isOfPair(dir, pair string) bool {
	run, err := ReadRun(dir)
	return err == nil && run.Pair == pair
}

// ReadRun reads a folder's run.parquet.
func ReadRun(dir string) (Run, error) {
	path := filepath.Join(dir, RunFile)
	rows, err := ReadTable[Run](path, "format_version")
	switch {
	case err != nil:
		return Run{}, err
	case len(rows) != 1 || rows[0].RunID == "":
		return Run{}, badinput.Errorf("%s: must hold one row with a run_id; %s", path, restoreRemedy)
	case rows[0].FormatVersion > FormatVersion:
		const tooNew = "%s: has format version %d and this build reads up to %d; upgrade infercard"
		return Run{}, badinput.Errorf(tooNew, path, rows[0].FormatVersion, FormatVersion)
	}
	return rows[0], nil
}

// Read reads a run's small tables, and refuses a run in which any table has changed. It never writes.
func Read(dir string) (stored Stored, err error) {
	run, err := ReadRun(dir)
	if err != nil {
		return Stored{Dir: dir}, err
	}
	stored, err = ReadRest(dir, run)
	if err != nil {
		return stored, err
	}
	return stored, stored.Verify(slices.Concat(levelTables, answerTables)...)
}

// ReadRest reads the small tables of a run whose run.parquet has been read. It leaves Verify to the caller.
func ReadRest(dir string, run Run) (Stored, error) {
	stored := Stored{Dir: dir, Run: run}
	levelsErr := readInto(&stored.Levels, stored, LevelsFile, "profile")
	scoresErr := readInto(&stored.Scores, stored, ScoresFile, "metric")
	for i := range stored.Levels {
		stored.Levels[i].Upgrade()
	}
	stored.Unverifiable = stored.unverifiableTasks()
	return stored, errors.Join(levelsErr, scoresErr, stored.readGreedy())
}

func (s *Stored) readGreedy() error {
	hasDrift := slices.ContainsFunc(s.Scores, func(score Score) bool { return score.IsBy(DriftScorer) })
	if !hasDrift {
		return nil
	}
	return readEach(*s, SamplesFile, "correct", func(group ...Sample) {
		for _, sample := range group {
			if sample.Outcome == Recorded {
				s.Greedy = append(s.Greedy, sample)
			}
		}
	})
}

// ReadRaw reads the run's large tables.
func (s Stored) ReadRaw() (Raw, error) {
	raw := Raw{Replies: map[string][]Reply{}}
	err := errors.Join(
		readEach(s, RequestsFile, "sent_us", raw.Requests.Add),
		readInto(&raw.Gaps, s, GapsFile, "upper_us"),
		readInto(&raw.Telemetry, s, TelemetryFile, "at_us"),
		readInto(&raw.Samples, s, SamplesFile, "correct"))
	// A copy of a run may lack its replies.
	for _, name := range s.repliesFiles() {
		var replies []Reply
		err = errors.Join(err, readInto(&replies, s, name, "response"))
		task := strings.TrimSuffix(filepath.Base(name), ".parquet")
		raw.Replies[task] = replies
	}
	return raw, err
}

func readInto[Row any](rows *[]Row, s Stored, name, required string) error {
	return readEach(s, name, required, func(group ...Row) { *rows = append(*rows, group...) })
}

// readEach takes an absent table as empty, unless run.parquet lists it.
func readEach[Row any](s Stored, name, required string, take func(group ...Row)) error {
	path := filepath.Join(s.Dir, name)
	if exists(s.Dir, name) {
		return readGroups(path, required, take)
	}
	if _, listed := s.Run.Checksums[name]; listed {
		return badinput.Errorf("%s: missing, though %s lists it; copy the run's whole folder", path, RunFile)
	}
	return nil
}
