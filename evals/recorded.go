package evals

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"infercard/evals/internal/tools"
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

// GradeFile grades {id, response, tool_calls} records, each whole, with no stop strings.
// With perQuestion above 1, the records of one id are that question's samples.
func (s *QuestionSet) GradeFile(path string, perQuestion int) (graded []Recorded, scores []results.Score, err error) {
	if s.Task.IsDrift() {
		return nil, nil, badinput.Errorf("%s has no right answers; measure it with collect, then compare", s.Task.Name)
	}
	seen := map[string]int{}
	byID := s.byID()
	var questions []Question
	var samples []results.Sample
	rows, readErr := dataset.ReadAll(path, []string{"id", "response"}, s.note)
	for _, row := range rows {
		id, err := row.Need("id")
		if err != nil {
			return nil, nil, err
		}
		reply, err := replyIn(row)
		if err != nil {
			return nil, nil, err
		}
		idText := dataset.AsText(id)
		q, ok := findQuestion(byID, strings.TrimSpace(idText))
		if !ok {
			const unknownID = "%s: %s has no question with the id %.60q; its ids look like %q"
			return nil, nil, badinput.Errorf(unknownID, row.Place, s.Task.Name, idText, s.Questions[0].ID)
		}
		if perQuestion > 1 {
			q.Attempt = seen[q.ID]
			seen[q.ID]++
		}
		sample := s.Grade(q, reply, false, nil)
		if sample.Outcome == results.RequestFailed {
			return nil, nil, errors.New(sample.Error)
		}
		graded = append(graded, Recorded{ID: id, Sample: sample})
		questions = append(questions, q)
		samples = append(samples, sample)
	}
	if readErr != nil { // a mistake in the rows before it is reported first
		return nil, nil, readErr
	}
	for _, id := range slices.Sorted(maps.Keys(seen)) {
		if seen[id] != perQuestion {
			const uneven = "%s: has %d replies to question %s, where --samples says %d; give each as many"
			return nil, nil, badinput.Errorf(uneven, path, seen[id], id, perQuestion)
		}
	}
	spec := s.ScoreSpec(questions, nil)
	// Whoever recorded the replies chose these, so they are unknown.
	spec.Common.Prompt = ""
	spec.Common.Shots = 0
	spec.Common.Sampling = ""
	return graded, summary.Scores(spec, samples), nil
}

// replyIn needs no response from a row that has tool calls.
func replyIn(row dataset.Row) (reply llm.Reply, err error) {
	finish, _ := row.Value("finish_reason")
	reply.FinishReason = dataset.AsText(finish)
	calls, hasCalls := row.Value("tool_calls")
	reply.Content, err = row.String("response")
	if !hasCalls {
		return reply, err
	}
	reply.ToolCalls, err = tools.ReadCalls(dataset.AsText(calls))
	if err != nil {
		return reply, badinput.Errorf("%s: %w", row.Place, err)
	}
	return reply, nil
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
