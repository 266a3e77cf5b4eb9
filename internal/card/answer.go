package card

import (
	"fmt"
	"slices"
	"strings"

	"infercard/internal/engine"
	"infercard/internal/results"
	"infercard/internal/slo"
)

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
func (p Profile) Cause() *Finding {
	if p.Answer.Cause == "" {
		return nil
	}
	return &p.Findings[0]
}

// OtherFindings are those that do not explain the capacity.
func (p Profile) OtherFindings() []Finding {
	if p.Answer.Cause == "" {
		return p.Findings
	}
	return p.Findings[1:]
}

// explain fills in the findings and the answer.
func (p *Profile) explain(run results.Run) {
	var advice engine.Advice
	if e, err := engine.Named(run.Engine); err == nil {
		advice = e.AdviceFor(run.Settings)
	}
	views := p.levelViews(run, advice)
	p.Findings = p.findings(views, advice)

	quota := p.quotaFinding()
	if quota != nil {
		p.Findings = slices.DeleteFunc(p.Findings, func(f Finding) bool { return f.Code == underDrivenCode })
		p.Findings = append(p.Findings, *quota)
	}
	if quota != nil && p.Bracket().FirstFail == 0 {
		p.Answer.Limit = "The server's capacity was not reached."
		p.lead(*quota)
		return
	}

	judged := slices.DeleteFunc(views, func(v levelView) bool {
		isOfOtherBatch := results.OrZero(v.Batch) != results.OrZero(p.Batch)
		return isOfOtherBatch || v.Verdict == slo.Unknown
	})
	if len(judged) == 0 {
		return
	}
	firstFail := slices.IndexFunc(judged, func(v levelView) bool { return v.Verdict == slo.Fail })
	if firstFail < 0 {
		p.explainNoFailure(judged[len(judged)-1])
		return
	}
	failed := judged[firstFail]
	p.Answer.Limit = fmt.Sprintf("At %s, %s.", failed.load(), failed.brokenLimits(p.Limits))
	cause, isKnown := causeOfFailure(failed, advice)
	if isKnown {
		p.lead(cause)
	}
	switch {
	case firstFail == 0 || failed.failing():
		p.Answer.Advice = nextStep(*failed.Level, p.Limits)
	case !isKnown:
		p.Answer.Advice = "The figures at that load show no one cause. " +
			"Measure from 1 user up, with the server's metrics page on, to learn more."
	}
}

// quotaFinding quotes the lightest load that met a rate limit, if any did.
func (p Profile) quotaFinding() *Finding {
	i := slices.IndexFunc(p.Levels, func(l Level) bool { return slo.RateLimited(l.Figures) })
	if i < 0 {
		return nil
	}
	const text = "At %s a rate limit refused %s. That measures the account's quota, and not the server. " +
		"Raise the quota, or measure loads below it."
	level := p.Levels[i]
	return &Finding{Code: "rate-limited", Text: fmt.Sprintf(text, level.load(), plural(*level.RateLimited, "request"))}
}

func (p *Profile) explainNoFailure(heaviest levelView) {
	p.Answer.Limit = "No measured load broke the SLO."
	if closest := heaviest.closestLimit(p.Limits); closest != "" {
		p.Answer.Limit += fmt.Sprintf(" At %s, %s.", heaviest.load(), closest)
	}
	hint := slices.IndexFunc(p.Findings, func(f Finding) bool {
		return f.Code == cacheUnusedCode || f.Code == underDrivenCode || f.Code == saturatedCode
	})
	if hint >= 0 {
		p.lead(p.Findings[hint])
		return
	}
	p.Answer.Advice = "Measure heavier loads (--search) to find where it ends."
}

// lead puts a finding first, in place of any that quotes another load for the same cause.
func (p *Profile) lead(cause Finding) {
	others := slices.DeleteFunc(p.Findings, func(f Finding) bool { return f.Code == cause.Code })
	p.Findings = append([]Finding{cause}, others...)
	p.Answer.Cause = cause.Code
}

// causeOfFailure takes the first cause that holds at the level, and could break the limit that it broke.
func causeOfFailure(v levelView, advice engine.Advice) (cause Finding, isKnown bool) {
	for _, c := range slices.Concat(causes, causesNearALimit) {
		if !slices.ContainsFunc(v.Broken, c.mayBreak) {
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
func (l Level) brokenLimits(limits slo.SLO) string {
	var parts []string
	for _, limit := range limits {
		if results.OrZero(limit.Used(l.Figures)) > 1 {
			parts = append(parts, l.beside(limit))
		}
	}
	if l.failing() {
		failed := results.OrZero(l.Failed) + results.OrZero(l.FailedFromWarmup)
		requests := results.OrZero(l.Requests) + results.OrZero(l.FailedFromWarmup)
		const tooMany = "%s of %s requests failed, against a limit of 1%%"
		parts = append(parts, fmt.Sprintf(tooMany, count(failed), count(requests)))
	}
	if slices.Contains(l.Broken, slo.Behind) {
		parts = append(parts, "the server fell behind the arrivals")
	}
	return strings.Join(parts, ", and ")
}

// closestLimit gives the figure that took the largest share of its limit.
func (l Level) closestLimit(limits slo.SLO) (text string) {
	most := -1.0
	for _, limit := range limits {
		if used := limit.Used(l.Figures); used != nil && *used > most {
			most = *used
			text = l.beside(limit)
		}
	}
	return text
}

func (l Level) beside(limit slo.Limit) string {
	name := FigureName(limit.Column(l.Figures).Name)
	if l.Stopped != "" {
		const stopped = "%s was sure to break its limit of %s, so the level was stopped"
		return fmt.Sprintf(stopped, name, duration(limit.Millis()))
	}
	measured := duration(*limit.Value(l.Figures))
	return fmt.Sprintf("%s was %s, against a limit of %s", name, measured, duration(limit.Millis()))
}

// enoughForPercentiles is the number of requests below which even a median is rough.
const enoughForPercentiles = 20

// Doubts lists the level's warnings, and says so if it had very few requests.
func (l Level) Doubts() []string {
	doubts := slices.Clone(l.Warnings)
	if requests := results.OrZero(l.Requests); requests > 0 && requests < enoughForPercentiles {
		doubts = append(doubts, "only "+plural(requests, "request"))
	}
	return doubts
}
