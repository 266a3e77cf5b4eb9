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
