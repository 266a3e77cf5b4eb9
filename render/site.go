// Package render turns results, Markdown and a theme into a static site.
package render

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"net/url"
	"path"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/card"
	"infercard/internal/results"
	"infercard/render/internal/board"
	"infercard/theme"
)

// Options says what to render, and where. Only Out must exist or be creatable.
type Options struct {
	Content, Results, Out, Theme string
	// URL is the site's public address, for the sitemap and link previews.
	Title, URL string
	// RawURL, if set, is where run folders are hosted. Their large files are linked, and not copied.
	RawURL string
	// License is the data's.
	License string
	// Terms, if set, overrides the SLO and price of a run.
	Terms func(results.Run) card.Terms
	// Hidden, if set, keeps further runs off the site.
	Hidden func(results.Run) bool
	Log    io.Writer
}

// site is one build.
type site struct {
	Options
	Nav     []link
	Runtime script

	out       *output
	templates *template.Template
	index     index
	// notes holds the Markdown that joins a generated page, by that page's path.
	notes map[string]note
	pages pageList
}

// HasRuns reports whether any run is published.
func (s *site) HasRuns() bool { return len(s.index.runs) > 0 }

type link struct{ Text, Path string }

// script is a file of the site or, with Integrity, an address elsewhere.
type script struct{ Src, Integrity string }

// page is what a template receives.
type page struct {
	Site                     *site
	Path, Title, Description string
	HasCharts                bool
	// Scripts names the theme's scripts that the page runs, in order.
	Scripts []string
	Data    any
	// source is the user's file that the page comes from, for messages.
	source string
}

// Root leads from the page to the top of the site.
func (p page) Root() string { return strings.Repeat("../", strings.Count(p.Path, "/")) }

// Canonical is the page's public address, where the site has one.
func (p page) Canonical() string {
	if p.Site.URL == "" {
		return ""
	}
	return p.Site.address(p.Path)
}

// address is absolute where the site has a URL, and else from the site's top.
func (s *site) address(name string) string { return s.URL + (&url.URL{Path: name}).EscapedPath() }

func asFolder(address string) string {
	if address == "" {
		return ""
	}
	return strings.TrimSuffix(address, "/") + "/"
}

// Site writes the site. The same input gives the same bytes, and bad input leaves the old site whole.
func Site(options Options) (err error) {
	s := &site{Options: options, notes: map[string]note{}}
	s.Title, s.URL, s.RawURL = cmp.Or(s.Title, "LLM inference leaderboard"), asFolder(s.URL), asFolder(s.RawURL)
	if s.Log == nil {
		s.Log = io.Discard
	}
	s.Nav = []link{
		{"Leaderboard", "index.html"}, {"Accuracy", "accuracy.html"}, {"Compare", "compare.html"}, {"Models", "models/index.html"},
		{"Hardware", "hardware/index.html"}, {"Data", "data/index.html"}, {"Methodology", "methodology.html"},
	}
	if err := errors.Join(s.readIndex(), s.parseTemplates()); err != nil {
		return err
	}
	if s.out, err = openOutput(s.Out); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.out.close()) }()
	if err := s.build(); err != nil {
		return err
	}
	if err := s.pages.checkLinks(s.out); err != nil {
		return err
	}
	s.warnOfSize()
	return s.out.publish()
}

func (s *site) build() error {
	// The assets and the content come first, as every page depends on them.
	if err := cmp.Or(s.writeAssets(), s.writeContent()); err != nil {
		return err
	}
	data := newTables()
	runs, err := s.writeRuns(data)
	if err != nil {
		return err
	}
	boards, tasks := placeBoards(board.Boards(runs)), board.Tasks(runs)
	parts := []func() error{
		func() error { return s.writeData(data) },
		func() error { return s.writeBoards(boards, tasks) },
		func() error { return s.writeTopics(runs, boards, tasks) },
		func() error { return cmp.Or(s.writeAccuracy(tasks), s.writeCompare(runs), s.writeMethodology()) },
	}
	return cmp.Or(inParallel(len(parts), func(i int) error { return parts[i]() }), s.writeForHosts())
}

func (s *site) parseTemplates() error {
	s.templates = template.New("").Funcs(template.FuncMap{"tidy": tidy})
	for _, name := range theme.Templates() {
		text, err := theme.Folder(s.Theme).Read(name)
		if err == nil {
			_, err = s.templates.New(path.Base(name)).Parse(string(text))
		}
		if err != nil {
			return s.themeError(err)
		}
	}
	return nil
}

func (s *site) themeError(err error) error {
	return badinput.Errorf("%s: %w; mend the file, or remove it to use the built-in one", cmp.Or(s.Theme, "theme"), err)
}

func (s *site) execute(templateName string, p page) ([]byte, error) {
	p.Site = s
	var html bytes.Buffer
	if err := s.templates.ExecuteTemplate(&html, templateName, p); err != nil {
		return nil, s.themeError(err)
	}
	return html.Bytes(), nil
}

func (s *site) writePage(templateName string, p page) error {
	html, err := s.execute(templateName, p)
	if err != nil {
		return err
	}
	s.pages.add(p.Path, cmp.Or(p.source, s.notes[p.Path].source, "the theme's "+templateName), html)
	return s.out.write(p.Path, html)
}

func (s *site) writeAssets() error {
	s.Runtime = script{Src: "static/" + path.Base(theme.Runtime)}
	for _, name := range append(theme.Folder(s.Theme).Static(), theme.Runtime) {
		data, err := theme.Folder(s.Theme).Read(name)
		if name == theme.Runtime && errors.Is(err, fs.ErrNotExist) {
			s.Runtime = script{theme.RuntimeURL, theme.RuntimeIntegrity}
			fmt.Fprintf(s.Log, "This build has no chart runtime, so cards load it from %s.\n"+
				"To serve it yourself, run make build with npm installed, or save it as %s in your theme folder.\n", theme.RuntimeURL, theme.Runtime)
			continue
		}
		if err != nil {
			return s.themeError(err)
		}
		if err := s.out.write("static/"+path.Base(name), data); err != nil {
			return err
		}
	}
	return nil
}
