package workload

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"infercard/internal/llm"
)

const (
	askTime    = `{"role": "user", "content": "Time?"}`
	callClock  = `{"role": "assistant", "content": null, "tool_calls": [{"id": "7", "function": {"name": "clock"}}]}`
	clockSays  = `{"role": "tool", "tool_call_id": "7", "content": "noon"}`
	sayNoon    = `{"role": "assistant", "content": "It is noon."}`
	clockTurns = askTime + "," + callClock + "," + clockSays
	bareClock  = `{"name": "clock", "parameters": {"maximum": 12}}`
	clockTools = `"tools": [{"type": "function", "function": ` + bareClock + `}]`
	photoTurn  = `{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:,x"}}]}`
)

// loadReplay reads the text from a folder that also holds the image a.png.
func loadReplay(t *testing.T, name, text string) (*Replay, string) {
	t.Helper()
	dir := t.TempDir()
	for file, content := range map[string]string{name: text, "a.png": "x"} {
		if err := os.WriteFile(filepath.Join(dir, file), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	replay := &Replay{File: filepath.Join(dir, name)}
	remark, err := replay.Load()
	if err != nil {
		t.Fatal(err)
	}
	return replay, remark
}

func objectOf(t *testing.T, text string) (object map[string]any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &object); err != nil {
		t.Fatal(text, err)
	}
	return object
}

func TestARecordedRequestIsSentAsRecorded(t *testing.T) {
	const sameAsRecord = ""
	const brief = `{"role": "system", "content": "Be brief"}`
	const imagePart = `{"type": "image_url", "image_url": {"url": "data:text/plain; charset=utf-8;base64,eA=="}}`
	const textPart = `{"type": "text", "text": "Hi"}`
	const markedParts = `[{"type": "image"}, ` + textPart + "]"
	messages := func(turns ...string) string { return `"messages": [` + strings.Join(turns, ",") + "]" }
	user := func(content string) string { return messages(`{"role": "user", "content": ` + content + "}") }
	for _, c := range []struct{ record, want string }{
		{messages(clockTurns, sayNoon, askTime), sameAsRecord},
		{messages(clockTurns) + `, "tool_choice": "auto", ` + clockTools, sameAsRecord},
		{messages(photoTurn), sameAsRecord},
		{messages(`{"role": "developer", "content": "D", "name": "n"}`, askTime), sameAsRecord},
		{messages(askTime) + `, "response_format": {"type": "json_object"}`, sameAsRecord},
		{messages(clockTurns, sayNoon), messages(clockTurns) + `, "max_tokens": 3`},
		{messages(askTime) + `, "max_completion_tokens": 9`, `"max_tokens": 9`},
		{`"prompt": "Time?", "tools": [` + bareClock + "]", clockTools},
		{`"prompt": "Time?", "tools": "saw", "response_format": "short"`, `"tools": null, "response_format": null`},
		{`"prompt": "Time?", "system": "Be brief"`, messages(brief, askTime)},
		{`"prompt": [` + askTime + "]", messages(askTime)},
		{`"instruction": "Add", "input": "1, 2", "output": "three"`, user(`"Add\n\n1, 2"`) + `, "max_tokens": 2`},
		{`"instruction": "Count", "input": "", "text": "Count. One, two"`, user(`"Count"`)},
		{`"instruction": "Who?", "context": "Ann ran."`, user(`"Who?\n\nAnn ran."`)},
		{user(`[{"type": "text", "text": "Hi", "image_url": null}]`), user("[" + textPart + "]")},
		{user(markedParts) + `, "image": "a.png"`, user("[" + imagePart + "," + textPart + "]")},
	} {
		replay, _ := loadReplay(t, "a.jsonl", "{"+c.record+"}")
		replay.RecordedLengths = true
		prompt, err := Prompts{Shape: Shape{Replay: replay}}.Salted().At(0)
		if err != nil {
			t.Fatal(err)
		}
		request := llm.Dialect{}.Request(llm.Chat, prompt)
		body := objectOf(t, string(request.Body))
		if c.want == sameAsRecord {
			c.want = c.record
		}
		for name, want := range objectOf(t, "{"+c.want+"}") {
			if !reflect.DeepEqual(body[name], want) {
				t.Errorf("%s: %s is wrong in %s", c.record, name, request.Body)
			}
		}
	}
}

func TestWhatAReplayLeavesOutIsCounted(t *testing.T) {
	const rated = `{"messages": [{"role": "user", "content": "Hi", "stars": 5}], "temperature": 1, "stop": null}`
	for _, c := range []struct{ name, text, want string }{
		{"a.jsonl", rated + rated, `a.jsonl: not sent: "stars" (2)`},
		{"a.json", shareGPTFile, "not sent: turns outside the exchange that is replayed (2)"},
		{"a.csv", "prompt,max_tokens\nHi,4\nTotal,4\n", `a.csv:3: left out the row "Total", which sums up the others`},
	} {
		if _, remark := loadReplay(t, c.name, c.text); !strings.HasSuffix(remark, c.want) {
			t.Errorf("want %q at the end of %q", c.want, remark)
		}
	}
	replay, remark := loadReplay(t, "a.jsonl", `{"messages": [`+clockTurns+"]}"+messagesLine)
	for endpoint, want := range map[string]string{llm.Completions: "1 of 2", llm.Embeddings: "2 of 2"} {
		shape := Shape{Replay: replay, Endpoint: endpoint}
		if got := shape.TextOnlyRemark(llm.Dialect{}); remark != "" || !strings.Contains(got, want) {
			t.Errorf("%s: got %q and %q", endpoint, remark, got)
		}
	}
}

func TestADigestChangesOnlyWithWhatIsSent(t *testing.T) {
	const padded = `{"messages": [{"role": "user", "content": "Hi", "tool_calls": null}], "tools": [], "id": 1}`
	whole, _ := loadReplay(t, "a.jsonl", messagesLine+padded+`{"input": "Hi", "output": "Hello"}`)
	if whole.digest != "3cb03ccb69f22560" { // as stored runs have it; with forced lengths, it was 0fb633b6793f34fd
		t.Errorf("got %s", whole.digest)
	}
	digests := map[string]bool{}
	for _, record := range []string{
		`{"messages": [` + askTime + "]}",
		`{"messages": [` + askTime + "], " + clockTools + "}",
		`{"messages": [` + clockTurns + "]}",
		`{"messages": [` + strings.ReplaceAll(clockTurns, "clock", "watch") + "]}",
		`{"instruction": "Say", "input": "Time?"}`,
		`{"messages": [` + askTime + `], "temperature": 0.7}`,
		`{"messages": [` + askTime + `], "model": "m"}`,
		`{"messages": [` + askTime + `], "model": "m", "headers": {"X-Tenant": "a"}}`,
	} {
		replay, _ := loadReplay(t, "a.jsonl", record)
		if digests[replay.digest] {
			t.Errorf("%s has the digest of another", record)
		}
		digests[replay.digest] = true
	}
}
