package llm

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"
)

// readPaced reads a stream whose parts arrive 10 ms apart.
func readPaced(t *testing.T, parts ...string) Result {
	t.Helper()
	var readers []io.Reader
	for _, part := range parts {
		readers = append(readers, strings.NewReader(part))
	}
	result := Result{Usage: noUsage, Sent: time.Unix(1, 0)}
	now := result.Sent
	tick := func() (time.Time, time.Duration) {
		now = now.Add(10 * time.Millisecond)
		return now, -1
	}
	if failure := new(Stream).read(io.MultiReader(readers...), tick, &result); failure != nil {
		t.Fatal(failure)
	}
	return result
}

func delta(fields string) string { return `data: {"choices":[{"delta":{` + fields + "}}]}\n\n" }

func counted(output, reasoning int) string {
	const usage = `data: {"usage":{"completion_tokens":%d,"completion_tokens_details":{"reasoning_tokens":%d}}}`
	return fmt.Sprintf(usage+"\n\n", output, reasoning)
}

func TestARequestEndsAtItsLastTokenHoweverThatShows(t *testing.T) {
	call := delta(`"tool_calls":[{"function":{"arguments":"x"}}]`)
	empty := delta(`"content":"","tool_calls":[]`)
	thought := delta(`"reasoning":"hm"`)
	parts := delta(`"content":[{"type":"thinking","thinking":"so"}]`)
	check := func(name string, wantLastMS, wantChunks, wantHidden int, stream ...string) {
		t.Helper()
		r := readPaced(t, stream...)
		lastMS := int(r.Last.Sub(r.Sent).Milliseconds())
		if lastMS != wantLastMS || r.Chunks != wantChunks || r.Hidden != wantHidden {
			t.Errorf("%s: ends at %d ms, with %d chunks and %d hidden tokens", name, lastMS, r.Chunks, r.Hidden)
		}
	}
	check("a late finish is no token", 20, 2, 0, token, token, finish, counted(2, 0))
	check("tool calls", 30, 3, 0, token, call, call, finish, counted(3, 0))
	check("content in parts", 20, 2, 0, parts, token, finish, counted(2, 0))
	check("empty chunks last", 40, 1, 0, token, empty, empty, empty+finish, counted(4, 0))
	check("empty chunks first", 50, 2, 2, role, empty, empty, token, token, finish, counted(4, 0))
	check("keep-alives first", 40, 2, 0, empty, empty, token, token, finish, counted(2, 0))
	check("hidden reasoning", 20, 2, 30, token, token, finish, counted(32, 30))
	check("streamed reasoning", 30, 3, 0, thought, thought, token, finish, counted(3, 2))
	check("reasoning outside the count", 20, 2, 0, token, token, finish, counted(2, 30))
	check("no count", 30, 2, 0, token, token, finish)
}
