package render

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"infercard/docs"
	"infercard/internal/results"
)

const glossaryPath = "glossary/index.html"

// headingsOnly is the glossary's section of words so common that only a table's heading links to them.
const headingsOnly = "Everyday words"

// A word is an entry of the glossary, as glossary.js reads it.
type word struct {
	Anchor string
	// Spellings are the forms in which pages have the word.
	Spellings      []string
	Meaning        string
	InHeadingsOnly bool
}

// Title is the entry's heading.
func (w word) Title() string { return strings.Join(w.Spellings, ", ") }

// A wordGroup is a section of the glossary. The data of glossary.html is a list of them.
type wordGroup struct {
	Title, Anchor string
	Words         []word
}

// wordsScript names the fields once. Every page loads it, and naming them for each word would add a fifth.
const wordsScript = `const glossaryWords = %s
.map(([anchor, spellings, meaning, inHeadingsOnly]) => ({ anchor, spellings, meaning, inHeadingsOnly }));
`

// writeGlossary writes the page, and the script with which other pages explain its words in place.
func (s *site) writeGlossary() error {
	var groups []wordGroup
	var all [][]any
	for _, entry := range docs.Entries("glossary.md", "findings.md") {
		if len(groups) == 0 || groups[len(groups)-1].Title != entry.Section {
			groups = append(groups, wordGroup{Title: entry.Section, Anchor: "on-" + results.Slug(entry.Section)})
		}
		spellings := strings.Split(entry.Heading, ", ")
		w := word{
			Anchor:         results.Slug(spellings[0]),
			Spellings:      spellings,
			Meaning:        entry.Meaning,
			InHeadingsOnly: entry.Section == headingsOnly,
		}
		group := &groups[len(groups)-1]
		group.Words = append(group.Words, w)
		all = append(all, []any{w.Anchor, w.Spellings, w.Meaning, w.InHeadingsOnly})
	}
	encoded, err := json.Marshal(all)
	if err != nil {
		return err
	}
	scriptErr := s.out.write("static/words.js", fmt.Appendf(nil, wordsScript, encoded))
	pageErr := s.writePage("glossary.html", page{
		Path:        glossaryPath,
		Title:       "Glossary",
		Description: "What each word, finding and warning on this site means.",
		Data:        groups,
	})
	return errors.Join(scriptErr, pageErr)
}
