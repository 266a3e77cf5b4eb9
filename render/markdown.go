package render

import (
	"bytes"
	"html/template"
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

// tooDeepLine matches a line that nests quotes or lists over 64 deep, which would take the parser too long.
var tooDeepLine = regexp.MustCompile(`(?m)^(?:[ \t]*(?:>|[-*+][ \t]|\d+[.)][ \t])){65}`)

var toUnixNewlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func isMarkdown(name string) bool { return strings.EqualFold(path.Ext(name), ".md") }

// pagePath is where a Markdown file is published. Any other name stays as it is.
func pagePath(name string) string {
	if !isMarkdown(name) {
		return name
	}
	return strings.TrimSuffix(name, path.Ext(name)) + ".html"
}

// readMarkdown takes the title from the first heading, or else from the file's name.
func readMarkdown(file string) (title string, body template.HTML, err error) {
	markdown, err := dataset.ReadText(file, maxMarkdownMiB)
	if err != nil {
		return "", "", err
	}
	if !utf8.ValidString(markdown) {
		return "", "", badinput.Errorf("%s: is not UTF-8; save the file as UTF-8", file)
	}
	if match := tooDeepLine.FindStringIndex(markdown); match != nil {
		before := markdown[:match[0]]
		line := 1 + strings.Count(before, "\n")
		return "", "", badinput.Errorf("%s:%d: nests quotes or lists over 64 deep; flatten them", file, line)
	}
	title, body, err = convertMarkdown(markdown)
	if title == "" {
		title = strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	}
	return title, body, err
}

func convertMarkdown(markdown string) (title string, body template.HTML, err error) {
	source := []byte(toUnixNewlines.Replace(markdown))
	converter := goldmark.New(
		goldmark.WithExtensions(extension.GFM),
		goldmark.WithParserOptions(parser.WithAutoHeadingID()),
	)
	document := converter.Parser().Parse(text.NewReader(source))
	walk(document, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.Heading:
			if title == "" {
				title = plainText(node, source)
			}
		case *ast.Link:
			pointAtPublishedPage(node)
		}
	})
	var html bytes.Buffer
	err = converter.Renderer().Render(&html, source, document)
	return title, template.HTML(html.String()), err // safe: goldmark drops raw HTML and script links
}

// pointAtPublishedPage turns a link to a Markdown file into one to its page.
func pointAtPublishedPage(node *ast.Link) {
	target, isLocal := parseLocalURL(string(node.Destination))
	if !isLocal {
		return
	}
	target.Path = pagePath(target.Path)
	node.Destination = []byte(target.String())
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
