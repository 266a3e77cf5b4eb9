package scorer

import (
	"fmt"
	"regexp"
	"strings"

	"infercard/evals/internal/maths"
)

// spreadsheetNumber is 1.25E+01 or 1e-07, and not 2e+1, which may hold Euler's number.
var spreadsheetNumber = regexp.MustCompile(`^(-?\d+(?:\.\d+)?)(?:E\+?(-?)0*(\d+)|e\+?(-?)0(\d+))$`)

// equivalent takes a worked solution with a boxed answer, as Math-Verify does, or a bare answer.
func equivalent(key *Key) (Grader, error) {
	written := strings.ReplaceAll(key.Gold, "−", "-")
	written = spreadsheetNumber.ReplaceAllString(written, `$1 \times 10^{$2$3$4$5}`)
	if isBareAnswer(written) {
		written = `\boxed{` + written + `}`
	}
	gold := maths.Extract(written)
	if !gold.Found() {
		return nil, fmt.Errorf(`no mathematical answer in %.60q; write it in LaTeX, or in \boxed{}`, key.Gold)
	}
	return func(reply Reply) Verdict {
		answer := maths.Extract(reply.Text)
		if !answer.Found() {
			return notFound()
		}
		return verdict(answer.String(), maths.Equal(gold, answer))
	}, nil
}

// isBareAnswer reports whether a text has neither a box nor maths between dollar signs.
func isBareAnswer(text string) bool {
	hasBox := strings.Contains(text, `\boxed`) || strings.Contains(text, `\fbox`)
	withoutCurrency := strings.ReplaceAll(text, `\$`, "")
	return !hasBox && !strings.Contains(withoutCurrency, "$")
}
