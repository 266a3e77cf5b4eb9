package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"infercard/internal/badinput"
	"infercard/internal/card"
	"infercard/internal/engine"
	"infercard/internal/plan"
	"infercard/internal/predict"
	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/terminal"
)

const predictExamples = `  infercard predict qwen3-8b-bf16-h100 --profile rag-3000-400
  infercard predict qwen3-8b-bf16-h100 --profile conversation --slo ttft_p99=1s,itl_p50=30ms --price 2.50
  infercard predict qwen3-8b-bf16-h100 --profile 'N(480,240)/(300,150)' --rates 5,10,20 --json`

// predictSettings are those of collect's flags that describe a workload, or the terms that it is judged on.
const predictSettings = "profile users rates arrivals start requests pause search slo price"

type predictFlags struct {
	project
	settings *pflag.FlagSet
	asJSON   bool
}

func (a app) predictCommand() *cobra.Command {
	f := predictFlags{settings: settingFlags()}
	command := &cobra.Command{
		Use:   "predict RUN --profile PROFILE",
		Short: "Predict any workload from a run's levels",
		Long: "Predict any workload from a run's levels, with intervals.\n" +
			"With no --users or --rates, find its capacity.\n" +
			"`collect --profile calibration` measures the levels that it needs. Nothing is stored.",
		Example: predictExamples,
		Args:    cobra.ExactArgs(1),
		RunE:    func(_ *cobra.Command, args []string) error { return a.predict(f, args[0]) },
	}
	f.addFlags(command)
	f.settings.Lookup("profile").Usage = "a `PROFILE` to predict: " + profileForms + " (repeatable)"
	f.settings.Lookup("slo").Usage = "the `LIMITS` on latency (default: the plan's, or else the run's)"
	for name := range strings.FieldsSeq(predictSettings) {
		command.Flags().AddFlag(f.settings.Lookup(name))
	}
	command.Flags().BoolVar(&f.asJSON, "json", false, "print JSON")
	_ = command.MarkFlagRequired("profile") // it was just added
	return command
}

func (a app) predict(f predictFlags, name string) error {
	measured, err := f.runToFit(name)
	if err != nil {
		return err
	}
	pair, err := f.askedPair(measured.Run)
	if err != nil {
		return err
	}
	if f.settings.Changed("price") {
		measured.Run.PricePerHour, measured.Run.PriceDate, measured.Run.Spot = pair.Hardware.Price, "", nil
		measured.Run.ExamplePrice = nil
	}
	model, err := predict.Fit(measured.Judged)
	if err != nil {
		return badinput.Errorf("cannot predict from %s: %w", measured.Run.RunID, err)
	}
	var questions []predict.Question
	for _, profile := range pair.Profiles {
		if profile.Calibrates {
			return badinput.Errorf("--profile: calibration is for collect; name a workload, such as rag-3000-400")
		}
		questions = append(questions, f.question(profile, model))
	}
	c, err := card.Predicted(model, questions, engine.About(measured.Run))
	switch {
	case err != nil:
		return badinput.Errorf("cannot predict %w", err)
	case f.asJSON:
		return a.printJSON(c)
	}
	return terminal.Card(a.stdout, c)
}

// runToFit takes a name that fits several runs, as it does once a prediction is confirmed, for the newest run of
// the same server that has a calibration.
func (f *predictFlags) runToFit(name string) (card.Card, error) {
	named, err := f.readCard(name)
	if err == nil {
		return named, nil
	}
	latest, latestErr := f.readRun(name + "@latest")
	if latestErr != nil {
		return card.Card{}, err
	}
	history, _ := results.History(latest) // without it, the latest run is tried
	for _, other := range history {
		isSameServer := other.Run.Key() == latest.Run.Key() && other.Run.EngineVersion == latest.Run.EngineVersion
		if !isSameServer || other.Run.Retracted != "" {
			continue
		}
		if c, err := f.readCard(other.Dir); err == nil && c.HasCalibration() {
			return c, nil
		}
	}
	return f.cardOf(latest)
}

// askedPair reads the flags as collect would. It needs the plan only for a profile that is the plan's own.
func (f *predictFlags) askedPair(run results.Run) (plan.Pair, error) {
	values := planFlags(f.settings)
	withURL := maps.Clone(values)
	withURL["url"] = anyServer
	fromFlags, err := plan.ForURL(withURL)
	if err == nil && f.config == "" {
		return fromFlags.Pairs[0], nil
	}
	if from, planErr := f.optionalPlan(); planErr == nil && from.Path == "" {
		return plan.Pair{}, err
	}
	from, err := f.readPlan(values)
	if err != nil {
		return plan.Pair{}, err
	}
	if len(from.Pairs) == 0 {
		const noPair = "%s has no pair to take the profile from; add an [attach.NAME] table"
		return plan.Pair{}, badinput.Errorf(noPair, from.Path)
	}
	own := slices.IndexFunc(from.Pairs, func(pair plan.Pair) bool { return pair.Name == run.Pair })
	return from.Pairs[max(0, own)], nil
}

// question takes from the run what the flags and the plan leave open.
func (f *predictFlags) question(profile plan.Profile, model *predict.Model) predict.Question {
	run := model.Run()
	profile = profile.WithDefaultSLO(f.judging.TermsFor(run).ProfileSLO[profile.Name].Of(""))
	if own, err := slo.Parse(run.SLO); err == nil {
		profile = profile.WithDefaultSLO(own)
	}
	note := profile.Note()
	q := predict.Question{Loads: profile.Given(), Search: profile.Search, Limits: profile.Limits()}
	q.Profile, q.Protocol = note.Name, note.Protocol
	q.BurstRequests = note.Window.BurstRequests
	if run.Source == results.Imported && !f.settings.Changed("start") && !f.settings.Changed("arrivals") {
		q.Level = model.AsSent(q.Level)
	}
	return q
}
