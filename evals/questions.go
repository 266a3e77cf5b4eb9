// Package evals asks a task's questions and scores the replies.
package evals

import (
	"cmp"
	"context"
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"infercard/evals/internal/generated"
	"infercard/evals/internal/scorer"
	"infercard/internal/badinput"
	"infercard/internal/dataset"
	"infercard/internal/llm"
	"infercard/internal/task"
)

// shotSeed fixes random shots, so that every model gets the same prompts.
const shotSeed = 1234

// A Question is one row of a task, ready to ask and to grade.
type Question struct {
	ID      string
	Index   int
	Subject string
	// Attempt says which of the question's samples this is, from 0.
	Attempt int
	// Messages is empty in a set that was prepared only to grade. A needle's lack their haystack.
	Messages []llm.Turn
	// whole is the messages as a file gives them, with any tool calls and their results.
	whole json.RawMessage
	// tools is the JSON of the request's field, or empty.
	tools   string
	needle  *generated.Needle
	key     scorer.Key
	graders []scorer.Grader
}

// A QuestionSet is a task with all of its questions.
type QuestionSet struct {
	Task      *task.Task
	Questions []Question
	origin    string
	note      dataset.Note
}

// A builder turns a task's rows into questions.
type builder struct {
	*task.Task
	answerPattern *regexp.Regexp
	scorers       []scorer.Scorer
}

func newBuilder(t *task.Task) builder {
	b := builder{Task: t, answerPattern: regexp.MustCompile(t.AnswerPattern)} // the task has checked it
	for _, metric := range t.Metrics {
		b.scorers = append(b.scorers, scorer.New(t, metric))
	}
	return b
}

// Prepare fetches a task's data and builds every question, so that a bad row
// is found before any server starts.
func (s Source) Prepare(ctx context.Context, of *task.Task) (*QuestionSet, error) {
	set, err := s.PrepareToGrade(ctx, of)
	if err != nil {
		return nil, err
	}
	t := newBuilder(of)
	pool, err := t.readShots(ctx, s)
	if err != nil {
		return nil, err
	}
	for i, q := range set.Questions {
		set.Questions[i].Messages, err = t.messages(q, pool)
		if err == nil && t.Messages != "" {
			err = set.Questions[i].addMessagesIn(t.Messages)
		}
		if err != nil {
			return nil, err
		}
	}
	return set, nil
}

// PrepareToGrade is Prepare without the prompts.
func (s Source) PrepareToGrade(ctx context.Context, of *task.Task) (*QuestionSet, error) {
	t := newBuilder(of)
	rows, origin, err := s.questions(ctx, t)
	if err != nil {
		return nil, err
	}
	set := &QuestionSet{Task: of, origin: origin, note: s.Note}
	placeOf := map[string]string{}
	firstSpelling := map[string]string{}
	for i, row := range rows {
		q, err := t.question(i, row)
		if err != nil {
			return nil, err
		}
		if first, taken := placeOf[q.ID]; taken {
			const sameID = "%s: has the id %q, as %s has; give each question its own"
			return nil, badinput.Errorf(sameID, row.Place, q.ID, first)
		}
		placeOf[q.ID] = row.Place
		subject := foldSubject(q.Subject)
		q.Subject = cmp.Or(firstSpelling[subject], q.Subject)
		firstSpelling[subject] = q.Subject
		set.Questions = append(set.Questions, q)
	}
	return set, nil
}

// foldSubject is equal for the ways in which people type one subject: "Tax law", "tax  law."
func foldSubject(subject string) string {
	words := strings.Fields(strings.ToLower(norm.NFKC.String(subject)))
	return strings.TrimSuffix(strings.Join(words, " "), ".")
}

// columns lists the columns that the task reads from its questions.
func (t builder) columns() []string {
	named := []string{t.answerColumn(), t.Dataset.ID, t.Dataset.Subject, t.Messages, t.Tools}
	columns := slices.Concat(task.ColumnsIn(t.System, t.Prompt), t.Options.From, named)
	return slices.DeleteFunc(columns, func(column string) bool { return column == "" })
}

