package maths

import (
	"math"
	"slices"
)

// equalCollections compares sets, tuples and intervals. A lone value is a set of one, and an open
// interval may be a pair. Order counts unless the gold is a set.
func (j *judge) equalCollections(gold, answer *node) bool {
	if !gold.isCollection() {
		gold = branch(kindSet, gold)
	}
	if !answer.isCollection() {
		answer = branch(kindSet, answer)
	}
	isList := func(n *node) bool { return n.kind == kindSet || n.kind == kindTuple || n.is(kindInterval, "()") }
	switch {
	case gold.kind == kindInterval && answer.kind == kindInterval:
		return gold.name == answer.name && slices.EqualFunc(gold.args, answer.args, j.equal)
	case gold.kind == kindSet && isList(answer):
		return j.equalUnordered(gold.args, answer.args)
	case isList(gold) && isList(answer):
		return slices.EqualFunc(gold.args, answer.args, j.equal)
	}
	return gold.isSet() && answer.isSet() && j.sameReals(gold, answer)
}

func (j *judge) equalUnordered(gold, answer []*node) bool {
	if len(gold) != len(answer) {
		return false
	}
	unmatched := slices.Clone(answer)
	for _, member := range gold {
		i := slices.IndexFunc(unmatched, func(n *node) bool { return j.equal(member, n) })
		if i < 0 {
			return false
		}
		unmatched = slices.Delete(unmatched, i, i+1)
	}
	return true
}

// sameReals reports whether two sets or inequalities hold the same real numbers. Membership can
// change only at a bound that one of them names, so it is tested at and between those.
func (j *judge) sameReals(a, b *node) bool {
	line := numberLine{judge: j, bounds: []float64{-math.MaxFloat64, math.MaxFloat64}, known: true}
	inA, inB := line.membership(a), line.membership(b)
	cost := len(line.bounds) * len(line.bounds) / 10
	if !line.known || !j.spend(cost) {
		return false
	}
	slices.Sort(line.bounds)
	for i, bound := range line.bounds[1:] {
		previous := line.bounds[i]
		between := previous/2 + bound/2 // halved first, so that the sum cannot overflow
		if inA(bound) != inB(bound) || inA(between) != inB(between) {
			return false
		}
	}
	return true
}

type numberLine struct {
	judge  *judge
	bounds []float64
	known  bool // every bound is a real constant
}

func (l *numberLine) require(ok bool) {
	if !ok {
		l.known = false
	}
}

// bound records the value of n, as an earlier bound if it differs from that only by rounding.
func (l *numberLine) bound(n *node) float64 {
	x, ok := l.judge.realValue(n)
	l.require(ok)
	if !ok || math.IsInf(x, 0) {
		return x
	}
	for _, earlier := range l.bounds {
		if near(complex(x, 0), complex(earlier, 0)) {
			return earlier
		}
	}
	l.bounds = append(l.bounds, x)
	return x
}

func (l *numberLine) membership(n *node) func(float64) bool {
	switch n.kind {
	case kindSet:
		var members []float64
		for _, member := range n.args {
			members = append(members, l.bound(member))
		}
		return func(x float64) bool { return slices.Contains(members, x) }
	case kindInterval:
		low, high := l.bound(n.args[0]), l.bound(n.args[1])
		includesLow := n.name[0] == '['
		includesHigh := n.name[1] == ']'
		return func(x float64) bool {
			inside := low < x && x < high
			atLow := includesLow && x == low
			atHigh := includesHigh && x == high
			return inside || atLow || atHigh
		}
	case kindRelation:
		return l.inequality(n)
	}
	// What remains is a set operation or a chain, whose links must all hold.
	inLeft, inRight := l.membership(n.args[0]), l.membership(n.args[1])
	l.require(len(n.args) == 2)
	switch n.name {
	case `\cup`:
		return func(x float64) bool { return inLeft(x) || inRight(x) }
	case `\setminus`:
		return func(x float64) bool { return inLeft(x) && !inRight(x) }
	}
	return func(x float64) bool { return inLeft(x) && inRight(x) }
}

// inequality handles a variable on one side and a constant on the other.
func (l *numberLine) inequality(n *node) func(float64) bool {
	sign := n.name
	variable, constant := n.args[0], n.args[1]
	if constant.onlySymbols() {
		variable, constant = constant, variable
		if other, ok := flipped[sign]; ok {
			sign = other
		}
	}
	l.require(variable.onlySymbols())
	bound := l.bound(constant)
	return func(x float64) bool {
		switch {
		case x < bound:
			return sign == "<" || sign == "<=" || sign == "!="
		case x > bound:
			return sign == ">" || sign == ">=" || sign == "!="
		}
		return sign == "<=" || sign == ">=" || sign == "="
	}
}
