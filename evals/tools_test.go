package evals

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"infercard/internal/dataset"
	"infercard/internal/hub"
	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/task"
	"infercard/internal/testenv"
)

func TestBFCLAgreesWithItsReference(t *testing.T) {
	set := mustPrepare(t, "bfcl", testenv.Shared(t, "data/datasets"))
	files, _ := filepath.Glob(testenv.Shared(t, "data/responses/bfcl") + "/*.jsonl")
	agreed, total := 0, 0
	for _, file := range files {
		graded, scores, err := set.GradeFile(file, 1)
		if err != nil {
			t.Fatal(err)
		}
		rows, _ := dataset.ReadAll(file, nil, nil)
		for i, row := range rows {
			total++
			if row.Fields["ref_correct"] == *graded[i].Sample.Correct {
				agreed++
			}
		}
		t.Logf("%s: %.1f%% right, %.1f%% valid", filepath.Base(file), 100**scores[0].Score, 100**scores[1].Score)
	}
	t.Logf("%d of %d agree", agreed, total)
	if total == 0 || agreed*1000 < total*999 {
		t.Error("under 99.9% agree")
	}
}

const berkeleyTask = `messages = "question"
tools = "function"
scorer = "bfcl"
dataset.file = "q.jsonl"`

func berkeleySet(t *testing.T, properties, truth string) *QuestionSet {
	function := `{"name":"a.b","description":"D.","parameters":{"type":"dict","properties":` + properties + `}}`
	row := `{"question":[[{"role":"user","content":"Q"}]],"function":[` + function + `],"answer":` + truth + `}`
	return mustPrepare(t, "t.toml", writeFiles(t, map[string]string{"t.toml": berkeleyTask, "q.jsonl": row}))
}

func callsOf(name string, arguments ...string) (reply llm.Reply) {
	for _, text := range arguments {
		reply.ToolCalls = append(reply.ToolCalls, results.ToolCall{Name: name, Arguments: text})
	}
	return reply
}

func TestBFCLRulesThatNoRecordedReplyShows(t *testing.T) {
	const floats = `"array","items":{"type":"float"}`
	for _, c := range []struct{ kind, allowed, given, want string }{
		{`"integer"`, `[5]`, `{"x":5}`, "1"},
		{`"integer"`, `[5]`, `{"x":5.0}`, "0"},
		{`"integer"`, `[1]`, `{"x":true}`, "0"},
		{`"integer"`, `[5]`, `{"x":5`, "0"},
		{`"integer"`, `[5]`, `[5]`, "0"},
		{`"integer"`, `[5,""]`, `{}`, "1"},
		{`"integer"`, `[5,""]`, `{"x":null}`, "0"},
		{`"float"`, `[5.0]`, `{"x":5}`, "1"},
		{`"string"`, `["New York, NY"]`, `{"x":"new_york ny"}`, "1"},
		{`"string"`, `["a b"]`, `{"x":"a\tb"}`, "0"},
		{floats, `[[1.0,2.0]]`, `{"x":[1,2]}`, "0"},
		{floats, `[[1.0],""]`, `{"x":[]}`, "1"},
		{floats, `["my_list"]`, `{"x":"my_list"}`, "1"},
		{`"dict"`, `[{"k":["V"],"o":[""]}]`, `{"x":{"k":"v"}}`, "1"},
		{`"dict"`, `[{"k":["V"]}]`, `{"x":{"k":"v","z":1}}`, "0"},
	} {
		set := berkeleySet(t, `{"x":{"type":`+c.kind+`}}`, `[{"a.b":{"x":`+c.allowed+`}}]`)
		if got := marks(set, set.Questions[0], callsOf("a_b", c.given)); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
	set := berkeleySet(t, `{"x":{"type":"integer"}}`, `[{"a.b":{"x":[1,2]}},{"a.b":{"x":[1]}}]`)
	greedy := marks(set, set.Questions[0], callsOf("a_b", `{"x":1}`, `{"x":2}`))
	lucky := marks(set, set.Questions[0], callsOf("a_b", `{"x":2}`, `{"x":1}`))
	if greedy != "0" || lucky != "1" {
		t.Errorf("matching must not backtrack: got %s and %s", greedy, lucky)
	}
}

func TestPythonToolsKeepTheirOrderOnTheWire(t *testing.T) {
	const properties = `{"z":{"type":"float","description":"Z."},"a":{"type":"tuple","items":{"type":"float"}}}`
	set := berkeleySet(t, properties, `[]`)
	var sent strings.Builder
	parts := `{"tool_calls":[{"index":0,"id":"1","function":{"name":"a_b","arguments":"{\"z\""}},` +
		`{"index":0,"function":{"arguments":":1}"}},{"index":0,"id":"2","function":{"name":"a_b"}}]}`
	runner, store := newRunner(t, set, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = r.Write(&sent)
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: %s\n\n", `{"choices":[{"delta":`+parts+`,"finish_reason":"tool_calls"}]}`)
	}))
	if err := runner.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	const wantTools = `{"name":"a_b","description":"D. This function is written in Python 3.",` +
		`"parameters":{"type":"object","properties":{"z":{"type":"number","description":"Z. Its type is float.",` +
		`"format":"float"},"a":{"type":"array","items":{"type":"number"}}}}}`
	const wantMessage = `{"role":"user","content":"Q"}`
	if !strings.Contains(sent.String(), wantTools) || !strings.Contains(sent.String(), wantMessage) {
		t.Errorf("sent %s", &sent)
	}
	answer, _ := store.Answer("t", "0")
	if got := fmt.Sprint(answer.Reply.ToolCalls); got != `[{a_b {"z":1}} {a_b {}}]` {
		t.Errorf("got the calls %s", got)
	}
}

