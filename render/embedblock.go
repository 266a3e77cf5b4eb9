package render

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"gopkg.in/yaml.v3"

	"infercard/internal/badinput"
)

// The keys of an embed's block. It has one of the first three.
const (
	boardKey = "board"
	chartKey = "chart"
	runKey   = "run"
	runsKey  = "runs"
)

// embedMark stands for an embed in a page's HTML. No page can hold it otherwise, as raw HTML is dropped.
const embedMark = "<!--embed-->"

// An embed is a fenced block that asks for a board, a chart or a run's headline.
type embed struct {
	kind    string
	subject mention
	// runs are those that a board or a chart is pinned to.
	runs []mention
}

// A mention is a board's or a run's name, and where a page gives it.
type mention struct {
	place
	name string
}

// takeEmbeds leaves an embedMark in the place of each.
func takeEmbeds(file string, tree ast.Node, source []byte) ([]embed, error) {
	var embeds []embed
	var errs []error
	for _, block := range nodesOf[*ast.FencedCodeBlock](tree) {
		if !strings.EqualFold(string(block.Language(source)), "infercard") {
			continue
		}
		above := source[:block.Info.Segment.Start]
		fence := place{file: file, line: 1 + bytes.Count(above, []byte("\n"))}
		found, err := readEmbed(fence, block.Lines().Value(source))
		embeds = append(embeds, found)
		errs = append(errs, err)

		mark := ast.NewString([]byte(embedMark))
		mark.SetCode(true) // it is then not escaped
		block.Parent().ReplaceChild(block.Parent(), block, mark)
	}
	return embeds, errors.Join(errs...)
}

func readEmbed(fence place, text []byte) (embed, error) {
	var typed fields
	if err := yaml.Unmarshal(text, &typed); err != nil {
		return embed{}, syntaxError(fence, err, "write lines such as board: NAME and runs: [ID, ID]")
	}
	var e embed
	byLine := func(a, b string) int { return cmp.Or(typed[a].Line-typed[b].Line, strings.Compare(a, b)) }
	for _, written := range slices.SortedFunc(maps.Keys(typed), byLine) {
		node := typed[written]
		at := fence.below(node.Line)
		switch key := strings.ToLower(written); key {
		case runsKey:
			e.runs = runsIn(fence, node)
			if len(e.runs) == 0 {
				return e, at.errorf("runs is empty; list the runs' ids, or remove the line")
			}
		case boardKey, chartKey, runKey:
			if e.kind != "" {
				const two = "a block shows one thing, and this has %s and %s; to pin runs, write runs"
				return e, at.errorf(two, e.kind, key)
			}
			if node.Kind != yaml.ScalarNode || node.Value == "" {
				return e, at.errorf("%s takes one name; for more, write a block for each", key)
			}
			e.kind, e.subject = key, mention{place: at, name: node.Value}
		default:
			known := []string{boardKey, chartKey, runKey, runsKey}
			return e, at.errorf("unknown key %q; %s", written, badinput.Suggest(key, known))
		}
	}
	switch {
	case e.kind == "":
		return e, fence.errorf("the block names nothing to show; add board: NAME, chart: NAME or run: ID")
	case e.kind == runKey && e.runs != nil:
		return e, e.runs[0].errorf("a headline is of one run; remove runs, or write a block for each")
	}
	return e, nil
}

// runsIn takes a list, or ids with commas or blanks between them.
func runsIn(fence place, node yaml.Node) (runs []mention) {
	for _, item := range node.Content {
		runs = append(runs, runsIn(fence, *item)...)
	}
	for id := range strings.FieldsSeq(strings.ReplaceAll(node.Value, ",", " ")) {
		runs = append(runs, mention{place: fence.below(node.Line), name: id})
	}
	return runs
}
