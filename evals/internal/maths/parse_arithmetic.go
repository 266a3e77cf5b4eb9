package maths

import (
	"regexp"
	"strings"
)

var arithmeticToken = regexp.MustCompile(`\d+\.?\d*|\.\d+|\*\*|\S`)

// parseArithmetic reads arithmetic outside LaTeX as Python would, so that factors side by side
// and the signs × and ÷ are refused. It returns nil on failure.
func parseArithmetic(text string) *node {
	words := arithmeticToken.FindAllString(strings.ReplaceAll(text, "^", "**"), maxTokens+1)
	if len(words) > maxTokens {
		return nil
	}
	tokens := make([]token, len(words))
	for i, word := range words {
		tokens[i].sign = word
		if number := newNumber(word); number != nil {
			tokens[i] = token{signNumber, number}
		}
	}
	return parseWhole(tokens, (*parser).plainSum)
}

func (p *parser) plainSum() *node {
	left := p.plainProduct()
	for p.peek() == "+" || p.peek() == "-" {
		left = add(left, p.plainProduct()) // the sign is read with the term
	}
	return left
}

func (p *parser) plainProduct() *node {
	left := p.plainFactor()
	for sign := p.accept("*", "/"); sign != ""; sign = p.accept("*", "/") {
		if sign == "*" {
			left = multiply(left, p.plainFactor())
		} else {
			left = divide(left, p.plainFactor())
		}
	}
	return left
}

func (p *parser) plainFactor() *node {
	var value *node
	switch p.accept("+", "-", "(", signNumber) {
	case "+":
		return p.nested(p.plainFactor)
	case "-":
		return negate(p.nested(p.plainFactor))
	case "(":
		value = p.nested(p.plainSum)
		p.expect(")")
	case signNumber:
		value = p.tokens[p.at-1].atom
	default:
		return p.fail()
	}
	if p.accept("**") != "" {
		return branch(kindPower, value, p.nested(p.plainFactor))
	}
	return value
}
