package llm_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"infercard/internal/llm"
	"infercard/internal/sim/simtest"
)

// A recorder gives every request the same answer, and keeps the last request.
type recorder struct {
	status int
	answer string

	requests int
	request  *http.Request
	body     []byte
}

func (r *recorder) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.requests++
	r.request = request
	r.body, _ = io.ReadAll(request.Body)
	if r.status != 0 {
		w.WriteHeader(r.status)
	}
	fmt.Fprint(w, r.answer)
}

func ask(ctx context.Context, client *llm.Client) (llm.Reply, *llm.Failure) {
	turns := []llm.Turn{{Role: "user", Content: "Hi"}}
	return client.Ask(ctx, llm.Dialect{Model: "m"}.Conversation(turns, nil))
}

// sdkCalls are all the uses of the SDK. Each returns its failure, or a zero one.
var sdkCalls = map[string]func(context.Context, *llm.Client) *llm.Failure{
	"/v1/chat/completions": func(ctx context.Context, client *llm.Client) *llm.Failure {
		if _, failure := ask(ctx, client); failure != nil {
			return failure
		}
		return &llm.Failure{}
	},
	"/v1/models": func(ctx context.Context, client *llm.Client) *llm.Failure {
		_, err := client.Models(ctx)
		return llm.FailureOf(err)
	},
}

func TestOpenAIVariablesAreIgnored(t *testing.T) {
	const foreign = "foreign"
	for _, name := range []string{"API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "WEBHOOK_SECRET"} {
		t.Setenv("OPENAI_"+name, foreign)
	}
	t.Setenv("OPENAI_CUSTOM_HEADERS", "X-Custom: "+foreign)
	for path, call := range sdkCalls {
		for key, want := range map[string]string{"": "", "ours": "Bearer ours"} {
			var server recorder
			client := simtest.Serve(t, &server).Client()
			client.Key = key
			t.Setenv("OPENAI_BASE_URL", client.Base+"/"+foreign)
			_ = call(t.Context(), client)
			header := server.request.Header
			if server.request.URL.Path != path || header.Get("Authorization") != want {
				t.Errorf("%s: got %s with %v", path, server.request.URL, header)
			}
			if strings.Contains(fmt.Sprint(header), foreign) {
				t.Errorf("%s: a variable reached the server: %v", path, header)
			}
		}
	}
}

func TestARefusalKeepsItsMessageAndIsNotRetried(t *testing.T) {
	for path, call := range sdkCalls {
		server := recorder{status: http.StatusServiceUnavailable, answer: `{"detail":"busy"}`}
		got := call(t.Context(), simtest.Serve(t, &server).Client())
		want := llm.Failure{Class: llm.HTTPError, Status: server.status, Message: "busy"}
		if *got != want || server.requests != 1 {
			t.Errorf("%s: got %+v after %d requests", path, *got, server.requests)
		}
	}
}

func TestADeadlineIsATimeout(t *testing.T) {
	for path, call := range sdkCalls {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			got := call(ctx, simtest.Serve(t, script()).Client())
			if got.Class != llm.Timeout || got.Message != "no answer in time" {
				t.Errorf("%s: got %+v", path, *got)
			}
		})
	}
}

func TestOnlyOneShotClosesTheConnection(t *testing.T) {
	for path, call := range sdkCalls {
		for _, oneShot := range []bool{false, true} {
			var server recorder
			client := simtest.Serve(t, &server).Client()
			client.OneShot = oneShot
			_ = call(t.Context(), client)
			if server.request.Close != oneShot {
				t.Errorf("%s: OneShot is %v, and Close is not", path, oneShot)
			}
		}
	}
}

