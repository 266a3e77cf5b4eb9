package results

import "cmp"

// Outcomes of a question.
const (
	Right         = "right"
	Wrong         = "wrong"
	NoAnswer      = "no-answer"
	CutOff        = "cut-off"
	RequestFailed = "failed"
)

// TaskProtocol is how a task was put. Only scores of equal protocols are comparable.
type TaskProtocol struct {
	Data          string `json:"data" doc:"A digest of the task's question ids and gold answers."`
	Prompt        string `json:"prompt" doc:"A digest of every message that the task sends, shots included."`
	Shots         int    `json:"shots" doc:"Worked examples before each question."`
	Scorer        string `json:"scorer" doc:"The kind of scorer, with a digest of its settings."`
	ScorerVersion int    `json:"scorer_version" doc:"Version of the scoring rules."`
}

// Score is a row of scores.parquet: one metric of one task, overall or for a subject.
type Score struct {
	RunID     string   `json:"run_id" doc:"The run that the row belongs to."`
	Task      string   `json:"task" doc:"The task's name."`
	TaskLabel string   `json:"task_label" label:"Task" doc:"The task's name for readers."`
	Metric    string   `json:"metric" label:"Metric" doc:"The rule that replies were graded by."`
	Subject   string   `json:"subject" label:"Subject" doc:"Null on the row for the whole task."`
	Headline  bool     `json:"headline" doc:"True for the task's main metric."`
	Score     *float64 `json:"score" label:"Score" unit:"share" better:"higher" doc:"The share graded right, from 0 to 1. Failed requests are left out."`
	Stderr    *float64 `json:"stderr" label:"± stderr" unit:"share" doc:"sqrt(p(1-p)/(n-1))."`
	N         *int     `json:"n" doc:"Questions graded."`
	NPlanned  *int     `json:"n_planned" doc:"Questions that were to be asked. Above n, the score is incomplete."`
	NTotal    *int     `json:"n_total" doc:"Questions in the whole task."`

	NoAnswer         *int     `json:"no_answer" doc:"Finished replies in which no answer was found."`
	CutOff           *int     `json:"cut_off" doc:"Replies that reached the token limit."`
	Thought          *int     `json:"thought" doc:"Replies that held thinking, in tags or in a field of its own."`
	OnlyThinking     *int     `json:"only_thinking" doc:"Finished replies that held thinking and nothing else."`
	Failed           *int     `json:"failed" doc:"Questions whose request failed on every try."`
	OutputTokensMean *float64 `json:"output_tokens_mean" label:"Mean reply" unit:"tokens" doc:"Mean reply length, thinking included."`

	TaskProtocol
	ScorerRevision int `json:"scorer_revision" doc:"Rises when a misreading of replies is mended. Scores of different revisions rank together."`

	Dataset  string `json:"dataset" doc:"The dataset's name and revision, or the name of the local file."`
	Sampling string `json:"sampling" doc:"The sampling parameters that were sent, as a JSON object. Where the token limit varied, it is the lowest."`
	Verdicts string `json:"verdicts" doc:"A character for each question of the whole task, in order: 1 right, 0 not right, - not graded."`

	PlannedSampling string `json:"planned_sampling" doc:"The plan's sampling, where that is not what was sent."`
}

// SamplingAsPlanned is equal for scores that a plan asked for alike, whatever the server made of it.
func (s Score) SamplingAsPlanned() string { return cmp.Or(s.PlannedSampling, s.Sampling) }

// Incomplete reports whether some planned question has no verdict.
func (s Score) Incomplete() bool { return s.N != nil && s.NPlanned != nil && *s.N < *s.NPlanned }

// Partial reports whether the score covers less than the whole task.
func (s Score) Partial() bool { return s.N != nil && s.NTotal != nil && *s.N < *s.NTotal }

// Sample is a row of samples.parquet: one question's verdict.
type Sample struct {
	RunID        string `json:"run_id" doc:"The run that the row belongs to."`
	Task         string `json:"task" doc:"The task's name."`
	ID           string `json:"id" doc:"The question's stable id."`
	Index        int    `json:"index" doc:"Its position in the whole task, from 0."`
	Subject      string `json:"subject" doc:"Its subject, where the task has subjects."`
	Asked        string `json:"asked" doc:"A digest of the messages and sampling. A reply is reused only while it matches."`
	Sampling     string `json:"sampling" doc:"The sampling that was sent, as a JSON object, where that is not the plan's."`
	AnsweredBy   string `json:"answered_by" doc:"A digest of the name that the reply gave its model."`
	Extracted    string `json:"extracted" doc:"The answer that the headline metric found in the reply."`
	Correct      *bool  `json:"correct" doc:"The headline metric's verdict. Null where the request failed."`
	Outcome      string `json:"outcome" doc:"right, wrong, no-answer, cut-off or failed."`
	FinishReason string `json:"finish_reason" doc:"Why the server ended the reply."`
	Thought      bool   `json:"thought" doc:"The reply held thinking."`
	OnlyThinking bool   `json:"only_thinking" doc:"The reply held thinking and nothing else."`
	OutputTokens *int   `json:"output_tokens" unit:"tokens" doc:"The reply's length, thinking included."`
	Error        string `json:"error" doc:"Why the request failed."`
	// A metric has several verdicts where a question holds several instructions.
	Metrics map[string][]bool `json:"metrics" doc:"Every metric's verdicts, as a JSON object of lists."`
}

// Reply is a row of replies/TASK.parquet.
type Reply struct {
	RunID     string `json:"run_id" doc:"The run that the row belongs to."`
	ID        string `json:"id" doc:"The question's stable id."`
	Response  string `json:"response" doc:"The reply's content, as it came."`
	Reasoning string `json:"reasoning" doc:"Thinking that came in a field of its own."`
}

// Answer is a graded question, and its reply where that may be kept.
type Answer struct {
	Sample Sample
	Reply  *Reply
}
