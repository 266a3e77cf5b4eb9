package hub

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"infercard/internal/badinput"
)

// File is one file of a dataset at a fixed commit.
type File struct {
	Repo, Revision, Path string
	// SHA256 is checked where it is known.
	SHA256 string
	// OnGitHub is true where the repository is GitHub's, and not the Hub's.
	OnGitHub bool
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

// Download returns the file's path in a cache, ours or that of the Hub's own clients, fetching it if it is in neither.
func (h Hub) Download(ctx context.Context, f File, progress Progress) (string, error) {
	if err := f.Check(); err != nil {
		return "", badinput.Mark(err)
	}
	path := filepath.Join(h.Cache, "datasets", f.Repo, f.Revision, f.Path)
	if _, err := os.Stat(path); err == nil {
		return path, nil // only a whole, checked file ever gets this name
	}
	shared := filepath.Join(h.sharedFolder("datasets", f.Repo), "snapshots", f.Revision, f.Path)
	if f.isAt(shared) {
		return shared, nil
	}
	address := url.URL{Path: "/datasets/" + f.Repo + "/resolve/" + f.Revision + "/" + f.Path}
	if f.OnGitHub {
		h = h.forGitHub()
		address.Path = "/" + f.Repo + "/" + f.Revision + "/" + f.Path
	}
	save := func(body io.Reader, size int64) error { return f.save(path, body, size, progress) }
	if err := h.get(ctx, "datasets/"+f.Repo, address.EscapedPath(), save); err != nil {
		return "", fmt.Errorf("downloading %s of %s: %w", f.Path, f.Repo, err)
	}
	return path, nil
}

// forGitHub returns a Hub that fetches from GitHub, and so has no token.
func (h Hub) forGitHub() Hub {
	h.Endpoint = cmp.Or(h.GitHub, "https://raw.githubusercontent.com")
	h.Token = ""
	h.isGitHub = true
	return h
}

// name is the site's, for messages.
func (h Hub) name() string {
	if h.isGitHub {
		return "GitHub"
	}
	return "the Hub"
}

func (f File) isAt(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return f.copyChecked(io.Discard, file) == nil
}

func (f File) save(path string, body io.Reader, size int64, progress Progress) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	defer pending.Cleanup() //nolint:errcheck // it only removes a file that is not wanted

	var done int64
	report := byteCounter(func(n int) {
		done += int64(n)
		progress(f.Repo+"/"+f.Path, done, size)
	})
	if err := f.copyChecked(io.MultiWriter(pending, report), body); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}

// copyChecked fails if what it has copied is not the pinned file.
func (f File) copyChecked(to io.Writer, from io.Reader) error {
	digest := sha256.New()
	if _, err := io.Copy(io.MultiWriter(to, digest), from); err != nil {
		return err
	}
	got := fmt.Sprintf("%x", digest.Sum(nil))
	if f.SHA256 != "" && got != f.SHA256 {
		return fmt.Errorf("its SHA-256 is %s where %s is expected; try again, or check HF_ENDPOINT", got, f.SHA256)
	}
	return nil
}

// A byteCounter is a writer that is told only how many bytes were written.
type byteCounter func(n int)

func (f byteCounter) Write(p []byte) (int, error) {
	f(len(p))
	return len(p), nil
}
