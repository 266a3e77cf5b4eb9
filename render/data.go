package render

import (
	"errors"

	"infercard/internal/card"
	"infercard/internal/results"
)

// origin keeps a row from passing as measured or finished when it is read without its run.
type origin struct {
	Source    string `json:"source" doc:"The run's source: measured, imported or simulated."`
	RunStatus string `json:"run_status" doc:"The run's status: complete, unfinished or failed."`
}

type levelRow struct {
	card.Level
	Origin origin
}

type scoreRow struct {
	card.Score
	Origin origin
}

// writeData publishes the tables over all runs.
func (s *site) writeData(runs []run) error {
	var runRows []results.Run
	var levels []levelRow
	var scores []scoreRow
	for _, r := range runs {
		from := origin{r.Run.Source, r.Run.Status}
		runRows = append(runRows, r.Run)
		for _, level := range r.levels {
			levels = append(levels, levelRow{level, from})
		}
		for _, score := range r.Scores {
			scores = append(scores, scoreRow{score, from})
		}
	}
	return errors.Join(writeTable(s.out, "runs", runRows), writeTable(s.out, "levels", levels), writeTable(s.out, "scores", scores))
}

func writeTable[Row any](out *output, name string, rows []Row) error {
	data, err := results.Encode(rows)
	if err != nil {
		return err
	}
	return out.write("data/"+name+".parquet", data)
}
