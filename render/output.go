package render

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"infercard/internal/badinput"
)

const (
	// ledgerFile lists the files that render wrote: the only ones that it may replace or remove.
	ledgerFile = ".infercard-files"
	// stagingFolder holds the new site until all of it is built.
	stagingFolder = ".infercard-staging"
)

// output is the site's folder. No name can lead out of it.
type output struct {
	root *os.Root
	old  map[string]bool

	mu      sync.Mutex
	written map[string]int // each file's size
}

func openOutput(dir string) (*output, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, badinput.Errorf("%w; give --out a folder that can be written", err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	o := &output{root: root, old: map[string]bool{}, written: map[string]int{}}
	ledger, err := root.ReadFile(ledgerFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, errors.Join(err, root.Close())
	}
	for name := range strings.Lines(string(ledger)) {
		o.old[strings.TrimRight(name, "\r\n")] = true
	}
	return o, nil
}

func (o *output) write(name string, data []byte) error {
	o.mu.Lock()
	_, twice := o.written[name]
	o.written[name] = len(data)
	o.mu.Unlock()
	if twice {
		return badinput.Errorf("two files would be published as %s; rename the one in the content folder", name)
	}
	if o.isTheirs(name) {
		return badinput.Errorf("%s: is in the way, and %s does not list it as written by render; move it, or give another --out",
			path.Join(o.root.Name(), name), ledgerFile)
	}
	staged := path.Join(stagingFolder, name)
	if err := o.root.MkdirAll(path.Dir(staged), 0o755); err != nil {
		return err
	}
	return o.root.WriteFile(staged, data, 0o644)
}

// isTheirs reports whether the folder has a file of this name that render did not write.
func (o *output) isTheirs(name string) bool {
	if o.old[name] {
		return false
	}
	_, err := o.root.Lstat(name)
	return err == nil
}

func (o *output) writeUnlessTheirs(name string, data []byte) error {
	if o.isTheirs(name) {
		return nil
	}
	return o.write(name, data)
}

// willHave reports whether the finished site holds the file.
func (o *output) willHave(name string) bool {
	_, written := o.written[name]
	if written || o.old[name] {
		return written
	}
	info, err := o.root.Stat(name)
	return err == nil && !info.IsDir()
}

// publish moves the new site into place, and removes what is left of the old one.
func (o *output) publish() error {
	written := slices.Collect(maps.Keys(o.written))
	if err := o.saveLedger(slices.AppendSeq(slices.Clone(written), maps.Keys(o.old))); err != nil { // so that an interrupted move disowns no file
		return err
	}
	for name := range o.written {
		if err := o.root.MkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
		if err := o.root.Rename(path.Join(stagingFolder, name), name); err != nil {
			return err
		}
	}
	for name := range o.old {
		if _, kept := o.written[name]; kept || !fs.ValidPath(name) {
			continue
		}
		if err := o.root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("removing a file of the old site: %w", err)
		}
		for dir := path.Dir(name); dir != "." && o.root.Remove(dir) == nil; { // only an empty folder goes
			dir = path.Dir(dir)
		}
	}
	return o.saveLedger(written)
}

func (o *output) saveLedger(names []string) error {
	slices.Sort(names)
	return o.root.WriteFile(ledgerFile, []byte(strings.Join(slices.Compact(names), "\n")+"\n"), 0o644)
}

func (o *output) close() error { return errors.Join(o.root.RemoveAll(stagingFolder), o.root.Close()) }
