package evals

import (
	"context"
	"math/rand/v2"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/dataset"
	"infercard/internal/llm"
	"infercard/internal/task"
)

// An example is a worked question that can be picked as a shot.
type example struct {
	subject string
	turns   []llm.Turn
}

// A shotPool holds examples by subject, or all of them under "" where shots are not picked by subject.
type shotPool map[string][]example

func (t builder) readShots(ctx context.Context, source Source) (shotPool, error) {
	if t.Shots.Count == 0 {
		return shotPool{}, nil
	}
	rows, _, err := source.read(ctx, t, t.Shots.Split, task.ColumnsIn(t.Prompt, t.Shots.Reply))
	if err != nil {
		return nil, err
	}
	pool := shotPool{}
	for i, row := range rows {
		e, err := t.example(i, row)
		if err != nil {
			return nil, err
		}
		subject := foldSubject(e.subject)
		pool[subject] = append(pool[subject], e)
	}
	return pool, nil
}

func (t builder) example(index int, row dataset.Row) (example, error) {
	if err := t.checkAsksSomething(row); err != nil {
		return example{}, err
	}
	if len(t.Options.From) > 0 {
		key, err := t.key(index, row)
		if err != nil {
			return example{}, err
		}
		row = t.Options.ShownIn(row, key.Options, key.Gold)
	}
	prompt, err := task.Fill(t.Prompt, row)
	if err != nil {
		return example{}, err
	}
	reply, err := task.Fill(t.Shots.Reply, row)
	if err != nil {
		return example{}, err
	}
	reply = strings.TrimSpace(strings.TrimPrefix(reply, t.Shots.TrimPrefix))
	if reply == "" {
		return example{}, badinput.Errorf("%s: the example's reply is empty; fill it in, or remove the row", row.Place)
	}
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

func (t builder) pickShots(q Question, pool shotPool) []example {
	examples := pool[""]
	if t.Shots.Pick == "subject" {
		examples = pool[foldSubject(q.Subject)]
	}
	if len(examples) < t.Shots.Count {
		return examples
	}
	if t.Shots.Pick == "random" {
		return pickAtRandom(q, examples, t.Shots.Count)
	}
	return examples[:t.Shots.Count]
}

func (t builder) messages(q Question, pool shotPool) (messages []llm.Turn, err error) {
	row := t.Options.ShownIn(q.key.Row, q.key.Options, q.key.Gold)
	system, err := task.Fill(t.System, row)
	if err != nil {
		return nil, err
	}
	prompt, err := task.Fill(t.Prompt, row)
	if err != nil {
		return nil, err
	}
	if system != "" {
		messages = append(messages, llm.Turn{Role: "system", Content: system})
	}
	if t.Messages != "" {
		return messages, nil
	}
	picked := t.pickShots(q, pool)
	if len(picked) < t.Shots.Count {
		const tooFew = "%s: has %d of its %d shots in %s; add examples, or lower shots.count"
		return nil, badinput.Errorf(tooFew, row.Place, len(picked), t.Shots.Count, t.Shots.File)
	}
	for _, shot := range picked {
		messages = append(messages, shot.turns...)
	}
	return append(messages, llm.Turn{Role: "user", Content: prompt}), nil
}
