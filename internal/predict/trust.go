package predict

import (
	"math"
	"slices"

	"infercard/internal/summary"
)

// A place is where a workload lies among others: the logarithms of its lengths, and of its requests in flight.
type place struct {
	prompt, output, inFlight float64
	// sending is equal where requests are sent in the same way.
	sending [3]bool
}

func placeOf(w Workload, o *outcome) place {
	inFlight := w.Load.Amount
	if !w.Load.Kind.SetsInFlight {
		inFlight = max(1, o.requestS*mean(o.e2e)/1000)
	}
	return place{
		prompt:   math.Log(w.meanPrompt()),
		output:   math.Log(w.output.mean),
		inFlight: math.Log(inFlight),
		sending:  [3]bool{w.Burst, w.Load.Kind.Open && w.Poisson, w.pause > 0},
	}
}

// distanceTo is about 1 for a prompt or a load that is 2.7 times the other. A reply's length matters less.
func (p place) distanceTo(other place) float64 {
	const outputWeight = 0.5
	prompt, output, load := p.prompt-other.prompt, outputWeight*(p.output-other.output), p.inFlight-other.inFlight
	squares := prompt*prompt + output*output + load*load
	if p.sending != other.sending {
		squares++
	}
	return math.Sqrt(squares)
}

const (
	// reach is the distance over which the model's error at a measured level says something of its error nearby.
	reach = 0.6
	// reluctance is the weight of the belief that the model is right, beside a measured level's of at most 1.
	reluctance = 0.15
	// widening is the share by which an interval grows with each unit of distance.
	widening = 0.5
	// usualWeight is the number of profiles that usualHalfWidth counts as.
	usualWeight = 2.0
	// fewProfiles widens the intervals of a run of two profiles, whose constants can stand in for one another.
	fewProfiles = 1.4
)

var (
	// largestCarried bounds the error that a level passes on, so that an odd one misleads little.
	largestCarried = [families]float64{waits: 0.6, paces: 0.15}
	// usualHalfWidth is that of an interval at no distance, for a run whose own errors say little.
	usualHalfWidth = [families]float64{waits: 0.2, paces: 0.07, throughputs: 0.05}
)

// nearby gives the errors that the model should be expected to make at a place, and the distance to the nearest
// level. It passes over one group, or none for -1.
func (m *Model) nearby(at place, errors []float64, leftOut int) (expected [families]float64, distance float64) {
	var weights [families]float64
	distance = math.Inf(1)
	for i, r := range m.rows {
		if m.samples[r.sample].group == leftOut {
			continue
		}
		away := at.distanceTo(m.places[r.sample])
		distance = min(distance, away)
		weight := math.Exp(-away * away / (2 * reach * reach))
		weights[r.family] += weight
		expected[r.family] += weight * min(max(errors[i], -largestCarried[r.family]), largestCarried[r.family])
	}
	for f := range expected {
		expected[f] /= weights[f] + reluctance
	}
	return expected, distance
}

// doubtAt is how many times its least width an interval has. Near saturation, a figure grows faster than the times
// of the engine, and so does its error.
func doubtAt(distance, sensitivity float64) float64 {
	const mostSensitive = 4
	return (1 + widening*distance) * min(max(1, sensitivity), mostSensitive)
}

// checkOnLeftOut predicts each group of levels from the others, and keeps how far that erred.
func (m *Model) checkOnLeftOut() {
	var errors, scaled [families][]float64
	groups := m.groups()
	own := float64(len(groups))
	if len(groups) == 1 { // a lone profile is checked a level at a time
		for i := range m.samples {
			m.samples[i].group = i
		}
		groups = m.groups()
	}
	for _, group := range groups {
		refitted := m.errorsWithout(group)
		for i, r := range m.rows {
			if m.samples[r.sample].group != group {
				continue
			}
			expected, distance := m.nearby(m.places[r.sample], refitted, group)
			expected[throughputs] = expected[paces]
			err := math.Abs(refitted[i] - expected[r.family])
			errors[r.family] = append(errors[r.family], err)
			scaled[r.family] = append(scaled[r.family], err/doubtAt(distance, m.sensitivityOf(i)))
		}
	}
	for f := range families {
		m.halfWidths[f] = usualHalfWidth[f]
		if len(scaled[f]) == 0 {
			continue
		}
		m.medianErrors[f] = math.Expm1(summary.Percentile(errors[f], 50))
		ownHalfWidth := summary.Percentile(scaled[f], 100*Coverage)
		m.halfWidths[f] = (own*ownHalfWidth + usualWeight*usualHalfWidth[f]) / (own + usualWeight)
		m.halfWidths[f] *= 1 + fewProfiles/math.Pow(max(1, own-1), 2)
	}
}

func (m *Model) groups() (groups []int) {
	for _, s := range m.samples {
		groups = append(groups, s.group)
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

// errorsWithout gives every row's error under the fit that leaves out a group, as the slopes foresee it.
func (m *Model) errorsWithout(group int) []float64 {
	turns, _ := m.bestTurns(m.errors, group, 0)
	factors := factorsOf(turns)
	errors := make([]float64, len(m.rows))
	for i := range errors {
		errors[i] = m.moved(m.errors[i], m.slopes[i], turns, factors, make([]float64, len(turns)))
	}
	return errors
}

// sensitivityOf is the share by which a row's figure grows with all of the engine's times.
func (m *Model) sensitivityOf(row int) (total float64) {
	for k := range m.best.times() {
		total += m.slopes[row][k]
	}
	return total
}
