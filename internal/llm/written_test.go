package llm_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/sim/simtest"
)

func replyTo(t *testing.T, events ...string) (llm.Reply, *llm.Failure) {
	t.Helper()
	server := recorder{answer: strings.Join(events, "") + finish}
	return ask(t.Context(), simtest.Serve(t, &server).Client())
}

func TestAReplyMayComeInParts(t *testing.T) {
	got, failure := replyTo(t,
		delta(`"content":[{"type":"thinking","thinking":[{"type":"text","text":"a"}]}]`),
		delta(`"content":[{"type":"reasoning","summary":[{"type":"summary_text","text":"b"}]}]`),
		delta(`"content":[],"reasoning_details":[{"type":"reasoning.text","text":"c"}]`),
		delta(`"content":[{"type":"text","text":"one\n"},{"type":"text","text":"\ud83d"}]`),
		delta(`"content":"\ude00"`),
	)
	if failure != nil || got.Reasoning != "abc" || got.Content != "one\n😀" {
		t.Errorf("got %+v, %v", got, failure)
	}
}

func TestContentOfNoKnownFormIsAnError(t *testing.T) {
	for _, content := range []string{
		`18`, `true`, `{"value":"18"}`, `[{"type":"text","text":{"value":"18"}}]`, `[{"type":"text","text":18}]`,
		`[{"type":"text","text":"It is"},{"type":"latex","latex":"18"}]`,
	} {
		if got, failure := replyTo(t, delta(`"content":`+content)); failure == nil || failure.Class != llm.BadStream {
			t.Errorf("%s: got %+v, %v", content, got, failure)
		}
	}
}

func TestAKeepAliveDoesNotNameTheModel(t *testing.T) {
	const event = `data: {"model":%q,"choices":[{"delta":{"role":"assistant","content":%q}}]}` + "\n\n"
	got, failure := replyTo(t, fmt.Sprintf(event, "ping", ""), fmt.Sprintf(event, "real", "a"))
	if failure != nil || got.Model != "real" {
		t.Errorf("got %+v, %v", got, failure)
	}
}

func TestOnlyRealLogprobsThatSpellTheReplyAreKept(t *testing.T) {
	// token has the likeliest alternative, or none.
	token := func(text, likeliest string) string {
		if likeliest == "" {
			return fmt.Sprintf(`{"token":%q,"logprob":0,"top_logprobs":[]}`, text)
		}
		return fmt.Sprintf(`{"token":%q,"logprob":-1,"top_logprobs":[{"token":%q,"logprob":-1}]}`, text, likeliest)
	}
	top := func(text string) map[string]float64 { return map[string]float64{text: -1} }
	red := results.Token{Text: "Red", Top: top("Red")}
	for name, c := range map[string]struct {
		given []string
		want  []results.Token
	}{
		"speculated": {[]string{token("Red", "Red"), token(" fox", "")}, []results.Token{red, {Text: " fox"}}},
		"repeated":   {[]string{token("Red", "Red"), token(" fox", "Red")}, []results.Token{red, {Text: " fox"}}},
		"no spaces":  {[]string{token("Red", "Red"), token("fox", "fox")}, nil},
		"ids":        {[]string{token("token_id:4", "token_id:4"), token("token_id:9", "token_id:9")}, nil},
		"marks": {
			[]string{token(" Red", " Red"), token(" fox", " fox"), token("</s>", "</s>")},
			[]results.Token{{Text: "Red", Top: top(" Red")}, {Text: " fox", Top: top(" fox")}, {Top: top("</s>")}},
		},
	} {
		const event = `data: {"choices":[{"delta":{"content":"Red fox"},"logprobs":{"content":[%s]}}]}` + "\n\n"
		got, failure := replyTo(t, fmt.Sprintf(event, strings.Join(c.given, ",")))
		if failure != nil || !reflect.DeepEqual(got.Tokens, c.want) {
			t.Errorf("%s: got %+v, %v", name, got.Tokens, failure)
		}
	}
}

func TestARefusalMaySpellAFieldItsOwnWay(t *testing.T) {
	for _, message := range []string{"Logprobs is not enabled for this model", "Unknown name topLogprobs"} {
		var sent llm.Fields
		attempt := func(d llm.Dialect) (llm.Fields, *llm.Failure) {
			sent = d.TaskFields(llm.Fields{"logprobs": true, "top_logprobs": 5, "seed": 1})
			if sent["top_logprobs"] == nil {
				return sent, nil
			}
			server := recorder{status: 400, answer: fmt.Sprintf(`{"error":{"message":%q}}`, message)}
			_, failure := ask(t.Context(), simtest.Serve(t, &server).Client())
			return sent, failure
		}
		client := simtest.Serve(t, &recorder{}).Client()
		failure := client.Negotiate(t.Context(), llm.Dialect{}, llm.Chat, attempt)
		if failure != nil || sent["seed"] != 1 {
			t.Errorf("%s: sent %v, and got %v", message, sent, failure)
		}
	}
}
