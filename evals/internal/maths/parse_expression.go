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
		sign := p.accept("*", "/", `\mod`)
		if sign == "" {
			return left
		}
		left = p.operand(left)
		right := p.operand(p.signed(withFunctions))
		switch sign {
		case "*":
			left = multiply(left, right)
		case "/":
			left = divide(left, right)
		default:
			left = named(kindCall, `\mod`, left, right)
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
	sign := p.peek()
	startsFunction := withFunctions && isFunction(sign)
	if !p.startsValue(sign) && !startsFunction {
		return left
	}
	left = p.operand(left)
	right := p.operand(p.adjacent(withFunctions))
	isMixedNumber := left.isInteger() && right.kind == kindRational && right.number.Sign() > 0
	if !isMixedNumber {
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
	return sign == "|" && !p.insideBars
}

// power reads a value with its exponents, factorials and degree marks.
func (p *parser) power() *node {
	value := p.primary()
	for p.accept("^") != "" {
		value = branch(kindPower, p.operand(value), p.script())
		p.subscript()
	}
	for sign := p.accept("!", signMark); sign != ""; sign = p.accept("!", signMark) {
		value = p.operand(value)
		if sign == "!" {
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
	if p.peek() == "(" && isArgumentList(p.tokens[p.at:]) {
		return named(kindCall, symbol.name, p.arguments()...)
	}
	return symbol
}

// isArgumentList reports whether the brackets that tokens start with hold a single token or a comma.
func isArgumentList(tokens []token) bool {
	depth := 0
	for i, t := range tokens {
		switch t.sign {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		if depth == 0 {
			inside := tokens[1:i]
			return len(inside) == 1
		}
		if depth == 1 && t.sign == "," {
			return true
		}
	}
	return false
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
