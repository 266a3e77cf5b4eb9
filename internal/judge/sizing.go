package judge

import (
	"cmp"
	"math"
)

// Sizing turns a reader's load into machines, as an operator would: each is kept below its capacity by the headroom,
// and a spare is added if one is asked for. Entry.Standing gives the result, and theme/static/judge.js repeats it.

// DefaultHeadroom is the share of each machine's capacity that is kept free, for bursts and for what a test missed.
const DefaultHeadroom = 0.2

// HoursAMonth turns an hourly price into a monthly one.
const HoursAMonth = 730

// RoundingSlack keeps a quotient that should be whole, such as 2.1 over 0.3, from being rounded up.
const RoundingSlack = 1e-12

// usable is the share of a machine's capacity that the peak load may take.
func (v View) usable() float64 { return 1 - *cmp.Or(v.Headroom, new(DefaultHeadroom)) }

func (v View) spares() float64 {
	if v.Spare {
		return 1
	}
	return 0
}

// machinesFor takes one machine's capacity, in the view's unit. It is 0 without a load or a capacity.
func (v View) machinesFor(capacity float64) float64 {
	working := math.Ceil(divideOrZero(v.Need, capacity*v.usable()) * (1 - RoundingSlack))
	if working == 0 {
		return 0
	}
	return working + v.spares()
}

// averageLoad is never above the peak.
func (v View) averageLoad() float64 { return min(v.Need, cmp.Or(v.Average, v.Need)) }

// requestS is the requests a second of the average load, where it is served as the level was.
func (v View) requestS(level Point) float64 {
	return divideOrZero(v.averageLoad(), level.loadIn(v.Unit)) * level.RequestS
}

// loadIn is the level's load in the reader's unit, or 0 where it does not tell.
func (p Point) loadIn(unit string) float64 {
	switch {
	case unit == "people":
		return p.People
	case unit != "rps":
		return p.InFlight
	case p.Even:
		return 0
	}
	return p.RequestS
}

// savings gives how many times cheaper a month would be at each end of the range of an entry's capacity.
// least and most are the gains in its throughput there.
func (e Entry) savings(s Standing, view View, least, most float64) (atLeast, atMost float64) {
	if open := rangeOf(e.Levels, s.Capacity); open[1] > 0 && view.Unit != "rps" {
		least, most = open[0]/s.Max, open[1]/s.Max
	}
	capacity := e.Levels[s.At].loadIn(view.Unit)
	atLeast = divideOrZero(s.Machines, view.machinesFor(capacity*least))
	return atLeast, divideOrZero(s.Machines, view.machinesFor(capacity*most))
}
