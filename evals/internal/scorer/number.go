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
	// Where a reply marks its answer: a box, GSM8K's hashes, or the words "answer is" or "answer:".
	markedNumber = regexp.MustCompile(`(?i)(?:\\boxed\{(?:\\text\w*\{)?|####|\banswer[*"]*(?: is|\s*:))([\s:*"'$({\[\\]*-?\$?[\d.][\d.,/]*)(\s*[-+*x×=]\s*\$?\d)?`)
	latexDigits  = strings.NewReplacer(`{,}`, ",", `,\!`, ",", `\$`, "$", "−", "-")
	latexRatio   = regexp.MustCompile(`\\[dt]?frac\{(\d+)\}\{(\d+)\}`)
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
		reply = latexRatio.ReplaceAllString(latexDigits.Replace(reply), "$1/$2")
		if marked := lastMatch(markedNumber, reply); marked != nil && marked[2] == "" { // not the start of a sum
			if text, value := lastNumber(marked[1]); value != nil {
				return verdict(text, value.Cmp(gold) == 0)
			}
		}
		if text, value := lastNumber(reply); value != nil {
			return verdict(text, value.Cmp(gold) == 0)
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
