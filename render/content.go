package render

import (
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"infercard/internal/badinput"
)

var copiedExtensions = []string{".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".pdf"}

// A note is Markdown that joins a generated page.
type note struct {
	html   template.HTML
	source string
}

// writeContent publishes the content folder's pages and images. It keeps as notes
// index.md, and the files that are named as a model's or a hardware's page is.
func (s *site) writeContent() error {
	names, err := s.contentFiles()
	if err != nil {
		return err
	}
	joins := slices.Concat([]string{"index.html"}, slices.Collect(maps.Values(s.index.models)), slices.Collect(maps.Values(s.index.hardware)))
	var pages []page
	for _, name := range names {
		source, published := filepath.Join(s.Content, name), pagePath(name)
		if slices.Contains(copiedExtensions, strings.ToLower(path.Ext(name))) {
			data, err := readInside(s.Content, name)
			if err := cmp.Or(err, s.out.write(name, data)); err != nil {
				return err
			}
		}
		if published == name {
			continue
		}
		title, body, err := readMarkdown(source)
		if err != nil {
			return err
		}
		lower := strings.ToLower(published)
		if slices.Contains(joins, lower) || lower == "methodology.html" {
			s.notes[lower] = note{body, source}
		}
		switch {
		case slices.Contains(joins, lower):
			continue
		case strings.HasPrefix(lower, "models/") || strings.HasPrefix(lower, "hardware/"):
			fmt.Fprintf(s.Log, "%s joins no page, so it is a page of its own. Name it as the model's or hardware's page is named.\n", source)
		case lower == "methodology.html":
			published = lower
		case !strings.Contains(name, "/"):
			s.Nav = append(s.Nav, link{title, url.PathEscape(published)})
		}
		pages = append(pages, page{Path: published, Title: title, Description: title + " · " + s.Title, Data: body, source: source})
	}
	for _, p := range pages { // only now is the navigation whole
		if err := s.writePage("page.html", p); err != nil {
			return err
		}
	}
	return nil
}

// contentFiles lists the folder, without hidden files, results, or the site itself.
func (s *site) contentFiles() (names []string, err error) {
	if _, err := os.Stat(s.Content); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	err = fs.WalkDir(os.DirFS(s.Content), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		hidden, full := strings.HasPrefix(entry.Name(), "."), filepath.Join(s.Content, name)
		if entry.IsDir() && (hidden || name == "results" || sameFile(full, s.Results) || sameFile(full, s.Out)) {
			return fs.SkipDir
		}
		if !entry.IsDir() && !hidden {
			names = append(names, name)
		}
		return nil
	})
	if err != nil {
		return nil, badinput.Errorf("%s: %w; give --content a readable folder", s.Content, err)
	}
	return names, nil
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
