package render

import (
	"cmp"
	"context"
	"html"
	"html/template"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"go.abhg.dev/goldmark/frontmatter"

	"infercard/internal/badinput"
	"infercard/internal/dataset"
)

// A document is converted Markdown. Where its front matter has no title or summary, its text gives them.
type document struct {
	frontMatter
	// source is the file that it came from, for messages.
	source string
	// html holds an embedMark for each of the embeds, until they are filled in.
	html   template.HTML
	embeds []embed
	// draftText is a draft as it was typed.
	draftText string
}

var toUnixNewlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func isMarkdown(name string) bool { return strings.EqualFold(path.Ext(name), ".md") }

// pagePath is where a Markdown file is published. Any other name stays as it is.
func pagePath(name string) string {
	if !isMarkdown(name) {
		return name
	}
	return strings.TrimSuffix(name, path.Ext(name)) + ".html"
}

// readMarkdown titles a page that has no title and no heading by its file's name.
func readMarkdown(ctx context.Context, file string) (document, error) {
	markdown, err := dataset.ReadText(file, maxMarkdownMiB)
	if err != nil {
		return document{}, err
	}
	if !utf8.ValidString(markdown) {
		return document{}, badinput.Errorf("%s: is not UTF-8; save the file as UTF-8", file)
	}
	doc, err := convertInTime(ctx, file, toUnixNewlines.Replace(markdown))
	fileName := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	doc.title = cmp.Or(doc.title, fileName)
	return doc, err
}

// convertInTime leaves a slow conversion behind, as goldmark cannot be cancelled. Its error ends the build.
func convertInTime(ctx context.Context, file, markdown string) (document, error) {
	if line, err := checkSize(markdown); err != nil {
		return document{}, badinput.Errorf("%s:%d: %w", file, line, err)
	}
	var doc document
	ended := make(chan error, 1)
	go func() {
		var err error
		doc, err = convertMarkdown(file, markdown)
		ended <- err
	}()
	select {
	case err := <-ended:
		return doc, err
	case <-ctx.Done():
		return document{}, context.Cause(ctx)
	case <-time.After(maxConversionTime):
		return document{}, badinput.Errorf("%s: %w", file, errTooSlow)
	}
}

// convertMarkdown leaves the embeds of a draft as code, since they may be unfinished.
func convertMarkdown(file, markdown string) (document, error) {
	doc := document{source: file}
	markdown, hasFrontMatter, err := tidyFences(file, markdown)
	if err != nil {
		return doc, err
	}
	extensions := []goldmark.Extender{extension.GFM, extension.Footnote}
	if hasFrontMatter { // or else it would take a rule under a heading for a fence
		extensions = append(extensions, frontMatterExtension)
	}
	converter := goldmark.New(
		goldmark.WithExtensions(extensions...),
		goldmark.WithParserOptions(parser.WithAutoHeadingID()),
	)
	source := []byte(markdown)
	parsed := parser.NewContext()
	tree := converter.Parser().Parse(text.NewReader(source), parser.WithContext(parsed))
	if hasFrontMatter {
		doc.frontMatter, err = readFrontMatter(file, frontmatter.Get(parsed))
	}
	if doc.isDraft {
		doc.draftText = markdown
	} else if err == nil {
		doc.embeds, err = takeEmbeds(file, tree, source)
	}
	if err != nil {
		return doc, err
	}

	var out limitedHTML
	err = pointAtPublishedPages(tree)
	if err == nil {
		err = converter.Renderer().Render(&out, source, tree)
	}
	if err != nil {
		return doc, badinput.Errorf("%s: %w", file, err)
	}
	doc.setBody(out.html.String())
	return doc, nil
}

// These match goldmark's own HTML, in which all text is escaped.
var (
	anyHeading   = regexp.MustCompile(`(?s)<h[1-6][ >].*?</h[1-6]>`)
	anyParagraph = regexp.MustCompile(`(?s)<p>.*?</p>`)
	notText      = regexp.MustCompile(`<sup .*?</sup>|<[^>]*>`)
)

// longestSummary is in bytes. It holds for one that is taken from the text.
const longestSummary = 300

func (d *document) setBody(body string) {
	if d.title != "" && !strings.HasPrefix(body, "<h1") {
		body = "<h1>" + html.EscapeString(d.title) + "</h1>\n" + body
	}
	d.html = template.HTML(body) // safe: goldmark drops raw HTML and script links
	d.title = cmp.Or(d.title, firstWords(anyHeading, body))

	opening := firstWords(anyParagraph, body)
	if len(opening) > longestSummary {
		lastBlank := strings.LastIndex(opening[:longestSummary], " ")
		if lastBlank < longestSummary/2 { // some languages leave no blanks between words
			lastBlank = longestSummary
		}
		opening = strings.ToValidUTF8(opening[:lastBlank], "") + "…"
	}
	d.summary = cmp.Or(d.summary, opening)
}

// firstWords gives the text of the first such element that has any.
func firstWords(element *regexp.Regexp, body string) string {
	for _, found := range element.FindAllString(body, -1) {
		if words := oneLine(html.UnescapeString(notText.ReplaceAllString(found, ""))); words != "" {
			return words
		}
	}
	return ""
}

// pointAtPublishedPages turns each link to a Markdown file into one to its page.
func pointAtPublishedPages(tree ast.Node) error {
	links := nodesOf[*ast.Link](tree)
	linkBytes := 0 // many links can share one long address
	for _, link := range links {
		linkBytes += len(link.Destination)
	}
	if linkBytes > maxPageHTMLMiB<<20 {
		return errTooLong
	}
	for _, link := range links {
		if target, isLocal := parseLocalURL(string(link.Destination)); isLocal {
			target.Path = pagePath(target.Path)
			link.Destination = []byte(target.String())
		}
	}
	return nil
}

// nodesOf lists a tree's nodes of one type, in the order of the page.
func nodesOf[Node ast.Node](tree ast.Node) (found []Node) {
	_ = ast.Walk(tree, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // it returns no error
		if wanted, ok := node.(Node); ok && entering {
			found = append(found, wanted)
		}
		return ast.WalkContinue, nil
	})
	return found
}
