package maths

import (
	"slices"
	"strconv"
)

func isFunction(sign string) bool {
	switch sign {
	case "e", `\sqrt`, `\log`, `\gcd`, `\lcm`, `\max`, `\min`, `\sum`, `\prod`, `\int`, `\lim`:
		return true
	}
	return functions[sign] != nil
}

// primary reads an atom, a command with its arguments, or anything in brackets.
func (p *parser) primary() *node {
	if p.peek() == signEnd {
		return p.fail()
	}
	t := p.tokens[p.at]
	p.at++
	wasInsideBars := p.insideBars
	// Brackets hide the bars around them, but a function's argument ends at the closing bar.
	continuesInBars := wasInsideBars && isFunction(t.sign)
	p.insideBars = t.sign == "|" || continuesInBars
	value := p.nested(func() *node { return p.startedBy(t) })
	p.insideBars = wasInsideBars
	return value
}

func (p *parser) startedBy(t token) *node {
	switch t.sign {
	case signNumber:
		p.subscript() // a base is ignored
		return t.atom
	case signAtom:
		return t.atom
	case signName:
		return p.name(t.atom)
	case "e":
		return named(kindConstant, "e")
	case "(", "[":
		return p.bracketed(t.sign)
	case `\boxed`:
		p.expect("{")
		return p.group()
	case "{":
		value := p.group()
		p.require(value.kind != kindSetOperation)
		if value.kind == kindTuple || value.kind == kindInterval {
			return branch(kindSet, value)
		}
		return value
	case `\{`:
		members := slices.Concat(p.rows()...)
		p.expect(`\}`)
		return newSet(members)
	case `\emptyset`:
		return newSet(nil)
	case `\mathbb{R}`:
		infinity := named(kindConstant, "infinity")
		return named(kindInterval, "()", negate(infinity), infinity)
	case "|":
		return named(kindCall, `\abs`, p.closedBy("|"))
	case `\lfloor`:
		return named(kindCall, `\floor`, p.closedBy(`\rfloor`))
	case `\lceil`:
		return named(kindCall, `\ceil`, p.closedBy(`\rceil`))
	case `\frac`:
		return divide(p.braced(), p.braced())
	case `\binom`:
		return named(kindCall, t.sign, p.braced(), p.braced())
	case `\sqrt`:
		degree := integer(2)
		if p.accept("[") != "" {
			degree = p.closedBy("]")
		}
		return branch(kindPower, p.braced(), divide(integer(1), degree))
	case `\begin{matrix}`:
		return p.matrix()
	case `\gcd`, `\lcm`, `\max`, `\min`:
		return named(kindCall, t.sign, p.arguments()...)
	case `\sum`, `\prod`, `\int`, `\lim`:
		return p.largeOperator(t.sign)
	}
	if !isFunction(t.sign) {
		return p.fail()
	}
	return p.function(t.sign)
}

// group reads what follows a plain brace.
func (p *parser) group() *node {
	value := p.list()
	if p.accept(`\choose`) != "" {
		value = named(kindCall, `\binom`, p.operand(value), p.expression())
	}
	p.expect("}")
	return value
}

// function reads the scripts and the argument of a function such as \sin or \log.
func (p *parser) function(name string) *node {
	base := p.subscript()
	var exponent, argument *node
	if p.accept("^") != "" {
		exponent = p.script()
	}
	if p.accept("(") != "" {
		argument = p.closedBy(")")
	} else {
		argument = p.operand(p.product(false))
	}
	value := named(kindCall, name, argument)
	if name == `\log` {
		if base == nil {
			base = integer(10)
		}
		value = divide(named(kindCall, `\ln`, argument), named(kindCall, `\ln`, p.operand(base)))
	}
	if exponent == nil {
		return value
	}
	inverse := `\arc` + name[1:]
	if functions[inverse] != nil && exponent.isMinusOne() {
		return named(kindCall, inverse, argument)
	}
	return branch(kindPower, value, exponent)
}

// largeOperator reads a sum, product, integral or limit. It is compared as written, never worked out.
func (p *parser) largeOperator(name string) *node {
	var parts []*node
	if p.accept("_") != "" {
		if name == `\int` {
			parts = append(parts, p.script())
		} else {
			p.expect("{")
			parts = append(parts, p.expression())
			p.expect("=", `\to`)
			parts = append(parts, p.closedBy("}"))
		}
		if name != `\lim` {
			p.expect("^")
			parts = append(parts, p.script())
		}
	}
	p.require(len(parts) > 0 || name == `\int`)
	body := p.operand(p.product(true))
	parts = append(parts, body)
	return named(kindCall, name, parts...)
}

func (p *parser) matrix() *node {
	var entries []*node
	columns := 0
	for !p.failed {
		row := []*node{p.expression()}
		for p.accept("&") != "" {
			row = append(row, p.expression())
		}
		p.require(columns == 0 || len(row) == columns)
		p.require(!slices.ContainsFunc(row, (*node).hasMatrix))
		entries = append(entries, row...)
		columns = len(row)
		if p.accept(`\\`) == "" || p.peek() == `\end{matrix}` {
			break
		}
	}
	p.expect(`\end{matrix}`)
	return named(kindMatrix, strconv.Itoa(columns), entries...)
}
