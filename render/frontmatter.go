package render

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
	"go.abhg.dev/goldmark/frontmatter"
	"gopkg.in/yaml.v3"

	"infercard/internal/badinput"
	"infercard/internal/dataset"
)

// frontMatter is what the top of a page says about it. Keys that other generators use are ignored.
type frontMatter struct {
	title, summary string
	date           time.Time
	isDraft        bool
}

// A place is a line of a user's file.
type place struct {
	file string
	line int
}

func (p place) String() string { return fmt.Sprintf("%s:%d", p.file, p.line) }

func (p place) errorf(format string, args ...any) error {
	return badinput.Errorf("%s: %s", p, fmt.Sprintf(format, args...))
}

// below takes a line that is counted from the one after p.
func (p place) below(line int) place { return place{file: p.file, line: p.line + line} }

// fields are lines of "key: value". A node keeps its value as it was typed, and its line.
type fields map[string]yaml.Node

var (
	openingFence = regexp.MustCompile(`\A(\s*\n)? *(---|\+\+\+)[-+]*[ \t]*\n`)
	closingFence = regexp.MustCompile(`(?m)^(-{3,}|\+{3,}|\.\.\.)[ \t]*$`)
)

// tidyFences writes them as the extension needs them, and moves no other line.
// The extension would publish, as text, a draft with a blank after its fence, and drop a page with no closing one.
func tidyFences(file, markdown string) (tidied string, hasFrontMatter bool, err error) {
	opening := openingFence.FindStringSubmatch(markdown)
	if opening == nil {
		return markdown, false, checkNoDraft(file, markdown)
	}
	blankLines, fence, rest := opening[1], opening[2], markdown[len(opening[0]):]
	closing := closingFence.FindStringIndex(rest)
	if closing == nil {
		return "", false, place{file, 1}.errorf("the front matter does not end; add a line of %s after it", fence)
	}
	return fence + "\n" + blankLines + rest[:closing[0]] + fence + rest[closing[1]:], true, nil
}

var draftMark = regexp.MustCompile(`(?im)^( {0,3}|[ \t{]*")(draft"?\s*[:=]\s*true|published"?\s*[:=]\s*false)\b`)

// checkNoDraft takes a page with no front matter. A draft whose own was not recognised must not be published.
func checkNoDraft(file, markdown string) error {
	beforeCode, _, _ := strings.Cut(strings.ReplaceAll(markdown, "~~~", "```"), "```")
	at := draftMark.FindStringIndex(beforeCode)
	if at == nil {
		return nil
	}
	line := place{file, 1}.below(strings.Count(beforeCode[:at[1]], "\n"))
	return line.errorf("this marks a draft, but is in no front matter; put it between lines of --- at the very top")
}

var frontMatterExtension = &frontmatter.Extender{Formats: []frontmatter.Format{
	frontmatter.YAML,
	{Name: "TOML", Delim: frontmatter.TOML.Delim, Unmarshal: unmarshalTOMLFields},
}}

// unmarshalTOMLFields gives the fields that the same lines would have in YAML.
func unmarshalTOMLFields(text []byte, into any) error {
	if dataset.NestsTooDeep(string(text)) {
		return errors.New("it nests too deep")
	}
	var values map[string]any
	if err := toml.Unmarshal(text, &values); err != nil {
		return err
	}
	lines := strings.Split(string(text), "\n")
	found := fields{}
	for key, value := range values {
		node := yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(value)}
		switch value := value.(type) {
		case time.Time:
			node.Value = value.Format(time.RFC3339)
			if strings.HasSuffix(value.Location().String(), "-local") { // it names no zone
				node.Value = value.Format(time.DateTime)
			}
		case []any, map[string]any:
			node.Kind = yaml.SequenceNode
		}
		node.Line = 1 + slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, key) })
		found[key] = node
	}
	*into.(*fields) = found
	return nil
}

