package maths

import "math/big"

const (
	maxExactBits = 1 << 14
	maxFactorial = 1000
)

// exact returns the value of n if it is rational, of modest size and needs no algebra; else nil.
func (j *judge) exact(n *node) *big.Rat {
	if !j.spend(1) || n.number != nil {
		return n.number
	}
	args := make([]*big.Rat, len(n.args))
	for i, arg := range n.args {
		args[i] = j.exact(arg)
		if args[i] == nil {
			return nil
		}
	}
	switch n.kind {
	case kindPercent:
		return new(big.Rat).Mul(args[0], big.NewRat(1, 100))
	case kindSum:
		return j.fold(args, (*big.Rat).Add)
	case kindProduct:
		return j.fold(args, (*big.Rat).Mul)
	case kindPower:
		return j.bounded(exactPower(args[0], args[1]))
	case kindCall:
		return j.bounded(j.exactCall(n.name, args))
	}
	return nil
}

func bitsOf(r *big.Rat) int { return r.Num().BitLen() + r.Denom().BitLen() }

// bounded charges for the size of a result, and drops one that is too large.
func (j *judge) bounded(r *big.Rat) *big.Rat {
	if r == nil || !j.spend(bitsOf(r)/16) || bitsOf(r) > maxExactBits {
		return nil
	}
	return r
}

func (j *judge) fold(args []*big.Rat, combine func(result, a, b *big.Rat) *big.Rat) *big.Rat {
	total := args[0]
	for _, arg := range args[1:] {
		total = j.bounded(combine(new(big.Rat), total, arg))
		if total == nil {
			break
		}
	}
	return total
}

func exactPower(base, exponent *big.Rat) *big.Rat {
	times := new(big.Int).Abs(exponent.Num())
	mostTimes := int64(2 * maxExactBits / bitsOf(base))
	if !exponent.IsInt() || !isUpTo(times, mostTimes) {
		return nil
	}
	top := new(big.Int).Exp(base.Num(), times, nil)
	bottom := new(big.Int).Exp(base.Denom(), times, nil)
	if exponent.Sign() < 0 {
		top, bottom = bottom, top
	}
	if bottom.Sign() == 0 {
		return nil
	}
	return new(big.Rat).SetFrac(top, bottom)
}

func (j *judge) exactCall(name string, args []*big.Rat) *big.Rat {
	whole := make([]*big.Int, len(args))
	for i, arg := range args {
		if !arg.IsInt() {
			return nil
		}
		whole[i] = arg.Num()
	}
	switch {
	case name == "!" && isUpTo(whole[0], maxFactorial):
		return new(big.Rat).SetInt(new(big.Int).MulRange(1, whole[0].Int64()))
	case name == `\binom`:
		return j.binomial(whole[0], whole[1])
	case name == `\mod` && whole[1].Sign() > 0:
		return new(big.Rat).SetInt(new(big.Int).Mod(whole[0], whole[1]))
	case name == `\gcd`:
		return j.fold(args, gcd)
	case name == `\lcm`:
		return j.fold(args, lcm)
	}
	return nil
}

// isUpTo reports whether n is from 0 to limit.
func isUpTo(n *big.Int, limit int64) bool { return n.Sign() >= 0 && n.IsInt64() && n.Int64() <= limit }

func (j *judge) binomial(n, k *big.Int) *big.Rat {
	if !isUpTo(n, 10*maxFactorial) || !isUpTo(k, maxFactorial) {
		return nil
	}
	if !j.spend(int(k.Int64())) {
		return nil
	}
	return new(big.Rat).SetInt(new(big.Int).Binomial(n.Int64(), k.Int64()))
}

func lcm(result, a, b *big.Rat) *big.Rat {
	result.Mul(a, b)
	result.Abs(result)
	if result.Sign() == 0 {
		return result
	}
	return result.Quo(result, gcd(new(big.Rat), a, b))
}

func gcd(result, a, b *big.Rat) *big.Rat {
	return result.SetInt(new(big.Int).GCD(nil, nil, a.Num(), b.Num()))
}
