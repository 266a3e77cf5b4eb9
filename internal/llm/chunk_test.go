package llm

import (
	"bytes"
	"encoding/json"
	"io"
	"strconv"
	"testing"
	"time"
)

const (
	chunkHead     = `"id":"chatcmpl-9f2c1b7e8a6d4c3b","object":"chat.completion.chunk","created":1700000000`
	chunkChoice   = `{"index":0,"delta":{"content":" word"},"logprobs":null,"finish_reason":null,"token_ids":null}`
	ordinaryChunk = `{` + chunkHead + `,"model":"org/model-8b","choices":[` + chunkChoice + `]}`
)

// facts is a chunk in a form that can be compared.
type facts struct {
	hasToken, finished, isError bool
	usage                       Usage
}

func member(value any, path ...string) any {
	for _, name := range path {
		object, _ := value.(map[string]any)
		value = object[name]
	}
	return value
}

func isText(value any) bool {
	text, _ := value.(string)
	return text != ""
}

func factsByJSON(event map[string]any) facts {
	count := func(path ...string) int {
		number, _ := member(event["usage"], path...).(json.Number)
		if n, err := strconv.ParseUint(string(number), 10, 64); err == nil && n < 1e9 {
			return int(n)
		}
		return -1
	}
	f := facts{
		// Triton has these two at the top.
		hasToken: isText(event["text_output"]),
		finished: isText(event["finish_reason"]) && event["finish_reason"] != "None",
		isError:  event["error"] != nil || event["object"] == "error",
		usage: Usage{
			Input:  count("prompt_tokens"),
			Output: count("completion_tokens"),
			Cached: count("prompt_tokens_details", "cached_tokens"),
		},
	}
	textPaths := [][]string{{"text"}, {"delta", "content"}, {"delta", "reasoning"}, {"delta", "reasoning_content"}}
	choices, _ := event["choices"].([]any)
	for _, choice := range choices {
		for _, path := range textPaths {
			f.hasToken = f.hasToken || isText(member(choice, path...))
		}
		f.finished = f.finished || isText(member(choice, "finish_reason"))
	}
	return f
}

func FuzzParseChunk(f *testing.F) {
	for _, seed := range []string{
		ordinaryChunk,
		`{}`,
		`[]`,
		`{"choices":[{"text":"a`,
		`{"error":{"message":"x"}}`,
		`{"object":"error","error":null}`,
		`{"choices":[{"delta":{"content":"","x":"\\\"content\":\"y\\"}},7,null]}`,
		`{"choices":[{"delta":{"reasoning":"}"},"finish_reason":"stop"},{"finish_reason":null}]}`,
		`{"choices":[{"logprobs":{"content":[{"text":"a"}]},"delta":null}]}`,
		`{"usage":{"prompt_tokens":3,"completion_tokens":1.5,"prompt_tokens_details":{"a":[1],"cached_tokens":0}}}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		parseChunk(data) // must return, whatever it is given
		var event map[string]any
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		if decoder.Decode(&event) != nil || event == nil {
			return
		}
		delete(event, "num_input_tokens") // Triton's counts add up over chunks, which its captures test
		delete(event, "num_output_tokens")
		// Writing it again removes what no server sends: repeated and escaped names.
		compact, _ := json.Marshal(event)
		spaced, _ := json.MarshalIndent(event, "", "\t")
		for _, text := range [][]byte{compact, spaced} {
			c, ok := parseChunk(text)
			got := facts{hasToken: (c.size() > 0), finished: len(c.finish) > 0, isError: c.isError, usage: c.usage}
			want := factsByJSON(event)
			if !ok || got != want {
				t.Fatalf("%s: got %+v, %v; want %+v", text, got, ok, want)
			}
		}
		if _, ok := parseChunk(compact[:len(compact)-1]); ok {
			t.Fatalf("%s was accepted without its last byte", compact)
		}
	})
}

// repeater gives one event a read, as a live stream does.
type repeater struct{ left int }

func (r *repeater) Read(p []byte) (int, error) {
	r.left--
	if r.left < 0 {
		return 0, io.EOF
	}
	return copy(p, "data: "+ordinaryChunk+"\n\n"), nil
}

func TestOrdinaryChunkAllocatesNothing(t *testing.T) {
	stream := Stream{OnToken: func(time.Time) {}}
	allocations := func(chunks int) float64 {
		return testing.AllocsPerRun(10, func() {
			var result Result
			_ = stream.read(&repeater{chunks}, unstampedClock, &result)
			if result.Chunks != chunks {
				t.Fatalf("read %d of %d chunks", result.Chunks, chunks)
			}
		})
	}
	one := allocations(1)
	many := allocations(1000)
	if many > one {
		t.Errorf("%g allocations for 1 chunk, %g for 1000", one, many)
	}
}

// BenchmarkChunk covers all that follows the socket: the clock, splitting, parsing and counting.
func BenchmarkChunk(b *testing.B) {
	b.ReportAllocs()
	_ = new(Stream).read(&repeater{b.N}, unstampedClock, new(Result))
}

func TestWordsAreTheFewestTokensThatATextCanHold(t *testing.T) {
	for text, want := range map[string]int{
		" word": 1, "'s": 1, ".\\n\\n": 1, "\\n": 0, " naïve": 1, " na\\u00efve": 1, "2024": 1,
		" one two, three": 4, "x=12;": 4, "你好": 2, "\\u4f60\\u597d": 2, "\\": 1,
	} {
		if got := wordsIn([]byte(text)); got != want {
			t.Errorf("%q: got %d", text, got)
		}
	}
}

func TestUsageIsReadWhereverServersPutIt(t *testing.T) {
	const counts = `"prompt_tokens":37,"completion_tokens":40`
	want := Usage{Input: 37, Output: 40, Cached: 24, Reasoning: 9, CacheWrite: 5}
	for _, event := range []string{
		`{"usage":{` + counts + `,"cached_tokens":24,"reasoning_tokens":9,"cache_write_tokens":5}}`,
		`{"choices":[{"usage":{` + counts + `,"prompt_tokens_details":{"cached_tokens":24,"cache_write_tokens":5},` +
			`"completion_tokens_details":{"reasoning_tokens":9}}}],"usage":null}`,
	} {
		if c, _ := parseChunk([]byte(event)); c.usage != want {
			t.Errorf("%s: got %+v", event, c.usage)
		}
	}
}

func TestPartsAreTextOrReasoning(t *testing.T) {
	for delta, want := range map[string][2]string{
		`"content":[{"type":"text","text":"a"},{"type":"text","text":"b"}]`:            {"ab", ""},
		`"content":[{"thinking":[{"type":"text","text":"hm"}],"type":"thinking"}]`:     {"", "hm"},
		`"content":[{"type":"reasoning","summary":[{"text":"hm"}]},{"text":"a"}]`:      {"a", "hm"},
		`"reasoning":"hm","reasoning_details":[{"type":"reasoning.text","text":"hm"}]`: {"", "hm"},
		`"reasoning_details":[{"type":"reasoning.summary","summary":"hm"}]`:            {"", "hm"},
		`"reasoning_details":[{"type":"reasoning.encrypted","data":"xyz"}]`:            {"", ""},
	} {
		c, ok := parseChunk([]byte(`{"choices":[{"delta":{` + delta + `}}]}`))
		if got := [2]string{string(c.text), string(c.reasoning)}; !ok || got != want {
			t.Errorf("%s: got %q", delta, got)
		}
	}
}
