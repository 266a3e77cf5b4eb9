package slo

// The widest gaps that a search leaves between a pass and a fail: in users, and as a share of any load.
const (
	UserGap = 4
	RateGap = 0.05
)

// A Point is a load, in users or requests a second, and its verdict.
type Point struct {
	Load    float64
	Verdict string
}

// Capacity brackets the highest load within an SLO.
type Capacity struct {
	// Known is false when no level has a verdict.
	Known bool
	// Max is the highest pass below the lowest fail, or 0.
	Max float64
	// FirstFail is the lowest fail, or 0 when none failed and Max is a lower bound.
	FirstFail float64
}

// CapacityOf ignores points without a verdict, and passes above a fail.
func CapacityOf(points []Point) (c Capacity) {
	for _, p := range points {
		if p.Verdict != Unknown {
			c.Known = true
		}
		if p.Verdict == Fail && c.isBelowEveryFail(p.Load) {
			c.FirstFail = p.Load
		}
	}
	for _, p := range points {
		if p.Verdict == Pass && c.isBelowEveryFail(p.Load) {
			c.Max = max(c.Max, p.Load)
		}
	}
	return c
}

func (c Capacity) isBelowEveryFail(load float64) bool { return c.FirstFail == 0 || load < c.FirstFail }

// IsExact reports whether a fail lies as close above Max as a search would bring it.
func (c Capacity) IsExact(isRate bool) bool {
	widestGap := RateGap * c.Max
	if !isRate {
		widestGap = max(widestGap, UserGap)
	}
	return c.FirstFail != 0 && c.FirstFail-c.Max <= widestGap
}
