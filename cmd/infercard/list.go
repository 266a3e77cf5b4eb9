package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/terminal"
)

// A listedRun is a run as list --json gives it.
type listedRun struct {
	results.Run
	Dir        string           `json:"dir"`
	Capacities []listedCapacity `json:"capacities"`
	Scores     []listedScore    `json:"scores"`
}

type listedCapacity struct {
	Profile string `json:"profile"`
	judge.MaxLoad
}

type listedScore struct {
	Task  string   `json:"task"`
	Score *float64 `json:"score"`
}

//nolint:unparam // json.Marshaler has this signature
func (r listedRun) MarshalJSON() ([]byte, error) { return results.MarshalRow(r), nil }

func (a app) listCommand() *cobra.Command {
	var p project
	var asJSON bool
	command := &cobra.Command{
		Use:     "list",
		Short:   "List the stored runs, newest first",
		Example: "  infercard list\n  infercard list --json",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.list(p, asJSON) },
	}
	p.addFlags(command)
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func (a app) list(p project, asJSON bool) error {
	from, err := p.optionalPlan()
	if err != nil {
		return err
	}
	folder := p.resultsDir(from)
	runs, err := a.readableRuns(folder)
	if err != nil {
		return err
	}
	listed := []listedRun{}
	table := figure.Table{Columns: figure.Headings(results.TypeString, "Run", "Model", "Hardware", "Results")}
	for _, stored := range runs {
		c := cardUnder(from, stored)
		run := listedRun{Run: c.Run, Dir: stored.Dir}
		found := c.Flags()
		if termsOf(from)(stored.Run).Hides(stored.Run) {
			found = append(found, "not published")
		}
		if c.HasCalibration() {
			found = append(found, results.Calibration)
		}
		for _, profile := range c.Rated() {
			run.Capacities = append(run.Capacities, listedCapacity{Profile: profile.Name, MaxLoad: profile.MaxLoad})
			found = append(found, profile.Name+" "+profile.Capacity())
		}
		for _, score := range c.HeadlineScores() {
			run.Scores = append(run.Scores, listedScore{Task: score.Task, Score: score.Score.Score})
			scored := score.Task + " " + figure.Format("share", *score.Score.Score)
			found = append(found, figure.Join(", ", scored, score.DoubtsInBrief()))
		}
		listed = append(listed, run)
		headlines := strings.Join(found, " · ")
		table.Rows = append(table.Rows, figure.RowOf(c.Run.RunID, c.Title(), c.Hardware(), headlines))
	}
	switch {
	case asJSON:
		return a.printJSON(listed)
	case len(runs) == 0:
		a.progress.Line("No runs in %s. Measure one with `infercard collect`.", folder)
		return nil
	}
	return terminal.Table(a.stdout, table)
}

// readableRuns tells of a damaged run, and goes on.
func (a app) readableRuns(folder string) (runs []results.Stored, err error) {
	dirs, err := results.Dirs(folder)
	for _, dir := range dirs {
		stored, err := results.Read(dir)
		if err != nil {
			a.progress.Line("Passing over a run: %v", err)
			continue
		}
		runs = append(runs, stored)
	}
	slices.SortFunc(runs, results.NewestFirst)
	return runs, err
}
