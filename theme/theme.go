// Package theme holds the site's templates, styles and scripts.
package theme

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// The chart runtime: its place in a theme, and a public copy of the version that package.json pins.
const (
	Runtime          = "runtime/echarts.min.js"
	RuntimeURL       = "https://cdn.jsdelivr.net/npm/echarts@6.1.0/dist/echarts.min.js"
	RuntimeIntegrity = "sha384-C2iskrW/uPW46KzOjrvJIQo4YkV8lkD+QS0CrDN18IIPIpT/g2USu8bTP3nvmIAD"
)

//go:embed templates static runtime
var builtIn embed.FS

// A Folder overrides the built-in theme file by file. It need not exist, and "" means no folder.
type Folder string

// Read returns the folder's file of this name, or else the built-in one.
func (f Folder) Read(name string) ([]byte, error) {
	if f != "" {
		data, err := os.ReadFile(filepath.Join(string(f), name))
		if !errors.Is(err, fs.ErrNotExist) {
			return data, err
		}
	}
	return builtIn.ReadFile(name)
}

// Static lists the files that a site gets as they are: the built-in ones, and any that the folder adds.
func (f Folder) Static() []string {
	names, _ := fs.Glob(builtIn, "static/*") // fails only on a bad pattern
	if f != "" {
		own, _ := fs.Glob(os.DirFS(string(f)), "static/[^.]*.*")
		names = append(names, own...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Templates lists the pages' templates.
func Templates() []string {
	names, _ := fs.Glob(builtIn, "templates/*") // fails only on a bad pattern
	return names
}
