package maths

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
)

type kind int

// The kinds up to kindMatrix can take part in arithmetic.
const (
	kindRational kind = iota
	kindDecimal       // a number written with a point, which is compared after rounding
	kindPercent
	kindSymbol
	kindConstant
	kindSum
	kindProduct
	kindPower
	kindCall     // name is the function
	kindMatrix   // args are the entries, row by row; name is the number of columns
	kindRelation // name is the operator
	kindChain    // args are relations, as in a < b < c
	kindTuple
	kindSet      // args are in the order written
	kindInterval // name is the pair of brackets
	kindSetOperation
)

// node is a parsed value. It is never changed once built.
type node struct {
	kind   kind
	name   string
	number *big.Rat
	args   []*node
}

func branch(k kind, args ...*node) *node { return &node{kind: k, args: args} }

func named(k kind, name string, args ...*node) *node {
	return &node{kind: k, name: name, args: args}
}

func integer(n int64) *node { return &node{kind: kindRational, number: big.NewRat(n, 1)} }

func (n *node) is(k kind, name string) bool { return n.kind == k && n.name == name }
func (n *node) isInteger() bool             { return n.kind == kindRational && n.number.IsInt() }
func (n *node) isMinusOne() bool            { return n.isInteger() && n.number.RatString() == "-1" }
func (n *node) isScalar() bool              { return n.kind < kindMatrix }
func (n *node) isRelation() bool            { return n.kind == kindRelation || n.kind == kindChain }
func (n *node) isCollection() bool          { return n.kind >= kindTuple }
func (n *node) isSet() bool                 { return n.kind >= kindSet }

// onlySymbols reports whether n holds no number, like the left side of a definition.
func (n *node) onlySymbols() bool {
	if n.kind == kindPower && n.args[1].isMinusOne() { // a divisor
		return n.args[0].onlySymbols()
	}
	if len(n.args) == 0 {
		return n.kind == kindSymbol
	}
	return all(n.args, (*node).onlySymbols)
}

func (n *node) hasSymbol() bool {
	return n.kind == kindSymbol || slices.ContainsFunc(n.args, (*node).hasSymbol)
}

// key is the same for two nodes just when they are built alike.
func (n *node) key() string { return string(n.appendKey(nil)) }

func (n *node) appendKey(key []byte) []byte {
	key = append(key, 'a'+byte(n.kind))
	key = strconv.AppendQuote(key, n.name)
	if n.number != nil {
		key = append(key, n.number.String()...)
	}
	for _, arg := range n.args {
		key = arg.appendKey(key)
	}
	return append(key, ')')
}

func all(nodes []*node, test func(*node) bool) bool {
	for _, n := range nodes {
		if !test(n) {
			return false
		}
	}
	return true
}

// newNumber reads digits with perhaps a point or an exponent. It returns nil for anything else.
func newNumber(text string) *node {
	const maxExponentLength = 4
	if _, exponent, _ := strings.Cut(text, "E"); len(exponent) > maxExponentLength {
		return nil
	}
	number, ok := new(big.Rat).SetString(text)
	switch {
	case !ok:
		return nil
	case strings.ContainsAny(text, ".E"):
		return &node{kind: kindDecimal, number: number}
	}
	return &node{kind: kindRational, number: number}
}

func newSet(members []*node) *node {
	set := branch(kindSet)
	seen := map[string]bool{}
	for _, member := range members {
		if key := member.key(); !seen[key] {
			seen[key] = true
			set.args = append(set.args, member)
		}
	}
	return set
}

func negate(n *node) *node {
	if n.number != nil {
		return &node{kind: n.kind, number: new(big.Rat).Neg(n.number)}
	}
	return multiply(integer(-1), n)
}

func add(a, b *node) *node {
	if a.kind == kindMatrix && b.is(kindMatrix, a.name) && len(a.args) == len(b.args) {
		return mapEntries(a, func(i int) *node { return add(a.args[i], b.args[i]) })
	}
	return flatten(kindSum, a, b)
}

func multiply(a, b *node) *node {
	if a.kind == kindMatrix && b.kind != kindMatrix {
		a, b = b, a
	}
	if b.kind == kindMatrix && !a.hasMatrix() {
		return mapEntries(b, func(i int) *node { return branch(kindProduct, a, b.args[i]) })
	}
	return flatten(kindProduct, a, b)
}

func (n *node) hasMatrix() bool {
	return n.kind == kindMatrix || slices.ContainsFunc(n.args, (*node).hasMatrix)
}

func divide(a, b *node) *node {
	if a.isInteger() && b.isInteger() && b.number.Sign() != 0 {
		return &node{kind: kindRational, number: new(big.Rat).Quo(a.number, b.number)}
	}
	return multiply(a, branch(kindPower, b, integer(-1)))
}

func flatten(k kind, operands ...*node) *node {
	result := branch(k)
	for _, operand := range operands {
		if operand.kind == k {
			result.args = append(result.args, operand.args...)
		} else {
			result.args = append(result.args, operand)
		}
	}
	return result
}

func mapEntries(matrix *node, entry func(i int) *node) *node {
	result := named(kindMatrix, matrix.name)
	for i := range matrix.args {
		result.args = append(result.args, entry(i))
	}
	return result
}
