package scorer

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	decoration = `(?:[\s*_$:"'` + "`" + `]|\\[(\[]|\\(?:text|textbf|mathbf|mathrm)\{)*`
	// A bare A or I that a word follows is the article or the pronoun.
	chosen = `(?:[(\[]([A-Za-z])[)\]]|([B-HJ-Z])\b|([AI])(?:[^\w\s'’]|\s*\n|\s*$| +[-–:(]))`
)

// letterTiers are tried in order, and the last match of a tier wins.
var letterTiers = []*regexp.Regexp{
	regexp.MustCompile(`(?:\\boxed\{|(?i:\b(?:answer|(?:correct|best) (?:option|choice))[*"]*(?: is| would be|\s*:)(?:\s*(?:option|choice))?))` + decoration + chosen),
	regexp.MustCompile(`^` + decoration + `\(?([A-Za-z])\)?[\s*_$.}]*$`),
	regexp.MustCompile(`\*\*(?i:option )?\(?([A-Z])(?:[.):]|\*\*)`),
	regexp.MustCompile(`^\s*\(?([A-Z])[.):]\s[^\n]*\s*$`),
	regexp.MustCompile(`(?:^|\W)\(([A-Z])\)`),
}

// choice finds the chosen letter however it is marked: stated, boxed, bold or bracketed.
// A reply that is just one option's text counts as that option.
func choice(key *Key) (Grader, error) {
	if len(key.Options) == 0 {
		return nil, errors.New(`scorer "choice" needs an [options] table in the task`)
	}
	return func(reply string) Verdict {
		for _, tier := range letterTiers {
			for _, match := range slices.Backward(tier.FindAllStringSubmatch(reply, -1)) {
				letter, _ := captured(match)
				if letter = strings.ToUpper(letter); int(letter[0]-'A') < len(key.Options) {
					return verdict(letter, letter == key.Gold)
				}
			}
		}
		plain := plainText(reply)
		if i := slices.IndexFunc(key.Options, func(option string) bool { return plain != "" && plainText(option) == plain }); i >= 0 {
			return verdict(Letter(i), Letter(i) == key.Gold)
		}
		return notFound()
	}, nil
}

// lastOptionText finds the option whose text the reply mentions last, as lm-eval's
// multi_choice_regex does: in lower case and without punctuation.
func lastOptionText(reply string, key *Key) (string, bool) {
	bare := func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsPunct(r) {
				return -1
			}
			return unicode.ToLower(r)
		}, strings.TrimSpace(text))
	}
	options := make([]string, len(key.Options))
	for i, option := range key.Options {
		options[i] = bare(option)
	}
	last, rest := -1, bare(reply)
	for rest != "" {
		i := slices.IndexFunc(options, func(option string) bool { return option != "" && strings.HasPrefix(rest, option) })
		if i < 0 {
			rest = rest[1:]
		} else {
			last, rest = i, rest[len(options[i]):]
		}
	}
	return Letter(last), last >= 0
}
