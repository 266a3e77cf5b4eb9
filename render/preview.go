package render

import (
	"fmt"
	"hash/fnv"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"sync"
	"time"
)

// A Preview serves a site, and builds it again when a request finds that its sources have changed.
type Preview struct {
	// Options is called for each build, so that a changed plan counts.
	Options func() (Options, error)
	// Plan is the plan's file, which may be absent.
	Plan string

	mu sync.Mutex
	// These three are of the last build.
	built   Options
	digest  uint64
	failure error
}

// Refresh builds the site if need be, and returns the error of the last build.
func (p *Preview) Refresh() (out string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.digest != p.sourcesDigest() {
		p.failure = p.rebuild()
	}
	return p.built.Out, p.failure
}

func (p *Preview) rebuild() error {
	options, err := p.Options()
	if err == nil {
		p.built = options
	}
	// The digest is taken first, so that a change during the build leads to another.
	p.digest = p.sourcesDigest()
	if err != nil {
		return err
	}
	return Site(options)
}

// sourcesDigest covers every source file's name, size and time.
func (p *Preview) sourcesDigest() uint64 {
	digest := fnv.New64()
	visit := func(name string, entry fs.DirEntry, err error) error {
		isFolder := err == nil && entry.IsDir()
		if isFolder && p.holdsNoSources(name, entry) {
			return fs.SkipDir
		}
		if info, err := os.Stat(name); err == nil && !info.IsDir() {
			fmt.Fprintln(digest, name, info.Size(), info.ModTime())
		}
		return nil
	}
	for _, root := range []string{p.Plan, p.built.Logo, p.built.Content, p.built.Results, p.built.Theme} {
		_ = filepath.WalkDir(root, visit) // an absent source adds nothing
	}
	return digest.Sum64()
}

func (p *Preview) holdsNoSources(dir string, entry fs.DirEntry) bool {
	return entry.Name() == "node_modules" || sameFile(dir, p.built.Out)
}

func (p *Preview) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	out, err := p.Refresh()
	w.Header().Set("Cache-Control", "no-store")
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	name := filepath.Join(out, path.Clean("/"+r.URL.Path))
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		name = filepath.Join(name, "index.html")
	}
	file, err := os.Open(name)
	if err != nil {
		page, _ := os.ReadFile(filepath.Join(out, "404.html")) // every site has one
		w.WriteHeader(http.StatusNotFound)
		_, _ = w.Write(page)
		return
	}
	defer file.Close()
	http.ServeContent(w, r, name, time.Time{}, file)
}
