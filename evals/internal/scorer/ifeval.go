package scorer

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"infercard/evals/internal/ifeval"
	"infercard/internal/dataset"
	"infercard/internal/task"
)

// instructions remembers its last reading, since four metrics ask about each reply in turn.
type instructions struct {
	ids     []string
	checker *ifeval.Checker
	last    atomic.Pointer[reading]
}

type reading struct {
	reply         string
	strict, loose []bool
}

func (i *instructions) read(reply string) *reading {
	r := i.last.Load()
	if r == nil || r.reply != reply {
		r = &reading{reply: reply, strict: i.checker.Strict(reply), loose: i.checker.Loose(reply)}
		i.last.Store(r)
	}
	return r
}

// newIFEval checks the instructions that a row's instruction_id_list and kwargs give.
func newIFEval(metric task.Metric) Scorer {
	return func(key *Key) (Grader, error) {
		if key.instructions == nil {
			var err error
			key.instructions, err = instructionsIn(key.Row)
			if err != nil {
				return nil, err
			}
		}
		return func(reply Reply) Verdict {
			r := key.instructions.read(reply.Text)
			followed := r.strict
			if metric.Loose {
				followed = r.loose
			}
			why := key.instructions.broken(followed)
			if !metric.EachInstruction {
				followed = []bool{!slices.Contains(followed, false)}
			}
			return Verdict{Found: strings.TrimSpace(reply.Text) != "", Correct: followed, Why: why}
		}, nil
	}
}

// broken names the instructions that were not followed.
func (i *instructions) broken(followed []bool) string {
	var names []string
	for k, id := range i.ids {
		if !followed[k] {
			names = append(names, id)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "did not follow " + strings.Join(names, ", ")
}

func instructionsIn(row dataset.Row) (*instructions, error) {
	var ids []string
	if err := decodeColumn(row, "instruction_id_list", &ids); err != nil {
		return nil, err
	}
	var kwargs []map[string]any
	if err := decodeColumn(row, "kwargs", &kwargs); err != nil {
		return nil, err
	}
	checker, err := ifeval.New(ids, kwargs)
	return &instructions{ids: ids, checker: checker}, err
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
