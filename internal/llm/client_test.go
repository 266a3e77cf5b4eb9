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
	finish = `data: {"choices":[{"finish_reason":"length"}]}` + "\n\ndata: [DONE]"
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
			if got := fmt.Sprintf("%s: first %v, last %v, end %v", class, since(r.First), since(r.Last), since(r.End)); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestCapturedRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		status  int
		tooLong bool
	}{
		"vllm-0.32.0-error-400-prompt-too-long": {400, true},
		"vllm-0.32.0-error-400-max-tokens":      {400, true},
		"vllm-0.32.0-error-400-stream-options":  {400, false},
		"vllm-0.32.0-error-404-model":           {404, false},
		"llamacpp-b9222-error-400-context":      {400, true},
		"llamacpp-b9222-error-401-key":          {401, false},
	} {
		body, _ := os.ReadFile(testenv.Shared(t, "data/captures/local/"+name+".json"))
		stream := llm.Stream{Client: simtest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, string(body), c.status)
		})).Client()}
		f := stream.Do(t.Context(), llm.Request{Path: "/"}).Failure
		if f == nil || f.Status != c.status || f.TooLong() != c.tooLong || f.Unauthorized() != (c.status == 401) || strings.HasPrefix(f.Message, "{") {
			t.Errorf("%s: got %v", name, f)
		}
	}
}

func TestBaseURL(t *testing.T) {
	for address, want := range map[string]string{
		"localhost:8000": "http://localhost:8000", "https://h/api/v1/": "https://h/api", "http://[::1]:1/v1/chat/completions": "http://[::1]:1",
		"": "", "ftp://h": "", "http://user:key@h": "", "http://h?key=1": "",
	} {
		if got, err := llm.BaseURL(address); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", address, got, err)
		}
	}
}
