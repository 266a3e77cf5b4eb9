package llm

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"infercard/internal/testenv"
)

const (
	role   = `data: {"choices":[{"delta":{"role":"assistant","content":""}}]}` + "\n\n"
	token  = `data: {"choices":[{"delta":{"content":"é\"}"}}]}` + "\n\n"
	finish = `data: {"choices":[{"delta":{},"finish_reason":"length"}]}` + "\n\n"
	ending = finish + `data: {"choices":[],"usage":{"prompt_tokens":5,"completion_tokens":2}}` + "\n\ndata: [DONE]\n\n"
)

type outcome struct {
	class  string
	chunks int
	usage  Usage
}

func outcomeOf(body io.Reader) outcome {
	result := Result{Usage: noUsage}
	if failure := new(Stream).read(body, unstampedClock, &result); failure != nil {
		return outcome{class: failure.Class, chunks: result.Chunks}
	}
	return outcome{"", result.Chunks, result.Usage}
}

func TestStreamsSplitAtEveryByte(t *testing.T) {
	const plain = role + token + token + ending
	const errorEvent = `data: {"error":{"message":"x"}}` + "\n\n"
	aborted := strings.Replace(ending, "length", "abort", 1)
	served := outcome{"", 2, usage(5, 2, -1)}
	for name, c := range map[string]struct {
		body string
		want outcome
	}{
		"plain":          {plain, served},
		"CRLF":           {strings.ReplaceAll(plain, "\n", "\r\n"), served},
		"comments":       {strings.ReplaceAll(plain, "\n\n", "\n\n: ping\n\nevent: message\ndata:\n"), served},
		"no space":       {strings.ReplaceAll(plain, "data: ", "data:"), served},
		"no last line":   {strings.TrimSuffix(plain, "\n\ndata: [DONE]\n\n"), served},
		"long line":      {strings.Replace(plain, "é", strings.Repeat("é", startBufferBytes), 1), served},
		"no usage":       {token + finish, outcome{"", 1, noUsage}},
		"error event":    {token + errorEvent + ending, outcome{class: ErrorEvent, chunks: 1}},
		"error field":    {token + "error: {}\n\n" + ending, outcome{class: ErrorEvent, chunks: 1}},
		"aborted":        {token + aborted, outcome{class: ErrorEvent, chunks: 1}},
		"cut":            {token, outcome{class: CutStream, chunks: 1}},
		"cut in a line":  {token + token[:30], outcome{class: CutStream, chunks: 1}},
		"done too early": {token + "data: [DONE]\n\n", outcome{class: CutStream, chunks: 1}},
		"no text":        {role + ending, outcome{class: NoOutput}},
		"not JSON":       {"data: oops\n\n" + ending, outcome{class: BadStream}},
		"not a stream":   {"<html>\n", outcome{class: BadStream}},
	} {
		for at := range len(c.body) {
			halves := io.MultiReader(strings.NewReader(c.body[:at]), strings.NewReader(c.body[at:]))
			// DataErrReader returns the last bytes together with EOF, as net/http does.
			split := iotest.DataErrReader(halves)
			if got := outcomeOf(split); got != c.want {
				t.Errorf("%s, split at %d: got %+v, want %+v", name, at, got, c.want)
				break
			}
		}
	}
	endless := strings.Repeat("x", MaxLineBytes+1) + "\n"
	if got := outcomeOf(strings.NewReader(endless + plain)); got.class != BadStream {
		t.Errorf("an endless line: got %+v", got)
	}
}

func TestCapturedStreams(t *testing.T) {
	for name, want := range map[string]outcome{
		"vllm-hosted-chat":                              {"", 13, usage(46, 14, 0)},
		"llamacpp-b10499-chat":                          {"", 2, usage(19, 7, 18)},
		"llamacpp-b10499-chat-reasoning":                {"", 123, usage(18, 128, 17)},
		"ollama-openai-chat-reasoning":                  {"", 284, usage(17, 289, -1)},
		"local/vllm-0.32.0-chat-stream":                 {"", 22, usage(33, 24, -1)},
		"local/vllm-0.32.0-chat-stream-cached-tokens":   {"", 2, usage(131, 2, 128)},
		"local/vllm-0.32.0-completions-stream":          {"", 6, usage(2, 6, -1)},
		"local/llamacpp-b9222-chat":                     {"", 8, usage(34, 8, 24)},
		"local/llamacpp-b9222-completions":              {"", 8, usage(5, 8, 0)},
		"local/ollama-0.24.0-chat":                      {"", 8, usage(13, 8, -1)},
		"local/ollama-0.24.0-completions":               {"", 8, usage(14, 8, -1)},
		"local/ollama-0.24.0-chat-repeat-abort":         {class: CutStream, chunks: 31},
		"local/llamacpp-b9222-chat-cut-sigkill":         {class: CutStream, chunks: 4},
		"local/llamacpp-b9222-chat-error-kv-full":       {class: ErrorEvent, chunks: 9},
		"local/llamacpp-b9222-chat-error-invalid-utf8":  {class: ErrorEvent},
		"local/llamacpp-b9222-chat-tokens-without-text": {class: NoOutput},

		"local/vllm-0.32.0-chat-stream-clamped-to-context": {"", 3, usage(1016, 8, 0)},
		"local/llamacpp-b9222-chat-context-runs-out":       {"", 12, usage(500, 12, 24)},
		"local/ollama-0.24.0-chat-truncated-prompt":        {"", 4, usage(256, 4, -1)},
		"local/triton-openai-2.70.0-chat-stream":           {"", 3, usage(17, 3, -1)},
		"local/triton-openai-2.70.0-completions-stream":    {"", 2, usage(2, 2, -1)},
		"local/triton-2.51.0-generate-stream-counts":       {"", 3, usage(2, 3, -1)},
		"local/triton-2.51.0-error-midstream":              {class: ErrorEvent, chunks: 2},
		"local/triton-2.51.0-error-first-response":         {class: ErrorEvent},
		// These two were not asked for a finish reason, so nothing shows that they are whole.
		"local/triton-2.51.0-generate-stream":              {class: CutStream, chunks: 4},
		"local/triton-2.51.0-generate-stream-stream-false": {class: CutStream, chunks: 1},
	} {
		body, err := os.ReadFile(testenv.Shared(t, "data/captures/"+name+".sse"))
		if got := outcomeOf(iotest.OneByteReader(strings.NewReader(string(body)))); err != nil || got != want {
			t.Errorf("%s: got %+v, %v; want %+v", name, got, err, want)
		}
	}
}

