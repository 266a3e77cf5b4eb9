package scorer

import (
	"fmt"
	"strings"

	"infercard/evals/internal/maths"
)

// equivalent takes a worked solution with a boxed answer, as Math-Verify does, or a bare answer.
func equivalent(key *Key) (Grader, error) {
	written := key.Gold
	if isBareAnswer(written) {
		written = `\boxed{` + written + `}`
	}
	gold := maths.Extract(written)
	if !gold.Found() {
		return nil, fmt.Errorf(`no mathematical answer in %.60q; write it in LaTeX, or in \boxed{}`, key.Gold)
	}
	return func(reply string) Verdict {
		answer := maths.Extract(reply)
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
