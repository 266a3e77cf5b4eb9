package maths

import (
	"hash/crc32"
	"math"
	"math/cmplx"
	"strconv"
)

const (
	samplePoints = 4     // where expressions with variables are compared
	tolerance    = 1e-12 // relative; what rounding errors may add up to
)

// functions are those of one argument, by their LaTeX command.
var functions = map[string]func(complex128) complex128{
	`\sin`: cmplx.Sin, `\cos`: cmplx.Cos, `\tan`: cmplx.Tan, `\cot`: cmplx.Cot,
	`\arcsin`: cmplx.Asin, `\arccos`: cmplx.Acos, `\arctan`: cmplx.Atan,
	`\sinh`: cmplx.Sinh, `\cosh`: cmplx.Cosh, `\tanh`: cmplx.Tanh,
	`\ln`: cmplx.Log, `\exp`: cmplx.Exp,
	`\sec`:    func(z complex128) complex128 { return 1 / cmplx.Cos(z) },
	`\csc`:    func(z complex128) complex128 { return 1 / cmplx.Sin(z) },
	`\arcsec`: func(z complex128) complex128 { return cmplx.Acos(1 / z) },
	`\arccsc`: func(z complex128) complex128 { return cmplx.Asin(1 / z) },
	`\arccot`: func(z complex128) complex128 { return cmplx.Atan(1 / z) },
	`\abs`:    func(z complex128) complex128 { return complex(cmplx.Abs(z), 0) },
	`\floor`:  func(z complex128) complex128 { return complex(math.Floor(real(z)+tolerance), 0) },
	`\ceil`:   func(z complex128) complex128 { return complex(math.Ceil(real(z)-tolerance), 0) },
}

var constants = map[string]complex128{
	"pi":       math.Pi,
	"e":        math.E,
	"i":        1i,
	"infinity": complex(math.Inf(1), 0),
}

// sample gives each name a fixed, unremarkable value at each point. The last point is negative,
// which tells x from |x|.
func sample(name string, point int) complex128 {
	hash := float64(crc32.ChecksumIEEE([]byte(name + strconv.Itoa(point))))
	value := (0.5 + math.Abs(math.Sin(hash))) * float64(point+1)
	if point == samplePoints-1 {
		value /= -samplePoints
	}
	return complex(value, 0)
}

// realValue returns the value of n if it is a real constant or an infinity.
func (j *judge) realValue(n *node) (float64, bool) {
	if n.hasSymbol() {
		return 0, false
	}
	z := j.evaluate(n, 0)
	return real(z), imag(z) == 0 && !math.IsNaN(real(z))
}

// evaluate returns the value of n at a sample point, or NaN.
func (j *judge) evaluate(n *node, point int) complex128 {
	if !j.spend(1) || !n.isScalar() {
		return cmplx.NaN()
	}
	if n.kind == kindCall || n.number != nil {
		if exact := j.exact(n); exact != nil {
			value, _ := exact.Float64()
			return complex(value, 0)
		}
	}
	args := make([]complex128, len(n.args))
	for i, arg := range n.args {
		args[i] = j.evaluate(arg, point)
	}
	switch n.kind {
	case kindSymbol:
		return sample(n.name, point)
	case kindConstant:
		return constants[n.name]
	case kindPercent:
		return args[0] / 100
	case kindSum:
		var total complex128
		for _, term := range args {
			total = dropNoise(total+term, cmplx.Abs(term))
		}
		return total
	case kindProduct:
		total := args[0]
		for _, factor := range args[1:] {
			if imag(total) == 0 && imag(factor) == 0 { // keeps an infinity real
				total = complex(real(total)*real(factor), 0)
			} else {
				total *= factor
			}
		}
		return total
	case kindPower:
		return raise(args[0], args[1])
	}
	return call(n.name, args, point)
}

// dropNoise returns zero if z is no more than the rounding error of a number of this size.
func dropNoise(z complex128, size float64) complex128 {
	if cmplx.Abs(z) < size*tolerance/100 {
		return 0
	}
	return z
}

// raise returns NaN for a result too small to tell from zero.
func raise(base, exponent complex128) complex128 {
	var z complex128
	x, y := real(base), real(exponent)
	zeroHasNoSuchPower := y < 0 || imag(exponent) != 0
	bothReal := imag(base) == 0 && imag(exponent) == 0
	staysReal := x >= 0 || y == math.Trunc(y)
	switch {
	case cmplx.IsNaN(base) || cmplx.IsNaN(exponent):
		return cmplx.NaN()
	case base == 0 && zeroHasNoSuchPower:
		return cmplx.NaN()
	case bothReal && staysReal:
		z = complex(math.Pow(x, y), 0)
	default:
		z = cmplx.Pow(base, exponent)
	}
	if z == 0 && base != 0 {
		return cmplx.NaN()
	}
	return z
}

func call(name string, args []complex128, point int) complex128 {
	if f := functions[name]; f != nil {
		return dropNoise(f(args[0]), min(cmplx.Abs(args[0]), 1))
	}
	factorial := func(z complex128) complex128 { return complex(math.Gamma(real(z)+1), 0) }
	switch name {
	case "!":
		return factorial(args[0])
	case `\binom`:
		return factorial(args[0]) / factorial(args[1]) / factorial(args[0]-args[1])
	case `\max`, `\min`:
		wantsGreatest := name == `\max`
		best := args[0]
		for _, arg := range args {
			isGreater := real(arg) > real(best)
			if isGreater == wantsGreatest {
				best = arg
			}
		}
		return best
	}
	// An unknown function gets arbitrary values that depend on its name and arguments.
	value := sample(name+"()", point)
	for _, arg := range args {
		value = cmplx.Sin(value) + cmplx.Atan(arg+value)
	}
	return value
}

// near reports whether two finite values differ by no more than rounding errors.
func near(a, b complex128) bool {
	size := max(cmplx.Abs(a), cmplx.Abs(b))
	return !math.IsInf(size, 0) && cmplx.Abs(a-b) <= tolerance*size
}
