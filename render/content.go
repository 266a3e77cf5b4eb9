package render

import (
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"infercard/internal/badinput"
)

var copiedExtensions = []string{".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".pdf"}

// A note is the user's Markdown that is shown on a generated page.
type note struct {
	html   template.HTML
	source string
}

// writeContent publishes the content folder's pages and images. It keeps as notes
// index.md, and the files that have the name of a model's or a hardware's page.
func (s *site) writeContent() error {
	names, err := s.contentFiles()
	if err != nil {
		return err
	}
	var pages []page
	for _, name := range names {
		if isCopied(name) {
			if err := s.copyContent(name); err != nil {
				return err
			}
		}
		if !isMarkdown(name) {
			continue
		}
		source := filepath.Join(s.Content, name)
		title, body, err := readMarkdown(s.Context, source)
		if err != nil {
			return err
		}

		published := pagePath(name)
		lower := strings.ToLower(published)
		switch {
		case s.takesNote(lower):
			s.notes[lower] = note{html: body, source: source}
			continue
		case strings.HasPrefix(lower, "models/") || strings.HasPrefix(lower, "hardware/"):
			s.warnOfStrayNote(source)
		case lower == methodologyPath:
			// The note tells writeMethodology that this page takes the place of its own.
			s.notes[lower] = note{html: body, source: source}
			published = lower
		case !strings.Contains(name, "/"):
			s.Nav = append(s.Nav, link{Text: title, Path: url.PathEscape(published)})
		}
		pages = append(pages, page{
			Path:        published,
			Title:       title,
			Description: title + " · " + s.Title,
			Data:        body,
			source:      source,
		})
	}

	// Pages are written last, as each shows the whole navigation.
	for _, p := range pages {
		if err := s.writePage("page.html", p); err != nil {
			return err
		}
	}
	return nil
}

func isCopied(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return slices.Contains(copiedExtensions, extension)
}

func (s *site) copyContent(name string) error {
	data, err := readInside(s.Content, name)
	if err != nil {
		return err
	}
	return s.out.write(name, data)
}

// takesNote reports whether the path is that of a generated page with room for a note.
func (s *site) takesNote(published string) bool {
	return published == "index.html" || s.index.isTopicPage(published)
}

func (s *site) warnOfStrayNote(source string) {
	const remedy = "Name it as the model's or hardware's page is named."
	fmt.Fprintf(s.Log, "%s joins no page, so it is a page of its own. %s\n", source, remedy)
}

// contentFiles lists the folder, without hidden files, results, or the site itself.
func (s *site) contentFiles() ([]string, error) {
	if _, err := os.Stat(s.Content); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var names []string
	err := fs.WalkDir(os.DirFS(s.Content), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() {
			if hidden || s.isResultsOrOutput(name) {
				return fs.SkipDir
			}
			return nil
		}
		if !hidden {
			names = append(names, name)
		}
		return nil
	})
	if err != nil {
		return nil, badinput.Errorf("%s: %w; give --content a readable folder", s.Content, err)
	}
	return names, nil
}

// isResultsOrOutput takes the name of a folder inside the content folder.
func (s *site) isResultsOrOutput(name string) bool {
	dir := filepath.Join(s.Content, name)
	return name == "results" || sameFile(dir, s.Results) || sameFile(dir, s.Out)
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	if err != nil {
		return false
	}
	return os.SameFile(first, second)
}
