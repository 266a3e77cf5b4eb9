package workload

import (
	"errors"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"infercard/internal/llm"
)

var engineDialect = llm.Dialect{Model: "run", TakesSalt: true, ExactLength: llm.Fields{llm.IgnoreEOS: true}}

// firstRequest is that of a single prompt, or the first of a conversation.
func firstRequest(t *testing.T, shape Shape, d llm.Dialect) llm.Request {
	t.Helper()
	prompts := Prompts{Shape: shape}.Salted()
	if shape.HasConversations() {
		prompts, _ = prompts.Fitted()
	}
	prompt, err := prompts.At(0)
	if err != nil {
		t.Fatal(err)
	}
	return d.Request(llm.Chat, prompt)
}

func expectFields(t *testing.T, request llm.Request, want string) {
	t.Helper()
	body := objectOf(t, string(request.Body))
	for name, value := range objectOf(t, "{"+want+"}") {
		if !reflect.DeepEqual(body[name], value) {
			t.Errorf("want %s = %v in %s", name, value, request.Body)
		}
	}
}

func TestALogsFieldsAreSentAndABarePromptIsGreedy(t *testing.T) {
	const asked = `"messages": [` + askTime + "]"
	const begun = `"messages": [` + askTime + "," + sayNoon + "]"
	const sampled = `"temperature": 0.7, "top_p": 0.9, "stop": ["END"], "seed": 7, "user": "12", "max_tokens": 40`
	for _, c := range []struct{ name, text, want string }{
		{"a.jsonl", "{" + asked + "," + sampled + "}", sampled + `, "ignore_eos": null`},
		{"a.jsonl", `{"body": {` + asked + "," + sampled + `, "odd": [1]}}`, sampled + `, "odd": [1]`},
		{"a.jsonl", `{"body": "{\"prompt\": \"Hi\", \"extra_body\": {\"top_k\": 4}}"}`, `"top_k": 4`},
		{"a.jsonl", `{"body": {` + begun + "}}", begun},
		{"a.jsonl", `{"model": "logged", ` + asked + "}", `"model": "run", "temperature": null, "max_tokens": 4096`},
		{"a.jsonl", "{" + asked + `}{"prompt": "Hi", "top_p": 0.5}`, `"temperature": null, "top_p": null`},
		{"a.jsonl", `{"prompt": "Hi", "user": "ann"}`, `"temperature": 0, "user": null, "max_tokens": 512`},
		{"a.csv", "Prompt,Temperature,stop,user\nHi,0.7,5,12\n", `"temperature": 0.7, "stop": "5", "user": "12"`},
		{
			"a.jsonl", `{"body": {` + asked + `, "n": 8, "Best_Of": 8, "n_predict": 9999, "max_completion_tokens": 5}}`,
			`"n": null, "Best_Of": null, "n_predict": null, "max_tokens": 5`,
		},
	} {
		replay, _ := loadReplay(t, c.name, c.text)
		expectFields(t, firstRequest(t, Shape{Replay: replay}, engineDialect), c.want)
	}
}

func TestAConversationIsSentAsLoggedToo(t *testing.T) {
	replay, _ := loadReplay(t, "a.jsonl", `{"messages": [`+askTime+","+sayNoon+`], "temperature": 0.7, "stop": "x"}`)
	replay = &Replay{File: replay.File, Conversations: true}
	if _, err := replay.Load(); err != nil {
		t.Fatal(err)
	}
	shape := Shape{Replay: replay}
	expectFields(t, firstRequest(t, shape, engineDialect), `"temperature": 0.7, "stop": "x", "ignore_eos": null`)
	replay.RecordedLengths = true
	expectFields(t, firstRequest(t, shape, engineDialect), `"max_tokens": 3, "stop": null, "ignore_eos": true`)
}

func TestThePlanOverrulesALogAndThatIsListed(t *testing.T) {
	const line = `{"prompt": "Hi", "temperature": 1, "top_k": 3, "stop": "x", "headers": {"x-tenant": "a"}, "model": `
	replay, remark := loadReplay(t, "a.jsonl", line+`"one"}`+line+`"two"}`)
	shape := Shape{Endpoint: llm.Chat, Replay: replay, Output: Fixed(5)}
	d := engineDialect
	d.Body = llm.Fields{"temperature": 0.2}
	d.ClientHeaders = []string{"X-Tenant"}
	request := firstRequest(t, shape, d)
	expectFields(t, request, `"temperature": 0.2, "top_k": 3, "stop": null, "max_tokens": 5, "ignore_eos": true`)
	listed := shape.ReplayChanges(d)
	const overruled = `server: "header X-Tenant" (2), "stop" (2), "temperature" (2).`
	if len(request.Header) > 0 || !strings.Contains(listed, overruled) || !strings.Contains(remark, "name 2 models") {
		t.Errorf("got %v\n%s\n%s", request.Header, listed, remark)
	}
}

