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
	tokens  []token
	at      int
	depth   int
	failed  bool
	between bool // inside |...|, where the next bar closes
}

var groupedNumber = regexp.MustCompile(`^\s*-?\d{1,3}(,\d{3})+(\.\d+)?\s*$`)

// parseLatex reads normalised LaTeX. It returns nil for what Math-Verify's grammar would refuse.
func parseLatex(text string) *node {
	if groupedNumber.MatchString(text) {
		comma := ""
		if text[0] == '0' {
			comma = "."
		}
		return newNumber(strings.ReplaceAll(strings.TrimSpace(text), ",", comma))
	}
	tokens := lex(text)
	if value := parseWhole(tokens, (*parser).definition); value != nil {
		return value
	}
	return parseWhole(tokens, (*parser).list)
}

func parseWhole(tokens []token, rule func(*parser) *node) *node {
	p := parser{tokens: tokens}
	if value := rule(&p); !p.failed && p.at == len(tokens) {
		return value
	}
	return nil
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

func (p *parser) require(ok bool) { p.failed = p.failed || !ok }

// fail returns a value that is safe to build on.
func (p *parser) fail() *node {
	p.failed = true
	return integer(0)
}

// nested applies a rule one level deeper.
func (p *parser) nested(rule func() *node) *node {
	if p.depth++; p.depth > maxDepth {
		return p.fail()
	}
	value := rule()
	p.depth--
	return value
}

// definition reads names that are given a list or a set: x = 1, 2 or (x, y) = (1, 2) or x \in [0, 1].
func (p *parser) definition() *node {
	isName := func(n *node) bool {
		return n.kind == kindSymbol || n.kind == kindPower && n.args[0].kind == kindSymbol
	}
	left := p.power()
	if left.is(kindInterval, "()") {
		left = branch(kindTuple, left.args...)
	}
	p.require(isName(left) || left.kind == kindTuple && all(left.args, isName))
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
	for more := true; more; more = p.accept(";") != "" {
		row := p.element()
		for p.accept(",") != "" {
			row = append(row, p.element()...)
		}
		rows = append(rows, row)
	}
	return rows
}

// element reads one member of a list, which is two values if it holds ±.
func (p *parser) element() []*node {
	if p.accept(`\pm`) != "" {
		value := p.expression()
		return []*node{negate(value), value}
	}
	left := p.sum()
	if p.accept(`\pm`) != "" {
		left, right := p.operand(left), p.expression()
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
		if p.require(n.isCollection()); n.kind == kindTuple {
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
			if p.require(!left.isCollection()); left.onlySymbols() {
				left = right
			}
		case left.isRelation():
			links := linksOf(left)
			link := named(kindRelation, sign, links[len(links)-1].args[1], right)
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

// bracketed reads what follows ( or [: a group, an interval or a tuple.
func (p *parser) bracketed(opener string) *node {
	members := slices.Concat(p.rows()...)
	brackets := opener + p.expect(")", "]")
	if len(members) == 2 && all(members, func(n *node) bool { return n.kind < kindMatrix }) {
		return newInterval(brackets, members[0], members[1])
	}
	if p.require(brackets == "()" || brackets == "[]"); len(members) == 1 {
		return members[0]
	}
	return branch(kindTuple, members...)
}

// newInterval makes an interval of a pair, or a tuple if the pair does not ascend.
func newInterval(brackets string, low, high *node) *node {
	j := judge{stepsLeft: maxTokens}
	from, fromOK := j.realValue(low)
	to, toOK := j.realValue(high)
	if fromOK && toOK && (brackets == "()" && to <= from || brackets == "[]" && to < from) {
		return branch(kindTuple, low, high)
	}
	return named(kindInterval, brackets, low, high)
}
