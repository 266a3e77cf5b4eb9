package maths

import (
	"math"
	"slices"
	"strings"
)

const (
	maxJudgeSteps = 300_000
	decimalScale  = 1e6 // a decimal is compared to six places
)

// judge compares values. Once its steps are spent, nothing is equal.
type judge struct{ stepsLeft int }

func (j *judge) spend(steps int) bool {
	j.stepsLeft -= steps
	return j.stepsLeft > 0
}

func (j *judge) equal(gold, answer *node) bool {
	gold, answer = alignEquations(gold, answer)
	switch {
	case j.identical(gold, answer):
		return true
	case !j.spend(1):
		return false
	case gold.isRelation() && answer.isRelation():
		return slices.EqualFunc(linksOf(gold), linksOf(answer), j.equalRelations)
	case gold.isRelation() && answer.isSet():
		return j.sameReals(gold, answer)
	case gold.isCollection() || answer.isCollection():
		return j.equalCollections(gold, answer)
	case gold.kind == kindSymbol || answer.kind == kindSymbol:
		return spelling(gold) == spelling(answer)
	case gold.kind == kindMatrix:
		return answer.is(kindMatrix, gold.name) && slices.EqualFunc(gold.args, answer.args, j.equalNumbers)
	}
	return j.equalNumbers(gold, answer)
}

func (j *judge) identical(a, b *node) bool {
	if !j.spend(1) || !a.is(b.kind, b.name) {
		return false
	}
	if a.number != nil && a.number.Cmp(b.number) != 0 {
		return false
	}
	return slices.EqualFunc(a.args, b.args, j.identical)
}

// alignEquations cuts x = ... = 5 down to x = 5, and to 5 if the other value is no equation.
// Any equation in an answer is cut so, but in the gold only one that defines a name.
func alignEquations(gold, answer *node) (*node, *node) {
	switch {
	case isEquation(answer) && !isEquation(gold):
		return gold, rightmost(answer)
	case isDefinition(gold) && !isEquation(answer):
		return rightmost(gold), answer
	}
	return withoutWorking(gold), withoutWorking(answer)
}

func isEquation(n *node) bool {
	return all(linksOf(n), func(link *node) bool { return link.is(kindRelation, "=") })
}

func isDefinition(n *node) bool { return isEquation(n) && leftmost(n).onlySymbols() }

// withoutWorking keeps only the two ends of a definition.
func withoutWorking(n *node) *node {
	if !isDefinition(n) {
		return n
	}
	return named(kindRelation, "=", leftmost(n), rightmost(n))
}

// spelling reads a value as a word: \text{east} and the product of e, a, s and t are spelt alike.
func spelling(n *node) string {
	isLetters := func(n *node) bool { return n.kind == kindSymbol || n.is(kindConstant, "e") }
	switch {
	case isLetters(n):
		return n.name
	case n.kind == kindRational:
		return n.number.RatString()
	case n.kind == kindProduct && all(n.args, isLetters):
		var word strings.Builder
		for _, letter := range n.args {
			word.WriteString(letter.name)
		}
		return strings.ToLower(word.String())
	}
	return " " // no name holds a space
}

func (j *judge) equalNumbers(a, b *node) bool {
	if j.identical(a, b) || j.equalRounded(a, b) {
		return true
	}
	x, y := j.exact(a), j.exact(b)
	if x != nil && y != nil {
		return x.Cmp(y) == 0
	}
	for point := range samplePoints {
		if !near(j.evaluate(a, point), j.evaluate(b, point)) {
			return false
		}
	}
	return true
}

// equalRounded compares a decimal with any constant but a whole number, which must be met exactly.
func (j *judge) equalRounded(a, b *node) bool {
	isDecimal := func(n *node) bool {
		if n.kind == kindPercent {
			n = n.args[0]
		}
		return n.kind == kindDecimal
	}
	hasDecimal := isDecimal(a) || isDecimal(b)
	hasInteger := a.isInteger() || b.isInteger()
	if !hasDecimal || hasInteger {
		return false
	}
	x, xOK := j.realValue(a)
	y, yOK := j.realValue(b)
	if !xOK || !yOK {
		return false
	}
	x = math.RoundToEven(x * decimalScale)
	y = math.RoundToEven(y * decimalScale)
	return x == y && !math.IsInf(x, 0)
}

var flipped = map[string]string{"=": "=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}

// equalRelations accepts terms moved across, sides swapped, and an equation scaled.
func (j *judge) equalRelations(gold, answer *node) bool {
	if !all(gold.args, (*node).isScalar) || !all(answer.args, (*node).isScalar) {
		return j.equalSides(gold, answer)
	}
	goldDifference := leftMinusRight(gold)
	answerDifference := leftMinusRight(answer)
	if gold.name == answer.name && j.equalNumbers(goldDifference, answerDifference) {
		return true
	}
	if flipped[gold.name] == answer.name && j.equalNumbers(goldDifference, negate(answerDifference)) {
		return true
	}
	bothEquations := gold.name == "=" && answer.name == "="
	return bothEquations && goldDifference.hasSymbol() && j.proportional(goldDifference, answerDifference)
}

// equalSides compares relations whose sides cannot be subtracted.
func (j *judge) equalSides(gold, answer *node) bool {
	if gold.name != answer.name {
		return false
	}
	return j.identical(gold.args[0], answer.args[0]) && j.equal(gold.args[1], answer.args[1])
}

func leftMinusRight(relation *node) *node { return add(relation.args[0], negate(relation.args[1])) }

// proportional reports whether a is b times a constant other than zero.
func (j *judge) proportional(a, b *node) bool {
	scale := j.evaluate(a, 0) / j.evaluate(b, 0)
	if scale == 0 {
		return false
	}
	for point := 1; point < samplePoints; point++ {
		if !near(j.evaluate(a, point), scale*j.evaluate(b, point)) {
			return false
		}
	}
	return true
}
