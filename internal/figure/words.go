package figure

import (
	"fmt"
	"slices"
	"strings"

	"infercard/internal/results"
)

// Join leaves out empty parts.
func Join(separator string, parts ...string) string {
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return strings.Join(parts, separator)
}

// Load names a level in a sentence.
func Load(load results.Load) string {
	pattern := load.Kind.Many
	if load.Amount == 1 {
		pattern = load.Kind.One
	}
	unit := results.ColumnNamed[results.Level](load.Kind.Column).Unit
	amount := strings.TrimSuffix(Format(unit, load.Amount), load.Kind.Sign)
	text := fmt.Sprintf(pattern, amount)
	if load.Batch > 0 {
		text += " and batch " + Count(load.Batch)
	}
	return text
}

// Name turns a latency column's label, such as "TTFT p99", into words for a sentence: "p99 TTFT".
func Name(column string) string {
	class, column := results.SplitClass(column)
	label := results.ColumnNamed[results.Figures](column).Label
	delay, rank, _ := strings.Cut(label, " ")
	return Join(" ", class, rank, strings.Replace(delay, "Inter", "inter", 1))
}

// LeftOut says how much of a workload was too long to send, or nothing.
func LeftOut(left results.LeftOut) string {
	if left.LeftOutShare == nil {
		return ""
	}
	requests := Format("share", *left.LeftOutShare) + " of the requests"
	if left.LeftOutRequests != nil {
		requests = fmt.Sprintf("%s (%s)", Plural(*left.LeftOutRequests, "request"), Format("share", *left.LeftOutShare))
	}
	tokens := Format("share", results.OrZero(left.LeftOutTokenShare))
	return fmt.Sprintf("Left out as too long for the context: %s, with %s of the tokens.", requests, tokens)
}

// Sentences are patterns by name, each with a %s for every part. The site's scripts are sent the same ones.
type Sentences map[string]string

// Say fills in a sentence that the program knows to exist.
func (s Sentences) Say(name string, parts ...any) string {
	pattern, known := s[name]
	if !known {
		panic("figure: no sentence " + name)
	}
	return fmt.Sprintf(pattern, parts...)
}
