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
	path string
}

// BeginAttempt notes one for a pair's name, or else for a URL. Only a fresh one replaces an earlier
// attempt, since any other may succeed by finding an old run.
func BeginAttempt(root, pair, url string, fresh bool) (Attempt, error) {
	if pair != "" {
		url = ""
	}
	folder := filepath.Join(root, attemptsFolder)
	name := Slug(pair) + "_" + Checksum([]byte(pair + url))[:8]
	attempt := Attempt{Pair: pair, At: time.Now().UTC().Format(TimeLayout), path: filepath.Join(folder, name)}
	runs, _ := Dirs(root) // without any, no old run can be taken for this one
	if len(runs) == 0 || !fresh && exists(folder, name) {
		return attempt, nil
	}
	text, _ := json.Marshal(attempt) // it holds only strings
	return attempt, writeFile(folder, name, text)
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
