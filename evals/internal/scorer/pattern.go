package scorer

import (
	"cmp"
	"regexp"
	"strings"

	"infercard/internal/task"
)

type finder func(reply string, key *Key) (answer string, found bool)

func newFinder(step task.Step) finder {
	if step.OptionText {
		return lastOptionText
	}
	pattern := regexp.MustCompile(step.First + step.Last)
	return func(reply string, _ *Key) (string, bool) {
		if step.First != "" {
			return captured(pattern.FindStringSubmatch(reply))
		}
		return captured(lastMatch(pattern, reply))
	}
}

func lastMatch(pattern *regexp.Regexp, text string) []string {
	matches := pattern.FindAllStringSubmatch(text, -1)
	if len(matches) == 0 {
		return nil
	}
	return matches[len(matches)-1]
}

func captured(match []string) (string, bool) {
	if match == nil {
		return "", false
	}
	firstGroup := cmp.Or(match[1:]...)
	return strings.TrimSpace(cmp.Or(firstGroup, match[0])), true
}

// newPattern finds an answer and compares it as text, as lm-eval's filters and exact_match do.
func newPattern(metric task.Metric) Scorer {
	var finders []finder
	for _, step := range metric.Find {
		finders = append(finders, newFinder(step))
	}
	var ignored []*regexp.Regexp
	for _, pattern := range metric.Ignore {
		ignored = append(ignored, regexp.MustCompile(pattern))
	}
	normalise := func(text string) string {
		for _, pattern := range ignored {
			text = pattern.ReplaceAllString(text, "")
		}
		if metric.IgnoreCase {
			return strings.ToLower(text)
		}
		return text
	}
	return func(key *Key) (Grader, error) {
		gold := normalise(key.Gold)
		return func(reply Reply) Verdict {
			for _, find := range finders {
				if answer, found := find(reply.Text, key); found {
					return verdict(answer, normalise(answer) == gold)
				}
			}
			return notFound()
		}, nil
	}
}
