package render

import (
	"bytes"
	"errors"
	"html/template"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"infercard/internal/badinput"
	"infercard/internal/dataset"
)

const maxMarkdownBytes = 1 << 20

var imageExtensions = []string{".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp"}

// writeContent publishes the content folder's pages and images, and returns
// its index.md, which introduces the leaderboard.
func (s *site) writeContent() (intro template.HTML, err error) {
	names, err := s.contentFiles()
	if err != nil {
		return "", err
	}
	var pages []page
	for _, name := range names {
		if slices.Contains(imageExtensions, strings.ToLower(path.Ext(name))) {
			data, err := readInside(s.Content, name)
			if err == nil {
				err = s.out.write(name, data)
			}
			if err != nil {
				return "", err
			}
		}
		if pagePath(name) == name {
			continue
		}
		title, body, err := readMarkdown(filepath.Join(s.Content, name))
		if err != nil {
			return "", err
		}
		if strings.EqualFold(name, "index.md") {
			intro = body
			continue
		}
		pages = append(pages, page{Path: pagePath(name), Title: title, Data: body})
		if !strings.Contains(name, "/") {
			s.Nav = append(s.Nav, link{title, url.PathEscape(pagePath(name))})
		}
	}
	for _, p := range pages { // only now is the navigation whole
		if err := s.writePage("page.html", p); err != nil {
			return "", err
		}
	}
	return intro, nil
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
	source := []byte(strings.ReplaceAll(typed, "\r\n", "\n"))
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
	if title == "" {
		title = strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	}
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
