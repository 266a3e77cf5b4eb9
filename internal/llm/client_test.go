package llm_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"infercard/internal/llm"
	"infercard/internal/sim/simtest"
	"infercard/internal/testenv"
)

const (
	role   = `data: {"choices":[{"delta":{"role":"assistant"}}]}`
	token  = `data: {"choices":[{"delta":{"content":"a"}}]}`
	finish = `data: {"choices":[{"finish_reason":"length"}],"usage":{"completion_tokens":2}}` + "\n\ndata: [DONE]"
	drop   = "drop the connection"
)

// script sends an event each second, and then hangs.
func script(events ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		for _, event := range events {
			select {
			case <-time.After(time.Second):
			case <-r.Context().Done():
				return
			}
			if event == drop {
				panic(http.ErrAbortHandler)
			}
			fmt.Fprint(w, event, "\n\n")
			w.(http.Flusher).Flush()
		}
		<-r.Context().Done()
	}
}

func TestTimesAndFailures(t *testing.T) {
	for want, events := range map[string][]string{
		"served: first 2s, last 4s, end 5.1s":     {role, token, ": ping", token, finish},
		"cut-stream: first 1s, last 1s, end 2s":   {token, drop},
		"connection: first 0s, last 0s, end 1s":   {drop},
		"timeout: first 0s, last 0s, end 2.5s":    {},
		"timeout: first 1s, last 2s, end 4.5s":    {token, token, ": ping", ": ping", ": ping"},
		"cancelled: first 1s, last 6s, end 6.25s": {token, token, token, token, token, token, token},
	} {
		synctest.Test(t, func(t *testing.T) {
			stream := llm.Stream{Client: simtest.Serve(t, script(events...)).Client()}
			stream.Client.Silence = 2500 * time.Millisecond
			ctx, cancel := context.WithTimeout(t.Context(), 6250*time.Millisecond)
			defer cancel()
			r := stream.Do(ctx, llm.Dialect{}.Request(llm.Chat, llm.Prompt{}))
			class := "served"
			if r.Failure != nil {
				class = r.Failure.Class
			} else if r.Cancelled {
				class = "cancelled"
			}
			since := func(at time.Time) time.Duration { return max(0, at.Sub(r.Sent)) }
			times := fmt.Sprintf("first %v, last %v, end %v", since(r.First), since(r.Last), since(r.End))
			if got := class + ": " + times; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestCapturedRefusals(t *testing.T) {
	const forbiddenField = `{"detail":[{"type":"extra_forbidden","loc":["body","cache_prompt"]`
	const maxContext = "This model's maximum context length is "
	for _, c := range []struct {
		name    string
		status  int
		tooLong bool
		begins  string
	}{
		{"local/vllm-0.32.0-error-400-prompt-too-long.json", 400, true, maxContext + "1024"},
		{"local/vllm-0.32.0-embeddings-error-400-too-long.json", 400, true, maxContext + "256"},
		{"local/vllm-0.32.0-error-400-max-tokens.json", 400, true, "max_tokens=5000"},
		{"local/vllm-0.32.0-error-400-stream-options.json", 400, false, "Stream options"},
		{"local/vllm-0.32.0-error-404-model.json", 404, false, "The model `nope`"},
		{"llamacpp-context-overflow-400.json", 400, true, "request (2009 tokens)"},
		{"local/llamacpp-b9222-error-400-context.json", 400, true, "request (643 tokens)"},
		{"local/llamacpp-b9222-error-400-embeddings-context.json", 400, true, "input (1500 tokens)"},
		{"local/llamacpp-b9222-error-400-no-messages.json", 400, false, "'messages' is required"},
		{"local/llamacpp-b9222-error-401-key.json", 401, false, "Invalid API Key"},
		{"local/llamacpp-b9222-error-500-embeddings-batch-size.json", 500, true, "input (600 tokens)"},
		{"local/llamacpp-b9222-error-501-embeddings-off.json", 501, false, "This server does not support embeddings"},
		{"local/llamacpp-b9222-error-503-loading.json", 503, false, "Loading model"},
		{"local/ollama-0.24.0-error-404-model.json", 404, false, "model 'nope' not found"},
		{"local/triton-2.51.0-error-first-response.sse", 400, false, "failed on request"},
		{"local/triton-2.51.0-error-unknown-model.json", 400, false, "Request for unknown model"},
		{"local/triton-2.51.0-error-sampling-parameters-object.json", 500, false, "Unable to parse JSON"},
		{"local/triton-openai-2.70.0-error-unknown-model.json", 400, false, "Unknown model: nope"},
		{"local/triton-openai-2.70.0-error-unknown-field.json", 422, false, forbiddenField},
	} {
		body, _ := os.ReadFile(testenv.Shared(t, "data/captures/"+c.name))
		refuse := func(w http.ResponseWriter, _ *http.Request) { http.Error(w, string(body), c.status) }
		stream := llm.Stream{Client: simtest.Serve(t, http.HandlerFunc(refuse)).Client()}
		f := stream.Do(t.Context(), llm.Request{Path: "/"}).Failure
		if f == nil || f.Status != c.status || !strings.HasPrefix(f.Message, c.begins) {
			t.Errorf("%s: got %v", c.name, f)
			continue
		}
		if f.TooLong() != c.tooLong || f.Unauthorized() != (c.status == 401) {
			t.Errorf("%s: too long is %v, and unauthorized %v", c.name, f.TooLong(), f.Unauthorized())
		}
	}
}

func TestTritonRequest(t *testing.T) {
	dialect := llm.Dialect{Model: "a/b", Triton: true, ExactLength: map[string]any{"ignore_eos": true}}
	request := dialect.Request(llm.Chat, llm.Prompt{Text: "Hi", OutputTokens: 4, Images: [][]byte{[]byte("png")}})
	const (
		input    = `"exclude_input_in_output":true,"image":["cG5n"]`
		returns  = `"return_finish_reason":true,"return_num_input_tokens":true,"return_num_output_tokens":true`
		sampling = `"sampling_parameters":"{\"ignore_eos\":true,\"max_tokens\":4,\"temperature\":0,\"top_p\":1}"`
		want     = `{` + input + `,` + returns + `,` + sampling + `,"stream":true,"text_input":"Hi"}`
	)
	if request.Path != "/v2/models/a%2Fb/generate_stream" || string(request.Body) != want {
		t.Errorf("got %s %s", request.Path, request.Body)
	}
}

func TestBaseURL(t *testing.T) {
	for address, want := range map[string]string{
		"localhost:8000":                     "http://localhost:8000",
		"https://h/api/v1/":                  "https://h/api",
		"http://[::1]:1/v1/chat/completions": "http://[::1]:1",
		"":                                   "",
		"ftp://h":                            "",
		"http://user:key@h":                  "",
		"http://h?key=1":                     "",
	} {
		if got, err := llm.BaseURL(address); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", address, got, err)
		}
	}
}
