// Package card derives what a reader sees of a run: verdicts, capacity, cost and
// warnings, and the words and figures that show them. It is pure.
package card

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"infercard/internal/drift"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// Terms override the SLO and price that a run stored. A zero field overrides nothing.
type Terms struct {
	SLO   slo.SLO
	Price *float64
	// TokenPrice makes the run an API's.
	TokenPrice results.TokenPrice
	PriceDate  string
	Spot       *bool
	// ProfileSLO, by profile name, wins over SLO.
	ProfileSLO map[string]slo.SLO
}

// A Card is a run, judged.
type Card struct {
	// Run holds the price and SLO that the card was judged by.
	Run      results.Run
	Profiles []Profile
	Scores   []Score
	// Greedy holds the replies of the run's drift task.
	Greedy []drift.Prompt
}

// New judges a run on the given terms.
func New(stored results.Stored, terms Terms) Card {
	c := Card{Run: terms.apply(stored.Run)}
	for _, note := range profileNotes(stored) {
		var levels []results.Level
		for i := range stored.Levels {
			if note.Covers(stored.Levels[i]) {
				levels = append(levels, stored.Levels[i])
			}
		}
		limits := terms.limits(stored.Run, note.Name, note.Protocol.Endpoint, note.SLO)
		c.Profiles = append(c.Profiles, newProfile(c.Run, note, limits, levels))
	}
	for _, score := range stored.Scores {
		shown := newScore(score)
		shown.USD = taskCost(c.Run, score)
		c.Scores = append(c.Scores, shown)
		if score.IsBy(results.DriftScorer) {
			c.Greedy = drift.Prompts(score, stored.Greedy)
		}
	}
	return c
}

// Levels judges every stored level alone, where a card merges repeats.
func Levels(stored results.Stored, terms Terms) []Level {
	run := terms.apply(stored.Run)
	levels := make([]Level, len(stored.Levels))
	for i, level := range stored.Levels {
		note, _ := noteCovering(run.Profiles, level)
		limits := terms.limits(stored.Run, level.Profile, level.Endpoint, note.SLO)
		levels[i] = newLevel([]results.Level{level}, limits, run)
	}
	return levels
}

// noteCovering returns the first note that covers the level, or else an empty one.
func noteCovering(notes []results.ProfileNote, level results.Level) (results.ProfileNote, bool) {
	for _, note := range notes {
		if note.Covers(level) {
			return note, true
		}
	}
	return results.ProfileNote{}, false
}

func (t Terms) apply(run results.Run) results.Run {
	if run.WasEdited("price_per_hour") { // an edit is for this one run, and so outranks a plan
		t.Price, t.PriceDate, t.Spot = nil, "", nil
	}
	if t.changePrice(run) {
		run.PricePerHour = t.Price
		// The stored date and kind describe the old price.
		run.PriceDate = ""
		run.Spot = nil
	}
	if t.TokenPrice.IsSet() && t.TokenPrice.Rates() != run.TokenPrice.Rates() {
		run.TokenPrice = t.TokenPrice
		run.PriceDate = ""
	}
	if run.TokenPrice.IsSet() {
		run.PricePerHour = nil
	}
	run.PriceDate = cmp.Or(t.PriceDate, run.PriceDate)
	run.Spot = cmp.Or(t.Spot, run.Spot)
	run.SLO = cmp.Or(t.SLO.String(), run.SLO)
	return run
}

func (t Terms) changePrice(run results.Run) bool {
	if t.Price == nil {
		return false
	}
	return run.PricePerHour == nil || *run.PricePerHour != *t.Price
}

// limits is nil, and so judges nothing, where the stored SLO cannot be read.
func (t Terms) limits(run results.Run, profile, endpoint, measuredUnder string) slo.SLO {
	override := cmp.Or(t.ProfileSLO[profile].String(), t.SLO.String())
	stored := cmp.Or(measuredUnder, run.SLO)
	limits, err := slo.Parse(cmp.Or(override, stored, slo.Default().String()))
	if err != nil {
		return nil
	}
	return limits.For(endpoint)
}

// profileNotes adds notes for the levels of any profile that the run does not list.
func profileNotes(stored results.Stored) []results.ProfileNote {
	listed := map[string]bool{}
	for _, note := range stored.Run.Profiles {
		listed[note.Name] = true
	}
	notes := slices.Clone(stored.Run.Profiles)
	for _, level := range stored.Levels {
		if listed[level.Profile] {
			continue
		}
		if _, covered := noteCovering(notes, level); covered {
			continue
		}
		notes = append(notes, results.ProfileNote{
			Name:     level.Profile,
			Protocol: level.Protocol,
			Window:   level.Window,
			Status:   stored.Run.Status,
		})
	}
	return notes
}

