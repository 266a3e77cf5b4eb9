package plan

import (
	"infercard/internal/results"
	"infercard/internal/slo"
)

// Terms is what the plan now says of a stored run. Zero values leave the run's own.
type Terms struct {
	Hardware   Hardware
	TokenPrice results.TokenPrice
	SLO        slo.SLO
	ProfileSLO map[string]slo.SLO
	Hidden     bool
}

// TermsFor finds the run's pair or, for a run that the plan does not list, its hardware.
func (p *Plan) TermsFor(run results.Run) Terms {
	for _, pair := range p.Pairs {
		if pair.Name == run.Pair {
			return termsOf(pair).pricedFor(run)
		}
	}
	return Terms{Hardware: p.hardware[run.Hardware], SLO: p.slo}.pricedFor(run)
}

// Credit is empty for the plan of a site's owner.
func (p *Plan) Credit() string {
	if len(p.Pairs) == 0 {
		return ""
	}
	return p.Pairs[0].Credit
}

func termsOf(pair Pair) Terms {
	profileSLO := map[string]slo.SLO{}
	for _, profile := range pair.Profiles {
		if profile.SLO != nil {
			profileSLO[profile.Name] = profile.SLO
		}
	}
	return Terms{
		Hardware:   pair.Hardware,
		TokenPrice: pair.TokenPrice,
		SLO:        pair.SLO,
		ProfileSLO: profileSLO,
		Hidden:     !pair.Publish,
	}
}

// pricedFor drops a price that is for another number of GPUs than the run had.
func (t Terms) pricedFor(run results.Run) Terms {
	gpus := t.Hardware.GPUs
	if gpus == 0 && t.Hardware.GPU != "" {
		gpus = 1
	}
	isOtherCount := run.GPUCount != nil && *run.GPUCount != gpus
	mayBeOneReplicas := run.GPUCount == nil && gpus < run.ReplicaCount()
	if gpus > 0 && (isOtherCount || mayBeOneReplicas) {
		t.Hardware = Hardware{}
	}
	return t
}
