package maths

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	// trailingText runs from the first text group to a closing brace at the end.
	trailingText = regexp.MustCompile(`\\(?:text|mbox)\{.*\}(?:\^\d)?$`)

	// unitWords are dropped from the end of an answer, in the singular or the plural.
	// The single letters are dropped even where they are variables.
	unitWords = strings.Fields(`
		c d g h l m o s t
		mm cm dm km meter metre mtr inch ft feet yard mile mph kmh kmph
		sq square cubic cube acre hectare cc lt liter litre gal gallon gm kg lb pound ohm
		sec second min minute hr hour day month yr year am pm noon
		deg degree east west cent rupee rs profit loss gain
		st rd th per by more less increase decrease rise excess
		unit digit number multiple prime ratio edge way mark rounds
		man men woman women student soldier apple coin meal pie tile toy`)
)

// dropUnits removes a trailing text group and up to two unit words, unless nothing would be left.
func dropUnits(text string) string {
	withoutText := strings.TrimSpace(trailingText.ReplaceAllString(text, ""))
	text = cmp.Or(withoutText, text)
	for range 2 {
		trimmed := strings.TrimRight(text, " ")
		start := len(trimmed)
		for start > 0 && isLetter(trimmed[start-1]) {
			start--
		}
		if start > 0 && oneOf(trimmed[start-1], "0123456789} ") && isUnit(trimmed[start:]) {
			text = trimmed[:start]
		}
	}
	return text
}

func isUnit(word string) bool {
	return slices.ContainsFunc(unitWords, func(unit string) bool {
		ending, ok := strings.CutPrefix(word, unit)
		return ok && (ending == "" || ending == "s" || ending == "es")
	})
}