func TestLoggedCredentialsGoNowhere(t *testing.T) {
	const schema = `{"type":"json_schema","json_schema":{"schema":{"properties":{"z":{},"password":{},"a":{}}}}}`
	const line = `{"headers": {"Authorization": "Bearer SECRET", "cookie": "SECRET", "X-Api-Key": "SECRET",
		"X-Gate": "sk-SECRET", "X-Odd": "SECRETq8Zr2Lk9Xv3Bn7Qw", "Host": "SECRET", "X-Request-Id": "1",
		"X-Upstream": "https://bob:SECRET@example.com",
		"x-session-id": ["9f8e7d6c5b4a39281706f5e4d3c2b1a0"], "X-Tenant": "blue"},
		"api_key": "SECRET", "body": {"prompt": "Hi", "api_key": "SECRET", "auth": "Bearer SECRET",
		"api_base": "https://bob:SECRET@example.com", "parameters": {"api_key": "SECRET"}, "store": "SECRET",
		"metadata": {"access_token": "SECRET", "sessionToken": "SECRET", "raw": "{\"api_key\":\"SECRET\"}",
			"pairs": [["authorization", "Bearer SECRET"]]},
		"chat_template_kwargs": {"bos_token": "<s>"}, "stop": ["Basic "], "login": "Basic SECRETYm9iOnB3",
		"documents": [{"title": "Basic plan", "text": "A bearer of it pays 5."}],
		"tools": [{"parameters": {"properties": {"token": {}}}}, {"function": {"description": "key=value"}}],
		"prompt_cache_key": "k", "stop_token_ids": [2], "response_format": ` + schema + "}}"
	replay, remark := loadReplay(t, "a.jsonl", line)
	shape := Shape{Endpoint: llm.Chat, Replay: replay}
	request := firstRequest(t, shape, engineDialect)
	if all := string(request.Body) + remark + shape.ReplayChanges(engineDialect); strings.Contains(all, "SECRET") {
		t.Error(all)
	}
	want := http.Header{"X-Session-Id": {"9f8e7d6c5b4a39281706f5e4d3c2b1a0"}, "X-Tenant": {"blue"}}
	if !reflect.DeepEqual(request.Header, want) || !strings.Contains(remark, `"api_key" (1)`) {
		t.Errorf("got %v and %s", request.Header, remark)
	}
	expectFields(t, request, `"prompt_cache_key": "k", "stop_token_ids": [2], "stop": ["Basic "],
		"chat_template_kwargs": {"bos_token": "<s>"},
		"documents": [{"title": "Basic plan", "text": "A bearer of it pays 5."}],
		"tools": [{"parameters": {"properties": {"token": {}}}}, {"function": {"description": "key=value"}}]`)
	if !strings.Contains(string(request.Body), schema) {
		t.Errorf("the schema has changed in %s", request.Body)
	}
	rotated, _ := loadReplay(t, "a.jsonl", strings.ReplaceAll(line, "SECRET", "OTHER"))
	if rotated.digest != replay.digest {
		t.Error("the digest rests on a credential")
	}
}

func TestEachPassAndEachLoggedTenantHasItsOwnSalt(t *testing.T) {
	replay, _ := loadReplay(t, "a.jsonl", `{"prompt": "a"}{"prompt": "b"}{"prompt": "c", "cache_salt": "tenant"}`)
	saltOf := func(p Prompts, index int) string {
		prompt, _ := p.At(index)
		return prompt.CacheSalt
	}
	level := Prompts{Shape: Shape{Replay: replay}}.Salted()
	first := saltOf(level, 0)
	others := []string{saltOf(level, 2), saltOf(level, 3), saltOf(level.Salted(), 0)}
	if saltOf(level, 1) != first || slices.Contains(others, first) {
		t.Error("the salts are wrong")
	}
}

func TestARequestOfTheResponsesAPIIsRefused(t *testing.T) {
	replay := Replay{File: filepath.Join(t.TempDir(), "a.jsonl")}
	const line = `{"body": {"input": "Hi", "text": {"format": {"type": "text"}}}}`
	if err := os.WriteFile(replay.File, []byte(line), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := replay.Load(); !errors.Is(err, errResponsesAPI) {
		t.Errorf("got %v", err)
	}
}

func TestAnAddedLimitStaysInTheContext(t *testing.T) {
	replay, _ := loadReplay(t, "a.jsonl", `{"model": "m", "prompt": "`+strings.Repeat("word ", 400)+`"}`)
	prompt, _ := Prompts{Shape: Shape{Replay: replay}, Context: 2048}.Salted().At(0)
	if prompt.OutputTokens < openEndedTokens || prompt.OutputTokens > 2048-400 {
		t.Errorf("got %d", prompt.OutputTokens)
	}
}

func TestSharedPrefixesAreThoseThatEveryPairWouldShow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		texts := make([]string, 30)
		for i := range texts {
			for range 8 {
				texts[i] += string(rune('a' + random.IntN(2)))
			}
		}
		for i, got := range sharedWithEarlier(texts) {
			want := 0
			for _, earlier := range texts[:i] {
				want = max(want, cachedAfter(earlier, texts[i]))
			}
			if got != want {
				t.Fatalf("text %d of %q shares %d, not %d", i, texts, want, got)
			}
		}
	}
}
