package render

import (
	"cmp"
	"context"
	"html/template"
	"path"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"infercard/internal/badinput"
	"infercard/internal/dataset"
)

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
	if line, err := checkSize(markdown); err != nil {
		return "", "", badinput.Errorf("%s:%d: %w", file, line, err)
	}
	title, body, err = convertInTime(ctx, markdown)
	if err != nil && ctx.Err() == nil {
		err = badinput.Errorf("%s: %w", file, err)
	}
	fileName := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	return cmp.Or(title, fileName), body, err
}

// convertInTime leaves a slow conversion behind, as goldmark cannot be cancelled. Its error ends the build.
func convertInTime(ctx context.Context, markdown string) (string, template.HTML, error) {
	var title string
	var body template.HTML
	ended := make(chan error, 1)
	go func() {
		var err error
		title, body, err = convertMarkdown(markdown)
		ended <- err
	}()
	select {
	case err := <-ended:
		return title, body, err
	case <-ctx.Done():
		return "", "", context.Cause(ctx)
	case <-time.After(maxConversionTime):
		return "", "", errTooSlow
	}
}

func convertMarkdown(markdown string) (title string, body template.HTML, err error) {
	source := []byte(markdown)
	converter := goldmark.New(
		goldmark.WithExtensions(extension.GFM),
		goldmark.WithParserOptions(parser.WithAutoHeadingID()),
	)
	document := converter.Parser().Parse(text.NewReader(source))
	var links []*ast.Link
	linkBytes := 0 // many links can share one long address
	walk(document, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.Heading:
			title = cmp.Or(title, plainText(node, source))
		case *ast.Link:
			links = append(links, node)
			linkBytes += len(node.Destination)
		}
	})
	if linkBytes > maxPageHTMLMiB<<20 {
		return "", "", errTooLong
	}
	for _, link := range links {
		pointAtPublishedPage(link)
	}
	var out limitedHTML
	err = converter.Renderer().Render(&out, source, document)
	return title, template.HTML(out.html.String()), err // safe: goldmark drops raw HTML and script links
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
