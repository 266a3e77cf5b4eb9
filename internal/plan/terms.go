package plan

import (
	"slices"
	"strings"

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

// TermsFor finds the run's pair. Its price is that pair's only on the pair's hardware, and otherwise that of its own.
func (p *Plan) TermsFor(run results.Run) Terms {
	terms := Terms{SLO: p.slo, Hidden: p.hidesUnlisted(run)}
	i := slices.IndexFunc(p.Pairs, func(pair Pair) bool { return pair.Name == run.Pair })
	if i >= 0 {
		terms = termsOf(p.Pairs[i])
	}
	if i < 0 || !p.Pairs[i].isOnHardwareOf(run) {
		terms.Hardware = p.hardwareNamed(run.Hardware)
		terms.TokenPrice = results.TokenPrice{}
	}
	return terms.pricedFor(run)
}

// hidesUnlisted knows a model by its pairs' names, which begin with its own.
func (p *Plan) hidesUnlisted(run results.Run) bool {
	namesPair := func(model string) bool { return run.Pair == model || strings.HasPrefix(run.Pair, model+"-") }
	return slices.ContainsFunc(p.hiddenModels, namesPair) || slices.Contains(p.hiddenHardware, run.Hardware)
}

// isOnHardwareOf takes hardware with no name for the same only where one person measured both.
func (p Pair) isOnHardwareOf(run results.Run) bool {
	if p.Hardware.Name == "" || run.Hardware == "" {
		return p.Hardware.Name == run.Hardware || p.Credit == run.Credit
	}
	return p.Hardware.Name == run.Hardware || hardwareKey(p.Hardware.Name) == hardwareKey(run.Hardware)
}

// hardwareKey is equal for the spellings of one GPU. Any other name stands for itself.
func hardwareKey(name string) string {
	if gpu, isGPU := results.NameOfGPU(name, ""); isGPU {
		return gpu
	}
	return name
}

// hardwareNamed takes another spelling of a GPU's name only where the plan has just one.
func (p *Plan) hardwareNamed(name string) Hardware {
	if exact, isListed := p.hardware[name]; isListed {
		return exact
	}
	alike := p.hardwareByKey[hardwareKey(name)]
	if len(alike) != 1 {
		return Hardware{}
	}
	hardware := alike[0]
	hardware.GPUs = max(1, hardware.GPUs) // its name is that of one GPU
	return hardware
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
