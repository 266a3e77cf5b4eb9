// Package diagnose says why a profile's capacity is what it is. It is pure.
package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// An Engine is what is known of a run's engine, apart from the run.
type Engine struct {
	Label  string
	Advice Advice
}

// Advice names the engine's settings that a finding suggests.
type Advice struct {
	Slots, KVCache, Prefill string
	// PrefixCache turns the reuse of prompts on or off, and Offload keeps them in the machine's memory.
	PrefixCache, Offload string
	// OneSlotByDefault marks an engine that serves one request at a time unless told otherwise, and does not say.
	OneSlotByDefault bool
}

// A Diagnosis is of one profile.
type Diagnosis struct {
	Answer   Answer    `json:"answer"`
	Findings []Finding `json:"findings"`
}

// An Answer says why a profile's capacity is what it is. It concerns the lightest load that failed.
type Answer struct {
	// Limit names the limit that broke and by how much, or says that none did.
	Limit string `json:"limit"`
	// Cause is the code of the finding that explains it. That finding comes first in the profile's list.
	Cause string `json:"cause"`
	// Advice is what to try, where no finding says.
	Advice string `json:"advice"`
}

// Cause is the finding that the answer names, or nil.
func (d Diagnosis) Cause() *Finding {
	if d.Answer.Cause == "" {
		return nil
	}
	return &d.Findings[0]
}

// OtherFindings are those that do not explain the capacity.
func (d Diagnosis) OtherFindings() []Finding {
	if d.Answer.Cause == "" {
		return d.Findings
	}
	return d.Findings[1:]
}

// Profile finds the causes that a profile's levels show, and the one that set its capacity.
func Profile(p judge.Profile, run results.Run, advice Advice) Diagnosis {
	var d Diagnosis
	if p.FirstToFail != "" {
		p = p.SeenBy(p.FirstToFail)
	}
	if !p.IsCalibration() { // its loads are not meant to find a limit
		d = explain(p, levelViews(p, run, advice), advice)
	}
	d.Answer.Advice = figure.Join(" ", d.Answer.Advice, coverageAdvice(p))
	return d
}

func explain(p judge.Profile, views []levelView, advice Advice) (d Diagnosis) {
	d.Findings = findings(views, advice)

	quota := quotaFinding(p)
	if quota != nil {
		d.Findings = slices.DeleteFunc(d.Findings, func(f Finding) bool { return f.Code == underDrivenCode })
		d.Findings = append(d.Findings, *quota)
	}
	if quota != nil && p.Best.Capacity.FirstFail == 0 {
		d.Answer.Limit = "The server's capacity was not reached."
		d.lead(*quota)
		return d
	}

	judged := slices.DeleteFunc(views, func(v levelView) bool {
		isOfOtherBatch := results.OrZero(v.Batch) != results.OrZero(p.Batch)
		return isOfOtherBatch || v.Verdict == judge.Unknown
	})
	if len(judged) == 0 {
		return d
	}
	isFirstFail := func(v levelView) bool { return v.Load().Amount == p.Best.Capacity.FirstFail }
	firstFail := slices.IndexFunc(judged, isFirstFail)
	if firstFail < 0 {
		d.explainNoFailure(judged[len(judged)-1], p.Limits)
		return d
	}
	failed := judged[firstFail]
	d.Answer.Limit = fmt.Sprintf("At %s, %s.", failed.Name(), failed.brokenLimits(p.Limits))
	if p.FirstToFail != "" {
		first := "The class " + p.FirstToFail + " gives way first."
		d.Answer.Limit = figure.Join(" ", first, d.Answer.Limit, alsoFailed(failed))
	}
	cause, isKnown := causeOfFailure(failed, advice)
	if isKnown {
		d.lead(cause)
	}
	switch {
	case firstFail == 0 || failed.Failing():
		d.Answer.Advice = nextStep(*failed.Level, p.Limits, p.FirstToFail)
	case !isKnown:
		d.Answer.Advice = figure.Join(" ", "The figures at that load show no one cause.", failed.missingEvidence())
	}
	return d
}

// alsoFailed names a mix's other classes that fail at the same load, by less.
func alsoFailed(level levelView) string {
	var names []string
	for _, class := range level.FailedClasses()[1:] {
		names = append(names, class.Name)
	}
	if names == nil {
		return ""
	}
	return "That load is also too much for " + strings.Join(names, " and ") + "."
}

// missingEvidence asks only for what the run lacks.
func (v levelView) missingEvidence() string {
	var lighter, page string
	if v.lightest.InFlight() >= 1.5 {
		lighter = "from 1 user up"
	}
	if v.RunningMean == nil && v.WaitingMean == nil && v.MetricsCoverage == nil && !v.pageMisleads {
		page = "with the server's metrics page on"
	}
	if lighter == "" && page == "" {
		return ""
	}
	return "To learn more, measure " + figure.Join(", ", lighter, page) + "."
}

