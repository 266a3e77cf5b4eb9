package predict

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// A Question is a workload, and the loads at which to predict it.
type Question struct {
	// Level has the profile's name, protocol and window. Its load is not read.
	results.Level
	Loads []float64
	// Search adds the loads that show the capacity within the limits.
	Search bool
	Limits slo.SLO
}

// An Answer has a prediction for each load, lightest first.
type Answer struct {
	Levels []Prediction
	// Capacity is the interval of the highest load within the limits.
	Capacity [2]float64
	// IsSearched is false where that is only of the loads that were listed.
	IsSearched bool
}

// Answer has an error that says why the run cannot speak for the workload, and what to measure.
func (m *Model) Answer(q Question) (Answer, error) {
	a := asking{Question: q, model: m, asked: map[float64]Prediction{}}
	if err := m.whyOutOfReach(a.levelAt(1)); err != nil {
		return Answer{}, err
	}
	shown := slices.Clone(q.Loads)
	answer := Answer{IsSearched: q.Search}
	if q.Search {
		capacity := a.search(likeliest)
		if !capacity.Known {
			return Answer{}, errors.New("its replies are too short to have the figures of the SLO; give another --slo")
		}
		shown = append(shown, a.curveUpTo(capacity)...)
		answer.Capacity = a.widened(capacity, a.search(slowest).Max, a.search(fastest).Max)
	} else {
		answer.Capacity = [2]float64{a.capacityAmong(shown, slowest).Max, a.capacityAmong(shown, fastest).Max}
	}
	slices.Sort(shown)
	for _, load := range slices.Compact(shown) {
		answer.Levels = append(answer.Levels, a.at(load))
	}
	return answer, nil
}

// furthestPrompt is how many times longer than any measured prompt a predicted one may be, where few lengths were
// measured. One length cannot tell the cost of a prompt's tokens from that of a request.
const furthestPrompt = 2.0

func (m *Model) whyOutOfReach(level results.Level) error {
	w, canServe := WorkloadOf(level)
	hasChanges := func(part results.Part) bool { return part.Changes != "" }
	if level.Changes != "" || slices.ContainsFunc(level.Parts(), hasChanges) {
		const why = "the model serves all requests alike, and knows no profile's own model, body or headers; "
		return errors.New(why + measureItself)
	}
	if !canServe {
		const why = "the model knows only generated text, and no embeddings, images, replays or traces; "
		return errors.New(why + measureItself)
	}
	for _, kind := range w.kinds() {
		if err := m.whyTooLong(kind.Workload); err != nil {
			return err
		}
	}
	return nil
}

func (m *Model) whyTooLong(w Workload) error {
	needed := w.meanPrompt() + w.output.mean
	if most := float64(results.OrZero(m.run.MaxLen)); most > 0 && needed > most {
		const tooLong = "its requests have about %s, and the server takes %s; " +
			"shorten them, or raise max_len and measure again"
		return fmt.Errorf(tooLong, figure.Format("tokens", needed), figure.Fixed(most, 0))
	}
	if furthest := m.furthestContext(); furthest > 0 && w.meanContext() > furthest {
		const tooFar = "the run has contexts of only about %s, which say too little of longer ones; %s"
		return fmt.Errorf(tooFar, figure.Format("tokens", furthest/furthestPrompt), calibrate)
	}
	return nil
}

// furthestContext is the longest that a run of one length can speak for. It is 0 for any other run.
func (m *Model) furthestContext() float64 {
	shortest, longest := math.Inf(1), 0.0
	for _, s := range m.samples {
		shortest, longest = min(shortest, s.meanContext()), max(longest, s.meanContext())
	}
	if longest >= furthestPrompt*shortest {
		return 0
	}
	return furthestPrompt * longest
}

// asking remembers the predictions that a question has needed.
type asking struct {
	Question
	model *Model
	asked map[float64]Prediction
}

func (a asking) levelAt(amount float64) results.Level {
	level := a.Level
	level.Repeat = 1
	level.SetLoad(results.Load{Kind: a.LoadKind(), Amount: amount})
	return level
}

