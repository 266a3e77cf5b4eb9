package evals

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"sync"

	"golang.org/x/sync/errgroup"

	"infercard/evals/internal/scorer"
	"infercard/internal/llm"
	"infercard/internal/results"
)

// giveUpAfter is how many questions in a row may fail before the server is taken to be broken.
const giveUpAfter = 20

// A AnswerStore keeps answers as they come. A results.Store is one.
type AnswerStore interface {
	Answer(task, id string) (results.Answer, bool)
	AddAnswers(...results.Answer) error
}

// A Runner is a candidate taking some of an exam's questions.
type Runner struct {
	Set     *QuestionSet
	Planned []Question
	Model   Model
	Store   AnswerStore
	// Concurrency is how many questions are open at once.
	Concurrency int
	// Scrub makes an error message fit to store.
	Scrub func(string) string
	// Progress hears how many of the planned questions are done.
	Progress func(done int)
}

func (s Runner) asked(q Question) string {
	task := s.Set.Task
	if task.Dataset.Private { // with no reply to regrade, new scoring means asking again
		return digest(q.Messages, task.Stop, s.Model.Sampling, q.key.Gold, task.Metrics, scorer.Version)
	}
	return digest(q.Messages, task.Stop, s.Model.Sampling)
}

// kept returns a question's stored answer, if it was asked as it would be now.
func (s Runner) kept(q Question) (results.Answer, bool) {
	answer, found := s.Store.Answer(s.Set.Task.Name, q.ID)
	return answer, found && answer.Sample.Asked == s.asked(q)
}

// Missing lists the planned questions that have no reply yet.
func (s Runner) Missing() (missing []Question) {
	for _, q := range s.Planned {
		if answer, ok := s.kept(q); !ok || answer.Sample.Outcome == results.RequestFailed {
			missing = append(missing, q)
		}
	}
	return missing
}

// Samples returns the verdicts on the planned questions so far.
func (s Runner) Samples() (samples []results.Sample) {
	for _, q := range s.Planned {
		if answer, ok := s.kept(q); ok {
			samples = append(samples, answer.Sample)
		}
	}
	return samples
}

// Run asks the missing questions, and records each answer as it comes. It returns
// an error if any of them is left without a reply.
func (s Runner) Run(ctx context.Context) error {
	if err := s.regradeKept(); err != nil {
		return err
	}
	missing := s.Missing()
	var mu sync.Mutex
	var lastFailure error
	done, failed, failedInRow := len(s.Planned)-len(missing), 0, 0
	s.Progress(done)

	group, asking := errgroup.WithContext(ctx)
	group.SetLimit(max(1, s.Concurrency))
	for _, q := range missing {
		if asking.Err() != nil {
			break
		}
		group.Go(func() error {
			reply, err := s.Model.ask(asking, q.Messages, s.Set.Task.Stop)
			if err != nil && asking.Err() != nil {
				return asking.Err()
			}
			answer := s.answer(q, reply, err)
			mu.Lock()
			defer mu.Unlock()
			if done, failedInRow = done+1, failedInRow+1; err == nil {
				failedInRow = 0
			} else {
				failed, lastFailure = failed+1, err
			}
			if err := s.Store.AddAnswers(answer); err != nil {
				return err
			}
			if s.Progress(done); failedInRow >= giveUpAfter {
				return fmt.Errorf("gave up after %d questions in a row failed: %w", giveUpAfter, lastFailure)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil || failed == 0 {
		return cmp.Or(ctx.Err(), err)
	}
	return fmt.Errorf("%d of %d questions got no reply, so the score is incomplete: %w", failed, len(s.Planned), lastFailure)
}

// regradeKept keeps verdicts from before a change of scorer or answer key out of the new score.
func (s Runner) regradeKept() error {
	var changed []results.Answer
	for _, q := range s.Planned {
		if old, ok := s.kept(q); ok {
			if answer := s.Set.regrade(q, old, s.Model.Thinking); !reflect.DeepEqual(answer, old) {
				changed = append(changed, answer)
			}
		}
	}
	return s.Store.AddAnswers(changed...)
}

func (s Runner) answer(q Question, reply llm.Reply, failure error) (answer results.Answer) {
	task := s.Set.Task
	if failure != nil {
		answer.Sample = results.Sample{Task: task.Name, ID: q.ID, Index: q.Index, Subject: q.Subject, Outcome: results.RequestFailed}
		if !task.Dataset.Private { // an error can quote the request
			answer.Sample.Error = s.Scrub(failure.Error())
		}
	} else {
		answer.Sample = s.Set.Grade(q, reply, s.Model.Thinking != nil && *s.Model.Thinking, task.Stop)
		if !task.Dataset.Private {
			answer.Reply = &results.Reply{ID: q.ID, Response: reply.Content, Reasoning: reply.Reasoning}
		}
	}
	answer.Sample.Asked = s.asked(q)
	return answer
}
