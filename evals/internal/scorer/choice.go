package scorer

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"infercard/internal/task"
)

// The parts of a stated choice: a marker, decoration, and then the letter.
const (
	answerWord = `(?:\b|_)(?:answer|(?:correct|best|final) (?:option|choice))[*"']*`
	isOrMustBe = `(?: is| (?:would|should|must|will) be)(?: (?:therefore|thus|clearly|(?:most )?likely))?`
	optionWord = `(?:\s*(?:option|choice|letter))?`
	answerVerb = `(?:` + isOrMustBe + `|\s*[:：=]|\s*\n|\()` + optionWord
	marker     = `(?:\\boxed\{|<answer>|(?i:` + answerWord + answerVerb + `))`

	// These also come up while options are still being weighed, so they are trusted less.
	iChoose      = `\bI(?:['’]d|['’]ll| would| will)? (?:choose|pick|select|go with)|\bmy (?:choice|pick)(?: is|:)`
	looseAnswer  = answerWord + `(?: *(?:[-=]>|[-–—→])| (?:to|for) [\w ]{1,30} is)`
	weakerMarker = `(?i:(?:` + iChoose + `|` + looseAnswer + `)` + optionWord + `)`

	decoration = `(?:[\s*_$:"'“‘` + "`" + `]|\\[(\[]|\\(?:text|textbf|mathbf|mathrm)\{)*`

	bracketedLetter = `[(\[]([A-Za-z])[)\]]`
	capitalLetter   = `([B-HJ-Z])\b`
	// A bare A or I that runs on into a phrase is the article or the pronoun.
	letterAOrI = `([AI])(?:[^\w\s'’]|['’]\B|\s*\n|\s*$| +[-–:(]| (?:because|since|as|which|so|and)\b)`
	// A small letter must end the reply.
	smallLetter = `([a-z])[*.]*\s*$`
	chosen      = `(?:` + bracketedLetter + `|` + capitalLetter + `|` + letterAOrI + `|` + smallLetter + `)`
)

// A reply may call its choice anything: "the correct statement is B", or at its very end "the odd one out is B."
const (
	praise      = `\b(?:correct|right|true|best|closest|most [a-z]+)\b`
	isLetter    = `(?i:` + isOrMustBe + `:?` + optionWord + `)` + decoration
	praisedName = `(?i:` + praise + `(?: [\w'’-]+){0,6}?)` + isLetter + chosen
	closingName = isLetter + `([A-Z])[\s*_$.!}]*$`
)

// Phrases that pass judgement on a letter.
const (
	optionIsRight = `\b(?i:option|choice) \W*([A-Z])\W* is (?:the )?(?:correct|right|best)\b`
	letterIsRight = `(?:^|[\s*(])([A-Z])[*)]* is (?:the )?(?:correct|right|best)(?: answer| option| choice|[.!]|$)`
	optionIsWrong = `\([A-Z]\)\**\s+is (?:wrong|incorrect|not)\b`
	notOption     = `(?i:\bnot|n't)\s+(?i:option )?(?:\*\*)?\(?[A-Z]\b\)?`
)

// What follows a letter that is a symbol in a formula, as in F = ma or B^2.
const (
	formulaSign    = `[=≈∝≤≥×·^²³+]|[<>] ?\d`
	formulaCommand = `\\(?:approx|propto|sim|equiv|cdot|times|[lg]eq?|frac|sqrt|pi|sin|cos|ln|log)(?:\b|\d)`
	formulaJoint   = `_[{\w]|/\w|-\d+\}|\([a-z\d]\)`
)

var (
	restOfFormula = regexp.MustCompile(`^\}?(?: *(?:` + formulaSign + `|` + formulaCommand + `)|` + formulaJoint + `)`)
	hintedLetter  = regexp.MustCompile(weakerMarker + decoration + chosen + `|` + letterIsRight)
	statedLetter  = regexp.MustCompile(marker + decoration + chosen + `|` + optionIsRight)
	praisedLetter = regexp.MustCompile(praisedName)
	closingLetter = regexp.MustCompile(closingName)
	statedText    = regexp.MustCompile(marker + `[\s:]*([^\n<}]+)`)
	loneLetter    = regexp.MustCompile(`^` + decoration + `\(?([A-Za-z])\)?[\s*_$.}]*$`)
	leadingLetter = regexp.MustCompile(`^[\s*#-]*\(?([A-Z])[.):]`)
	listsOptions  = regexp.MustCompile(`(?s)^[\s*#-]*\(?A[.):].*\n[\s*#-]*\(?B[.):]`)
	boldLetter    = regexp.MustCompile(`\*\*(?i:option )?\(?([A-Z])(?:[.):]|\*\*)`)
	inBrackets    = regexp.MustCompile(`(?:^|\W)\(([A-Z])\)`)
	sentenceEnd   = regexp.MustCompile(`[.!?]\s+|\n`)
	ruledOut      = regexp.MustCompile(notOption + `|` + optionIsWrong)
)

