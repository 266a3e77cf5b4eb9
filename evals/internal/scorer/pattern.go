package scorer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// A Step is one way to find an answer. It sets exactly one field.
type Step struct {
	// First and Last take that match of a pattern: its first group that is not empty, or else all of it.
	First string `toml:"first"`
	Last  string `toml:"last"`
	// OptionText takes the letter of the option whose text comes last in the reply.
	OptionText bool `toml:"option_text"`
}

type finder func(reply string, key *Key) (answer string, found bool)

func (s Step) compile() (finder, error) {
	if s == (Step{OptionText: true}) {
		return lastOptionText, nil
	}
	hasOnePattern := (s.First != "") != (s.Last != "")
	if !hasOnePattern || s.OptionText {
		return nil, errors.New("each step of find needs one of first, last and option_text")
	}
	pattern, err := regexp.Compile(s.First + s.Last)
	if err != nil {
		return nil, fmt.Errorf("find: %w", err)
	}
	return func(reply string, _ *Key) (string, bool) {
		if s.First != "" {
			return captured(pattern.FindStringSubmatch(reply))
		}
		return captured(lastMatch(pattern, reply))
	}, nil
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
func newPattern(c Config) (Scorer, error) {
	if len(c.Find) == 0 {
		return nil, errors.New(`scorer "pattern" needs find, such as find = [{ last = 'Answer: (\w+)' }]`)
	}
	var finders []finder
	for _, step := range c.Find {
		find, err := step.compile()
		if err != nil {
			return nil, err
		}
		finders = append(finders, find)
	}
	var ignored []*regexp.Regexp
	for _, text := range c.Ignore {
		pattern, err := regexp.Compile(text)
		if err != nil {
			return nil, fmt.Errorf("ignore: %w", err)
		}
		ignored = append(ignored, pattern)
	}
	normalise := func(text string) string {
		for _, pattern := range ignored {
			text = pattern.ReplaceAllString(text, "")
		}
		if c.IgnoreCase {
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
	}, nil
}
