package scorer

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	decoration = `(?:[\s*_$:"'` + "`" + `]|\\[(\[]|\\(?:text|textbf|mathbf|mathrm)\{)*`
	marker     = `(?:\\boxed\{|<answer>|(?i:\b(?:answer|(?:correct|best) (?:option|choice))[*"]*(?: is| would be|\s*:|\s*\n)(?:\s*(?:option|choice))?))`
	// A bare A or I that runs on into a phrase is the article or the pronoun, and a small letter must stand alone.
	chosen = `(?:[(\[]([A-Za-z])[)\]]|([B-HJ-Z])\b|([AI])(?:[^\w\s'’]|\s*\n|\s*$| +[-–:(]| (?:because|since|as|which|so|and)\b)|([a-z])[*.]*\s*$)`
)

var (
	statedLetter = regexp.MustCompile(marker + decoration + chosen + `|\b(?i:option|choice) \W*([A-Z])\W* is (?:the )?(?:correct|right|best)\b`)
	statedText   = regexp.MustCompile(marker + `[\s:]*([^\n<}]+)`)
	loneLetter   = regexp.MustCompile(`^` + decoration + `\(?([A-Za-z])\)?[\s*_$.}]*$`)
	// A reply may lead with its choice and then discuss the others, unless it goes through them all from A.
	leadingLetter = regexp.MustCompile(`^[\s*#-]*\(?([A-Z])[.):]`)
	listsOptions  = regexp.MustCompile(`(?s)^[\s*#-]*\(?A[.):].*\n[\s*#-]*\(?B[.):]`)
	boldLetter    = regexp.MustCompile(`\*\*(?i:option )?\(?([A-Z])(?:[.):]|\*\*)`)
	inBrackets    = regexp.MustCompile(`(?:^|\W)\(([A-Z])\)`)
	ruledOut      = regexp.MustCompile(`(?i:\bnot|n't)\s+(?i:option )?(?:\*\*)?\(?[A-Z]\b\)?|\([A-Z]\)\**\s+is (?:wrong|incorrect|not)\b`)
)

// choice finds the chosen letter however it is marked: stated, boxed, leading, bold or
// bracketed, in that order of trust. An option's text, stated or alone, counts as that option.
func choice(key *Key) (Grader, error) {
	if len(key.Options) == 0 {
		return nil, errors.New(`scorer "choice" needs an [options] table in the task`)
	}
	letterIn := func(pattern *regexp.Regexp, reply string) string {
		for _, match := range slices.Backward(pattern.FindAllStringSubmatch(reply, -1)) {
			letter, _ := captured(match)
			if letter = strings.ToUpper(letter); int(letter[0]-'A') < len(key.Options) {
				return letter
			}
		}
		return ""
	}
	optionOf := func(text string) string {
		plain := plainText(text)
		if i := slices.IndexFunc(key.Options, func(option string) bool { return plain != "" && plainText(option) == plain }); i >= 0 {
			return Letter(i)
		}
		return ""
	}
	return func(reply string) Verdict {
		reply = ends(reply)
		letter := cmp.Or(letterIn(statedLetter, reply), letterIn(loneLetter, reply))
		if letter == "" {
			stated, _ := captured(lastMatch(statedText, reply))
			letter = cmp.Or(optionOf(stated), optionOf(reply))
		}
		if letter == "" && !listsOptions.MatchString(reply) {
			letter = letterIn(leadingLetter, reply)
		}
		if letter == "" {
			reply = ruledOut.ReplaceAllString(reply, "")
			letter = cmp.Or(letterIn(boldLetter, reply), letterIn(inBrackets, reply))
		}
		if letter == "" {
			return notFound()
		}
		return verdict(letter, letter == key.Gold)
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
