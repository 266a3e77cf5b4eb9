package evals

import (
	"cmp"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/dataset"
	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/summary"
)

// Recorded is the verdict on one line of a file of replies.
type Recorded struct {
	// ID is as the file wrote it: text, or a number.
	ID     any
	Sample results.Sample
}

// GradeFile grades {id, response} records, each whole, with no stop strings.
func (e *QuestionSet) GradeFile(path string) (graded []Recorded, scores []results.Score, err error) {
	byID := e.byID()
	var questions []Question
	var samples []results.Sample
	rows, err := dataset.ReadAll(path, []string{"id", "response"})
	for _, row := range rows {
		id, err1 := row.Need("id")
		response, err2 := row.String("response")
		if err := cmp.Or(err1, err2); err != nil {
			return nil, nil, err
		}
		q, ok := byID[strings.TrimSpace(dataset.AsText(id))]
		if !ok {
			return nil, nil, badinput.Errorf("%s: %s has no question with the id %.60q; its ids look like %q", row.Place, e.Task.Name, dataset.AsText(id), e.Questions[0].ID)
		}
		finish, _ := row.Value("finish_reason")
		sample := e.Grade(q, llm.Reply{Content: response, FinishReason: dataset.AsText(finish)}, false, nil)
		graded, questions, samples = append(graded, Recorded{id, sample}), append(questions, q), append(samples, sample)
	}
	if err != nil {
		return nil, nil, err
	}
	paper := e.ScoreSpec(questions, nil)
	paper.Common.Prompt, paper.Common.Shots, paper.Common.Sampling = "", 0, "" // whoever recorded the replies chose these
	return graded, summary.Scores(paper, samples), nil
}

func (e *QuestionSet) byID() map[string]Question {
	byID := make(map[string]Question, len(e.Questions))
	for _, q := range e.Questions {
		byID[q.ID] = q
	}
	return byID
}
