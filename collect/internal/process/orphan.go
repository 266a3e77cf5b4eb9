package process

import (
	"encoding/json"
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
// holders, so neither a reused PID nor a reboot can make another process look like the server.
type record struct {
	stem             string
	owned, inherited *os.File
}

func newRecord(logPath string) (*record, error) {
	stem := strings.TrimSuffix(logPath, ".log")
	inherited, err := lockFile(stem+inheritedSuffix, os.O_CREATE)
	if err != nil {
		return nil, err
	}
	owned, err := lockFile(stem+".new", os.O_CREATE)
	if err != nil {
		return nil, errors.Join(err, inherited.Close())
	}
	return &record{stem: stem, owned: owned, inherited: inherited}, nil
}

// publish gives the record its name only once it is locked and whole.
func (r *record) publish(group int, container removal) error {
	text := fmt.Sprintln(group)
	if container.unique { // by the time of a later collect, any other name may be someone else's
		encoded, _ := json.Marshal(container) // text always encodes
		text += string(encoded)
	}
	if _, err := r.owned.WriteString(text); err != nil {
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
		stem := filepath.Join(stateDir, strings.TrimSuffix(name, ownedSuffix))
		found, failure := stopOrphan(stem)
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
	var container removal
	fields := json.NewDecoder(owned)
	_ = fields.Decode(&group)
	_ = fields.Decode(&container) // most servers have none
	// A signal to group 0 would go to this process's own group, and one to group 1 to every process.
	isOrphan := group > 1 && isLocked(stem+inheritedSuffix) && groupLives(group)
	if isOrphan && !stopGroup(group, stopGrace) {
		unlock(owned)
		return false, fmt.Errorf("a server left by an earlier collect, process group %d, does not stop", group)
	}
	container.run() // it outlives a client that was killed too
	stale := record{stem: stem, owned: owned}
	stale.remove()
	return isOrphan, nil
}

func isLocked(path string) bool {
	file, err := lockFile(path, 0)
	if err == nil {
		unlock(file)
	}
	return errors.Is(err, ErrBusy)
}