// MarshalJSON omits no key: unknown is null, and an empty list is [].
func (c Card) MarshalJSON() ([]byte, error) {
	type lists struct {
		Profiles []Profile `json:"profiles"`
		Holds    *int      `json:"needle_holds_tokens"`
		Scores   []Score   `json:"scores"`
	}
	run := results.MarshalRow(c.Run)
	rest := results.MarshalRow(lists{Profiles: c.Profiles, Scores: c.Scores, Holds: c.Needles().Holds})
	// The run goes in as the first key of that object.
	rest = bytes.TrimPrefix(rest, []byte("{"))
	return slices.Concat([]byte(`{"run":`), run, []byte(","), rest), nil
}

// Title names the model and its precision.
func (c Card) Title() string {
	return Join(" · ", c.ModelName(), c.Precision())
}

// ModelName is the model's name without its owner.
func (c Card) ModelName() string { return cmp.Or(withoutOwner(c.Run.Model), "Unknown model") }

// Precision is as readers write it.
func (c Card) Precision() string { return strings.ToUpper(c.Run.Precision) }

// withoutOwner shortens "owner/name" to the name. It leaves a path, or any other text, as it is.
func withoutOwner(model string) string {
	owner, name, _ := strings.Cut(model, "/")
	if owner == "" || name == "" || strings.ContainsAny(name, "/<> ") {
		return model
	}
	return name
}

// HardwareKind names the hardware without its count of GPUs.
func (c Card) HardwareKind() string {
	name := cmp.Or(c.Run.GPU, c.Run.Hardware, c.Run.GPUName)
	gpus := results.OrZero(c.Run.GPUCount)
	if gpus == 0 {
		return name
	}
	for _, times := range []string{"×", "x"} { // a name such as 8xH100 holds the count already
		name = strings.TrimPrefix(name, strconv.Itoa(gpus)+times)
	}
	return cmp.Or(strings.TrimLeft(name, " -_"), "GPU")
}

// Hardware names the hardware, after its count of GPUs.
func (c Card) Hardware() string {
	if gpus := results.OrZero(c.Run.GPUCount); gpus > 0 {
		return fmt.Sprintf("%d× %s", gpus, c.HardwareKind())
	}
	return c.HardwareKind()
}

// Date is the day on which the run began.
func (c Card) Date() string {
	day, _, _ := strings.Cut(c.Run.StartedAt, "T")
	return day
}

// Subtitle names the hardware, the labels, the date and any flags.
func (c Card) Subtitle() string {
	parts := []string{c.Hardware(), c.Labels(), c.Date()}
	parts = append(parts, c.Flags()...)
	return Join(" · ", parts...)
}

// Flags are the words that go wherever the run's figures do, such as "simulated".
func (c Card) Flags() (flags []string) {
	if c.Run.Source != results.Measured {
		flags = append(flags, cmp.Or(c.Run.Source, "source unknown"))
	}
	if c.Run.TokenPrice.IsSet() {
		flags = append(flags, "API")
	}
	if c.Run.Status != results.Complete {
		flags = append(flags, cmp.Or(c.Run.Status, results.Unfinished))
	}
	if c.Run.Retracted != "" {
		flags = append(flags, "retracted")
	}
	return flags
}

const simulatedNotice = "Simulated: these figures come from the simulator, " +
	"and say nothing about any real model or hardware."

const unfinishedNotice = "Unfinished: this run stopped early or is still going, and shows what it has measured so far."

// Notices explain the flags, and give the publisher's note.
func (c Card) Notices() (notices []string) {
	if c.Run.Retracted != "" {
		notices = append(notices, "Retracted: "+c.Run.Retracted)
	}
	if c.Run.Note != "" {
		notices = append(notices, "Note: "+c.Run.Note)
	}
	switch c.Run.Source {
	case results.Simulated:
		notices = append(notices, simulatedNotice)
	case results.Imported:
		tool := cmp.Or(c.Run.Tool, "another tool")
		notice := "Imported: these figures were measured by " + tool + ", under its rules."
		notices = append(notices, Join(" Credit: ", notice, c.Run.Credit))
	}
	switch c.Run.Status {
	case results.Complete: // needs no notice
	case results.Failed:
		notices = append(notices, Join(": ", "This run failed", c.Run.Error))
	default:
		notices = append(notices, unfinishedNotice)
	}
	return notices
}

// Join leaves out empty parts.
func Join(separator string, parts ...string) string {
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return strings.Join(parts, separator)
}
