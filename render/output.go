package render

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"infercard/internal/badinput"
)

const (
	// fileListName names the list of the files that render wrote: the only ones that it may replace or remove.
	fileListName = ".infercard-files"
	// stagingFolder holds the new site until all of it is built.
	stagingFolder = ".infercard-staging"

	lockPollInterval = 100 * time.Millisecond
)

// output is the site's folder. No name can lead out of it.
type output struct {
	ctx  context.Context
	root *os.Root
	lock *os.File        // the folder itself, so that no lock file is left in the site
	old  map[string]bool // the files of the last build

	mu      sync.Mutex
	written map[string]int // each file's size
	folders sync.Map       // those that are known to exist
}

func openOutput(ctx context.Context, dir string, log io.Writer) (*output, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, badinput.Errorf("%w; give --out a folder that can be written", err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	lock, err := lockFolder(ctx, dir, log)
	if err != nil {
		return nil, errors.Join(err, root.Close())
	}
	o := &output{ctx: ctx, root: root, lock: lock, old: map[string]bool{}, written: map[string]int{}}
	leftoverErr := root.RemoveAll(stagingFolder) // of a build that was killed
	if err := errors.Join(leftoverErr, o.readFileList()); err != nil {
		return nil, errors.Join(err, o.close())
	}
	return o, nil
}

// lockFolder waits until no other build has the folder. On a file system without locks, it goes on without one.
func lockFolder(ctx context.Context, dir string, log io.Writer) (*os.File, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	for tries := 0; ; tries++ {
		err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return folder, nil
		}
		if tries == 0 {
			fmt.Fprintf(log, "Waiting for another render into %s to end.\n", dir)
		}
		select {
		case <-time.After(lockPollInterval):
		case <-ctx.Done():
			return nil, errors.Join(ctx.Err(), folder.Close())
		}
	}
}

func (o *output) readFileList() error {
	fileList, err := o.root.ReadFile(fileListName)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for name := range strings.Lines(string(fileList)) {
		o.old[strings.TrimRight(name, "\r\n")] = true
	}
	return nil
}

// A filler writes a file's content.
type filler func(io.Writer) error

func piecesOf(pieces ...[]byte) filler {
	return func(w io.Writer) error {
		for _, piece := range pieces {
			if _, err := w.Write(piece); err != nil {
				return err
			}
		}
		return nil
	}
}

func (o *output) write(name string, pieces ...[]byte) error {
	_, err := o.fill(name, piecesOf(pieces...))
	return err
}

func (o *output) fill(name string, content filler) (size int, err error) {
	if err := o.ctx.Err(); err != nil {
		return 0, err
	}
	o.mu.Lock()
	_, twice := o.written[name]
	o.written[name] = 0
	o.mu.Unlock()
	if twice {
		return 0, badinput.Errorf("two files would be published as %s; rename the one in the content folder", name)
	}
	if o.isUsersFile(name) {
		const inTheWay = "%s: is in the way, and %s does not list it as written by render"
		file := path.Join(o.root.Name(), name)
		return 0, badinput.Errorf(inTheWay+"; move it, or give another --out", file, fileListName)
	}
	size, err = o.stage(name, content)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.written[name] = size
	return size, err
}

func (o *output) stage(name string, content filler) (size int, err error) {
	staged := path.Join(stagingFolder, name)
	if err := o.makeFolderOf(staged); err != nil {
		return 0, err
	}
	file, err := o.root.OpenFile(staged, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644)
	if err != nil {
		return 0, err
	}
	contentErr := content(file)
	end, seekErr := file.Seek(0, io.SeekCurrent)
	return int(end), errors.Join(contentErr, seekErr, file.Close())
}

// scratch opens a file that has no name, and so is never published. The caller closes it.
func (o *output) scratch() (*os.File, error) {
	name := path.Join(stagingFolder, ".scratch")
	if err := o.makeFolderOf(name); err != nil {
		return nil, err
	}
	file, err := o.root.Create(name)
	if err != nil {
		return nil, err
	}
	return file, o.root.Remove(name)
}

func (o *output) makeFolderOf(name string) error {
	folder := path.Dir(name)
	if _, isMade := o.folders.Load(folder); isMade {
		return nil
	}
	if err := o.root.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	o.folders.Store(folder, true)
	return nil
}

// isUsersFile reports whether the folder has a file of this name that render did not write.
func (o *output) isUsersFile(name string) bool {
	if o.old[name] {
		return false
	}
	_, err := o.root.Lstat(name)
	return err == nil
}

func (o *output) writeUnlessUsersFile(name string, data []byte) error {
	if o.isUsersFile(name) {
		return nil
	}
	return o.write(name, data)
}

// willHave reports whether the finished site holds the file.
func (o *output) willHave(name string) bool {
	if _, written := o.written[name]; written {
		return true
	}
	if o.old[name] {
		return false // publish removes it
	}
	info, err := o.root.Stat(name)
	return err == nil && !info.IsDir()
}

// publish moves the new site into place, and removes what is left of the old one.
func (o *output) publish() error {
	newNames := slices.Collect(maps.Keys(o.written))
	oldNames := slices.Collect(maps.Keys(o.old))
	// Both are listed during the move, so that after an interruption no file is taken for the user's.
	if err := o.saveFileList(slices.Concat(newNames, oldNames)); err != nil {
		return err
	}
	var moves errgroup.Group
	moves.SetLimit(runtime.GOMAXPROCS(0))
	for _, name := range newNames {
		moves.Go(func() error { return o.moveIntoPlace(name) })
	}
	if err := moves.Wait(); err != nil {
		return err
	}
	for _, name := range oldNames {
		if _, kept := o.written[name]; kept {
			continue
		}
		if err := o.removeOld(name); err != nil {
			return err
		}
	}
	return o.saveFileList(newNames)
}

func (o *output) moveIntoPlace(name string) error {
	if err := o.makeFolderOf(name); err != nil {
		return err
	}
	return o.root.Rename(path.Join(stagingFolder, name), name)
}

// removeOld removes a file of the old site, and the folders that this leaves empty.
func (o *output) removeOld(name string) error {
	if !fs.ValidPath(name) {
		return nil
	}
	if err := o.root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("removing a file of the old site: %w", err)
	}
	o.removeEmptyParents(name)
	return nil
}

func (o *output) removeEmptyParents(name string) {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if err := o.root.Remove(dir); err != nil {
			return // it is not empty
		}
	}
}

// saveFileList replaces the list whole: cut short by a full disk, it would leave our files looking like the user's.
func (o *output) saveFileList(names []string) error {
	slices.Sort(names)
	names = slices.Compact(names)
	text := strings.Join(names, "\n") + "\n"
	if _, err := o.stage(fileListName, piecesOf([]byte(text))); err != nil {
		return err
	}
	return o.moveIntoPlace(fileListName)
}

func (o *output) close() error {
	removeErr := o.root.RemoveAll(stagingFolder)
	closeErr := o.root.Close()
	unlockErr := o.lock.Close()
	return errors.Join(removeErr, closeErr, unlockErr)
}
