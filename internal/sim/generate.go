package sim

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"
)

const (
	maxRequestBytes = 64 << 20
	// naturalLength is where a reply ends unless ignore_eos holds it open.
	naturalLength = 16
)

type request struct {
	Model    string
	Prompt   string
	Messages []struct{ Content content }
	Stream   bool
	// OpenAI has two names for the limit.
	MaxTokens           int    `json:"max_tokens"`
	MaxCompletionTokens int    `json:"max_completion_tokens"`
	CacheSalt           string `json:"cache_salt"`
	IgnoreEOS           bool   `json:"ignore_eos"`
}

// A job is a request that has been accepted.
type job struct {
	input, cached, output int
	// hidden is how many of the first output tokens are not streamed, and silent how many of the last.
	hidden, silent int
	scripted       []string
	finish, fault  string
	prompt, salt   string
}

// withReply is the text that the next turn of a conversation would begin with.
func (j job) withReply() string {
	var text strings.Builder
	text.WriteString(j.prompt + " ")
	for i := range j.output {
		text.WriteString(j.token(i))
	}
	return text.String()
}

func (j job) token(i int) string {
	if j.scripted != nil {
		return j.scripted[i]
	}
	return " word"
}

// decode reads a request into body, or refuses it. model points at the field of body that names the model.
func (s *Server) decode(w http.ResponseWriter, r *http.Request, body any, model *string) bool {
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestBytes)).Decode(body)
	if err != nil {
		refuse(w, http.StatusBadRequest, "bad request body: %v", err)
		return false
	}
	if *model != s.config.Model {
		refuse(w, http.StatusNotFound, "the model %q does not exist", *model)
		return false
	}
	return true
}

func (s *Server) generate(w http.ResponseWriter, r *http.Request) {
	var asked request
	if !s.decode(w, r, &asked, &asked.Model) {
		return
	}
	chat := strings.Contains(r.URL.Path, "chat")
	j := s.accept(asked, chat)
	limit := s.config.contextLength()
	needed := j.input + j.output
	switch {
	case limit > 0 && needed > limit:
		refuse(w, http.StatusBadRequest, "the context holds %d tokens, and the request needs %d", limit, needed)
	case j.fault == FaultHTTP:
		refuse(w, http.StatusInternalServerError, "simulated fault")
	case j.fault == FaultLimit:
		refuse(w, http.StatusTooManyRequests, "simulated rate limit")
	case asked.Stream:
		s.stream(r.Context(), &eventWriter{config: s.config, to: w, chat: chat}, j)
	default:
		s.answerWhole(r.Context(), w, j)
	}
}

// answerWhole sends the reply in one piece, once its last token is due.
func (s *Server) answerWhole(ctx context.Context, w http.ResponseWriter, j job) {
	var text strings.Builder
	finished := s.run(ctx, j, func(i int) bool {
		text.WriteString(j.token(i))
		return true
	})
	if !finished {
		return
	}
	choice := object{
		"index":         0,
		"finish_reason": j.finish,
		"text":          text.String(),
		"message":       object{"role": "assistant", "content": text.String()},
	}
	answer(w, http.StatusOK, object{"model": s.config.Model, "choices": []object{choice}, "usage": j.usage()})
}

// nextFault counts a request, and returns its fault or "".
func (s *Server) nextFault() string {
	number := s.requests.Add(1)
	return s.config.faultFor(int(number))
}

func (s *Server) accept(asked request, chat bool) job {
	j := job{fault: s.nextFault(), output: naturalLength, finish: "stop"}
	prompt := asked.Prompt
	question := asked.Prompt // or the last message
	for _, message := range asked.Messages {
		prompt += " " + message.Content.text
		question = message.Content.text
		j.input += message.Content.imageTokens
	}
	tokens, cached := s.cache.lookUp(prompt, asked.CacheSalt)
	j.input += tokens
	j.cached = cached
	j.prompt = prompt
	j.salt = asked.CacheSalt
	if chat {
		j.input += TemplateTokens
	}
	if s.config.Reply != nil && !asked.IgnoreEOS {
		j.scripted = strings.SplitAfter(s.config.Reply(question), " ")
		j.output = len(j.scripted)
	}
	limit := cmp.Or(asked.MaxCompletionTokens, asked.MaxTokens)
	reachesLimit := asked.IgnoreEOS || limit < j.output
	if limit > 0 && reachesLimit {
		j.output = limit
		j.finish = "length"
	}
	if j.scripted == nil {
		j.output = cmp.Or(s.config.ReplyTokens, j.output)
	}
	j.hidden = int(s.config.HiddenShare * float64(j.output))
	j.silent = int(s.config.SilentShare * float64(j.output))
	return j
}

func (j job) usage() object {
	return object{
		"prompt_tokens":             j.input,
		"completion_tokens":         j.output,
		"total_tokens":              j.input + j.output,
		"prompt_tokens_details":     object{"cached_tokens": j.cached},
		"completion_tokens_details": object{"reasoning_tokens": j.hidden},
	}
}

// run calls emit when each token is due.
func (s *Server) run(ctx context.Context, j job, emit func(token int) bool) (finished bool) {
	if j.fault == FaultStall {
		select {
		case <-time.After(StallTime):
		case <-ctx.Done():
		}
	}
	if !s.passFrontend(ctx) {
		return false
	}
	return s.engine.Write(ctx, Work{Input: j.input, Cached: j.cached, Output: j.output}, func(token int) bool {
		s.outputTokens.Add(1)
		return emit(token)
	})
}

// passFrontend holds a request until its turn. One whose client has gone takes no turn.
func (s *Server) passFrontend(ctx context.Context) bool {
	if s.config.FrontendRate == 0 {
		return true
	}
	select {
	case s.frontend <- struct{}{}:
	case <-ctx.Done():
		return false
	}
	turn := time.Duration(float64(time.Second) / s.config.FrontendRate)
	time.AfterFunc(turn, func() { <-s.frontend })
	return true
}

func (s *Server) stream(ctx context.Context, out *eventWriter, j job) {
	if s.config.EarlyRole {
		out.role()
		out.flushIfFull()
	}
	tokensPerChunk := max(1, s.config.TokensPerChunk)
	shownTokens := j.output - j.hidden - j.silent
	packed := ""
	finished := s.run(ctx, j, func(i int) bool {
		if i == 0 && !s.config.EarlyRole {
			out.role()
		}
		if i == j.output/2 && out.inject(ctx, j.fault) {
			return false
		}
		shown := i + 1 - j.hidden
		if shown < 1 || shown > shownTokens {
			return true
		}
		packed += j.token(i)
		endsChunk := shown%tokensPerChunk == 0 || shown == shownTokens
		if endsChunk && j.fault != FaultEmpty {
			out.text(packed)
			out.flushIfFull()
			packed = ""
		}
		return true
	})
	if finished {
		s.cache.keep(j.withReply(), j.salt)
		out.end(j)
	}
}
