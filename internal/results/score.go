package results

import (
	"cmp"
	"strconv"
	"strings"
)

// Outcomes of a question.
const (
	Right         = "right"
	Wrong         = "wrong"
	NoAnswer      = "no-answer"
	CutOff        = "cut-off"
	RequestFailed = "failed"
	TooLong       = "too-long"
	PromptCut     = "prompt-cut"
	// Recorded is of a reply that has no right answer, and is kept to be compared with another run's.
	Recorded = "recorded"
)

// The scorers whose tasks a card shows in a way of their own.
const (
	NeedleScorer = "needle"
	DriftScorer  = "drift"
)

// NeedleSubject is the format of a needle's subject: its length in units of 1,024 tokens, and its depth in percent.
const NeedleSubject = "%dK at %d%%"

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
	Score     *float64 `json:"score" label:"Score" unit:"share" better:"higher" doc:"The share graded right, from 0 to 1. With several samples it is avg@k. Failed requests are left out."`
	Stderr    *float64 `json:"stderr" label:"± stderr" unit:"share" doc:"sqrt(p(1-p)/(n-1)). With several samples, the deviation of the questions' shares over sqrt(n)."`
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
	Verdicts string `json:"verdicts" doc:"A character for each question of the whole task, in order: 1 right, 0 not right, r recorded, - not graded. It is of the first sample."`

	PlannedSampling string `json:"planned_sampling" doc:"The plan's sampling, where that is not what was sent."`

	Samples     *int     `json:"samples" doc:"Replies to each question, where that is more than one."`
	PassAtK     *float64 `json:"pass_at_k" label:"pass@k" unit:"share" doc:"The share of questions with at least one right sample."`
	RightCounts string   `json:"right_counts" doc:"With several samples, how many were right for each question of the whole task, with commas between. A question that was not graded has none."`

	TooLong         *int     `json:"too_long" doc:"Requests that did not fit the server's context. They count as not right. Null for none."`
	PromptCut       *int     `json:"prompt_cut" doc:"Requests whose prompt the server cut short. They count as not right. Null for none."`
	Called          *int     `json:"called" doc:"Replies that called a tool. Null where no tool was offered."`
	AppliesTo       *int     `json:"applies_to" doc:"Replies that the metric judges, where that is not all of them."`
	InputTokensMean *float64 `json:"input_tokens_mean" label:"Mean prompt" unit:"tokens" doc:"Mean prompt length, by the server's count."`

	CachedTokensMean     *float64 `json:"cached_tokens_mean" unit:"tokens" doc:"Mean prompt tokens that the server had cached. Null for none."`
	CacheWriteTokensMean *float64 `json:"cache_write_tokens_mean" unit:"tokens" doc:"Mean prompt tokens that an API put in its cache. Null for none."`
	TookS                *float64 `json:"took_s" unit:"s" doc:"The time that asking the task took. Null where some answers came from another run, or a killed collect."`
}

// SampleCount is how many replies each question got.
func (s Score) SampleCount() int { return max(1, OrZero(s.Samples)) }

// IsBy reports whether the task's headline metric has this kind of scorer.
func (p TaskProtocol) IsBy(scorer string) bool { return strings.HasPrefix(p.Scorer, scorer+":") }

// Shares gives, for each question of the whole task, the share of its samples that were right, or nil.
func (s Score) Shares() []*float64 {
	counts := strings.Split(s.Verdicts, "")
	if s.SampleCount() > 1 {
		counts = strings.Split(s.RightCounts, ",")
	}
	shares := make([]*float64, len(counts))
	for i, text := range counts {
		right, err := strconv.Atoi(text)
		if err == nil {
			shares[i] = new(float64(right) / float64(s.SampleCount()))
		}
	}
	return shares
}

// SamplingAsPlanned is equal for scores that a plan asked for alike, whatever the server made of it.
func (s Score) SamplingAsPlanned() string { return cmp.Or(s.PlannedSampling, s.Sampling) }

