package process

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	ownedSuffix     = ".pid"
	inheritedSuffix = ".alive"
)

// A record is two locked files, by which a later collect knows an orphan. Collect holds the
// lock on the one with the group's id, and the server inherits the other. A lock dies with its
// holders, so neither a reused PID nor a reboot can make a stranger look like the server.
type record struct {
	stem             string
	owned, inherited *os.File
}

func newRecord(logPath string) (r *record, err error) {
	r = &record{stem: strings.TrimSuffix(logPath, ".log")}
	if r.inherited, err = lockFile(r.stem+inheritedSuffix, os.O_CREATE); err != nil {
		return nil, err
	}
	if r.owned, err = lockFile(r.stem+".new", os.O_CREATE); err != nil {
		return nil, errors.Join(err, r.inherited.Close())
	}
	return r, nil
}

// publish gives the record its name only once it is locked and whole.
func (r *record) publish(group int) error {
	if _, err := fmt.Fprintln(r.owned, group); err != nil {
		return err
	}
	return os.Rename(r.owned.Name(), r.stem+ownedSuffix)
}

func (r *record) remove() {
	for _, path := range []string{r.owned.Name(), r.stem + ownedSuffix, r.stem + inheritedSuffix} {
		_ = os.Remove(path) // a record that stays is harmless: no one holds its locks
	}
	unlock(r.owned)
}

// StopOrphans stops the servers whose collect was killed before it could.
func StopOrphans(stateDir string) (stopped int, err error) {
	names, _ := fs.Glob(os.DirFS(stateDir), "*"+ownedSuffix)
	for _, name := range names {
		found, failure := stopOrphan(filepath.Join(stateDir, strings.TrimSuffix(name, ownedSuffix)))
		if found {
			stopped++
		}
		err = errors.Join(err, failure)
	}
	return stopped, err
}

func stopOrphan(stem string) (stopped bool, err error) {
	owned, err := lockFile(stem+ownedSuffix, 0)
	if errors.Is(err, ErrBusy) || errors.Is(err, fs.ErrNotExist) {
		return false, nil // its collect lives, or has just stopped it
	}
	if err != nil {
		return false, err
	}
	var group int
	_, _ = fmt.Fscan(owned, &group)
	// To kill, 0 and 1 mean this process's own group and every process.
	if stopped = group > 1 && isLocked(stem+inheritedSuffix) && groupLives(group); stopped && !stopGroup(group, stopGrace) {
		unlock(owned)
		return false, fmt.Errorf("a server left by an earlier collect, process group %d, does not stop", group)
	}
	(&record{stem: stem, owned: owned}).remove()
	return stopped, nil
}

func isLocked(path string) bool {
	file, err := lockFile(path, 0)
	if err == nil {
		unlock(file)
	}
	return errors.Is(err, ErrBusy)
}
