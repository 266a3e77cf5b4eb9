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
	return j.spend(1) && a.is(b.kind, b.name) && (a.number == nil || a.number.Cmp(b.number) == 0) &&
		slices.EqualFunc(a.args, b.args, j.identical)
}

// alignEquations cuts x = ... = 5 down to x = 5, and to 5 if the other value is no equation.
// Any equation in an answer is cut so, but in the gold only one that defines a name.
func alignEquations(gold, answer *node) (*node, *node) {
	isEquation := func(n *node) bool {
		return all(linksOf(n), func(link *node) bool { return link.is(kindRelation, "=") })
	}
	left := func(n *node) *node { return linksOf(n)[0].args[0] }
	right := func(n *node) *node { return linksOf(n)[len(linksOf(n))-1].args[1] }
	defines := func(n *node) bool { return isEquation(n) && left(n).onlySymbols() }
	shorten := func(n *node) *node {
		if defines(n) {
			return named(kindRelation, "=", left(n), right(n))
		}
		return n
	}
	switch {
	case isEquation(answer) && !isEquation(gold):
		return gold, right(answer)
	case defines(gold) && !isEquation(answer):
		return right(gold), answer
	}
	return shorten(gold), shorten(answer)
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
	if x, y := j.exact(a), j.exact(b); x != nil && y != nil {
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
		return n.kind == kindDecimal || n.kind == kindPercent && n.args[0].kind == kindDecimal
	}
	if !isDecimal(a) && !isDecimal(b) || a.isInteger() || b.isInteger() {
		return false
	}
	x, xOK := j.realValue(a)
	y, yOK := j.realValue(b)
	x, y = math.RoundToEven(x*decimalScale), math.RoundToEven(y*decimalScale)
	return xOK && yOK && x == y && !math.IsInf(x, 0)
}

var flipped = map[string]string{"=": "=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}

// equalRelations accepts terms moved across, sides swapped, and an equation scaled.
func (j *judge) equalRelations(gold, answer *node) bool {
	if slices.ContainsFunc(slices.Concat(gold.args, answer.args), func(n *node) bool { return n.kind >= kindMatrix }) {
		return gold.name == answer.name && j.identical(gold.args[0], answer.args[0]) && j.equal(gold.args[1], answer.args[1])
	}
	g, a := add(gold.args[0], negate(gold.args[1])), add(answer.args[0], negate(answer.args[1]))
	switch {
	case gold.name == answer.name && j.equalNumbers(g, a):
		return true
	case flipped[gold.name] == answer.name && j.equalNumbers(g, negate(a)):
		return true
	case gold.name != "=" || answer.name != "=" || !g.hasSymbol():
		return false
	}
	scale := j.evaluate(g, 0) / j.evaluate(a, 0)
	for point := 1; point < samplePoints; point++ {
		if scale == 0 || !near(j.evaluate(g, point), scale*j.evaluate(a, point)) {
			return false
		}
	}
	return true
}
