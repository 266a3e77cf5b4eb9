package llm

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/respjson"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/tidwall/gjson"

	"infercard/internal/testenv"
)

// A reading is what a reader makes of a stream.
type reading struct {
	chunks                int
	input, output, cached int
	fingerprint           string
	finished, errorEvent  bool
}

func readByUs(body []byte) reading {
	var stream Stream
	var result Result
	failure := stream.read(bytes.NewReader(body), unstampedClock, &result)
	return reading{
		chunks:      result.Chunks,
		input:       result.Usage.Input,
		output:      result.Usage.Output,
		cached:      max(0, result.Usage.Cached), // the SDK has 0 for a count that is absent
		fingerprint: result.Fingerprint,
		finished:    stream.events.finished,
		errorEvent:  failure != nil && failure.Class == ErrorEvent,
	}
}

// readBySDK uses the SDK alone, with none of our checks before it.
func readBySDK(body []byte) reading {
	response := &http.Response{Body: io.NopCloser(bytes.NewReader(body))}
	stream := ssestream.NewStream[openai.ChatCompletionChunk](ssestream.NewDecoder(response), nil)
	var r reading
	for stream.Next() {
		chunk := stream.Current()
		for _, choice := range chunk.Choices {
			if holdsText(choice) {
				r.chunks++
			}
			if choice.FinishReason != "" {
				r.finished = true
			}
		}
		if chunk.Usage.PromptTokens > 0 {
			r.input = int(chunk.Usage.PromptTokens)
			r.output = int(chunk.Usage.CompletionTokens)
			r.cached = int(chunk.Usage.PromptTokensDetails.CachedTokens)
			r.fingerprint = fieldText(chunk.JSON.SystemFingerprint)
		}
	}
	r.errorEvent = stream.Err() != nil
	return r
}

func fieldText(field respjson.Field) string { return gjson.Parse(field.Raw()).Str }

func holdsText(choice openai.ChatCompletionChunkChoice) bool {
	inDelta := choice.Delta.JSON.ExtraFields
	completion := choice.JSON.ExtraFields["text"]
	other := fieldText(inDelta["reasoning"]) + fieldText(inDelta["reasoning_content"]) + fieldText(completion)
	return choice.Delta.Content != "" || other != ""
}

func TestOurReaderAgreesWithTheSDK(t *testing.T) {
	captures := testenv.Shared(t, "data/captures")
	published, _ := filepath.Glob(filepath.Join(captures, "*.sse"))
	local, _ := filepath.Glob(filepath.Join(captures, "local", "*.sse"))
	compared := 0
	for _, path := range append(published, local...) {
		name := filepath.Base(path)
		if strings.HasPrefix(name, "triton-") && !strings.HasPrefix(name, "triton-openai-") {
			continue // Triton's own interface is not OpenAI's
		}
		body, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		ours := readByUs(body)
		theirs := readBySDK(body)
		if ours != theirs {
			t.Errorf("%s: we read %+v, and the SDK %+v", name, ours, theirs)
		}
		compared++
	}
	if compared < 20 {
		t.Errorf("only %d streams were compared", compared)
	}
}
