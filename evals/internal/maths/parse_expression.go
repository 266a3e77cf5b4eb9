package maths

import (
	"math/big"
)

// operand checks that n can take part in arithmetic, where \{x\} is only a group.
func (p *parser) operand(n *node) *node {
	if n.kind == kindSet && len(n.args) == 1 {
		n = n.args[0]
	}
	if n.kind > kindMatrix {
		return p.fail()
	}
	return n
}

func (p *parser) expression() *node { return p.operand(p.sum()) }

// sum and the rules below it pass a lone set or tuple up untouched.
func (p *parser) sum() *node {
	left := p.product(true)
	for sign := p.accept("+", "-"); sign != ""; sign = p.accept("+", "-") {
		right := p.operand(p.product(true))
		if sign == "-" {
			right = negate(right)
		}
		left = add(p.operand(left), right)
	}
	return left
}

// product stops before a function unless withFunctions, so \sin x \cos x has two factors.
func (p *parser) product(withFunctions bool) *node {
	left := p.signed(withFunctions)
	for {
		switch p.accept("*", "/", `\mod`) {
		case "*":
			left = multiply(p.operand(left), p.operand(p.signed(withFunctions)))
		case "/":
			left = divide(p.operand(left), p.operand(p.signed(withFunctions)))
		case `\mod`:
			left = named(kindCall, `\mod`, p.operand(left), p.operand(p.signed(withFunctions)))
		default:
			return left
		}
	}
}

func (p *parser) signed(withFunctions bool) *node {
	sign := p.accept("+", "-")
	if sign == "" {
		return p.adjacent(withFunctions)
	}
	value := p.operand(p.nested(func() *node { return p.signed(withFunctions) }))
	if sign == "-" {
		return negate(value)
	}
	return value
}

// adjacent reads factors written side by side. A whole number before a positive rational is a
// mixed number.
func (p *parser) adjacent(withFunctions bool) *node {
	left := p.power()
	if sign := p.peek(); !p.startsValue(sign) && (!withFunctions || !isFunction(sign)) {
		return left
	}
	left, right := p.operand(left), p.operand(p.adjacent(withFunctions))
	if !left.isInteger() || right.kind != kindRational || right.number.Sign() <= 0 {
		return multiply(left, right)
	}
	if left.number.Sign() < 0 {
		right = negate(right)
	}
	return &node{kind: kindRational, number: new(big.Rat).Add(left.number, right.number)}
}

func (p *parser) startsValue(sign string) bool {
	switch sign {
	case signNumber, signName, signAtom, "(", "[", "{", `\{`,
		`\frac`, `\binom`, `\boxed`, `\lfloor`, `\lceil`, `\begin{matrix}`:
		return true
	}
	return sign == "|" && !p.between
}

// power reads a value with its exponents, factorials and degree marks.
func (p *parser) power() *node {
	value := p.primary()
	for p.accept("^") != "" {
		value = branch(kindPower, p.operand(value), p.script())
		p.subscript()
	}
	for sign := p.accept("!", signMark); sign != ""; sign = p.accept("!", signMark) {
		if value = p.operand(value); sign == "!" {
			value = named(kindCall, "!", value)
		}
	}
	return value
}

// script reads what follows ^ or _.
func (p *parser) script() *node {
	if p.peek() == "{" {
		return p.braced()
	}
	if p.accept(signNumber, signName, signAtom) == "" {
		return p.fail()
	}
	return p.tokens[p.at-1].atom
}

// subscript returns nil if there is none.
func (p *parser) subscript() *node {
	if p.accept("_") == "" {
		return nil
	}
	if p.peek() == "{" {
		return p.primary()
	}
	return p.script()
}

func (p *parser) braced() *node {
	p.expect("{")
	return p.closedBy("}")
}

func (p *parser) closedBy(closer string) *node {
	value := p.nested(p.expression)
	p.expect(closer)
	return value
}

// name reads what may follow a name. It is a function if brackets hold one plain argument or
// several, so f(2) is a call and a(b+1) a product.
func (p *parser) name(symbol *node) *node {
	if index := p.subscript(); index != nil {
		symbol = named(kindSymbol, symbol.name+"_"+index.key())
	}
	if p.peek() != "(" {
		return symbol
	}
	depth := 0
	for i, t := range p.tokens[p.at:] {
		switch t.sign {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		if depth == 1 && t.sign == "," || depth == 0 && i == 2 {
			return named(kindCall, symbol.name, p.arguments()...)
		}
		if depth == 0 {
			break
		}
	}
	return symbol
}

func (p *parser) arguments() []*node {
	p.expect("(")
	args := []*node{p.expression()}
	for p.accept(",") != "" {
		args = append(args, p.expression())
	}
	p.expect(")")
	return args
}
