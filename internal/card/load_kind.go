package card

import "infercard/internal/results"

// A LoadKind holds the words for what a profile's loads count.
type LoadKind struct {
	// Column is the one of a level that holds the load, and Key the plan's.
	Column, Key string
	// Axis heads a list of loads, and Capacity names the highest within the SLO.
	Axis, Capacity string
	// Unit follows a number in a sentence, and Sign follows a capacity that stands alone.
	Unit, Sign string
	// Trend ends a chart's title.
	Trend string
}

var (
	usersKind = LoadKind{
		Column: "users", Key: "users", Axis: "Users", Capacity: "Max users",
		Unit: "users", Trend: "as users are added",
	}
	peopleKind = LoadKind{
		Column: "users", Key: "users", Axis: "Users who pause", Capacity: "Max users",
		Unit: "users", Trend: "as users are added",
	}
	rateKind = LoadKind{
		Column: "rate", Key: "rates", Axis: "Requests a second", Capacity: "Max rate",
		Unit: "req/s", Sign: " req/s", Trend: "as the rate rises",
	}
	speedKind = LoadKind{
		Column: "speed", Key: "speeds", Axis: "Times this traffic", Capacity: "Max speed",
		Unit: "times this traffic", Sign: "×", Trend: "as the trace is sped up",
	}
)

// LoadKindOf is equal for protocols whose loads can share an axis.
func LoadKindOf(p results.Protocol) LoadKind {
	switch {
	case p.IsTimed():
		return speedKind
	case p.IsOpen():
		return rateKind
	case p.IsPaused():
		return peopleKind
	}
	return usersKind
}
