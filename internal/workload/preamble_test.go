package workload

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"infercard/internal/dataset"
	"infercard/internal/llm"
)

// prose is 600 bytes that begin unlike those of any other seed.
func prose(seeds ...any) string {
	random := seeded(seeds...)
	var text strings.Builder
	for range 100 {
		fmt.Fprintf(&text, "%05x ", random.IntN(1<<20))
	}
	return text.String()
}

func said(role string, content any) any { return map[string]any{"role": role, "content": content} }

func logged(messages ...any) map[string]any {
	return map[string]any{"model": "m", "messages": messages}
}

func withTool(description string, request map[string]any) map[string]any {
	function := map[string]any{"name": "f", "description": description}
	request["tools"] = []any{map[string]any{"type": "function", "function": function}}
	return request
}

// traffic gives the nth request of an endless log.
var traffic = map[string]func(n int) map[string]any{
	"a system prompt": func(n int) map[string]any { return logged(said("system", prose()), said("user", prose(n))) },
	"three products": func(n int) map[string]any {
		return logged(said("system", prose("product", n%3)), said("user", prose(n)))
	},
	"an instruction": func(n int) map[string]any { return logged(said("user", prose()+prose(n))) },
	"Chinese": func(n int) map[string]any {
		return logged(said("user", strings.Repeat("请回答。", 50)+string(rune(0x4e00+n))+prose(n)))
	},
	"a document in the system prompt": func(n int) map[string]any {
		return logged(said("system", prose()+prose(n)), said("user", "Sum it up."))
	},
	"two questions for each document": func(n int) map[string]any {
		return logged(said("system", prose()), said("user", prose(n/2)+prose("question", n)))
	},
	"parts": func(n int) map[string]any {
		part := func(text string) []any { return []any{map[string]any{"type": "text", "text": text}} }
		return logged(said("system", part(prose())), said("user", part(prose(n))))
	},
	"a shared part": func(n int) map[string]any {
		text := func(text string) any { return map[string]any{"type": "text", "text": text} }
		return logged(said("user", []any{text(prose()), text(prose("more") + prose(n))}))
	},
	"worked examples": func(n int) map[string]any {
		return logged(said("user", prose()), said("assistant", prose("reply")), said("user", prose(n)))
	},
	"a while on each document": func(n int) map[string]any {
		return logged(said("system", prose()), said("user", prose(n/12)+prose("question", n)))
	},
	"a salt for each": func(n int) map[string]any {
		request := logged(said("system", prose()), said("user", prose(n)))
		request[llm.CacheSalt] = fmt.Sprint(seeded(n).Uint32())
		return request
	},
	"shared tools": func(n int) map[string]any { return withTool(prose(), logged(said("user", prose(n)))) },
	"its own tools": func(n int) map[string]any {
		return withTool(prose(n), logged(said("system", prose()), said("user", prose(n))))
	},
	"conversations": func(n int) map[string]any {
		messages := []any{said("system", prose()), said("user", prose(n/8))}
		for turn := range n % 8 {
			messages = append(messages, said("assistant", "Yes."), said("user", prose("turn", turn, n/8)))
		}
		return logged(messages...)
	},
	"nothing shared": func(n int) map[string]any { return logged(said("user", prose(n))) },
}

// foundInCache gives the bytes of each request that an endless prefix cache would hold.
func foundInCache(t *testing.T, request func(int) map[string]any, records, sent int, takesSalt bool) []int {
	var log strings.Builder
	for n := range records {
		log.WriteString(dataset.AsText(request(n)) + "\n")
	}
	replay, _ := loadReplay(t, "a.jsonl", log.String())
	prompts := Prompts{Shape: Shape{Replay: replay}}.Arranged()
	var texts []string
	for n := range sent {
		prompt, _ := prompts.At(n)
		if !takesSalt && n >= records {
			prompt = prompt.Marked()
		}
		written := llm.Dialect{TakesSalt: takesSalt}.Request(llm.Chat, prompt).Body
		if strings.Contains(string(written), `\ufffd`) || !utf8.Valid(written) {
			t.Fatalf("a mark split a character in %s", written)
		}
		body := objectOf(t, string(written))
		texts = append(texts, fmt.Sprint(body[llm.CacheSalt], body[llm.Tools], body["messages"]))
	}
	return sharedWithEarlier(texts)
}

// The truth is the same traffic in a log so long that it never begins again.
func TestAShortLogFindsInTheCacheWhatALongOneWould(t *testing.T) {
	const records, sent = 48, 240
	const slack = 120 // bytes of a salt, a mark, and what the texts happen to begin with
	for name, request := range traffic {
		for _, takesSalt := range []bool{true, false} {
			if name == "its own tools" && !takesSalt {
				continue // they take no mark, and the level's cache hits tell
			}
			truth := foundInCache(t, request, sent, sent, takesSalt)
			for n, got := range foundInCache(t, request, records, sent, takesSalt) {
				if got < truth[n]-slack || got > truth[n]+slack {
					t.Fatalf("%s, salted %v: request %d finds %d bytes, for %d", name, takesSalt, n, got, truth[n])
				}
			}
		}
	}
}

func TestOnlyRareBeginningsGoColdWhenALogBeginsAgain(t *testing.T) {
	for tenants, want := range map[int]int{1: 0, 5: 0, 40: 120} {
		var log strings.Builder
		for n := range 120 {
			request := logged(said("system", prose("tenant", n%tenants)), said("user", prose(n)))
			log.WriteString(dataset.AsText(request) + "\n")
		}
		replay, _ := loadReplay(t, "a.jsonl", log.String())
		if got := (Prompts{Shape: Shape{Replay: replay}}).Arranged().ColdAfter(); got != want {
			t.Errorf("%d tenants: got %d", tenants, got)
		}
	}
}

func TestConversationsShareOnlyTheirPreamble(t *testing.T) {
	for name, want := range map[string]int{
		"a system prompt": 600, "an instruction": 600, "a document in the system prompt": 600,
		"a salt for each": 0, "nothing shared": 0,
	} {
		var log strings.Builder
		for n := range 8 {
			log.WriteString(dataset.AsText(traffic[name](n)) + "\n")
		}
		replay := &Replay{File: filepath.Join(t.TempDir(), "a.jsonl"), Conversations: true}
		if err := os.WriteFile(replay.File, []byte(log.String()), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := replay.Load(); err != nil {
			t.Fatal(err)
		}
		prompts, _ := Prompts{Shape: Shape{Replay: replay}}.Fitted()
		var texts []string
		for user := range 40 {
			request := engineDialect.Request(llm.Chat, prompts.Conversation(user, 0).Prompt(0))
			texts = append(texts, fmt.Sprint(objectOf(t, string(request.Body))["messages"]))
		}
		found := sharedWithEarlier(texts)[1:]
		if slices.Min(found) < want || slices.Max(found) > want+80 {
			t.Errorf("%s: first turns find %v bytes", name, found)
		}
	}
}
