package evals

import (
	"cmp"
	"context"
	"math/rand/v2"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/llm"
)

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
		if len(t.Options.From) > 0 {
			key, err := t.key(i, row)
			if err != nil {
				return nil, err
			}
			row = t.Options.shownIn(key)
		}
		asked, err1 := fill(t.Prompt, row)
		reply, err2 := fill(t.Shots.Reply, row)
		var err3 error
		if t.Shots.Pick == "subject" {
			examples[i].subject, err3 = filled(row, t.Dataset.Subject)
		}
		if err := cmp.Or(err1, err2, err3); err != nil {
			return nil, err
		}
		examples[i].turns = []llm.Turn{{Role: "user", Content: asked}, {Role: "assistant", Content: strings.TrimSpace(strings.TrimPrefix(reply, t.Shots.TrimPrefix))}}
	}
	return examples, nil
}

func (t *Task) pickShots(q Question, examples []example) (picked []example) {
	if t.Shots.Pick == "random" && len(examples) >= t.Shots.Count {
		random, taken := rand.New(rand.NewPCG(shotSeed, uint64(q.Index))), map[int]bool{}
		for len(picked) < t.Shots.Count {
			if i := random.IntN(len(examples)); !taken[i] {
				taken[i], picked = true, append(picked, examples[i])
			}
		}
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
	system, err1 := fill(t.System, row)
	asked, err2 := fill(t.Prompt, row)
	if err := cmp.Or(err1, err2); err != nil {
		return nil, err
	}
	if system != "" {
		messages = append(messages, llm.Turn{Role: "system", Content: system})
	}
	picked := t.pickShots(q, examples)
	if len(picked) < t.Shots.Count {
		return nil, badinput.Errorf("%s: has %d of its %d shots in %s; add examples, or lower shots.count", row.Place, len(picked), t.Shots.Count, t.Shots.File)
	}
	for _, shot := range picked {
		messages = append(messages, shot.turns...)
	}
	return append(messages, llm.Turn{Role: "user", Content: asked}), nil
}
