package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"infercard/collect"
	"infercard/evals"
	"infercard/internal/badinput"
	"infercard/internal/card"
	"infercard/internal/engine"
	"infercard/internal/hub"
	"infercard/internal/judge"
	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/internal/task"
)

const defaultResults = "content/results"

// anyServer lets flags be read as a pair's, though no server is asked.
const anyServer = "http://localhost"

// A project is the plan and the results folder that a command's flags name.
type project struct {
	config, results string
	// judging is the plan that cardOf has read.
	judging *plan.Plan
}

func (p *project) addFlags(command *cobra.Command) {
	command.Flags().StringVarP(&p.config, "config", "c", "", "the plan's `FILE` (default "+plan.DefaultPath+")")
	command.Flags().StringVar(&p.results, "results", "", "the `DIR` of runs (default "+defaultResults+")")
}

func (p *project) readPlan(flags plan.Flags) (*plan.Plan, error) {
	return plan.Read(cmp.Or(p.config, plan.DefaultPath), flags)
}

// optionalPlan is empty where no plan is named, and none exists by the default name.
func (p *project) optionalPlan() (*plan.Plan, error) {
	_, err := os.Stat(plan.DefaultPath)
	hasDefaultPlan := err == nil
	if p.config == "" && !hasDefaultPlan {
		return &plan.Plan{}, nil
	}
	return p.readPlan(nil)
}

func (p *project) resultsDir(from *plan.Plan) string {
	return cmp.Or(p.results, from.Results, filepath.FromSlash(defaultResults))
}

// termsOf lets the plan's SLO and prices override those that runs were measured under.
func termsOf(p *plan.Plan) func(results.Run) judge.Terms {
	return func(run results.Run) judge.Terms {
		terms := p.TermsFor(run)
		return judge.Terms{
			SLO:        terms.SLO,
			ProfileSLO: terms.ProfileSLO,
			Price:      terms.Hardware.Price,
			TokenPrice: terms.TokenPrice,
			PriceDate:  terms.Hardware.PriceDate,
			Spot:       terms.Hardware.Spot,
			Hidden:     terms.Hidden,
		}
	}
}

// readRun finds a run by its id or folder. A plan that cannot be read is passed over.
func (p *project) readRun(name string) (results.Stored, error) {
	from, err := p.optionalPlan()
	if err != nil {
		from = &plan.Plan{}
	}
	dir, err := results.FindAs(from.Credit(), p.resultsDir(&plan.Plan{}), name)
	if err != nil && p.results == "" {
		dir, err = results.FindAs(from.Credit(), p.resultsDir(from), name)
	}
	if err != nil {
		return results.Stored{}, err
	}
	return results.Read(dir)
}

func (p *project) readCard(name string) (card.Card, error) {
	stored, err := p.readRun(name)
	if err != nil {
		return card.Card{}, err
	}
	return p.cardOf(stored)
}

// cardOf judges a run as the site does. A plan that cannot be read is an error, as it is for render.
func (p *project) cardOf(stored results.Stored) (card.Card, error) {
	if p.judging == nil {
		from, err := p.optionalPlan()
		if err != nil {
			const remedy = "The plan gives the prices and the SLO. Mend it, or judge runs as measured with -c %s"
			return card.Card{}, fmt.Errorf("%w\n"+remedy, err, os.DevNull)
		}
		p.judging = from
	}
	return cardUnder(p.judging, stored), nil
}

func cardUnder(p *plan.Plan, stored results.Stored) card.Card {
	return card.Of(stored, termsOf(p)(stored.Run), engine.About(stored.Run))
}

// taskFinder finds a stored score's task: the one named, or else the plan's or a built-in one.
// A run may be a stranger's, so its replies reach a program only where the flag names that task.
func (p *project) taskFinder(only string) (task.Finder, error) {
	if only == "" {
		from, err := p.optionalPlan()
		if err != nil {
			return nil, err
		}
		withoutPrograms := func(name string) *task.Task {
			task := from.Task(name)
			if task != nil && task.RunsProgram() {
				return nil
			}
			return task
		}
		return withoutPrograms, nil
	}
	named, err := task.Load(only, ".")
	if err != nil {
		return nil, err
	}
	find := func(name string) *task.Task {
		if name != named.Name {
			return nil
		}
		return named
	}
	return find, nil
}

// datasetsDir is the flag's, or else the plan's.
func (p *project) datasetsDir(flag string) string {
	from, err := p.optionalPlan()
	if flag != "" || err != nil { // whatever else reads the plan reports its mistakes
		return flag
	}
	for _, pair := range from.Pairs {
		flag = cmp.Or(flag, pair.Datasets)
	}
	return flag
}

func (a app) datasetSource(dir string) evals.Source {
	datasets := hub.FromEnv(a.getenv, a.cache())
	datasets.Log = a.progress
	return evals.Source{
		Hub:      datasets,
		Dir:      dir,
		Progress: collect.DownloadProgress(a.progress),
		Note:     a.progress.Line,
	}
}

func needFolder(flag, dir string) error {
	if _, err := os.Stat(dir); err != nil {
		return badinput.Errorf("--%s: no folder %s; check the path", flag, dir)
	}
	return nil
}

func isSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
