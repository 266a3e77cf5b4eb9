package hub

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"

	"infercard/internal/badinput"
)

// File is one file of a dataset at a fixed commit.
type File struct {
	Repo, Revision, Path string
	// SHA256 is checked where it is known.
	SHA256 string
}

// Progress is called with a download's bytes so far. total is -1 when it is not known.
type Progress func(name string, done, total int64)

// Check reports a file that is not pinned, or whose name could leave the cache.
func (f File) Check() error {
	switch {
	case !IsRepo(f.Repo):
		return fmt.Errorf("repo %q is not OWNER/NAME", f.Repo)
	case !fullCommit.MatchString(f.Revision):
		return errors.New("revision must be a commit of 40 hex digits, since a branch can move")
	case !filepath.IsLocal(f.Path):
		return fmt.Errorf("file %q must be a path inside the repository", f.Path)
	}
	return nil
}

// Download returns the file's path in the cache, fetching it if it is not there.
func (h Hub) Download(ctx context.Context, f File, progress Progress) (string, error) {
	if err := f.Check(); err != nil {
		return "", badinput.Mark(err)
	}
	path := filepath.Join(h.Cache, "datasets", f.Repo, f.Revision, f.Path)
	if _, err := os.Stat(path); err == nil {
		return path, nil // only a whole, checked file ever gets this name
	}
	if err := h.fetch(ctx, f, path, progress); err != nil {
		return "", fmt.Errorf("downloading %s of %s: %w", f.Path, f.Repo, err)
	}
	return path, nil
}

func (h Hub) fetch(ctx context.Context, f File, path string, progress Progress) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	address := url.URL{Path: "/datasets/" + f.Repo + "/resolve/" + f.Revision + "/" + f.Path}
	body, size, err := h.get(ctx, "datasets/"+f.Repo, address.EscapedPath())
	if err != nil {
		return err
	}
	defer body.Close()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	defer pending.Cleanup() //nolint:errcheck // it only removes a file that is not wanted

	stalled := time.AfterFunc(answerTimeout, func() { cancel(errors.New("the download stalled")) })
	defer stalled.Stop()
	var done int64
	digest := sha256.New()
	report := byteCounter(func(n int) {
		done += int64(n)
		stalled.Reset(answerTimeout)
		progress(f.Repo+"/"+f.Path, done, size)
	})
	if _, err := io.Copy(io.MultiWriter(pending, digest, report), body); err != nil {
		return err
	}
	if got := fmt.Sprintf("%x", digest.Sum(nil)); f.SHA256 != "" && got != f.SHA256 {
		return fmt.Errorf("its SHA-256 is %s where %s is expected; try again, or check HF_ENDPOINT", got, f.SHA256)
	}
	return pending.CloseAtomicallyReplace()
}

// A byteCounter is a writer that is told only how many bytes were written.
type byteCounter func(n int)

func (f byteCounter) Write(p []byte) (int, error) {
	f(len(p))
	return len(p), nil
}
