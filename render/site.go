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
	"path"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/card"
	"infercard/internal/results"
	"infercard/theme"
)

// Options says what to render, and where. Only Out must exist or be creatable.
type Options struct {
	Content, Results, Out, Theme string
	// URL is the site's public address, for canonical links.
	Title, URL string
	// Terms, if set, overrides the SLO and price of a run.
	Terms func(results.Run) card.Terms
	// Hidden, if set, keeps further runs off the site.
	Hidden func(results.Run) bool
	Log    io.Writer
}

// site is one build.
type site struct {
	Options
	out       *output
	templates *template.Template
	Nav       []link
	Runtime   script
}

type link struct{ Text, Path string }

// script is a file of the site or, with Integrity, an address elsewhere.
type script struct{ Src, Integrity string }

// page is what a template receives.
type page struct {
	Site                     *site
	Path, Title, Description string
	HasCharts                bool
	Data                     any
}

// Root leads from the page to the top of the site.
func (p page) Root() string { return strings.Repeat("../", strings.Count(p.Path, "/")) }

// Canonical is the page's public address, where the site has one.
func (p page) Canonical() string {
	if p.Site.URL == "" {
		return ""
	}
	return strings.TrimSuffix(p.Site.URL, "/") + "/" + p.Path
}

// Site writes the site. The same input gives the same bytes, and bad input leaves the old site whole.
func Site(options Options) (err error) {
	s := &site{Options: options}
	s.Title = cmp.Or(s.Title, "LLM inference leaderboard")
	if s.Log == nil {
		s.Log = io.Discard
	}
	runs, err := s.readRuns()
	if err != nil {
		return err
	}
	if err := s.parseTemplates(); err != nil {
		return err
	}
	if s.out, err = openOutput(s.Out); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.out.close()) }()
	if err := s.build(runs); err != nil {
		return err
	}
	return s.out.publish()
}

func (s *site) build(runs []run) error {
	if err := s.writeAssets(); err != nil {
		return err
	}
	intro, err := s.writeContent()
	if err != nil {
		return err
	}
	for _, r := range runs {
		if err := s.writeRun(r); err != nil {
			return err
		}
	}
	if err := s.writeData(runs); err != nil {
		return err
	}
	return s.writePage("leaderboard.html", page{
		Path: "index.html", Description: "Measured capacity, cost and accuracy of language models on given hardware.",
		Data: newLeaderboard(runs, intro),
	})
}

func (s *site) parseTemplates() error {
	s.templates = template.New("")
	for _, name := range []string{"layout.html", "table.html", "leaderboard.html", "card.html", "page.html"} {
		text, err := theme.Folder(s.Theme).Read("templates/" + name)
		if err == nil {
			_, err = s.templates.New(name).Parse(string(text))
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

func (s *site) writePage(templateName string, p page) error {
	p.Site = s
	var html bytes.Buffer
	if err := s.templates.ExecuteTemplate(&html, templateName, p); err != nil {
		return s.themeError(err)
	}
	return s.out.write(p.Path, html.Bytes())
}

func (s *site) writeAssets() error {
	s.Runtime = script{Src: "static/" + path.Base(theme.Runtime)}
	for _, name := range append(theme.Static(), theme.Runtime) {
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
