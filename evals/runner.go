package evals

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"infercard/evals/internal/scorer"
	"infercard/internal/drift"
	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/task"
)

// giveUpAfter is how many questions in a row may fail before the server is taken to be broken.
const giveUpAfter = 20

// An AnswerStore keeps answers as they come. A results.Store is one.
type AnswerStore interface {
	Answer(task, key string) (results.Answer, bool)
	AddAnswers(...results.Answer) error
	DropGradedReplies(task string)
}

// A Runner asks a model the planned questions of a set.
type Runner struct {
	Set     *QuestionSet
	Planned []Question
	Model   Model
	Store   AnswerStore
	// Concurrency is how many questions are open at once.
	Concurrency int
	// Scrub makes an error message fit to store.
	Scrub func(string) string
	// HideKeys does so for a reply. It may be nil.
	HideKeys func(string) string
	// Progress is told how many of the planned questions are done.
	Progress func(done int)
}

// requestDigest names all that decides whether a stored reply to the question can be kept.
func (r Runner) requestDigest(q Question) string {
	return task.Digest(q.content(), r.Set.Task.Stop, r.Model.Sampling.ForAttempt(q.Attempt))
}

// askedDigest does so for an answer with a verdict.
func (r Runner) askedDigest(q Question) string {
	t := r.Set.Task
	if !t.Dataset.Private {
		return r.requestDigest(q)
	}
	// With no reply to regrade, new scoring means asking again.
	sampling := r.Model.Sampling.ForAttempt(q.Attempt)
	return task.Digest(q.content(), t.Stop, sampling, q.key.Gold, t.Metrics, scorer.Version(t))
}

// digestFor is what an answer's Asked holds while it can be kept.
func (r Runner) digestFor(q Question, answer results.Answer) string {
	if awaitsVerdict(answer) {
		return r.requestDigest(q)
	}
	return r.askedDigest(q)
}

// awaitsVerdict reports whether a reply is stored that the task's program has not graded.
func awaitsVerdict(answer results.Answer) bool {
	return answer.Reply != nil && answer.Sample.Outcome == results.RequestFailed && answer.Sample.FinishReason != ""
}

// kept returns a question's stored answer, if it was asked as it would be now.
func (r Runner) kept(q Question) (results.Answer, bool) {
	answer, found := r.Store.Answer(r.Set.Task.Name, q.Key())
	return answer, found && answer.Sample.Asked == r.digestFor(q, answer)
}

// Missing lists the planned questions that have no reply yet.
func (r Runner) Missing() (missing []Question) {
	for _, q := range r.Planned {
		if answer, ok := r.kept(q); !ok || answer.Sample.Outcome == results.RequestFailed {
			missing = append(missing, q)
		}
	}
	return missing
}

// Samples returns the verdicts on the planned questions so far.
func (r Runner) Samples() (samples []results.Sample) {
	for _, q := range r.Planned {
		if answer, ok := r.kept(q); ok {
			samples = append(samples, answer.Sample)
		}
	}
	return samples
}

// Run asks the missing questions, and records each answer as it comes. It returns
// an error if any of them is left without a reply.
func (r Runner) Run(ctx context.Context) error {
	if r.Set.Task.Dataset.Private {
		defer r.Store.DropGradedReplies(r.Set.Task.Name)
	}
	if err := r.regradeKept(); err != nil {
		return err
	}
	if err := r.Model.Answerer.recall(r.Samples()); err != nil {
		return err
	}
	missing := r.Missing()
	counts := tally{done: len(r.Planned) - len(missing)}
	r.Progress(counts.done)

	isAskedAlone := func(q Question) bool { return r.Set.Task.IsDrift() && q.Attempt == drift.Alone }
	alone := slices.IndexFunc(missing, isAskedAlone)
	if alone < 0 {
		alone = len(missing)
	}
	if err := r.askAll(ctx, missing[:alone], r.Concurrency, &counts); err != nil {
		return err
	}
	if err := r.askAll(ctx, missing[alone:], 1, &counts); err != nil {
		return err
	}
	if counts.failed > 0 {
		lacking := "reply"
		if r.Set.Task.RunsProgram() {
			lacking = "verdict"
		}
		const incomplete = "%d of %d questions got no %s, so the score is incomplete: %w"
		return fmt.Errorf(incomplete, counts.failed, len(r.Planned), lacking, counts.lastFailure)
	}
	return nil
}

func (r Runner) askAll(ctx context.Context, questions []Question, concurrency int, counts *tally) error {
	concurrency = max(1, concurrency)
	room := newRoom(concurrency)
	group, asking := errgroup.WithContext(ctx)
	group.SetLimit(concurrency)
	for _, q := range questions {
		if asking.Err() != nil {
			break
		}
		group.Go(func() error {
			reply, err := r.Model.ask(asking, r.Set.Task, q, room)
			if err != nil && asking.Err() != nil {
				return asking.Err()
			}
			if endsTask(err) {
				return r.withheld(err)
			}
			if err == nil {
				if err := r.storeUngraded(counts, q, reply); err != nil {
					return err
				}
			}
			answer, failure := r.answer(q, reply, err)
			return r.record(counts, answer, failure)
		})
	}
	err := group.Wait()
	return cmp.Or(ctx.Err(), err)
}