func TestAUsersToolCallsAreGradedInAnyOrder(t *testing.T) {
	const task = `messages = "messages"
tools = "tools"
dataset.file = "q.jsonl"
metric = [{ name = "same", scorer = "tool_call" }, { name = "valid", scorer = "tool_schema" }]`
	const schema = `{"type":"object","required":["n"],"properties":{"n":{"type":"integer","maximum":5}}}`
	const row = `{"messages":[{"role":"user","content":"Q"}],` +
		`"tools":[{"type":"function","function":{"name":"f","parameters":` + schema + `}}],` +
		`"answer":[{"name":"f","arguments":{"n":1}},{"function":{"name":"f","arguments":"{\"n\":2}"}}]}`
	set := mustPrepare(t, "t.toml", writeFiles(t, map[string]string{"t.toml": task, "q.jsonl": row}))
	for want, reply := range map[string]llm.Reply{
		"11": callsOf("f", `{"n":2.0}`, `{"n":1}`),
		"01": callsOf("f", `{"n":1}`, `{"n":1}`),
		"00": callsOf("f", `{"n":6}`),
		"0":  {Content: "f(1), f(2)"},
	} {
		if got := marks(set, set.Questions[0], reply); got != want {
			t.Errorf("%+v: got %s, want %s", reply, got, want)
		}
	}
}

func TestAIMEComesFromGitHubWithNoToken(t *testing.T) {
	const data = `{"prompt": "Q", "answer": 73}`
	loaded, _ := task.Load("aime24", "")
	loaded.Dataset.SHA256 = fmt.Sprintf("%x", sha256.Sum256([]byte(data)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pinned := r.URL.Path == "/QwenLM/QwQ/"+loaded.Dataset.Revision+"/eval/data/aime24.jsonl"
		if pinned && r.Header.Get("Authorization") == "" {
			fmt.Fprint(w, data)
		}
	}))
	defer server.Close()
	datasets := hub.Hub{GitHub: server.URL, Token: "hf_secret", Cache: t.TempDir()}
	set, err := Source{Hub: datasets, Progress: func(string, int64, int64) {}}.Prepare(t.Context(), loaded)
	if err != nil {
		t.Fatal(err)
	}
	padded := marks(set, set.Questions[0], llm.Reply{Content: `\boxed{073}`})
	cutOff := marks(set, set.Questions[0], llm.Reply{Content: `\boxed{73}, but wait`, FinishReason: "length"})
	if padded != "1" || cutOff != "0" {
		t.Errorf("073 is graded %s, and a cut-off reply %s", padded, cutOff)
	}
}
