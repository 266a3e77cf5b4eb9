package render

import (
	"bytes"
	"cmp"
	"html/template"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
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

const maxMarkdownMiB = 1

// deepLine opens more blocks than the parser can take in good time.
var deepLine = regexp.MustCompile(`(?m)^(?:[ \t]*(?:>|[-*+][ \t]|\d+[.)][ \t])){65}`)

// pagePath is where a Markdown file is published. Any other name stays as it is.
func pagePath(name string) string {
	if ext := path.Ext(name); strings.EqualFold(ext, ".md") {
		return strings.TrimSuffix(name, ext) + ".html"
	}
	return name
}

// readMarkdown takes the title from the first heading, or else from the file's name.
func readMarkdown(file string) (title string, body template.HTML, err error) {
	typed, err := dataset.ReadText(file, maxMarkdownMiB)
	if err != nil {
		return "", "", err
	}
	if !utf8.ValidString(typed) {
		return "", "", badinput.Errorf("%s: is not UTF-8; save the file as UTF-8", file)
	}
	if at := deepLine.FindStringIndex(typed); at != nil {
		return "", "", badinput.Errorf("%s:%d: nests quotes or lists over 64 deep; flatten them", file, 1+strings.Count(typed[:at[0]], "\n"))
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

func plainText(parent ast.Node, source []byte) string {
	var plain strings.Builder
	walk(parent, func(node ast.Node) {
		if words, ok := node.(*ast.Text); ok {
			plain.Write(words.Value(source))
		}
	})
	return plain.String()
}

func walk(node ast.Node, visit func(ast.Node)) {
	visit(node)
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		walk(child, visit)
	}
}
