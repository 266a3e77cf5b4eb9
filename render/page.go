package render

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"infercard/internal/badinput"
	"infercard/render/internal/picture"
	"infercard/theme"
)

// page is what a template receives.
type page struct {
	Site                     *site
	Path, Title, Description string
	// Section is the path of the navigation's link that the page belongs under, if not its own.
	Section   string
	HasCharts bool
	// Scripts names the theme's scripts that the page runs, in order, after commonScripts.
	Scripts []string
	// Style names a stylesheet of the theme that only this page needs.
	Style string
	Data  any
	// preview is what the page's picture says, if it has one of its own.
	preview *picture.Preview
	// source is the user's file that the page comes from, for messages.
	source string
}

// commonScripts carry the reader's terms, and explain the site's words.
var commonScripts = []string{"format", "typed", "view", "terms", "words", "glossary"}

// script is a file of the site or, with Integrity, an address elsewhere.
type script struct{ Src, Integrity string }

// Root leads from the page to the top of the site.
func (p page) Root() string {
	depth := strings.Count(p.Path, "/")
	return strings.Repeat("../", depth)
}

// Canonical is the page's public address, where the site has one.
func (p page) Canonical() string {
	if p.Site.URL == "" {
		return ""
	}
	return p.Site.address(p.Path)
}

func (s *site) parseTemplates() error {
	s.templates = template.New("").Funcs(template.FuncMap{"tidy": newPageTable})
	for _, name := range theme.Templates() {
		text, err := theme.Folder(s.Theme).Read(name)
		if err != nil {
			return s.themeError(err)
		}
		if _, err := s.templates.New(path.Base(name)).Parse(string(text)); err != nil {
			return s.themeError(err)
		}
	}
	return nil
}

func (s *site) themeError(err error) error {
	folder := cmp.Or(s.Theme, "theme")
	return badinput.Errorf("%s: %w; mend the file, or remove it to use the built-in one", folder, err)
}

func (s *site) execute(templateName string, p page) ([]byte, error) {
	p.Site = s
	p.Section = cmp.Or(p.Section, p.Path)
	p.Scripts = slices.Concat(commonScripts, p.Scripts)
	const bytesOfACard = 80 << 10
	var html bytes.Buffer
	html.Grow(bytesOfACard)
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
	source := cmp.Or(p.source, s.notes[p.Path].source, "the theme's "+templateName)
	s.pages.add(p.Path, source, html)
	if p.preview != nil {
		err = s.writePicture(p.picturePath(), *p.preview)
	}
	return cmp.Or(s.out.write(p.Path, html), err)
}

// writeAssets writes the theme's styles and scripts.
func (s *site) writeAssets() error {
	s.Runtime = script{Src: assetPath(theme.Runtime)}
	folder := theme.Folder(s.Theme)
	names := append(folder.Static(), theme.Runtime)
	for _, name := range names {
		data, err := folder.Read(name)
		if name == theme.Runtime && errors.Is(err, fs.ErrNotExist) {
			s.usePublicRuntime()
			continue
		}
		if err != nil {
			return s.themeError(err)
		}
		if name != theme.Runtime && path.Ext(name) == ".js" {
			data = withRules(path.Base(name), sourceLayout.ReplaceAll(typeComment.ReplaceAll(data, nil), nil))
		}
		if path.Base(name) == "site.css" {
			data = append(data, s.accentStyles()...)
		}
		if path.Ext(name) == ".css" {
			data = styleLayout.ReplaceAll(sourceLayout.ReplaceAll(data, nil), []byte("$1$2$3"))
		}
		if path.Base(name) == "view.js" {
			data = withConstant(data, "hardwareSpellings", s.hardwareSpellings())
		}
		if err := s.out.write(assetPath(name), data); err != nil {
			return err
		}
	}
	return nil
}

// typeComment is a JSDoc comment on lines of its own. These are a quarter of the scripts, and no browser needs them.
var typeComment = regexp.MustCompile(`(?m)^[ \t]*/\*\*(?:[^*]|\*[^/])*\*/\n`)

// sourceLayout is what else only a reader of the source needs: lines of comment, and indents.
var sourceLayout = regexp.MustCompile(`(?m)^[ \t]*(?://.*)?\n|^[ \t]+`)

// styleLayout is the space around a stylesheet's property names, and at the end of a rule.
var styleLayout = regexp.MustCompile(` ?([{;])\s([a-z0-9-]+:) |;\s(})\n`)

func assetPath(name string) string { return "static/" + path.Base(name) }

func (s *site) usePublicRuntime() {
	const remedy = "To serve it yourself, run make build with npm installed, or save it as %s in your theme folder.\n"
	s.Runtime = script{Src: theme.RuntimeURL, Integrity: theme.RuntimeIntegrity}
	fmt.Fprintf(s.Log, "This build has no chart runtime, so cards load it from %s.\n", theme.RuntimeURL)
	fmt.Fprintf(s.Log, remedy, theme.Runtime)
}
