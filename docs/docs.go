// Package docs embeds the manual, from which a site's methodology and glossary are made.
package docs

import (
	"embed"
	"regexp"
	"strings"
)

//go:embed *.md
var pages embed.FS

// Section returns a page's second-level section, with its heading.
func Section(page, heading string) (string, bool) {
	text, _ := pages.ReadFile(page) // a missing page has no sections
	_, rest, found := strings.Cut(string(text), "\n## "+heading+"\n")
	body, _, _ := strings.Cut(rest, "\n## ")
	return "## " + heading + "\n" + body, found
}

// An Entry is a third-level heading, and the paragraph after it as plain text.
type Entry struct{ Section, Heading, Meaning string }

var link = regexp.MustCompile(`\[([^\]]+)\]\([^)]*\)`)

// Entries lists those of the pages, in order.
func Entries(names ...string) (entries []Entry) {
	for _, name := range names {
		text, _ := pages.ReadFile(name) // a missing page has no entries
		for _, section := range strings.Split(string(text), "\n## ")[1:] {
			title, _, _ := strings.Cut(section, "\n")
			for _, entry := range strings.Split(section, "\n### ")[1:] {
				paragraphs := strings.Split(entry, "\n\n")
				meaning := link.ReplaceAllString(paragraphs[1], "$1")
				meaning = strings.Join(strings.Fields(strings.ReplaceAll(meaning, "`", "")), " ")
				entries = append(entries, Entry{Section: title, Heading: paragraphs[0], Meaning: meaning})
			}
		}
	}
	return entries
}
