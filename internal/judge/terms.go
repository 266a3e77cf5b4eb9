package judge

import (
	"cmp"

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
	// Hidden keeps the run off the site.
	Hidden bool
}

// Hides reports whether the run is kept off the site, by these terms or by its own.
func (t Terms) Hides(run results.Run) bool { return t.Hidden || run.IsUnpublished() }

func (t Terms) apply(run results.Run) results.Run {
	if run.WasEdited("price_per_hour") { // an edit is for this one run, and so outranks a plan
		t.Price, t.PriceDate, t.Spot = nil, "", nil
		run.ExamplePrice = nil
	}
	if t.changePrice(run) {
		run.PricePerHour = t.Price
		// The stored date and kind describe the old price.
		run.PriceDate = ""
		run.Spot = nil
		run.ExamplePrice = nil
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

// limits is nil, and so judges nothing, for a calibration, and where the stored SLO cannot be read.
func (t Terms) limits(run results.Run, profile string, protocol results.Protocol, measuredUnder string) slo.SLO {
	if protocol.IsCalibration() {
		return nil
	}
	if protocol.IsMix() { // one SLO for all profiles would erase what sets the classes apart
		stored, err := slo.Parse(measuredUnder)
		if err != nil {
			stored = nil
		}
		return limitsOfMix(protocol, t.ProfileSLO[profile], stored)
	}
	override := cmp.Or(t.ProfileSLO[profile].Of("").String(), t.SLO.String())
	stored := cmp.Or(measuredUnder, run.SLO)
	limits, err := slo.Parse(cmp.Or(override, stored, slo.Default().String()))
	if err != nil {
		return nil
	}
	return limits.For(protocol.Endpoint)
}
