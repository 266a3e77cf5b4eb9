package maths

import "regexp"

// fragmentReach is how many bytes on each side of a number show whether it stands alone.
const fragmentReach = 32

// What binds a number into a larger formula. A unit, a degree sign or an equals sign does not.
const (
	functionName   = `sqrt|[dt]?frac|binom|pi|sin|cos|tan|log|ln`
	operatorName   = `cdot|times|div|pm`
	followingTerm  = `[ ]?(?:\\(?:` + functionName + `|` + operatorName + `)(?:\b|\d)|[√∛π]|sqrt\b|pi\b)`
	followingPower = `[²³]|\^[{(]?-?\w|\(\w|[ixyz]\b`
	precedingTerm  = `(?:\\(?:` + operatorName + `|` + functionName + `)|√|[})π] ?[-+*/])`
)

var (
	restOfFormula  = regexp.MustCompile(`^(?:` + followingTerm + `|` + followingPower + `)[^\s$]*`)
	startOfFormula = regexp.MustCompile(`[^\s$]*` + precedingTerm + ` $`)
)

// formulaAround returns the number at text[start:stop], with the nearest parts of any formula that it belongs to.
func (s *scanner) formulaAround(start, stop int) string {
	before := s.text[max(0, start-fragmentReach):start]
	after := s.text[stop:min(len(s.text), stop+fragmentReach)]
	return startOfFormula.FindString(before) + s.text[start:stop] + restOfFormula.FindString(after)
}
