package render

import (
	"fmt"
	"regexp"
	"strings"

	"infercard/docs"
	"infercard/internal/results"
)

const methodologyPath = "methodology.html"

const methodologyIntro = "# Methodology\n\n" +
	"A measured run's figures are computed from a row for each request and question, which anyone can download. " +
	"An imported run has only the figures that its tool reported. " +
	"A dash means not measured, and the [glossary](" + glossaryPath + ") explains the words. " +
	"The [data dictionary](data/index.html) defines each column.\n\n"

// A lead opens a section for someone who has never run the tool.
const (
	figuresLead = "A profile is a workload: `chat-128-128` sends 128 tokens and asks for 128. " +
		"A user is one request in flight, except in conversations."
	openLoopLead = "An open loop sends requests at a set rate whatever the server does, " +
		"evenly or at random (Poisson) times."
	capacityLead = "The SLO is the set of latency limits that a load must keep."
	findingsLead = "A finding names what holds a setup back."
	accuracyLead = "A score marked “N of M” is from a seeded sample of the questions. " +
		"A run's card gives its sampling parameters."
)

// A manualSection is a section of the manual, and the title and lead that the site gives it.
type manualSection struct{ page, heading, title, lead string }

// methodologySections are taken whole from the manual, so that each is written once, and for readers.
var methodologySections = []manualSection{
	{page: "site.md", heading: "Ranking", title: "Ranking"},
	{page: "site.md", heading: "Replications", title: "Replications"},
	{page: "site.md", heading: "Reading max users", title: "Reading max users"},
	{page: "method.md", heading: "Figures", title: "Figures", lead: figuresLead},
	{page: "method.md", heading: "Timing", title: "Timing"},
	{page: "method.md", heading: "Prompts", title: "Prompts"},
	{page: "method.md", heading: "Levels", title: "Levels"},
	{page: "workloads.md", heading: "Open loop", title: "Open loop", lead: openLoopLead},
	{page: "conversations.md", heading: "Conversations", title: "Conversations"},
	{page: "conversations.md", heading: "Traces", title: "Traces"},
	{page: "method.md", heading: "Capacity", title: "Capacity", lead: capacityLead},
	{page: "method.md", heading: "Telemetry", title: "Telemetry"},
	{page: "findings.md", heading: "Warnings", title: "Warnings"},
	{page: "findings.md", heading: "Findings", title: "Findings", lead: findingsLead},
	{page: "tasks.md", heading: "Metrics", title: "Accuracy tasks", lead: accuracyLead},
	{page: "tasks.md", heading: "Outcomes", title: "How answers count"},
	{page: "tasks.md", heading: "Differences from lm-eval", title: "Differences from lm-eval"},
}

// linkToManual captures any word that sends the reader on, and a link's text, page and anchor.
var linkToManual = regexp.MustCompile(`([Ss]ee\s)?\[([^\]]+)\]\(([\w/-]*\.md)?(#[\w-]+)?\)`)

func (s *site) writeMethodology() error {
	if _, usersOwn := s.notes[methodologyPath]; usersOwn {
		return nil
	}
	markdown, err := methodologyMarkdown()
	if err != nil {
		return err
	}
	doc, err := convertMarkdown(methodologyPath, markdown)
	if err != nil {
		return err
	}
	return s.writePage("page.html", page{
		Path:        methodologyPath,
		Title:       doc.title,
		Description: "How every figure on this site is measured, judged and ranked.",
		Data:        doc.html,
	})
}

func methodologyMarkdown() (string, error) {
	var contents []string
	var body strings.Builder
	anchors := map[string]string{} // from the manual's to this page's
	for _, section := range methodologySections {
		text, found := docs.Section(section.page, section.heading)
		if !found {
			return "", fmt.Errorf("docs/%s has no section %q", section.page, section.heading)
		}
		text = strings.TrimPrefix(text, "## "+section.heading)
		fmt.Fprintf(&body, "\n\n## %s\n\n%s%s", section.title, section.lead, text)

		manualAnchor := "#" + results.Slug(section.heading)
		pageAnchor := "#" + results.Slug(section.title)
		anchors[manualAnchor] = pageAnchor
		contents = append(contents, fmt.Sprintf("[%s](%s)", section.title, pageAnchor))
	}
	sections := rewriteManualLinks(body.String(), anchors)
	return methodologyIntro + strings.Join(contents, " · ") + sections, nil
}

// rewriteManualLinks points a link at this page where its section is here, and else leaves only its text.
// Where that text is somewhere to go, it says where.
func rewriteManualLinks(markdown string, anchors map[string]string) string {
	return linkToManual.ReplaceAllStringFunc(markdown, func(written string) string {
		match := linkToManual.FindStringSubmatch(written)
		see, text, manualAnchor := match[1], match[2], match[4]
		if pageAnchor, here := anchors[manualAnchor]; here {
			return fmt.Sprintf("%s[%s](%s)", see, text, pageAnchor)
		}
		if see != "" {
			return see + "“" + text + "” in infercard's manual"
		}
		return text
	})
}
