package judge

import (
	"fmt"
	"maps"
	"slices"

	"infercard/internal/figure"
	"infercard/internal/results"
)

// holdsAt is the share of a length's needles that must be found.
const holdsAt = 0.85

// Needles is what a run found in long prompts.
type Needles struct {
	// Holds is the longest length, in tokens, up to which every length holds. It is nil without the task.
	Holds  *int
	Answer string
	// Table has a row for each length, and a column for each depth.
	Table figure.Table
}

// A needleTally adds up the scores of some lengths and depths.
type needleTally struct {
	asked, right, cut, tooLong float64
	counted, tokens            float64
}

func (t *needleTally) add(s Score) {
	asked := float64(results.OrZero(s.N) * s.SampleCount())
	t.asked += asked
	t.right += asked * results.OrZero(s.Score.Score)
	t.cut += float64(results.OrZero(s.PromptCut))
	t.tooLong += float64(results.OrZero(s.TooLong))
	if s.InputTokensMean != nil {
		t.counted += asked
		t.tokens += asked * *s.InputTokensMean
	}
}

func (t *needleTally) cell() figure.Cell {
	switch {
	case t.asked == 0:
		return figure.Cell{Text: figure.Dash}
	case t.cut > 0:
		return figure.Cell{Text: "cut", Heat: new(0.0)}
	case t.tooLong > 0:
		return figure.Cell{Text: "too long", Heat: new(0.0)}
	}
	return figure.Cell{Text: fmt.Sprintf("%.0f/%.0f", t.right, t.asked), Heat: new(t.right / t.asked)}
}

func (t *needleTally) promptTokens() string {
	if t.counted == 0 {
		return figure.Dash
	}
	return figure.Count(int(t.tokens/t.counted + 0.5))
}

// fault says why a length does not hold, or is empty.
func (t *needleTally) fault() string {
	switch {
	case t.cut > 0:
		return "the server cut the prompts to about " + t.promptTokens() + " tokens, without saying so"
	case t.tooLong > 0:
		return "the server refused the prompts as too long"
	case t.right < holdsAt*t.asked:
		return fmt.Sprintf("%.0f of %.0f needles were found", t.right, t.asked)
	}
	return ""
}

// Needles is zero for a run without the task.
func (j Judged) Needles() (n Needles) {
	byLength := map[int]map[int]Score{}
	depths := map[int]bool{}
	for _, s := range j.Scores {
		var length, depth int
		_, err := fmt.Sscanf(s.Subject, results.NeedleSubject, &length, &depth)
		if !s.IsBy(results.NeedleScorer) || err != nil || results.OrZero(s.N) == 0 {
			continue
		}
		if byLength[length] == nil {
			byLength[length] = map[int]Score{}
		}
		byLength[length][depth] = s
		depths[depth] = true
	}
	if len(byLength) == 0 {
		return n
	}

	n.Table.Columns = figure.Headings(results.TypeString, "Length")
	for _, depth := range slices.Sorted(maps.Keys(depths)) {
		n.Table.Columns = append(n.Table.Columns, figure.Headings(results.TypeFloat, fmt.Sprintf("%d%% in", depth))...)
	}
	n.Table.Columns = append(n.Table.Columns, figure.Headings(results.TypeFloat, "All", "Prompt tokens")...)
	holds := 0
	firstFault := ""
	for _, length := range slices.Sorted(maps.Keys(byLength)) {
		row := figure.RowOf(fmt.Sprintf("%dK", length))
		var all needleTally
		for _, depth := range slices.Sorted(maps.Keys(depths)) {
			var one needleTally
			one.add(byLength[length][depth])
			all.add(byLength[length][depth])
			row.Cells = append(row.Cells, one.cell())
		}
		row.Cells = append(row.Cells, all.cell(), figure.Cell{Text: all.promptTokens()})
		n.Table.Rows = append(n.Table.Rows, row)
		switch {
		case firstFault != "":
		case all.fault() == "":
			holds = length
		default:
			firstFault = fmt.Sprintf("At %dK, %s.", length, all.fault())
		}
	}
	n.Holds = new(holds * 1024)
	n.Answer = needleAnswer(holds, firstFault)
	return n
}

func needleAnswer(holdsK int, firstFault string) string {
	switch {
	case holdsK == 0:
		return "No length holds. " + firstFault
	case firstFault == "":
		return fmt.Sprintf("Holds up to %dK tokens, the longest length that was asked.", holdsK)
	}
	return fmt.Sprintf("Holds up to %dK tokens. %s", holdsK, firstFault)
}
