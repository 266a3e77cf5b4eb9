package render

import (
	"bytes"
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
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"infercard/internal/badinput"
	"infercard/internal/dataset"
)

const maxMarkdownBytes = 1 << 20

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

// pagePath is where a Markdown file is published. Any other name stays as it is.
func pagePath(name string) string {
	if ext := path.Ext(name); strings.EqualFold(ext, ".md") {
		return strings.TrimSuffix(name, ext) + ".html"
	}
	return name
}

// readMarkdown takes the title from the first heading, or else from the file's name.
func readMarkdown(file string) (title string, body template.HTML, err error) {
	typed, err := dataset.ReadText(file, maxMarkdownBytes)
	if err != nil {
		return "", "", err
	}
	if !utf8.ValidString(typed) {
		return "", "", badinput.Errorf("%s: is not UTF-8; save the file as UTF-8", file)
	}
	title, body, err = convertMarkdown(typed)
	return cmp.Or(title, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))), body, err
}

func convertMarkdown(typed string) (title string, body template.HTML, err error) {
	source := []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(typed))
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithParserOptions(parser.WithAutoHeadingID()))
	document := markdown.Parser().Parse(text.NewReader(source))
	walk(document, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.Heading:
			if title == "" {
				title = plainText(node, source)
			}
		case *ast.Link:
			if target, err := url.Parse(string(node.Destination)); err == nil && !target.IsAbs() && target.Host == "" {
				target.Path = pagePath(target.Path)
				node.Destination = []byte(target.String())
			}
		}
	})
	var html bytes.Buffer
	err = markdown.Renderer().Render(&html, source, document)
	return title, template.HTML(html.String()), err // safe: goldmark drops raw HTML and script links
}

func plainText(parent ast.Node, source []byte) (plain string) {
	walk(parent, func(node ast.Node) {
		if words, ok := node.(*ast.Text); ok {
			plain += string(words.Value(source))
		}
	})
	return plain
}

func walk(node ast.Node, visit func(ast.Node)) {
	visit(node)
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		walk(child, visit)
	}
}
