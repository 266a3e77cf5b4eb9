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
	root         *os.Root
	old, written map[string]bool
}

func openOutput(dir string) (*output, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, badinput.Errorf("%w; give --out a folder that can be written", err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	o := &output{root: root, old: map[string]bool{}, written: map[string]bool{}}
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
	if o.written[name] {
		return badinput.Errorf("two files would be published as %s; rename the one in the content folder", name)
	}
	if _, err := o.root.Lstat(name); err == nil && !o.old[name] {
		return badinput.Errorf("%s: is in the way, and %s does not list it as written by render; move it, or give another --out",
			path.Join(o.root.Name(), name), ledgerFile)
	}
	o.written[name] = true
	staged := path.Join(stagingFolder, name)
	if err := o.root.MkdirAll(path.Dir(staged), 0o755); err != nil {
		return err
	}
	return o.root.WriteFile(staged, data, 0o644)
}

// publish moves the new site into place, and removes what is left of the old one.
func (o *output) publish() error {
	both := maps.Clone(o.old)
	maps.Copy(both, o.written)
	if err := o.saveLedger(both); err != nil { // so that an interrupted move disowns no file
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
		if o.written[name] || !fs.ValidPath(name) {
			continue
		}
		if err := o.root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("removing a file of the old site: %w", err)
		}
		for dir := path.Dir(name); dir != "." && o.root.Remove(dir) == nil; { // only an empty folder goes
			dir = path.Dir(dir)
		}
	}
	return o.saveLedger(o.written)
}

func (o *output) saveLedger(names map[string]bool) error {
	return o.root.WriteFile(ledgerFile, []byte(strings.Join(slices.Sorted(maps.Keys(names)), "\n")+"\n"), 0o644)
}

func (o *output) close() error { return errors.Join(o.root.RemoveAll(stagingFolder), o.root.Close()) }
