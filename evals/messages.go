package evals

import (
	"context"
	"math/rand/v2"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/dataset"
	"infercard/internal/llm"
)

// An example is a worked question that can be picked as a shot.
type example struct {
	subject string
	turns   []llm.Turn
}

func (t *Task) readShots(ctx context.Context, source Source) ([]example, error) {
	if t.Shots.Count == 0 {
		return nil, nil
	}
	rows, _, err := source.read(ctx, t, t.Shots.Split, columnsIn(t.Prompt, t.Shots.Reply))
	if err != nil {
		return nil, err
	}
	examples := make([]example, len(rows))
	for i, row := range rows {
		examples[i], err = t.example(i, row)
		if err != nil {
			return nil, err
		}
	}
	return examples, nil
}

func (t *Task) example(index int, row dataset.Row) (example, error) {
	if len(t.Options.From) > 0 {
		key, err := t.key(index, row)
		if err != nil {
			return example{}, err
		}
		row = t.Options.shownIn(key)
	}
	prompt, err := fill(t.Prompt, row)
	if err != nil {
		return example{}, err
	}
	reply, err := fill(t.Shots.Reply, row)
	if err != nil {
		return example{}, err
	}
	reply = strings.TrimSpace(strings.TrimPrefix(reply, t.Shots.TrimPrefix))
	e := example{turns: []llm.Turn{{Role: "user", Content: prompt}, {Role: "assistant", Content: reply}}}
	if t.Shots.Pick == "subject" {
		e.subject, err = filled(row, t.Dataset.Subject)
	}
	return e, err
}

// pickAtRandom draws count different examples, always the same ones for a question.
func pickAtRandom(q Question, examples []example, count int) (picked []example) {
	random := rand.New(rand.NewPCG(shotSeed, uint64(q.Index)))
	taken := map[int]bool{}
	for len(picked) < count {
		i := random.IntN(len(examples))
		if !taken[i] {
			taken[i] = true
			picked = append(picked, examples[i])
		}
	}
	return picked
}

func (t *Task) pickShots(q Question, examples []example) (picked []example) {
	if t.Shots.Pick == "random" && len(examples) >= t.Shots.Count {
		return pickAtRandom(q, examples, t.Shots.Count)
	}
	for _, e := range examples {
		if len(picked) == t.Shots.Count {
			break
		}
		if t.Shots.Pick != "subject" || e.subject == q.Subject {
			picked = append(picked, e)
		}
	}
	return picked
}

func (t *Task) messages(q Question, examples []example) (messages []llm.Turn, err error) {
	row := t.Options.shownIn(q.key)
	system, err := fill(t.System, row)
	if err != nil {
		return nil, err
	}
	prompt, err := fill(t.Prompt, row)
	if err != nil {
		return nil, err
	}
	if system != "" {
		messages = append(messages, llm.Turn{Role: "system", Content: system})
	}
	picked := t.pickShots(q, examples)
	if len(picked) < t.Shots.Count {
		const tooFew = "%s: has %d of its %d shots in %s; add examples, or lower shots.count"
		return nil, badinput.Errorf(tooFew, row.Place, len(picked), t.Shots.Count, t.Shots.File)
	}
	for _, shot := range picked {
		messages = append(messages, shot.turns...)
	}
	return append(messages, llm.Turn{Role: "user", Content: prompt}), nil
}