func TestCapturedEmbeddings(t *testing.T) {
	for name, c := range map[string]struct{ vectors, tokens int }{"vllm-0.32.0": {2, 8}, "llamacpp-b9222": {1, 3}} {
		body, err := os.ReadFile(testenv.Shared(t, "data/captures/local/"+name+"-embeddings.json"))
		if err != nil {
			t.Fatal(err)
		}
		read := func(body []byte, vectors int) (Result, *Failure) {
			result := Result{Usage: noUsage}
			failure := new(Stream).readVectors(bytes.NewReader(body), vectors, unstampedClock, &result)
			return result, failure
		}
		result, failure := read(body, c.vectors)
		want := Usage{Input: c.tokens, Output: -1, Cached: -1}
		if failure != nil || result.Last.IsZero() || result.Usage != want {
			t.Errorf("%s: got %+v, %v", name, result, failure)
		}
		if _, failure := read(body, c.vectors+1); failure == nil {
			t.Errorf("%s: a missing vector was accepted", name)
		}
		if _, failure := read(body[:len(body)-10], c.vectors); failure == nil {
			t.Errorf("%s: a cut reply was accepted", name)
		}
	}
}

func TestOnlyChunksThatPiledUpCountAsMerged(t *testing.T) {
	const ms = time.Millisecond
	type read struct {
		chunks       int
		arrived, lag time.Duration
	}
	for name, c := range map[string]struct {
		reads  []read
		merged int
		last   time.Duration
	}{
		"late, but one a read":        {[]read{{1, 50 * ms, 9 * ms}, {1, 60 * ms, 9 * ms}}, 0, 60 * ms},
		"the server sent three":       {[]read{{1, 50 * ms, ms / 10}, {3, 80 * ms, ms / 10}}, 0, 80 * ms},
		"a proxy held the whole":      {[]read{{100, time.Second, ms / 10}}, 0, time.Second},
		"three piled up":              {[]read{{1, 50 * ms, ms / 10}, {3, 80 * ms, 8 * ms}}, 2, 80 * ms},
		"the server caught up":        {[]read{{1, 50 * ms, 0}, {1, 90 * ms, ms}, {3, 90*ms + 1, ms}}, 0, 90*ms + 1},
		"the first token was in them": {[]read{{20, 240 * ms, 5 * ms}}, 7, 240 * ms},
		"no stamps":                   {[]read{{1, 50 * ms, -1}, {3, 80 * ms, -1}}, 0, 80 * ms},
		"time never runs backwards":   {[]read{{1, 50 * ms, 0}, {1, 40 * ms, 0}}, 0, 50 * ms},
	} {
		result := Result{Sent: time.Now()}
		for _, r := range c.reads {
			for range r.chunks {
				result.addChunk(result.Sent.Add(r.arrived), r.lag)
			}
		}
		if last := result.Last.Sub(result.Sent); result.Merged != c.merged || last != c.last {
			t.Errorf("%s: %d merged, and the last at %v", name, result.Merged, last)
		}
	}
}

// A stream's outcome must not depend on how its bytes are split into reads.
func FuzzStream(f *testing.F) {
	for _, seed := range []string{
		role + token + ending,
		token + "error: {}\r\n",
		": ping\n\ndata:{\"text_output\":\"a\",\"num_output_tokens\":1}",
		`{"data":[{}],"usage":{}}`,
	} {
		f.Add([]byte(seed), uint8(7))
	}
	f.Fuzz(func(t *testing.T, body []byte, size uint8) {
		var pieces []io.Reader
		for piece := range slices.Chunk(body, int(size)+1) {
			pieces = append(pieces, bytes.NewReader(piece))
		}
		whole := outcomeOf(bytes.NewReader(body))
		split := outcomeOf(io.MultiReader(pieces...))
		servedNothing := whole.class == "" && whole.chunks == 0
		if whole != split || servedNothing {
			t.Errorf("whole: %+v; in reads of %d: %+v", whole, int(size)+1, split)
		}
		var result Result
		failure := new(Stream).readVectors(bytes.NewReader(body), 1, unstampedClock, &result)
		if (failure == nil) != (result.Chunks == 1) {
			t.Errorf("as embeddings: %d chunks, and %v", result.Chunks, failure)
		}
	})
}

func usage(input, output, cached int) Usage {
	return Usage{Input: input, Output: output, Cached: cached}
}
