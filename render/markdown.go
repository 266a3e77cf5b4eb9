package render

import (
	"cmp"
	"context"
	"errors"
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
	"github.com/yuin/goldmark/util"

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
func readMarkdown(ctx context.Context, file string) (title string, body template.HTML, err error) {
	markdown, err := dataset.ReadText(file, maxMarkdownMiB)
	if err != nil {
		return "", "", err
	}
	if !utf8.ValidString(markdown) {
		return "", "", badinput.Errorf("%s: is not UTF-8; save the file as UTF-8", file)
	}
	markdown = toUnixNewlines.Replace(markdown)
	if match := tooDeepLine.FindStringIndex(markdown); match != nil {
		line := lineAt(markdown, match[0])
		return "", "", badinput.Errorf("%s:%d: nests quotes or lists over 64 deep; flatten them", file, line)
	}

	g := newGuard(ctx)
	var result converted // not to be read after an error, as the conversion may still be ending
	err = g.run(func() error { return result.convert(g, markdown) })
	if errors.Is(err, errTooCostly) {
		const remedy = "look near this line for unclosed marks, or a huge table or link, or split the page"
		line := lineAt(markdown, int(g.offset.Load()))
		return "", "", badinput.Errorf("%s:%d: %w; %s", file, line, err, remedy)
	}
	if err != nil {
		return "", "", err
	}
	fileName := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	return cmp.Or(result.title, fileName), result.body, nil
}

func lineAt(markdown string, offset int) int {
	before := markdown[:min(offset, len(markdown))]
	return 1 + strings.Count(before, "\n")
}

// convertMarkdown is for our own text, which needs no limits.
func convertMarkdown(markdown string) (title string, body template.HTML, err error) {
	var result converted
	err = result.convert(newGuard(context.Background()), toUnixNewlines.Replace(markdown))
	return result.title, result.body, err
}

// converted is a page of Markdown as HTML.
type converted struct {
	title string
	body  template.HTML
}

func (c *converted) convert(g *guard, markdown string) error {
	source := []byte(markdown)
	beforeAllOthers := util.Prioritized(guardedInline{g}, -1)
	converter := goldmark.New(
		goldmark.WithExtensions(extension.GFM),
		goldmark.WithParserOptions(parser.WithAutoHeadingID(), parser.WithInlineParsers(beforeAllOthers)),
	)
	document := converter.Parser().Parse(guardedReader{text.NewReader(source), g})
	walk(document, func(node ast.Node) {
		g.checkpoint()
		switch node := node.(type) {
		case *ast.Heading:
			if c.title == "" {
				c.title = plainText(node, source)
			}
		case *ast.Link:
			pointAtPublishedPage(node)
		}
	})
	out := &guardedWriter{guard: g}
	err := converter.Renderer().Render(out, source, document)
	c.body = template.HTML(out.html.String()) // safe: goldmark drops raw HTML and script links
	return err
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
