package evals

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"infercard/evals/internal/scorer"
	"infercard/internal/badinput"
	"infercard/internal/dataset"
	"infercard/internal/llm"
)

// shotSeed fixes random shots, so that every model gets the same prompts.
const shotSeed = 1234

// A Question is one row of a task, ready to ask and to grade.
type Question struct {
	ID      string
	Index   int
	Subject string
	// Messages is empty in an exam that was prepared only to grade.
	Messages []llm.Turn
	key      scorer.Key
	graders  []scorer.Grader
}

// An QuestionSet is a task with all of its questions.
type QuestionSet struct {
	Task      *Task
	Questions []Question
	origin    string
}

// Prepare fetches a task's data and builds every question, so that a bad row
// is found before any server starts.
func (t *Task) Prepare(ctx context.Context, source Source) (*QuestionSet, error) {
	exam, err := t.PrepareToGrade(ctx, source)
	if err != nil {
		return nil, err
	}
	examples, err := t.readShots(ctx, source)
	if err != nil {
		return nil, err
	}
	for i, q := range exam.Questions {
		if exam.Questions[i].Messages, err = t.messages(q, examples); err != nil {
			return nil, err
		}
	}
	return exam, nil
}

// PrepareToGrade is Prepare without the prompts.
func (t *Task) PrepareToGrade(ctx context.Context, source Source) (*QuestionSet, error) {
	columns := slices.Concat(columnsIn(t.System, t.Prompt), t.Options.From, []string{t.answerColumn(), t.Dataset.ID, t.Dataset.Subject})
	rows, origin, err := source.read(ctx, t, t.Dataset.Split, slices.DeleteFunc(columns, func(c string) bool { return c == "" }))
	if err != nil {
		return nil, err
	}
	exam := &QuestionSet{Task: t, origin: origin}
	placeOf := map[string]string{}
	for i, row := range rows {
		q, err := t.question(i, row)
		if err != nil {
			return nil, err
		}
		if first, taken := placeOf[q.ID]; taken {
			return nil, badinput.Errorf("%s: has the id %q, as %s has; give each question its own", row.Place, q.ID, first)
		}
		placeOf[q.ID] = row.Place
		exam.Questions = append(exam.Questions, q)
	}
	return exam, nil
}

func (t *Task) question(index int, row dataset.Row) (q Question, err error) {
	q = Question{ID: strconv.Itoa(index), Index: index}
	if t.Dataset.ID != "" {
		if q.ID, err = filled(row, t.Dataset.ID); err != nil {
			return q, err
		}
	}
	if t.Dataset.Subject != "" {
		if q.Subject, err = filled(row, t.Dataset.Subject); err != nil {
			return q, err
		}
	}
	if q.key, err = t.key(index, row); err != nil {
		return q, err
	}
	for _, bind := range t.scorers {
		grader, err := bind(&q.key)
		if err != nil {
			return q, badinput.Errorf("%s: %w", row.Place, err)
		}
		q.graders = append(q.graders, grader)
	}
	return q, nil
}

// filled returns a column that may not be empty.
func filled(row dataset.Row, column string) (string, error) {
	text, err := row.String(column)
	if text = strings.TrimSpace(text); err == nil && text == "" {
		err = badinput.Errorf("%s: %s is empty; fill it in, or remove the row", row.Place, column)
	}
	return text, err
}

func (t *Task) answerColumn() string { return cmp.Or(t.Answer, "answer") }

func (t *Task) key(index int, row dataset.Row) (key scorer.Key, err error) {
	key.Row = row
	if !slices.ContainsFunc(t.Metrics, scorer.Config.NeedsGold) {
		return key, nil
	}
	if key.Gold, err = filled(row, t.answerColumn()); err != nil {
		return key, err
	}
	if t.answerPattern != nil {
		match := t.answerPattern.FindStringSubmatch(key.Gold)
		if match == nil {
			return key, badinput.Errorf("%s: the answer does not match the task's answer_pattern, %s", row.Place, t.AnswerPattern)
		}
		key.Gold = strings.TrimSpace(match[len(match)-1])
	}
	if len(t.Options.From) > 0 {
		key.Options, key.Gold, err = t.Options.read(index, row, t.answerColumn(), key.Gold)
	}
	return key, err
}

// digest is a short name for values, the same on every machine.
func digest(values ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(values) // text, numbers, and lists and maps of them
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

// Sample returns a seeded choice of questions, in order, with each subject in
// proportion. A larger limit holds every question of a smaller one. 0 is all.
func (e *QuestionSet) Sample(limit, seed int) []Question {
	if limit <= 0 || limit >= len(e.Questions) {
		return e.Questions
	}
	shuffled := slices.Clone(e.Questions)
	rand.New(rand.NewPCG(uint64(seed), 0)).Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	sizes, seen := countBySubject(e.Questions), map[string]int{}
	depth := make([]float64, len(shuffled)) // how far through its subject each question comes
	for _, q := range shuffled {
		depth[q.Index] = float64(seen[q.Subject]) / float64(sizes[q.Subject])
		seen[q.Subject]++
	}
	slices.SortStableFunc(shuffled, func(a, b Question) int { return cmp.Compare(depth[a.Index], depth[b.Index]) })
	return slices.SortedFunc(slices.Values(shuffled[:limit]), func(a, b Question) int { return a.Index - b.Index })
}

func countBySubject(questions []Question) map[string]int {
	counts := map[string]int{}
	for _, q := range questions {
		counts[q.Subject]++
	}
	return counts
}