func (t builder) question(index int, row dataset.Row) (q Question, err error) {
	q = Question{ID: strconv.Itoa(index), Index: index}
	if err := t.checkAsksSomething(row); err != nil {
		return q, err
	}
	if t.Dataset.ID != "" {
		q.ID, err = filled(row, t.Dataset.ID)
		if err != nil {
			return q, err
		}
	}
	if t.Dataset.Subject != "" {
		q.Subject, err = filled(row, t.Dataset.Subject)
		if err != nil {
			return q, err
		}
	}
	q.key, err = t.key(index, row)
	if err != nil {
		return q, err
	}
	q.key.ID = q.ID
	q.key.Tools, q.tools, err = t.toolsIn(row)
	if err != nil {
		return q, err
	}
	if needle, isNeedle := row.Fields[needleColumn].(generated.Needle); isNeedle {
		q.needle = &needle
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

// questionColumns hold the question itself, whatever else a prompt shows beside it.
var questionColumns = []string{"question", "prompt", "problem"}

// checkAsksSomething refuses a row that leaves the question out of its prompt.
// One column among several, such as a hint, may be empty.
func (t builder) checkAsksSomething(row dataset.Row) error {
	besideQuestion := append([]string{task.OptionsMarker, t.Dataset.ID, t.Dataset.Subject}, t.Options.From...)
	columns := slices.DeleteFunc(task.ColumnsIn(t.Prompt), func(column string) bool {
		return slices.Contains(besideQuestion, column)
	})
	// A missing column is reported with the prompt, which grading alone does not need.
	isEmpty := func(column string) bool {
		value, found := row.Value(column)
		return found && strings.TrimSpace(dataset.AsText(value)) == ""
	}
	empty := 0
	for _, column := range columns {
		if !isEmpty(column) {
			continue
		}
		empty++
		if empty == len(columns) || slices.Contains(questionColumns, dataset.Fold(column)) {
			return emptyColumn(row, column)
		}
	}
	return nil
}

func emptyColumn(row dataset.Row, column string) error {
	return badinput.Errorf("%s: %s is empty; fill it in, or remove the row", row.Place, column)
}

// filled returns a column that may not be empty.
func filled(row dataset.Row, column string) (string, error) {
	text, err := row.String(column)
	if err != nil {
		return "", err
	}
	text = strings.TrimSpace(text)
	if text == "" {
		return "", emptyColumn(row, column)
	}
	return text, nil
}

func (t builder) answerColumn() string { return cmp.Or(t.Answer, "answer") }

func (t builder) key(index int, row dataset.Row) (key scorer.Key, err error) {
	key.Row = row
	if !slices.ContainsFunc(t.Metrics, task.Metric.NeedsGold) {
		if t.RunsProgram() { // which may want it
			gold, _ := row.Value(t.answerColumn())
			key.Gold = dataset.AsText(gold)
		}
		return key, nil
	}
	key.Gold, err = filled(row, t.answerColumn())
	if err != nil {
		return key, err
	}
	if t.AnswerPattern != "" {
		match := t.answerPattern.FindStringSubmatch(key.Gold)
		if match == nil {
			const noMatch = "%s: the answer does not match the task's answer_pattern, %s"
			return key, badinput.Errorf(noMatch, row.Place, t.AnswerPattern)
		}
		key.Gold = strings.TrimSpace(match[len(match)-1])
	}
	if len(t.Options.From) > 0 {
		key.Options, key.Gold, err = t.Options.Arrange(row, index, t.answerColumn(), key.Gold)
	}
	return key, err
}

// Sample returns a seeded choice of questions, in order, with each subject in
// proportion. A larger limit holds every question of a smaller one. 0 is all.
func (s *QuestionSet) Sample(limit, seed int) []Question {
	if limit <= 0 || limit >= len(s.Questions) {
		return s.Questions
	}
	shuffled := slices.Clone(s.Questions)
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	random.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	sizes := countBySubject(s.Questions)
	seen := map[string]int{}
	depth := make([]float64, len(shuffled)) // how far through its subject each question comes
	for _, q := range shuffled {
		depth[q.Index] = float64(seen[q.Subject]) / float64(sizes[q.Subject])
		seen[q.Subject]++
	}
	slices.SortStableFunc(shuffled, func(a, b Question) int { return cmp.Compare(depth[a.Index], depth[b.Index]) })
	chosen := slices.Clone(shuffled[:limit])
	slices.SortFunc(chosen, func(a, b Question) int { return a.Index - b.Index })
	return chosen
}

func countBySubject(questions []Question) map[string]int {
	counts := map[string]int{}
	for _, q := range questions {
		if q.Attempt == 0 {
			counts[q.Subject]++
		}
	}
	return counts
}
