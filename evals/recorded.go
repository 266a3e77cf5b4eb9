package evals

import (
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
func (s *QuestionSet) GradeFile(path string) (graded []Recorded, scores []results.Score, err error) {
	byID := s.byID()
	var questions []Question
	var samples []results.Sample
	rows, readErr := dataset.ReadAll(path, []string{"id", "response"}, s.note)
	for _, row := range rows {
		id, err := row.Need("id")
		if err != nil {
			return nil, nil, err
		}
		response, err := row.String("response")
		if err != nil {
			return nil, nil, err
		}
		idText := dataset.AsText(id)
		q, ok := findQuestion(byID, strings.TrimSpace(idText))
		if !ok {
			const unknownID = "%s: %s has no question with the id %.60q; its ids look like %q"
			return nil, nil, badinput.Errorf(unknownID, row.Place, s.Task.Name, idText, s.Questions[0].ID)
		}
		finish, _ := row.Value("finish_reason")
		reply := llm.Reply{Content: response, FinishReason: dataset.AsText(finish)}
		sample := s.Grade(q, reply, false, nil)
		graded = append(graded, Recorded{ID: id, Sample: sample})
		questions = append(questions, q)
		samples = append(samples, sample)
	}
	if readErr != nil { // a mistake in the rows before it is reported first
		return nil, nil, readErr
	}
	spec := s.ScoreSpec(questions, nil)
	// Whoever recorded the replies chose these, so they are unknown.
	spec.Common.Prompt = ""
	spec.Common.Shots = 0
	spec.Common.Sampling = ""
	return graded, summary.Scores(spec, samples), nil
}

// findQuestion also takes 7.0 for 7, as pandas and spreadsheets may write either.
func findQuestion(byID map[string]Question, id string) (Question, bool) {
	for _, spelling := range []string{id, strings.TrimSuffix(id, ".0"), id + ".0"} {
		if q, ok := byID[spelling]; ok {
			return q, true
		}
	}
	return Question{}, false
}

func (s *QuestionSet) byID() map[string]Question {
	byID := make(map[string]Question, len(s.Questions))
	for _, q := range s.Questions {
		byID[q.ID] = q
	}
	return byID
}
