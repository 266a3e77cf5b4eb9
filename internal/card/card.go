// Package card derives what a reader sees of a run: verdicts, capacity, cost and
// warnings, and the words and figures that show them. It is pure.
package card

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"infercard/internal/results"
	"infercard/internal/slo"
)

// Terms override the SLO and price that a run stored. A zero field overrides nothing.
type Terms struct {
	SLO       slo.SLO
	Price     *float64
	PriceDate string
	Spot      *bool
	// ProfileSLO, by profile name, wins over SLO.
	ProfileSLO map[string]slo.SLO
}

// A Card is a run, judged.
type Card struct {
	// Run holds the price and SLO that the card was judged by.
	Run      results.Run
	Profiles []Profile
	Scores   []Score
}

// New judges a run on the given terms.
func New(stored results.Stored, terms Terms) Card {
	c := Card{Run: terms.apply(stored.Run)}
	for _, note := range profileNotes(stored) {
		levels := slices.DeleteFunc(slices.Clone(stored.Levels), func(l results.Level) bool { return !note.Covers(l) })
		c.Profiles = append(c.Profiles, newProfile(c.Run, note, terms.limits(stored.Run, note.Name, note.Protocol.Endpoint, note.SLO), levels))
	}
	for _, score := range stored.Scores {
		c.Scores = append(c.Scores, Score{Score: score, IsPartial: score.Partial(), IsIncomplete: score.Incomplete()})
	}
	return c
}

// Levels judges every stored level alone, where a card merges repeats.
func Levels(stored results.Stored, terms Terms) []Level {
	run := terms.apply(stored.Run)
	levels := make([]Level, len(stored.Levels))
	for i, level := range stored.Levels {
		var measuredUnder string
		if at := slices.IndexFunc(run.Profiles, func(n results.ProfileNote) bool { return n.Covers(level) }); at >= 0 {
			measuredUnder = run.Profiles[at].SLO
		}
		levels[i] = newLevel([]results.Level{level}, terms.limits(stored.Run, level.Profile, level.Endpoint, measuredUnder), run.PricePerHour)
	}
	return levels
}

func (t Terms) apply(run results.Run) results.Run {
	if t.Price != nil && (run.PricePerHour == nil || *run.PricePerHour != *t.Price) {
		// The stored date and kind describe the old price.
		run.PricePerHour, run.PriceDate, run.Spot = t.Price, "", nil
	}
	run.PriceDate, run.Spot = cmp.Or(t.PriceDate, run.PriceDate), cmp.Or(t.Spot, run.Spot)
	run.SLO = cmp.Or(t.SLO.String(), run.SLO)
	return run
}

// limits is nil, and so judges nothing, where the stored SLO cannot be read.
func (t Terms) limits(run results.Run, profile, endpoint, measuredUnder string) slo.SLO {
	limits, err := slo.Parse(cmp.Or(t.ProfileSLO[profile].String(), t.SLO.String(), measuredUnder, run.SLO, slo.Default().String()))
	if err != nil {
		return nil
	}
	return limits.For(endpoint)
}

// profileNotes adds notes for the levels of any profile that the run does not list.
func profileNotes(stored results.Stored) []results.ProfileNote {
	notes := slices.Clone(stored.Run.Profiles)
	for _, level := range stored.Levels {
		listed := slices.ContainsFunc(stored.Run.Profiles, func(n results.ProfileNote) bool { return n.Name == level.Profile })
		if !listed && !slices.ContainsFunc(notes, func(n results.ProfileNote) bool { return n.Covers(level) }) {
			notes = append(notes, results.ProfileNote{Name: level.Profile, Protocol: level.Protocol, Window: level.Window, Status: stored.Run.Status})
		}
	}
	return notes
}

// MarshalJSON omits no key: unknown is null, and an empty list is [].
func (c Card) MarshalJSON() ([]byte, error) {
	lists := results.MarshalRow(struct {
		Profiles []Profile `json:"profiles"`
		Scores   []Score   `json:"scores"`
	}{c.Profiles, c.Scores})
	return slices.Concat([]byte(`{"run":`), results.MarshalRow(c.Run), []byte(","), lists[1:]), nil
}

// Title names the model and its precision.
func (c Card) Title() string {
	name := c.Run.Model
	if owner, rest, _ := strings.Cut(name, "/"); owner != "" && rest != "" && !strings.ContainsAny(rest, "/<> ") {
		name = rest
	}
	return Join(" · ", cmp.Or(name, "Unknown model"), strings.ToUpper(c.Run.Precision))
}

// Hardware names the hardware, after its count of GPUs.
func (c Card) Hardware() string {
	name := cmp.Or(c.Run.GPU, c.Run.Hardware, c.Run.GPUName)
	if count := c.Run.GPUCount; count != nil && *count > 0 {
		return fmt.Sprintf("%d× %s", *count, cmp.Or(name, "GPU"))
	}
	return name
}

// Date is the day on which the run began.
func (c Card) Date() string {
	day, _, _ := strings.Cut(c.Run.StartedAt, "T")
	return day
}

// Subtitle names the hardware, the date and any flags.
func (c Card) Subtitle() string {
	return Join(" · ", append([]string{c.Hardware(), c.Date()}, c.Flags()...)...)
}

// Flags are the words that go wherever the run's figures do, such as "simulated".
func (c Card) Flags() (flags []string) {
	if c.Run.Source != results.Measured {
		flags = append(flags, cmp.Or(c.Run.Source, "source unknown"))
	}
	if c.Run.Status != results.Complete {
		flags = append(flags, cmp.Or(c.Run.Status, results.Unfinished))
	}
	return flags
}

// Notices explain the flags.
func (c Card) Notices() (notices []string) {
	switch c.Run.Source {
	case results.Simulated:
		notices = append(notices, "Simulated: these figures come from the simulator, and say nothing about any real model or hardware.")
	case results.Imported:
		notices = append(notices, Join(" Credit: ", "Imported: these figures were measured by "+cmp.Or(c.Run.Tool, "another tool")+", under its rules.", c.Run.Credit))
	}
	switch c.Run.Status {
	case results.Complete:
	case results.Failed:
		notices = append(notices, Join(": ", "This run failed", c.Run.Error))
	default:
		notices = append(notices, "Unfinished: this run stopped early or is still going, and shows what it has measured so far.")
	}
	return notices
}

// Join leaves out empty parts.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