// syntaxProblem captures the line and the reason in a message of either parser.
var syntaxProblem = regexp.MustCompile(`line (\d+)[^:]*: (.*)`)

// syntaxError takes the place of the fence above the text that could not be parsed.
func syntaxError(fence place, err error, remedy string) error {
	line, reason := 1, strings.TrimPrefix(err.Error(), "yaml: ")
	if match := syntaxProblem.FindStringSubmatch(reason); match != nil {
		line, _ = strconv.Atoi(match[1]) // it is digits
		reason = match[2]
	}
	if strings.HasPrefix(reason, "cannot unmarshal") {
		reason = "it names no key"
	}
	return fence.below(line).errorf("cannot be read (%s); %s", reason, remedy)
}

func readFrontMatter(file string, data *frontmatter.Data) (frontMatter, error) {
	fence := place{file, 1}
	var typed fields
	if err := data.Decode(&typed); err != nil {
		const remedy = `write a line as title: "Text", with its quotes, or between +++ as title = "Text"`
		return frontMatter{}, syntaxError(fence, err, remedy)
	}
	found := fields{}
	for key, node := range typed {
		if node.Tag != "!!null" {
			found[strings.ToLower(key)] = node
		}
	}
	for _, key := range []string{"title", "summary", "description", "date", "draft", "published"} {
		if node, isGiven := found[key]; isGiven && node.Kind != yaml.ScalarNode {
			return frontMatter{}, fence.below(node.Line).errorf("%s takes one value; put quotes around it", key)
		}
	}
	for _, key := range []string{"title", "summary", "description"} {
		node := found[key]
		if isPlain := node.Style == 0; isPlain && len(node.LineComment) > 1 && node.LineComment[1] != ' ' {
			const cutShort = "%s ends at %q, which starts a comment; put quotes around it"
			return frontMatter{}, fence.below(node.Line).errorf(cutShort, key, node.LineComment)
		}
	}

	// Hugo marks a draft in the first way, and Jekyll in the second.
	isDraft, draftErr := found.yesOrNo(fence, "draft", false)
	isPublished, publishedErr := found.yesOrNo(fence, "published", true)
	if isDraft || !isPublished {
		return frontMatter{isDraft: true}, errors.Join(draftErr, publishedErr)
	}
	date, dateErr := found.date(fence)
	return frontMatter{
		title:   oneLine(found["title"].Value),
		summary: oneLine(cmp.Or(found["summary"].Value, found["description"].Value)),
		date:    date,
	}, errors.Join(draftErr, publishedErr, dateErr)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func (f fields) yesOrNo(fence place, key string, byDefault bool) (bool, error) {
	switch node := f[key]; strings.ToLower(node.Value) {
	case "":
		return byDefault, nil
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	default:
		return false, fence.below(node.Line).errorf("%s is %q; write true or false", key, node.Value)
	}
}

// A date is a day, and perhaps a time and a zone. No layout leaves open which number is the month.
var (
	dayLayouts  = []string{"2006-1-2", "2006/1/2", "January 2, 2006", "Jan 2, 2006", "2 January 2006", "2 Jan 2006"}
	timeLayouts = []string{"", "T15:04:05", " 15:04:05", "T15:04", " 15:04"}
	zoneLayouts = []string{"", "Z07:00", " Z07:00", "Z0700", " Z0700", " UTC"}
)

// date is zero for a page that has none.
func (f fields) date(fence place) (time.Time, error) {
	node := f["date"]
	if node.Value == "" {
		return time.Time{}, nil
	}
	for _, day := range dayLayouts {
		for _, clock := range timeLayouts {
			for _, zone := range zoneLayouts {
				if date, err := time.Parse(day+clock+zone, oneLine(node.Value)); err == nil {
					return date, nil
				}
			}
		}
	}
	const remedy = "write the year, the month and the day, as in 2026-10-31 or 2026-10-31T09:30:00Z"
	return time.Time{}, fence.below(node.Line).errorf("the date %q cannot be read; %s", node.Value, remedy)
}
