package plan

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/slo"
)

const (
	maxClasses = 32
	// leastShare keeps every class in sight of a window.
	leastShare = 0.001
)

// shapeKeys say what a profile sends, which a mix leaves to its classes.
var shapeKeys = []string{
	"scenario", "input", "output", "shared_prefix", "image", "replay",
	"system", "first_input", "turns", "pause", "trace", "speeds", "window", "batch",
}

// A Class is a profile's part in a mix.
type Class struct {
	Profile
	// Label is its name in the rows of a mix. It is empty for a profile that is measured alone.
	Label string
	// Share is of the requests or, where the classes are conversations, of the people.
	Share float64
}

// Classes lists those of a mix by name. Any other profile is its own only class.
func (p Profile) Classes() []Class {
	if len(p.Mix) == 0 {
		return []Class{{Profile: p, Share: 1}}
	}
	return p.Mix
}

// Shares gives that of each class.
func (p Profile) Shares() (shares []float64) {
	for _, class := range p.Classes() {
		shares = append(shares, class.Share)
	}
	return shares
}

// FewestUsers is the lightest load at which every class takes part.
func (p Profile) FewestUsers() int {
	if p.LoadKind() == results.PeopleLoad {
		return len(p.Classes())
	}
	return 1
}

// mixProtocol describes a mix by its classes.
func (p Profile) mixProtocol() results.Protocol {
	var parts []results.Part
	for _, class := range p.Mix {
		parts = append(parts, results.Part{Name: class.Label, Share: class.Share, Protocol: class.Note().Protocol})
	}
	protocol := results.Protocol{Endpoint: p.Endpoint, PromptSource: results.MixSource, Mix: results.MixOf(parts)}
	if p.LoadKind() == results.PeopleLoad {
		protocol.Pause = p.MeanPause().String()
	}
	return protocol
}

// MeanPause is that of the mean user.
func (p Profile) MeanPause() (mean time.Duration) {
	for _, class := range p.Classes() {
		mean += time.Duration(class.Share * float64(class.Shape.MeanPause()))
	}
	return mean.Round(time.Millisecond)
}

// weights reads a mix's table, and makes shares of it.
func weights(value any) (map[string]float64, error) {
	if _, isTable := value.(table); !isTable {
		return nil, wrong(value, "a weight for each of some profiles, such as { chat = 4, digest = 1 }")
	}
	shares, err := tableOf(positive)(value)
	if err != nil {
		return nil, err
	}
	if len(shares) == 0 || len(shares) > maxClasses {
		return nil, fmt.Errorf("takes 1 to %d profiles, such as { chat = 4, digest = 1 }", maxClasses)
	}
	names := slices.Sorted(maps.Keys(shares))
	var total float64
	for _, name := range names {
		total += shares[name]
	}
	// Rounding makes 4 to 1 and 0.8 to 0.2 one mix. Shares that it gave, as in a card's plan, stay as they are.
	const digits = 1e6
	if math.Abs(total-1) < float64(len(names))/digits {
		total = 1
	}
	for _, name := range names {
		shares[name] = math.Round(digits*shares[name]/total) / digits
		if !results.ClassName.MatchString(name) {
			const remedy = "give it a [profile] table with a name of letters, digits, - and _"
			err = errors.Join(err, fmt.Errorf("%q cannot name a class; %s", name, remedy))
		}
		if !(shares[name] >= leastShare) {
			err = errors.Join(err, fmt.Errorf("%s has under a thousandth of the weight; raise it", name))
		}
	}
	return shares, err
}

// resolveMix takes the settings of a mix, with its own table and the flags applied.
func (s *source) resolveMix(d draft, own entry) (Profile, error) {
	mix := d.profile
	for _, key := range shapeKeys {
		if own.has(key) {
			return mix, fmt.Errorf("profile %q is a mix, and has %s; move that to a class's own table", mix.Name, key)
		}
	}
	mix.SLO = nil
	var mistakes []error
	for _, name := range slices.Sorted(maps.Keys(d.weights)) {
		class, err := s.resolveClass(d, name)
		if err != nil {
			mistakes = append(mistakes, fmt.Errorf("profile %q mixes %s: %w", mix.Name, name, err))
			continue
		}
		mix.Mix = append(mix.Mix, Class{Profile: class, Label: name, Share: d.weights[name]})
		mix.SLO = append(mix.SLO, class.SLO.In(name)...)
	}
	if len(mistakes) > 0 {
		return mix, errors.Join(mistakes...)
	}
	mix.Arrivals = mix.Mix[0].Arrivals
	mix.Changes = Changes{} // each class has them
	mix.Speeds = nil        // a flag's are for the plan's traces
	mix.decideSearch()
	return mix, mix.checkMix()
}

// resolveClass gives a class its own requests and SLO. How they are sent is the mix's to say.
func (s *source) resolveClass(mix draft, name string) (Profile, error) {
	own, isDefined := find(s.profiles, name)
	if own.has("mix") || name == results.Calibration && !isDefined {
		return Profile{}, errors.New("a class cannot be a mix or a calibration; name the profiles themselves")
	}
	if own.has("endpoint") {
		var alone draft
		own.applyTo(&alone)
		if alone.profile.Endpoint != mix.profile.Endpoint {
			return Profile{}, errors.New("all classes use one endpoint; set it in the mix's own table")
		}
	}
	own.layer = own.without("users", "rates", "arrivals", "start", "search")
	mix.weights = nil
	class, err := s.resolveEntry(mix, name, own)
	if class.Trace != nil { // only one of agents will do, as SuitTrace finds
		class.Arrivals = results.Paused
	}
	if err == nil && class.Endpoint == llm.Embeddings {
		err = errors.New("embeddings cannot be mixed; measure them as a profile of their own")
	}
	return class, err
}

func (p Profile) checkMix() error {
	for _, class := range p.Mix {
		if class.Arrivals != p.Arrivals {
			const remedy = "give the single requests turns = 1 and a pause, so that the weights are all of people"
			return fmt.Errorf("profile %q mixes conversations with single requests; %s", p.Name, remedy)
		}
	}
	if len(p.Users) > 0 && slices.Min(p.Users) < p.FewestUsers() {
		const tooFew = "profile %q has %d classes of people; give it at least as many users"
		return fmt.Errorf(tooFew, p.Name, p.FewestUsers())
	}
	return nil
}

func (p Profile) limitsOfMix() (limits slo.SLO) {
	for _, class := range p.Mix {
		limits = append(limits, class.Limits().In(class.Label)...)
	}
	return limits
}
