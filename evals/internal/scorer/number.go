package scorer

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"
)

const (
	// A minus counts only where it does not join two things, as in 3-4.
	numeral    = `(?:(?:^|[^\w)])(-)\$?)?(\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+/\d+|\d*\.\d+|\d+)`
	maxNumeral = 100
)

var (
	anyNumber = regexp.MustCompile(numeral)
	// Where a reply marks its answer: a box, GSM8K's hashes before a lone number, or an answer tag.
	markedNumber = regexp.MustCompile(`(?m)\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}|^#### ([-$\d.,]+)\s*$|<answer>([^<]*)</answer>`)
	// Or the words "answer is" or "answer:", unless a sum or a numbered list begins there.
	statedNumber = regexp.MustCompile(`(?i)\banswer[*"]*(?: is|\s*:)([\s:*"'$({\[\\]*-?\$?[\d.][\d.,/]*)(\s*(?:[-+*x×=]|\\times|\\cdot)\s*\$?\d)?`)
	listItem     = regexp.MustCompile(`\n\s*1\.$`)
	// Or bold type, in the last line.
	boldNumber  = regexp.MustCompile(`\*\*([^*\n]*\d[^*\n]*)\*\*[^\n=*]*\s*$`)
	unitPower   = regexp.MustCompile(`([A-Za-z}])\^\{?\d\}?`)
	latexDigits = strings.NewReplacer(`{,}`, ",", `,\!`, ",", `\,`, ",", `\$`, "$", "−", "-")
	latexRatio  = regexp.MustCompile(`\\[dt]?frac\{(\d+)\}\{(\d+)\}`)
)

// number compares by value: the reply's last marked answer, or else its last number.
func number(key *Key) (Grader, error) {
	written := strings.TrimSpace(key.Gold)
	text, gold := lastNumber(written)
	if gold == nil || strings.Trim(strings.ReplaceAll(written, "$", ""), "%+") != text {
		return nil, fmt.Errorf("the answer %q is not a number; write it like -1234.5 or 3/4", key.Gold)
	}
	if ambiguousComma.MatchString(written) {
		return nil, fmt.Errorf("the answer %q may have a decimal comma; write it with a point", key.Gold)
	}
	return func(reply string) Verdict {
		reply = latexRatio.ReplaceAllString(latexDigits.Replace(ends(reply)), "$1/$2")
		reply = unitPower.ReplaceAllString(reply, "$1")
		marked, _ := captured(lastMatch(markedNumber, reply))
		var stated, bold string
		if match := lastMatch(statedNumber, reply); match != nil && match[2] == "" && !listItem.MatchString(match[1]) {
			stated = match[1]
		}
		if marked == "" && stated == "" {
			bold, _ = captured(boldNumber.FindStringSubmatch(reply))
		}
		for _, place := range []string{marked, stated, bold, reply} {
			if text, value := lastNumber(place); value != nil {
				return verdict(text, value.Cmp(gold) == 0)
			}
		}
		return notFound()
	}, nil
}

var ambiguousComma = regexp.MustCompile(`^-?0,`)

func lastNumber(text string) (string, *big.Rat) {
	match := lastMatch(anyNumber, text)
	if match == nil || len(match[2]) > maxNumeral {
		return "", nil
	}
	written := match[1] + match[2]
	top, bottom, isRatio := strings.Cut(strings.ReplaceAll(written, ",", ""), "/")
	value, _ := new(big.Rat).SetString(top) // apart, since big.Rat reads 010/2 as octal
	if isRatio {
		divisor, _ := new(big.Rat).SetString(bottom)
		if divisor.Sign() == 0 {
			return "", nil
		}
		value.Quo(value, divisor)
	}
	return written, value
}
