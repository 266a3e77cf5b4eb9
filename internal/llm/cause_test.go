package llm_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"infercard/internal/llm"
	"infercard/internal/sim/simtest"
)

func causesOf(f *llm.Failure) string {
	causes := f.Names(llm.Fields{"max_tokens": 9, "seed": 1, "top_p": 1})
	for cause, holds := range map[string]bool{
		"key": f.Unauthorized(), "rate": f.RateLimited(), "length": f.TooLong(), "spent": f.LimitSpent(),
	} {
		if holds {
			causes = append(causes, cause)
		}
	}
	return strings.Join(causes, " ")
}

func TestEachErrorHasItsOwnCause(t *testing.T) {
	event := func(members string) string { return `data: {"error":{` + members + "}}\n\n" }
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{413, "Request too large: the plan allows 500 tokens per minute", "rate"},
		{413, `{"error":{"message":"Too much","code":"rate_limit_exceeded"}}`, "rate"},
		{413, "", "length"},
		{400, "Send max_completion_tokens, the maximum number of tokens, and not max_tokens", "max_tokens"},
		{400, "max_tokens may be at most 100", "length"},
		{400, "No text yet, and the max_tokens limit was reached", "spent"},
		{400, `{"error":{"message":"Use top_p instead","param":"seed"}}`, "seed"},
		{400, `[{"error":{"message":"No such names: seed, top_p"}}]`, "seed top_p"},
		{400, `{"error":{"message":"Upstream","metadata":{"raw":"{\"error\":{\"param\":\"top_p\"}}"}}}`, "top_p"},
		{400, "Linseed is not a topic", ""},
		{403, "Your input was flagged", ""},
		{403, "This API key is revoked", "key"},
		{500, "The seed worker crashed", ""},
		{200, event(`"message":"read from 10.0.0.2: context deadline exceeded"`), ""},
		{200, event(`"message":"the request took too long: 30 s"`), ""},
		{200, event(`"message":"The context size is used up"`), ""},
		{200, event(`"message":"900 tokens do not fit the context"`), "length"},
		{200, event(`"message":"Slow down","code":429`), "rate"},
	} {
		_, failure := ask(t.Context(), simtest.Serve(t, &recorder{status: c.status, answer: c.body}).Client())
		if got := causesOf(failure); got != c.want {
			t.Errorf("%d %s: got %q, want %q", c.status, c.body, got, c.want)
		}
	}
}

func TestAWrappedErrorShowsItsSentence(t *testing.T) {
	for body, want := range map[string]string{
		`[{"error":{"message":"No"}}]`: "No",
		`{"error":{"message":"Upstream","metadata":{"raw":"{\"error\":{\"message\":\"No\"}}"}}}`: "Upstream: No",
	} {
		if got := llm.ErrorMessage([]byte(body)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestHowLongARateLimitIsWaitedFor(t *testing.T) {
	for header, want := range map[string]time.Duration{
		"50":                            150 * time.Second,
		"Sat, 01 Jan 2000 00:03:00 GMT": 3 * time.Minute,
		"":                              127 * time.Second,
		"NaN":                           127 * time.Second,
		"1e99":                          0,
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			var lastAsked time.Duration
			refuse := func(w http.ResponseWriter, _ *http.Request) {
				lastAsked = time.Since(began)
				w.Header().Set("Retry-After", header)
				w.WriteHeader(http.StatusTooManyRequests)
			}
			client := simtest.Serve(t, http.HandlerFunc(refuse)).Client()
			failure := client.Patiently(t.Context(), func() *llm.Failure {
				_, failure := ask(t.Context(), client)
				return failure
			})
			if !failure.RateLimited() || lastAsked != want {
				t.Errorf("%q: %v, last asked after %v, want %v", header, failure, lastAsked, want)
			}
		})
	}
}

func TestTheAPIIsFoundUnderAnyRoot(t *testing.T) {
	for written, root := range map[string]string{
		"":                                "/v1",
		"/v100":                           "/v100/v1",
		"/v1beta/openai/":                 "/v1beta/openai",
		"/paas/v4/chat/completions":       "/paas/v4",
		"/v1/account/gateway":             "/v1/account/gateway",
		"/v2/endpoint/openai/v1":          "/v2/endpoint/openai/v1",
		"/v2/endpoint/with-its-own-below": "/v2/endpoint/with-its-own-below/v1",
	} {
		mux := http.NewServeMux()
		mux.HandleFunc(root+"/models", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `[{"id":"m"}]`) })
		mux.Handle(root+"/chat/completions", &recorder{answer: token + "\n\n" + finish})
		base, _ := llm.BaseURL(simtest.URL + written)
		client := llm.NewClient(base, "", simtest.Serve(t, mux).Dial)

		models, err := client.Models(t.Context())
		_, taskFailure := ask(t.Context(), client)
		stream := llm.Stream{Client: client}
		loadFailure := stream.Do(t.Context(), llm.Dialect{}.Request(llm.Chat, llm.Prompt{})).Failure
		if len(models) != 1 || taskFailure != nil || loadFailure != nil {
			t.Errorf("%q: %v, %v, %v", written, err, taskFailure, loadFailure)
		}
	}
}
