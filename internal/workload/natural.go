package workload

import (
	"infercard/internal/badinput"
	"infercard/internal/dataset"
)

// naturalSources give the built-in profile of real text its prompts: the first of a column of each task's dataset.
// How well tokens can be drafted varies by the kind of text, so half ask for writing, and half for arithmetic.
var naturalSources = []struct{ task, column string }{{"ifeval", "prompt"}, {"gsm8k", "question"}}

const promptsOfASource = 500

// LoadNatural is Load for that profile. rowsOf reads a built-in task's dataset.
func (r *Replay) LoadNatural(rowsOf func(task string) ([]dataset.Row, error)) error {
	if r.digest != "" {
		return nil
	}
	r.records = nil
	for _, source := range naturalSources {
		rows, err := rowsOf(source.task)
		if err != nil {
			return err
		}
		if len(rows) == 0 {
			return badinput.Errorf("the dataset of %s has no rows; get a new copy", source.task)
		}
		for _, row := range rows[:min(len(rows), promptsOfASource)] {
			text, err := row.String(source.column)
			if err != nil {
				return err
			}
			r.records = append(r.records, record{text: text, size: len(text)})
		}
	}
	r.digest = r.digestOfAll()
	return nil
}