// coverageAdvice quotes the heaviest load at which the metrics page was not of the load alone, if there is one.
func coverageAdvice(p judge.Profile) string {
	const (
		part = "At %s the metrics page covered only part of the load, as one replica's does behind a router, " +
			"so no finding rests on it. Name every replica's page with metrics or --metrics; " +
			"until then the card's slots and KV cache are not of them all."
		more = "At %s the metrics page counted %s times this load's tokens, so no finding rests on it. " +
			"The server had other work: measure it while it has none."
	)
	for _, level := range slices.Backward(p.Levels) {
		switch {
		case !level.MetricsMislead():
		case level.MetricsArePart():
			return fmt.Sprintf(part, level.Name())
		default:
			return fmt.Sprintf(more, level.Name(), figure.OneDecimal(*level.MetricsCoverage))
		}
	}
	return ""
}

// quotaFinding quotes the lightest load that met a rate limit, if any did.
func quotaFinding(p judge.Profile) *Finding {
	i := slices.IndexFunc(p.Levels, func(l judge.Level) bool { return slo.RateLimited(l.Figures) })
	if i < 0 {
		return nil
	}
	const text = "At %s a rate limit refused %s. That measures the account's quota, and not the server. " +
		"Raise the quota, or measure loads below it."
	level := p.Levels[i]
	refused := figure.Plural(*level.RateLimited, "request")
	return &Finding{Code: "rate-limited", Text: fmt.Sprintf(text, level.Name(), refused)}
}

func (d *Diagnosis) explainNoFailure(heaviest levelView, limits slo.SLO) {
	d.Answer.Limit = "No measured load broke the SLO."
	if closest := heaviest.closestLimit(limits); closest != "" {
		d.Answer.Limit += fmt.Sprintf(" At %s, %s.", heaviest.Name(), closest)
	}
	hint := slices.IndexFunc(d.Findings, func(f Finding) bool {
		return f.Code == cacheUnusedCode || f.Code == underDrivenCode || f.Code == saturatedCode
	})
	if hint >= 0 {
		d.lead(d.Findings[hint])
		return
	}
	d.Answer.Advice = "Measure heavier loads (--search) to find where it ends."
}

// lead puts a finding first, in place of any that quotes another load for the same cause.
func (d *Diagnosis) lead(cause Finding) {
	others := slices.DeleteFunc(d.Findings, func(f Finding) bool { return f.Code == cause.Code })
	d.Findings = append([]Finding{cause}, others...)
	d.Answer.Cause = cause.Code
}

// causeOfFailure takes the first cause that holds at the level, and could break the limit that it broke.
func causeOfFailure(v levelView, advice Advice) (cause Finding, isKnown bool) {
	for _, c := range slices.Concat(causes, causesNearALimit) {
		mayBreak := func(column string) bool { return c.mayBreak(v, column) }
		if !slices.ContainsFunc(v.Broken, mayBreak) {
			continue
		}
		if evidence := c.evidence(v); evidence != "" {
			return c.finding(evidence, v, advice), true
		}
	}
	found := findSaturation([]levelView{v})
	if len(found) == 0 {
		return Finding{}, false
	}
	return found[0], true
}

// brokenLimits gives each broken limit beside the level's figure.
func (v levelView) brokenLimits(limits slo.SLO) string {
	var parts []string
	for _, limit := range limits {
		if slices.Contains(v.Broken, limit.Column(v.Figures).Name) {
			parts = append(parts, v.beside(limit))
		}
	}
	if v.Failing() {
		failed, requests := slo.FailedOf(v.Figures)
		const tooMany = "%s of %s requests failed, against a limit of 1%%"
		parts = append(parts, fmt.Sprintf(tooMany, figure.Count(failed), figure.Count(requests)))
	}
	if slices.Contains(v.Broken, slo.Behind) {
		parts = append(parts, "the server fell behind the arrivals")
	}
	return strings.Join(parts, ", and ")
}

// closestLimit gives the figure that took the largest share of its limit.
func (v levelView) closestLimit(limits slo.SLO) (text string) {
	most := -1.0
	for _, limit := range limits {
		if used := limit.Used(v.Figures); used != nil && *used > most {
			most = *used
			text = v.beside(limit)
		}
	}
	return text
}

func (v levelView) beside(limit slo.Limit) string {
	name := figure.Name(limit.Column(v.Figures).Name)
	if v.Stopped != "" {
		const stopped = "%s was sure to break its limit of %s, so the level was stopped"
		return fmt.Sprintf(stopped, name, figure.Duration(limit.Millis()))
	}
	measured := figure.Duration(*limit.Value(v.Figures))
	return fmt.Sprintf("%s was %s, against a limit of %s", name, measured, figure.Duration(limit.Millis()))
}
