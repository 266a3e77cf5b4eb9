package results

import (
	"cmp"
)

// A LoadKind is what a profile's loads count. A new kind takes a row here, and a load model in collect.
type LoadKind struct {
	// Name is the one for programs: users, people, rate or speed.
	Name string `json:"name"`
	// Column is the one of a level that holds the load, and Key the plan's.
	Column string `json:"-"`
	Key    string `json:"-"`
	// MaxColumn and FailColumn hold a profile's capacity, and the lightest load that failed.
	MaxColumn  string `json:"-"`
	FailColumn string `json:"-"`

	// Axis heads a list of loads, and Trend ends a chart's title.
	Axis  string `json:"axis"`
	Trend string `json:"-"`
	// Capacity names the highest load within the SLO in a table, and Headline does so on a card.
	Capacity string `json:"capacity"`
	Headline string `json:"-"`
	// Unit follows a number in a sentence, and Sign follows a capacity that stands alone.
	Unit string `json:"unit"`
	Sign string `json:"sign"`
	// One and Many name a level in a sentence. Its amount takes the place of the %s.
	One  string `json:"-"`
	Many string `json:"-"`

	// Open is true where requests are sent at set times, whether or not the server keeps up.
	Open bool `json:"-"`
	// SetsInFlight is true where the load is the number of requests in flight. Elsewhere that number is a result.
	SetsInFlight bool `json:"setsInFlight"`
	// UsesCache is true where prompts are meant to be found in the prefix cache.
	UsesCache bool `json:"-"`

	// Whole is true where loads are counts.
	Whole bool `json:"-"`
	// Step is the gap between a pass and a fail that is close enough at any load.
	Step float64 `json:"step"`
	// Ceiling is the highest load that a search climbs to by itself.
	Ceiling float64 `json:"-"`
}

// The kinds of load.
var (
	UsersLoad = LoadKind{
		Name: "users", Column: "users", Key: "users",
		MaxColumn: "max_users", FailColumn: "first_fail",
		Axis: "Users", Trend: "as users are added",
		Capacity: "Max users", Headline: "Max concurrent users",
		Unit: "users", One: "%s user", Many: "%s users",
		SetsInFlight: true,
		Whole:        true, Step: 4, Ceiling: 4096,
	}
	// PeopleLoad has a higher ceiling, as most people are pausing at any moment.
	PeopleLoad = LoadKind{
		Name: "people", Column: "users", Key: "users",
		MaxColumn: "max_users", FailColumn: "first_fail",
		Axis: "Users who pause", Trend: "as users are added",
		Capacity: "Max users", Headline: "Max users",
		Unit: "users", One: "%s user", Many: "%s users",
		UsesCache: true,
		Whole:     true, Step: 4, Ceiling: 65_536,
	}
	RateLoad = LoadKind{
		Name: "rate", Column: "rate", Key: "rates",
		MaxColumn: "max_rate", FailColumn: "first_fail_rate",
		Axis: "Requests a second", Trend: "as the rate rises",
		Capacity: "Max rate", Headline: "Max rate",
		Unit: "req/s", Sign: " req/s", One: "%s req/s", Many: "%s req/s",
		Open:    true,
		Ceiling: 4096,
	}
	SpeedLoad = LoadKind{
		Name: "speed", Column: "speed", Key: "speeds",
		MaxColumn: "max_speed", FailColumn: "first_fail_speed",
		Axis: "Times this traffic", Trend: "as the trace is sped up",
		Capacity: "Max speed", Headline: "Max speed",
		Unit: "times this traffic", Sign: "×", One: "speed %s", Many: "speed %s",
		Open: true, UsesCache: true,
		Ceiling: 4096,
	}
)

// LoadKindOf takes a protocol's arrivals. Other tools have more kinds of open loop than ours.
func LoadKindOf(arrivals string) LoadKind {
	switch arrivals {
	case "", Closed:
		return UsersLoad
	case Paused:
		return PeopleLoad
	case Timed:
		return SpeedLoad
	}
	return RateLoad
}

// LoadKind is what the protocol's loads count.
func (p Protocol) LoadKind() LoadKind { return LoadKindOf(p.Arrivals) }

// ArrivesAtRandom reports whether requests bunch by chance, as a service's do.
func (p Protocol) ArrivesAtRandom() bool {
	return p.Arrivals == Poisson || p.Arrivals == Paused || p.Arrivals == Timed
}

// A Load is what tells a profile's levels apart.
type Load struct {
	Kind   LoadKind
	Amount float64
	// Batch is 0 but for embeddings.
	Batch int
}

// Compare orders loads by batch size, and then from the lightest.
func (l Load) Compare(other Load) int {
	return cmp.Or(cmp.Compare(l.Batch, other.Batch), cmp.Compare(l.Amount, other.Amount))
}

// Load is derived from the level's columns. Reading one by its name would copy the whole level to the heap.
func (l Level) Load() Load {
	load := Load{Kind: l.LoadKind(), Batch: OrZero(l.Batch)}
	switch load.Kind.Column {
	case RateLoad.Column:
		load.Amount = OrZero(l.Rate)
	case SpeedLoad.Column:
		load.Amount = OrZero(l.Speed)
	default:
		load.Amount = float64(OrZero(l.Users))
	}
	return load
}

// SetLoad stores a load in the columns of its kind.
func (l *Level) SetLoad(load Load) {
	_ = ColumnNamed[Level](load.Kind.Column).Set(l, load.Amount) // a number always fits a numeric column
	if load.Batch > 0 {
		l.Batch = &load.Batch
	}
}