// A tally counts the questions of one Run.
type tally struct {
	mu          sync.Mutex
	done        int
	failed      int
	failedInRow int
	lastFailure error
}

// record counts and stores an answer. An error from it ends the run.
func (r Runner) record(t *tally, answer results.Answer, failure error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.done++
	if failure == nil {
		t.failedInRow = 0
	} else {
		t.failed++
		t.failedInRow++
		t.lastFailure = failure
	}
	if err := r.Store.AddAnswers(answer); err != nil {
		return err
	}
	r.Progress(t.done)
	if t.failedInRow >= giveUpAfter {
		return fmt.Errorf("gave up after %d questions in a row failed: %w", giveUpAfter, t.lastFailure)
	}
	return nil
}

var errNotGraded = errors.New("the reply is not graded yet")

// storeUngraded keeps a reply before a program grades it, which may hang, so that it is never paid for twice.
func (r Runner) storeUngraded(t *tally, q Question, reply response) error {
	if !r.Set.Task.RunsProgram() {
		return nil
	}
	q.graders = []scorer.Grader{func(scorer.Reply) scorer.Verdict { return scorer.Verdict{Err: errNotGraded} }}
	answer, _ := r.answer(q, reply, nil)
	// One with a key hidden in it is kept only once it is known to grade alike.
	if !reflect.DeepEqual(answer.Reply, storedReply(q, reply.Reply)) {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return r.Store.AddAnswers(answer)
}

// withheld leaves out what a server or a program said of a private question, since that can quote it.
func (r Runner) withheld(err error) error {
	const message = "its message is withheld, as the task is private"
	failure := *llm.FailureOf(err)
	isOurOwn := slices.Contains([]string{llm.OverBudget, llm.Timeout}, failure.Class) || errors.Is(err, errOtherModel)
	switch {
	case err == nil || isOurOwn || !r.Set.Task.Dataset.Private:
		return err
	case failure.Class == "":
		return errors.New("the scorer failed, and " + message + "; to see it, try the scorer with `infercard score`")
	}
	failure.Message = failure.Class + "; " + message + "; --smoke shows that of the first question"
	return &failure
}

// regradeKept grades the stored answers again, since the scorer or the answer key may have changed.
func (r Runner) regradeKept() error {
	var changed []results.Answer
	for _, q := range r.Planned {
		old, ok := r.kept(q)
		// A program may be slow, or cost money, so it gets only the replies that it has not graded.
		isSettled := r.Set.Task.RunsProgram() && old.Sample.GradedBy == r.Set.gradedBy(q)
		if !ok || isSettled {
			continue
		}
		answer := r.Set.regrade(q, old, r.Model.Thinking)
		if awaitsVerdict(answer) { // asking again would only pay for it twice
			return errors.Join(r.withheld(errors.New(answer.Sample.Error)), r.Store.AddAnswers(changed...))
		}
		answer.Sample.Asked = r.digestFor(q, answer)
		if !reflect.DeepEqual(answer, old) {
			changed = append(changed, answer)
		}
	}
	return r.Store.AddAnswers(changed...)
}

// answer also returns why the question is left without a verdict, if it is.
func (r Runner) answer(q Question, reply response, failure error) (answer results.Answer, _ error) {
	t := r.Set.Task
	answer.Sample = r.Set.blankSample(q)
	switch {
	case failure == nil:
		answer.Sample = r.Set.Grade(q, reply.Reply, results.OrZero(r.Model.Thinking), t.Stop)
		if !t.Dataset.Private || answer.Sample.Outcome == results.RequestFailed {
			answer.Reply = storedReply(q, reply.Reply)
		}
		answer = r.withoutKeys(q, reply.Reply, answer)
		r.noteOrigin(&answer.Sample, reply)
		if answer.Sample.Outcome == results.RequestFailed {
			failure = errors.New(answer.Sample.Error)
		}
	case llm.FailureOf(failure).TooLong() && !reply.hasBegun() && !t.IsDrift():
		answer.Sample = r.Set.notRight(answer.Sample, results.TooLong)
		failure = nil
	default:
		answer.Sample.Outcome = results.RequestFailed
	}
	answer.Sample.Error = ""
	if failure != nil && !t.Dataset.Private { // an error can quote the request
		answer.Sample.Error = r.Scrub(failure.Error())
	}
	answer.Sample.Asked = r.digestFor(q, answer)
	return answer, r.withheld(failure)
}

func storedReply(q Question, reply llm.Reply) *results.Reply {
	return &results.Reply{
		ID:        q.ID,
		Attempt:   q.Attempt,
		Response:  reply.Content,
		Reasoning: reply.Reasoning,
		ToolCalls: reply.ToolCalls,
	}
}
