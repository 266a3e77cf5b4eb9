package scorer

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"infercard/evals/internal/ifeval"
	"infercard/internal/dataset"
)

// instructions remembers its last reading, since four metrics ask about each reply in turn.
type instructions struct {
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
func newIFEval(c Config) (Scorer, error) { //nolint:unparam // every entry of kinds has this signature
	return func(key *Key) (Grader, error) {
		if key.instructions == nil {
			checker, err := checkerFor(key.Row)
			if err != nil {
				return nil, err
			}
			key.instructions = &instructions{checker: checker}
		}
		return func(reply string) Verdict {
			r := key.instructions.read(reply)
			followed := r.strict
			if c.Loose {
				followed = r.loose
			}
			if !c.EachInstruction {
				followed = []bool{!slices.Contains(followed, false)}
			}
			return Verdict{Found: strings.TrimSpace(reply) != "", Correct: followed}
		}, nil
	}, nil
}

func checkerFor(row dataset.Row) (*ifeval.Checker, error) {
	var ids []string
	if err := decodeColumn(row, "instruction_id_list", &ids); err != nil {
		return nil, err
	}
	var kwargs []map[string]any
	if err := decodeColumn(row, "kwargs", &kwargs); err != nil {
		return nil, err
	}
	return ifeval.New(ids, kwargs)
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
