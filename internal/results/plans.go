package results

import "slices"

// HasRun reports whether the run was last continued with the plan of this digest, or finished it before.
func (r Run) HasRun(plan string) bool { return r.PlanDigest == plan || r.HasFinished(plan) }

// HasFinished reports whether the run did all that the plan of this digest asks.
func (r Run) HasFinished(plan string) bool {
	if r.PlanDigest == plan {
		return r.Status == Complete
	}
	return slices.Contains(r.EarlierPlans, plan)
}

// TurnTo records the plan that the run goes on with, and remembers the one before if it was finished.
func (r *Run) TurnTo(plan string) {
	if r.Status == Complete {
		r.EarlierPlans = append(r.EarlierPlans, r.PlanDigest)
	}
	r.EarlierPlans = slices.DeleteFunc(r.EarlierPlans, func(earlier string) bool { return earlier == plan })
	r.PlanDigest = plan
}
