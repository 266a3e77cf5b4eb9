package predict

import (
	"slices"

	"infercard/internal/results"
	"infercard/internal/workload"
)

// A class is one kind of request in a mix.
type class struct {
	Workload
	name  string
	share float64
}

// mixOf gives a workload whose own lengths are the means of its classes'.
// It reports false where a class asks for an adapter or a priority, as the model serves all alike.
func mixOf(l results.Level, w Workload) (_ Workload, ok bool) {
	for _, part := range l.Parts() {
		own := l
		own.Protocol = part.Protocol
		ofClass, canServe := WorkloadOf(own)
		if !canServe || part.Changes != "" {
			return w, false
		}
		w.classes = append(w.classes, class{Workload: ofClass, name: part.Name, share: part.Share})
		w.input.mean += part.Share * ofClass.meanPrompt()
		w.output.mean += part.Share * ofClass.output.mean
		w.pause += part.Share * ofClass.pause
	}
	return w, len(w.classes) > 0
}

// kinds lists the classes of a mix, or else the workload itself.
func (w Workload) kinds() []class {
	if w.classes == nil {
		return []class{{Workload: w, share: 1}}
	}
	return w.classes
}

func (w Workload) shares() (shares []float64) {
	for _, c := range w.kinds() {
		shares = append(shares, c.share)
	}
	return shares
}

// classOfEachUser gives people their classes as collect does.
func (w Workload) classOfEachUser() (classes []int) {
	for c, people := range workload.Apportion(int(w.Load.Amount), w.shares()) {
		classes = append(classes, slices.Repeat([]int{c}, people)...)
	}
	return classes
}

// addClasses gives each class its delays, and its part of the work.
// All get the same gaps between tokens, as they run in the same steps.
func (o *outcome) addClasses(whole *results.Figures, w Workload) {
	var input, output float64
	for c, kind := range w.classes {
		own := outcome{Record: Record{Gaps: o.Gaps}}
		for i, r := range o.ended {
			if r.class == c {
				own.add(r, o.ttft[i], o.e2e[i])
			}
		}
		share := float64(len(own.ended)) / float64(max(1, len(o.ended)))
		own.requestS = share * *whole.RequestS
		own.tokS = own.requestS * kind.output.mean
		ofClass := results.Class{Name: kind.name, Figures: own.served(kind.Workload)}
		if w.Load.Kind == results.PeopleLoad {
			ofClass.People = &workload.Apportion(int(w.Load.Amount), w.shares())[c]
		}
		whole.Classes = append(whole.Classes, ofClass)
		input += share * kind.meanPrompt()
		output += share * kind.output.mean
	}
	whole.InputTokensMean, whole.OutputTokensMean = &input, &output
	whole.InputTokS = new(*whole.RequestS * input)
}
