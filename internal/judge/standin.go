package judge

import (
	"fmt"
	"slices"
	"strings"

	"infercard/internal/figure"
	"infercard/internal/slo"
)

// StandInSentence takes the figures that are lacking, and then those that take their limits.
const StandInSentence = "These results give no %s, so limits are put on %s instead."

// KnownFigures lists the latency figures that at least half of the entries have.
// So one import of means does not loosen the SLO of a whole board.
func KnownFigures(entries []Entry) []string {
	return slices.DeleteFunc(slices.Clone(slo.Figures()), func(name string) bool {
		hasIt := func(p Point) bool { _, measured := p.MS[name]; return measured }
		having := 0
		for _, entry := range entries {
			if slices.ContainsFunc(entry.Levels, hasIt) {
				having++
			}
		}
		return 2*having < len(entries)
	})
}

// DescribeStandIns says which of the limits were moved to other figures. It is empty where none was.
func DescribeStandIns(asked slo.SLO, standIns slo.StandIns) string {
	var lacking, used []string
	for _, limit := range asked {
		standIn, isMoved := standIns[limit.Figure]
		if !isMoved {
			continue
		}
		lacking = append(lacking, figure.Name(limit.Figure+"_ms"))
		if name := figure.Name(standIn + "_ms"); !slices.Contains(used, name) {
			used = append(used, name)
		}
	}
	if len(lacking) == 0 {
		return ""
	}
	return fmt.Sprintf(StandInSentence, strings.Join(lacking, " or "), strings.Join(used, " and "))
}
