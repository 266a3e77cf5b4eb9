package results

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"infercard/internal/badinput"
)

// attemptsFolder, under the results, is passed over by every other reader, as its name starts with a dot.
const attemptsFolder = ".attempts"

// An Attempt is a collect that has begun, and not succeeded. It is written first, so that even a kill leaves it.
type Attempt struct {
	// Pair is empty where it has no name, or the plan could not be read.
	Pair string `json:"pair"`
	At   string `json:"at"`
	// Ordered is true where submit --fresh has asked for the run, whose collect may not have begun.
	Ordered bool `json:"ordered,omitempty"`
	path    string
}

func newAttempt(root, pair, url string) Attempt {
	if pair != "" {
		url = ""
	}
	name := Slug(pair) + "_" + Checksum([]byte(pair + url))[:8]
	now := time.Now().UTC().Format(TimeLayout)
	return Attempt{Pair: pair, At: now, path: filepath.Join(root, attemptsFolder, name)}
}

// BeginAttempt notes one for a pair's name, or else for a URL. Only a fresh one replaces an earlier
// attempt, since any other may succeed by finding an old run.
func BeginAttempt(root, pair, url string, fresh bool) (Attempt, error) {
	attempt := newAttempt(root, pair, url)
	runs, _ := Dirs(root) // without any, no old run can be taken for this one
	if len(runs) == 0 || !fresh && exists(filepath.Split(attempt.path)) {
		return attempt, nil
	}
	return attempt, attempt.write()
}

// OrderRun notes that a pair is owed a run begun since the given time, until a collect has made one.
func OrderRun(root, pair, since string) error {
	attempt := newAttempt(root, pair, "")
	attempt.At = since
	attempt.Ordered = true
	return attempt.write()
}

// OrderedSince gives the time of the pair's open order, or "" if it has none.
func OrderedSince(root, pair string) string {
	attempt, err := readAttempt(newAttempt(root, pair, "").path)
	if err != nil || !attempt.Ordered {
		return ""
	}
	return attempt.At
}

func (a Attempt) write() error {
	text, _ := json.Marshal(a) // it holds only strings and a flag
	folder, name := filepath.Split(a.path)
	return writeFile(folder, name, text)
}

// Succeed removes the trace, unless it is another attempt's that the run in dir does not make up for.
func (a Attempt) Succeed(dir string) error {
	noted, err := readAttempt(a.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	run, _ := ReadRun(dir) // no run makes up for nothing
	if noted.At != a.At && noted.At > run.StartedAt {
		return nil
	}
	return os.Remove(a.path)
}

func readAttempt(path string) (a Attempt, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return a, err
	}
	err = json.Unmarshal(text, &a)
	return a, err
}

// AttemptAfter gives the time of a collect that began after the run, may have been of its pair, and has not succeeded.
func AttemptAfter(run Stored) (at string, err error) {
	folder := filepath.Join(filepath.Dir(run.Dir), attemptsFolder)
	names, _ := fs.Glob(os.DirFS(folder), "[^.]*") // the pattern is sound
	for _, name := range names {
		path := filepath.Join(folder, name)
		attempt, err := readAttempt(path)
		if err != nil {
			return "", badinput.Errorf("%s: %v; delete it, and measure again with collect --fresh", path, err)
		}
		if (attempt.Pair == "" || attempt.Pair == run.Run.Pair) && attempt.At > run.Run.StartedAt {
			return attempt.At, nil
		}
	}
	return "", nil
}
