// Package docs embeds the manual, from which a site's methodology page is made.
package docs

import (
	"embed"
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