func TestAskSendsEveryFieldUnderItsOwnName(t *testing.T) {
	fields := map[string]any{"temperature": 0.5, "stop": []any{"<|end|>"}, "seed": nil, "thinking": "sampling's"}
	oddNames := []string{"a.b", "a*?", "#", "@this", "x|y", `\`, `"`, ":0", "0", "-1", "!", "[", "{", "é ", ""}
	for _, name := range oddNames {
		fields[name] = map[string]any{"in.side": name}
	}
	dialect := llm.Dialect{Model: "m", Fields: map[string]any{"thinking": false}}
	turns := []llm.Turn{{Role: "system", Content: "s"}, {Role: "assistant"}, {Role: "user", Content: "u"}}
	var server recorder
	_, failure := simtest.Serve(t, &server).Client().Ask(t.Context(), dialect.Conversation(turns, fields))

	want := fields
	want["thinking"] = false
	want["model"] = "m"
	want["stream"] = true
	want["stream_options"] = map[string]any{"include_usage": true}
	want["messages"] = []any{
		map[string]any{"role": "system", "content": "s"},
		map[string]any{"role": "assistant", "content": ""},
		map[string]any{"role": "user", "content": "u"},
	}
	var got map[string]any
	if err := json.Unmarshal(server.body, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("sent %s, and got %v", server.body, failure)
	}
}

func delta(members string) string { return `data: {"choices":[{"delta":{` + members + "}}]}\n\n" }

func TestAskReadsAReply(t *testing.T) {
	events := []string{
		delta(`"content":null,"reasoning":"x"`),
		": ping\n\ndata:\n\n",
		delta(`"reasoning":"","reasoning_content":"y"`),
		`data: {"error":null,"choices":[{"delta":{"content":"a"}}]}` + "\n",
		`data: {"choices":[{"delta":{"content":"b"},"finish_reason":"stop"}]}` + "\r\n\r\n",
		`data: {"choices":[],"usage":{"prompt_tokens":1,"completion_tokens":4}}`,
	}
	server := recorder{answer: strings.Join(events, "")}
	got, failure := ask(t.Context(), simtest.Serve(t, &server).Client())
	want := llm.Reply{Content: "ab", Reasoning: "xy", FinishReason: "stop", InputTokens: new(1), OutputTokens: new(4)}
	if failure != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, failure)
	}
}

func TestAskFailures(t *testing.T) {
	text := delta(`"content":"a"`)
	mebibyte := delta(`"content":"` + strings.Repeat("a", 1<<20) + `"`)
	aborted := strings.Replace(finish, "length", "abort", 1)
	for _, c := range []struct{ answer, class, begins string }{
		{text + `error: {"message":"full"}` + "\n\n" + finish, llm.ErrorEvent, "full"},
		{text + `data: {"error":{"message":"full"}}` + "\n\n", llm.ErrorEvent, "full"},
		{text + aborted, llm.ErrorEvent, "the server ended the reply with the reason abort"},
		{text, llm.CutStream, "the stream ended with no finish reason"},
		{text + text[:20], llm.CutStream, "the stream ended inside an event"},
		{"<html>", llm.BadStream, "the reply is not a stream of events"},
		{"data: oops\n\n", llm.BadStream, "an event is not a JSON object: oops"},
		{delta(`"content":oops`) + finish, llm.BadStream, "an event is not a chat chunk"},
		{delta(`"content":["a"]`) + finish, llm.BadStream, "an event is not a chat chunk"},
		{strings.Repeat(mebibyte, 17) + finish, llm.BadStream, "the reply is over 16 MiB; lower max_tokens"},
	} {
		_, got := ask(t.Context(), simtest.Serve(t, &recorder{answer: c.answer}).Client())
		if got == nil || got.Class != c.class || !strings.HasPrefix(got.Message, c.begins) {
			t.Errorf("want %s, %q: got %#v", c.class, c.begins, got)
		}
	}
}

func TestOnlyEventsKeepAskWaiting(t *testing.T) {
	for want, events := range map[time.Duration][]string{
		2500 * time.Millisecond: {},
		5500 * time.Millisecond: {token, ": ping", token, ": ping", ": ping", ": ping"},
	} {
		synctest.Test(t, func(t *testing.T) {
			client := simtest.Serve(t, script(events...)).Client()
			client.Silence = 2500 * time.Millisecond
			began := time.Now()
			_, got := ask(t.Context(), client)
			silent := llm.Failure{Class: llm.Timeout, Message: "the server was silent for 2.5s"}
			if got == nil || *got != silent || time.Since(began) != want {
				t.Errorf("got %v after %v, want a timeout after %v", got, time.Since(began), want)
			}
		})
	}
}

func TestModelsPages(t *testing.T) {
	list := func(page string) ([]llm.ListedModel, error) {
		return simtest.Serve(t, &recorder{answer: page}).Client().Models(t.Context())
	}
	got, err := list(`{"data":[{"id":"m","owned_by":"o","root":"r","aliases":["a"],"max_model_len":9,"created":"x"}]}`)
	want := []llm.ListedModel{{ID: "m", OwnedBy: "o", Root: "r", Aliases: []string{"a"}, MaxModelLen: 9}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, page := range []string{`null`, `{}`, `{"data":null}`} {
		if got, err := list(page); err != nil || len(got) > 0 {
			t.Errorf("%s: got %+v, %v", page, got, err)
		}
	}
	for _, page := range []string{``, `<html>`, `["m"]`, `{"data":5}`, `{"data":["m"]}`} {
		_, err := list(page)
		if err == nil || !strings.HasPrefix(err.Error(), "/v1/models is not the JSON that was expected: ") {
			t.Errorf("%s: got %v", page, err)
		}
	}
}
