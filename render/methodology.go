package render

import (
	"fmt"
	"regexp"
	"strings"

	"infercard/docs"
)

// definitions names the manual's sections that a reader of the site needs, so that each is written once.
var definitions = []struct {
	page     string
	headings []string
}{
	{"site.md", []string{"Ranking", "Reading max users"}},
	{"method.md", []string{"Figures", "Prompts", "Levels", "Capacity", "Telemetry"}},
	{"workloads.md", []string{"Open loop"}},
	{"findings.md", []string{"Findings", "Warnings"}},
	{"tasks.md", []string{"Metrics", "Outcomes", "Differences from lm-eval"}},
	{"results.md", []string{"Setups and protocols"}},
}

var linkToManual = regexp.MustCompile(`\[([^\]]+)\]\([\w-]*(\.md)?(#[\w-]+)?\)`)

func (s *site) writeMethodology() error {
	if _, own := s.notes["methodology.html"]; own {
		return nil
	}
	text := "# Methodology\n\nEvery figure is computed from stored rows, one for each request and question, which anyone can download. " +
		"The [data dictionary](data/index.html) defines each column.\n\n"
	for _, source := range definitions {
		for _, heading := range source.headings {
			section, ok := docs.Section(source.page, heading)
			if !ok {
				return fmt.Errorf("docs/%s has no section %q", source.page, heading)
			}
			text += linkToManual.ReplaceAllString(strings.TrimSpace(section), "$1") + "\n\n"
		}
	}
	title, body, err := convertMarkdown(text)
	if err != nil {
		return err
	}
	return s.writePage("page.html", page{Path: "methodology.html", Title: title, Description: "How every figure on this site is measured, judged and ranked.", Data: body})
}