func (a asking) at(load float64) Prediction {
	if _, isKnown := a.asked[load]; !isKnown {
		a.asked[load], _ = a.model.Predict(a.levelAt(load)) // whyOutOfReach has passed it
	}
	return a.asked[load]
}

// An outlook picks a prediction's figures, or one end of their intervals.
type outlook func(Prediction) results.Figures

func likeliest(p Prediction) results.Figures { return p.Figures }
func slowest(p Prediction) results.Figures   { return delaysOf(p.High, p.Figures) }
func fastest(p Prediction) results.Figures   { return delaysOf(p.Low, p.Figures) }

func delaysOf(from, into results.Figures) results.Figures {
	into.TTFT, into.ITL, into.TPOT, into.E2E = from.TTFT, from.ITL, from.TPOT, from.E2E
	into.Classes = from.Classes
	return into
}

func (a asking) capacityAmong(loads []float64, view outlook) judge.Capacity {
	var outcomes []judge.Outcome
	for _, load := range loads {
		level := a.at(load).Level
		level.Figures = view(a.at(load))
		judged := judge.NewLevel([]results.Level{level}, a.Limits, judge.Price{})
		outcomes = append(outcomes, judge.Outcome{Load: load, Verdict: judged.Verdict})
	}
	return judge.CapacityOf(outcomes)
}

// lightestRate is where a search gives up.
const lightestRate = 0.001

// search doubles the load until it fails, and then halves the gap.
func (a asking) search(view outlook) judge.Capacity {
	kind := a.LoadKind()
	for loads := []float64{a.lightest()}; ; {
		c := a.capacityAmong(loads, view)
		next := a.rounded((c.Max + c.FirstFail) / 2)
		if c.FirstFail == 0 {
			next = min(2*c.Max, kind.Ceiling)
		}
		isTooLight := next < lightestRate || kind.Whole && next < a.lightest()
		if isTooLight || slices.Contains(loads, next) {
			return c
		}
		loads = append(loads, next)
	}
}

// lightest is the first load of a search. In a mix of people, each class has one.
func (a asking) lightest() float64 {
	if a.LoadKind() == results.PeopleLoad {
		return float64(max(1, len(a.Parts())))
	}
	return 1
}

// rounded keeps three digits, which is more than a prediction is good for.
func (a asking) rounded(load float64) float64 {
	load = figure.Digits(load, 3)
	if a.LoadKind().Whole {
		return math.Floor(load)
	}
	return load
}

// curveUpTo lists the capacity, the load that fails, and a few lighter ones.
func (a asking) curveUpTo(c judge.Capacity) []float64 {
	loads := map[float64]bool{c.Max: true, c.FirstFail: true}
	const lighter = 4
	power := math.Exp2(math.Floor(math.Log2(c.Max)))
	for range lighter {
		loads[a.rounded(power)] = true
		power /= 2
	}
	if a.LoadKind().Whole {
		loads[a.lightest()] = true
		maps.DeleteFunc(loads, func(load float64, _ bool) bool { return load < a.lightest() })
	}
	delete(loads, 0)
	return slices.Collect(maps.Keys(loads))
}

// widened allows for the error in throughput too. Where waits rise like a wall, theirs hardly moves the capacity.
func (a asking) widened(c judge.Capacity, low, high float64) [2]float64 {
	at := a.at(cmp.Or(c.Max, c.FirstFail))
	factor := *at.High.RequestS / *at.RequestS
	return [2]float64{min(low, a.rounded(c.Max/factor)), max(high, a.rounded(c.Max*factor))}
}

// AsSent gives a level the start or arrivals of the run's own levels of that kind. Another tool has its own habits.
func (m *Model) AsSent(level results.Level) results.Level {
	i := slices.IndexFunc(m.samples, func(s sample) bool { return s.Load.Kind == level.LoadKind() })
	if i < 0 {
		return level
	}
	switch w := m.best.workloadOf(m.samples[i]); {
	case w.Burst:
		level.Start = results.Burst
	case w.Load.Kind.Open && !w.Poisson:
		level.Arrivals = results.Constant
	}
	return level
}