// choice compares the letter that a reply chooses.
func choice(key *Key) (Grader, error) {
	if len(key.Options) == 0 {
		return nil, errors.New(`scorer "choice" needs an [options] table in the task`)
	}
	return func(reply Reply) Verdict {
		letter := chosenLetter(ends(reply.Text), key.Options)
		if letter == "" {
			return notFound()
		}
		return verdict(letter, letter == key.Gold)
	}, nil
}

// chosenLetter finds the letter however it is marked: stated, boxed, concluded, leading, bold,
// bracketed or hinted at, in that order of trust. An option's text, stated or alone, counts as that option.
func chosenLetter(reply string, options []string) string {
	if letter := lastLetter(reply, options, statedLetter, loneLetter); letter != "" {
		return letter
	}
	stated, _ := captured(lastMatch(statedText, reply))
	for _, text := range []string{stated, reply} {
		if letter := letterOfText(text, options); letter != "" {
			return letter
		}
	}
	if letter := lastLetter(conclusion(reply), options, praisedLetter); letter != "" {
		return letter
	}
	// A reply may lead with its choice and then discuss the others, unless it goes through them all from A.
	if !listsOptions.MatchString(reply) {
		if letter := lastLetter(reply, options, leadingLetter); letter != "" {
			return letter
		}
	}
	reply = ruledOut.ReplaceAllString(reply, "")
	return lastLetter(reply, options, boldLetter, inBrackets, hintedLetter, praisedLetter, closingLetter)
}

// conclusion is a reply's last sentence.
func conclusion(reply string) string {
	sentences := sentenceEnd.Split(strings.TrimSpace(reply), -1)
	return sentences[len(sentences)-1]
}

// lastLetter tries the patterns in order, and returns the last match that is an option's letter, or "".
func lastLetter(reply string, options []string, patterns ...*regexp.Regexp) string {
	for _, pattern := range patterns {
		matches := pattern.FindAllStringSubmatchIndex(reply, -1)
		for _, match := range slices.Backward(matches) {
			at := letterPosition(match)
			letter := strings.ToUpper(reply[at : at+1])
			index := int(letter[0] - 'A')
			if index < len(options) && !beginsFormula(reply[at+1:], options[index]) {
				return letter
			}
		}
	}
	return ""
}

// letterPosition returns where the one group that took part in a match starts.
func letterPosition(match []int) int {
	groups := match[2:]
	return groups[slices.IndexFunc(groups, func(position int) bool { return position >= 0 })]
}

// beginsFormula reports whether the text after a letter makes it a symbol. "B = 42" is a choice if option B is 42.
func beginsFormula(after, option string) bool {
	if !restOfFormula.MatchString(after) {
		return false
	}
	return !strings.HasPrefix(strings.TrimLeft(after, "}=$ "), option)
}

// letterOfText returns the letter of the option that has this text, or "".
func letterOfText(text string, options []string) string {
	plain := plainText(text)
	if plain == "" {
		return ""
	}
	for i, option := range options {
		if plainText(option) == plain {
			return task.Letter(i)
		}
	}
	return ""
}

// lastOptionText finds the option whose text the reply mentions last, as lm-eval's
// multi_choice_regex does: in lower case and without punctuation.
func lastOptionText(reply string, key *Key) (string, bool) {
	options := make([]string, len(key.Options))
	for i, option := range key.Options {
		options[i] = lowerUnpunctuated(option)
	}
	last := -1
	rest := lowerUnpunctuated(reply)
	comesNext := func(option string) bool { return option != "" && strings.HasPrefix(rest, option) }
	for rest != "" {
		i := slices.IndexFunc(options, comesNext)
		if i < 0 {
			rest = rest[1:]
			continue
		}
		last = i
		rest = rest[len(options[i]):]
	}
	return task.Letter(last), last >= 0
}

func lowerUnpunctuated(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPunct(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, strings.TrimSpace(text))
}