// Incomplete reports whether some planned question has no verdict.
func (s Score) Incomplete() bool { return s.N != nil && s.NPlanned != nil && *s.N < *s.NPlanned }

// Partial reports whether the score covers less than the whole task.
func (s Score) Partial() bool { return s.N != nil && s.NTotal != nil && *s.N < *s.NTotal }

// Sample is a row of samples.parquet: the verdict on one reply.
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
	Outcome      string `json:"outcome" doc:"right, wrong, no-answer, cut-off, too-long, prompt-cut, recorded or failed."`
	FinishReason string `json:"finish_reason" doc:"Why the server ended the reply."`
	Thought      bool   `json:"thought" doc:"The reply held thinking."`
	OnlyThinking bool   `json:"only_thinking" doc:"The reply held thinking and nothing else."`
	OutputTokens *int   `json:"output_tokens" unit:"tokens" doc:"The reply's length, thinking included."`
	Error        string `json:"error" doc:"Why the request failed."`
	// A metric has several verdicts where a question holds several instructions.
	Metrics map[string][]bool `json:"metrics" doc:"Every metric's verdicts, as a JSON object of lists."`

	Attempt          int      `json:"sample" doc:"Which of the question's samples this is, from 0."`
	Why              string   `json:"why" doc:"What was wrong with the reply, where the scorer says."`
	InputTokens      *int     `json:"input_tokens" unit:"tokens" doc:"The prompt's length, by the server's count."`
	CachedTokens     *int     `json:"cached_tokens" unit:"tokens" doc:"Those that the server had cached. Null for none."`
	CacheWriteTokens *int     `json:"cache_write_tokens" unit:"tokens" doc:"Prompt tokens that an API put in its cache, and may bill higher. Null for none."`
	Seconds          *float64 `json:"seconds" unit:"s" doc:"From sending the request to the reply's end."`
	GradedBy         string   `json:"graded_by" doc:"Where a program gave the verdict, a digest of it and of the question's row."`
	Calls            *int     `json:"calls" doc:"Tool calls in the reply. Null where no tool was offered."`
	Tokens           []Token  `json:"tokens" doc:"For drift, the reply's tokens as a JSON list: each has its text, and top, the logprobs of the likeliest. Without logprobs, the one entry is the whole text."`
}

// A Token is one of a greedy reply's, with the log probabilities of the likeliest in its place.
type Token struct {
	Text string             `json:"text"`
	Top  map[string]float64 `json:"top,omitempty"`
}

// A ToolCall is one that a model made. Its arguments are as it wrote them, and so may not be JSON.
type ToolCall struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// AnswerKey tells a task's answers apart. For a question's first sample, it is the question's id.
func AnswerKey(id string, attempt int) string {
	if attempt == 0 {
		return id
	}
	return id + "\x00" + strconv.Itoa(attempt)
}

// Key is the sample's AnswerKey.
func (s Sample) Key() string { return AnswerKey(s.ID, s.Attempt) }

// Reply is a row of replies/TASK.parquet.
type Reply struct {
	RunID     string `json:"run_id" doc:"The run that the row belongs to."`
	ID        string `json:"id" doc:"The question's stable id."`
	Response  string `json:"response" doc:"The reply's content, as it came."`
	Reasoning string `json:"reasoning" doc:"Thinking that came in a field of its own."`

	Attempt   int        `json:"sample" doc:"Which of the question's samples this is, from 0."`
	ToolCalls []ToolCall `json:"tool_calls" doc:"Its tool calls, as a JSON list of name and arguments."`
}

// Key is the reply's AnswerKey.
func (r Reply) Key() string { return AnswerKey(r.ID, r.Attempt) }

// Answer is a graded question, and its reply where that may be kept.
type Answer struct {
	Sample Sample
	Reply  *Reply
}
