package scorer

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
)

const (
	// A minus counts only where it does not join two things, as in 3-4.
	minus      = `(?:(?:^|[^\w)])(-)\$?)?`
	exponent   = `(?:[eE][-+]?\d{1,3}\b)?`
	numeral    = minus + `(\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+/\d+|(?:\d*\.\d+|\d+)` + exponent + `)`
	maxNumeral = 100
)

// The ways in which a reply marks its answer.
const (
	inBox       = `\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}`
	afterHashes = `^#### ([-$\d.,]+)\s*$` // as in GSM8K
	inAnswerTag = `<answer>([^<]*)</answer>`
)

// The parts of an answer that is stated in words.
const (
	answerIs    = `\banswer[*"]*(?: is|\s*:)`
	statedValue = `([\s:*"'$({\[\\]*-?\$?[\d.][\d.,/]*` + exponent + `)`
	restOfSum   = `(\s*(?:[-+*x×=]|\\times|\\cdot)\s*\$?\d)?`
)

var (
	wholeNumber    = regexp.MustCompile(`\d{1,3}(?:,\d{3})+\b|\d+`)
	anyNumber      = regexp.MustCompile(numeral)
	markedNumber   = regexp.MustCompile(`(?m)` + inBox + `|` + afterHashes + `|` + inAnswerTag)
	statedNumber   = regexp.MustCompile(`(?i)` + answerIs + statedValue + restOfSum)
	listItem       = regexp.MustCompile(`\n\s*1\.$`)
	boldInLastLine = regexp.MustCompile(`\*\*([^*\n]*\d[^*\n]*)\*\*[^\n=*]*\s*$`)
	ambiguousComma = regexp.MustCompile(`^-?0,`)
	unitPower      = regexp.MustCompile(`([A-Za-z}])\^\{?\d\}?`)
	latexDigits    = strings.NewReplacer(`{,}`, ",", `,\!`, ",", `\,`, ",", `\$`, "$", "−", "-")
	powerOfTen     = regexp.MustCompile(`(\d) *(?:[x×*·]|\\times|\\cdot) *10\^(?:[{(]([-+]?\d+)[})]|([-+]?\d+))`)
	// Spreadsheets and word processors write these in a gold answer.
	typesetMinus = strings.NewReplacer("−", "-", "–", "-", "‑", "-", "－", "-")
	currencySign = regexp.MustCompile(`\p{Sc}`)
	spacedDigits = regexp.MustCompile(`^-?\d{1,3}(?:[\p{Zs}'’]\d{3})+(?:\.\d+)?$`)
	digitSpacer  = regexp.MustCompile(`[\p{Zs}'’]`)
	latexRatio   = regexp.MustCompile(`\\[dt]?frac\{(\d+)\}\{(\d+)\}`)
)

// number compares by value: the reply's last marked answer, or else its last number.
func number(key *Key) (Grader, error) {
	written := bareNumber(key.Gold)
	text, gold := lastNumber(written)
	if gold == nil || written != text {
		return nil, fmt.Errorf("the answer %q is not a number; write it like -1234.5 or 3/4", key.Gold)
	}
	if ambiguousComma.MatchString(written) {
		return nil, fmt.Errorf("the answer %q may have a decimal comma; write it with a point", key.Gold)
	}
	return func(reply Reply) Verdict {
		for _, place := range answerPlaces(reply.Text) {
			if text, value := lastNumber(place); value != nil {
				return verdict(text, value.Cmp(gold) == 0)
			}
		}
		return notFound()
	}, nil
}

// holdsNumber accepts a reply that gives the gold code anywhere, and no other: to list several is to choose none.
func holdsNumber(key *Key) (Grader, error) {
	return func(reply Reply) Verdict {
		var last string
		var codes []string
		for _, written := range wholeNumber.FindAllString(ends(reply.Text), -1) {
			last = strings.ReplaceAll(written, ",", "")
			if len(last) >= len(key.Gold) && !slices.Contains(codes, last) {
				codes = append(codes, last)
			}
		}
		switch {
		case len(codes) > 0:
			return verdict(strings.Join(codes, ", "), slices.Equal(codes, []string{key.Gold}))
		case last != "":
			return verdict(last, false)
		}
		return notFound()
	}, nil
}

// bareNumber drops what may decorate a gold number: a currency, a plus or percent sign, and spaces between thousands.
func bareNumber(gold string) string {
	text := currencySign.ReplaceAllString(typesetMinus.Replace(gold), "")
	text = strings.TrimSpace(strings.Trim(strings.TrimSpace(text), "%+"))
	if spacedDigits.MatchString(text) {
		return digitSpacer.ReplaceAllString(text, "")
	}
	return text
}

// answerPlaces returns the parts of a reply that may hold its answer, the most trusted first.
func answerPlaces(reply string) []string {
	reply = latexDigits.Replace(ends(reply))
	reply = latexRatio.ReplaceAllString(reply, "$1/$2")
	reply = powerOfTen.ReplaceAllString(reply, "${1}e$2$3")
	reply = unitPower.ReplaceAllString(reply, "$1")
	marked, _ := captured(lastMatch(markedNumber, reply))
	stated := statedAnswer(reply)
	if marked != "" || stated != "" {
		return []string{marked, stated, reply}
	}
	bold, _ := captured(boldInLastLine.FindStringSubmatch(reply))
	return []string{bold, reply}
}

// statedAnswer returns what follows the last "answer is" or "answer:", unless a sum or a numbered list begins there.
func statedAnswer(reply string) string {
	match := lastMatch(statedNumber, reply)
	if match == nil {
		return ""
	}
	value := match[1]
	beginsSum := match[2] != ""
	if beginsSum || listItem.MatchString(value) {
		return ""
	}
	return value
}

func lastNumber(text string) (string, *big.Rat) {
	match := lastMatch(anyNumber, text)
	if match == nil || len(match[2]) > maxNumeral {
		return "", nil
	}
	written := match[1] + match[2]
	top, bottom, isRatio := strings.Cut(strings.ReplaceAll(written, ",", ""), "/")
	// The two halves are read apart, since big.Rat reads 010/2 as octal.
	value, _ := new(big.Rat).SetString(top)
	if isRatio {
		divisor, _ := new(big.Rat).SetString(bottom)
		if divisor.Sign() == 0 {
			return "", nil
		}
		value.Quo(value, divisor)
	}
	return written, value
}
