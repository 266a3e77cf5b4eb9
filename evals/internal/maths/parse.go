package maths

import (
	"regexp"
	"slices"
	"strings"
)

const maxDepth = 60

// parser descends recursively and never backtracks. After a failure it sees only the end of the
// input, so callers need not check each step.
type parser struct {
	tokens     []token
	at         int
	depth      int
	failed     bool
	insideBars bool // inside |...|, where the next bar closes
}

var groupedNumber = regexp.MustCompile(`^\s*-?\d{1,3}(,\d{3})+(\.\d+)?\s*$`)

// parseLatex reads normalised LaTeX. It returns nil for what Math-Verify's grammar would refuse.
func parseLatex(text string) *node {
	if groupedNumber.MatchString(text) {
		commaMeans := ""
		if text[0] == '0' {
			commaMeans = "." // 0,125 is a decimal
		}
		return newNumber(strings.ReplaceAll(strings.TrimSpace(text), ",", commaMeans))
	}
	tokens := lex(text)
	if value := parseWhole(tokens, (*parser).definition); value != nil {
		return value
	}
	return parseWhole(tokens, (*parser).list)
}

func parseWhole(tokens []token, rule func(*parser) *node) *node {
	p := parser{tokens: tokens}
	value := rule(&p)
	if p.failed || p.at != len(tokens) {
		return nil
	}
	return value
}

func (p *parser) peek() string {
	if p.failed || p.at == len(p.tokens) {
		return signEnd
	}
	return p.tokens[p.at].sign
}

// accept takes the next token if it is one of signs, and returns it. Otherwise it returns "".
func (p *parser) accept(signs ...string) string {
	if sign := p.peek(); slices.Contains(signs, sign) {
		p.at++
		return sign
	}
	return ""
}

func (p *parser) expect(signs ...string) string {
	sign := p.accept(signs...)
	p.require(sign != "")
	return sign
}

func (p *parser) require(ok bool) {
	if !ok {
		p.failed = true
	}
}

// fail returns a value that is safe to build on.
func (p *parser) fail() *node {
	p.failed = true
	return integer(0)
}

// nested applies a rule one level deeper.
func (p *parser) nested(rule func() *node) *node {
	p.depth++
	if p.depth > maxDepth {
		return p.fail()
	}
	value := rule()
	p.depth--
	return value
}

// definition reads names that are given a list or a set: x = 1, 2 or (x, y) = (1, 2) or x \in [0, 1].
func (p *parser) definition() *node {
	isName := func(n *node) bool {
		if n.kind == kindPower {
			n = n.args[0]
		}
		return n.kind == kindSymbol
	}
	left := p.power()
	if left.is(kindInterval, "()") {
		left = branch(kindTuple, left.args...)
	}
	isTupleOfNames := left.kind == kindTuple && all(left.args, isName)
	p.require(isName(left) || isTupleOfNames)
	p.expect("=", `\in`)
	right := p.list()
	p.require(!right.isRelation() && !slices.ContainsFunc(right.args, (*node).isRelation))
	return named(kindRelation, "=", left, right)
}

// list reads one value or a set of several. Semicolons between comma lists make a set of tuples.
func (p *parser) list() *node {
	rows := p.rows()
	members := slices.Concat(rows...)
	if len(members) == 1 {
		return members[0]
	}
	if len(rows) > 1 && len(members) > len(rows) {
		members = nil
		for _, row := range rows {
			members = append(members, branch(kindTuple, row...))
		}
	}
	return newSet(members)
}

func (p *parser) rows() [][]*node {
	var rows [][]*node
	for {
		row := p.element()
		for p.accept(",") != "" {
			row = append(row, p.element()...)
		}
		rows = append(rows, row)
		if p.accept(";") == "" {
			return rows
		}
	}
}

// element reads one member of a list, which is two values if it holds ±.
func (p *parser) element() []*node {
	if p.accept(`\pm`) != "" {
		value := p.expression()
		return []*node{negate(value), value}
	}
	left := p.sum()
	if p.accept(`\pm`) != "" {
		left = p.operand(left)
		right := p.expression()
		return []*node{add(left, right), add(left, negate(right))}
	}
	if left.isCollection() && slices.Contains(setOperators, p.peek()) {
		return []*node{p.setOperations(left)}
	}
	return []*node{p.relations(left)}
}

var setOperators = []string{`\cup`, `\cap`, `\setminus`}

func (p *parser) setOperations(left *node) *node {
	asSet := func(n *node) *node {
		p.require(n.isCollection())
		if n.kind == kindTuple {
			return newSet(n.args)
		}
		return n
	}
	for sign := p.accept(setOperators...); sign != ""; sign = p.accept(setOperators...) {
		left = named(kindSetOperation, sign, asSet(left), asSet(p.primary()))
	}
	return left
}

// relations reads the rest of an equation or inequality, if there is one.
func (p *parser) relations(left *node) *node {
	for {
		sign := p.accept("=", "<", ">", "<=", ">=", "!=", `\approx`)
		if sign == "" {
			return left
		}
		right := p.expression()
		switch {
		case sign == `\approx`: // keeps the exact side, unless that is only a name
			p.require(!left.isCollection())
			if left.onlySymbols() {
				left = right
			}
		case left.isRelation():
			link := named(kindRelation, sign, rightmost(left), right)
			left = flatten(kindChain, left, link)
		default:
			left = named(kindRelation, sign, p.operand(left), right)
		}
	}
}

func linksOf(relation *node) []*node {
	if relation.kind == kindChain {
		return relation.args
	}
	return []*node{relation}
}

// leftmost returns the first side of a relation or a chain, and rightmost its last.
func leftmost(relation *node) *node { return linksOf(relation)[0].args[0] }

func rightmost(relation *node) *node {
	links := linksOf(relation)
	return links[len(links)-1].args[1]
}

// bracketed reads what follows ( or [: a group, an interval or a tuple.
func (p *parser) bracketed(opener string) *node {
	members := slices.Concat(p.rows()...)
	brackets := opener + p.expect(")", "]")
	if len(members) == 2 && all(members, (*node).isScalar) {
		return newInterval(brackets, members[0], members[1])
	}
	p.require(brackets == "()" || brackets == "[]")
	if len(members) == 1 {
		return members[0]
	}
	return branch(kindTuple, members...)
}

// newInterval makes an interval of two values, or a tuple if they do not ascend.
func newInterval(brackets string, low, high *node) *node {
	j := judge{stepsLeft: maxTokens}
	from, fromOK := j.realValue(low)
	to, toOK := j.realValue(high)
	emptyOpen := brackets == "()" && to <= from
	emptyClosed := brackets == "[]" && to < from
	if fromOK && toOK && (emptyOpen || emptyClosed) {
		return branch(kindTuple, low, high)
	}
	return named(kindInterval, brackets, low, high)
}
