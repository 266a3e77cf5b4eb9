package scorer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"infercard/evals/internal/ifeval"
	"infercard/internal/dataset"
)

// newIFEval checks the instructions that a row's instruction_id_list and kwargs give.
func newIFEval(c Config) (Scorer, error) {
	return func(key Key) (Grader, error) {
		var ids []string
		var kwargs []map[string]any
		if err := cmp.Or(decodeColumn(key.Row, "instruction_id_list", &ids), decodeColumn(key.Row, "kwargs", &kwargs)); err != nil {
			return nil, err
		}
		checker, err := ifeval.New(ids, kwargs)
		if err != nil {
			return nil, err
		}
		check := checker.Strict
		if c.Loose {
			check = checker.Loose
		}
		return func(reply string) Verdict {
			followed := check(reply)
			if !c.EachInstruction {
				followed = []bool{!slices.Contains(followed, false)}
			}
			return Verdict{Found: strings.TrimSpace(reply) != "", Correct: followed}
		}, nil
	}, nil
}

// decodeColumn also takes JSON in a text cell, which is how CSV holds a list.
func decodeColumn(row dataset.Row, column string, out any) error {
	value, _ := row.Value(column)
	decoder := json.NewDecoder(strings.NewReader(dataset.AsText(value)))
	decoder.UseNumber()
	if decoder.Decode(out) != nil {
		return fmt.Errorf("%s must be a list with an entry for each instruction", column)
	}
	return nil
}
