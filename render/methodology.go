package render

import (
	"fmt"
	"regexp"
	"strings"

	"infercard/docs"
	"infercard/internal/results"
)

// definitions are the manual's sections that a reader of the site needs, so that each is written once.
// Each has a title and a lead for someone who has never run the tool.
var definitions = []struct{ page, heading, title, lead string }{
	{"site.md", "Ranking", "Ranking", ""},
	{"site.md", "Reading max users", "Reading max users", ""},
	{"method.md", "Figures", "Figures", "A profile is a workload: `chat-128-128` sends 128 tokens and asks for 128. A user is one request in flight."},
	{"method.md", "Timing", "Timing", ""},
	{"method.md", "Prompts", "Prompts", ""},
	{"method.md", "Levels", "Levels", ""},
	{"workloads.md", "Open loop", "Open loop", "An open loop sends requests at a set rate whatever the server does, evenly or at random (Poisson) times."},
	{"method.md", "Capacity", "Capacity", "The SLO is the set of latency limits that a load must keep."},
	{"method.md", "Telemetry", "Telemetry", ""},
	{"findings.md", "Warnings", "Warnings", ""},
	{"findings.md", "Findings", "Findings", "A finding names what holds a setup back."},
	{"tasks.md", "Metrics", "Accuracy tasks", "A score marked “N of M” is from a seeded sample of the questions. A run's card gives its sampling parameters."},
	{"tasks.md", "Outcomes", "How answers count", ""},
	{"tasks.md", "Differences from lm-eval", "Differences from lm-eval", ""},
}

var (
	linkToManual = regexp.MustCompile(`\[([^\]]+)\]\(([\w-]*\.md)?(#[\w-]+)?\)`)
	// A paragraph that opens with a flag, a setting or a command is for whoever runs the tool.
	forOperators = regexp.MustCompile("(?m)\n\n`(--|go |infercard |\\w+ = ).*(\n.+)*")
)

func (s *site) writeMethodology() error {
	if _, own := s.notes["methodology.html"]; own {
		return nil
	}
	var contents []string
	var sections string
	anchors := map[string]string{} // from the manual's to this page's
	for _, d := range definitions {
		section, ok := docs.Section(d.page, d.heading)
		if !ok {
			return fmt.Errorf("docs/%s has no section %q", d.page, d.heading)
		}
		anchor := "#" + results.Slug(d.title)
		anchors["#"+results.Slug(d.heading)], contents = anchor, append(contents, fmt.Sprintf("[%s](%s)", d.title, anchor))
		sections += fmt.Sprintf("\n\n## %s\n\n%s%s", d.title, d.lead, forOperators.ReplaceAllString(strings.TrimPrefix(section, "## "+d.heading), ""))
	}
	sections = linkToManual.ReplaceAllStringFunc(sections, func(written string) string {
		parts := linkToManual.FindStringSubmatch(written)
		if anchor, here := anchors[parts[3]]; here {
			return fmt.Sprintf("[%s](%s)", parts[1], anchor)
		}
		return parts[1]
	})
	title, body, err := convertMarkdown("# Methodology\n\nEvery figure is computed from stored rows, one for each request and question, which anyone can download. " +
		"A dash means that it was not measured. The [data dictionary](data/index.html) defines each column.\n\n" + strings.Join(contents, " · ") + sections)
	if err != nil {
		return err
	}
	return s.writePage("page.html", page{Path: "methodology.html", Title: title, Description: "How every figure on this site is measured, judged and ranked.", Data: body})
}
