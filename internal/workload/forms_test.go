package workload

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"infercard/internal/llm"
)

func TestBlocksAreSharedOnlyWhereTheirIDsAreEqual(t *testing.T) {
	const row = `{"timestamp": %d, "input_length": 512, "output_length": 1, "hash_ids": [%s]}` + "\n"
	for _, ids := range [][]string{
		{"3", "4294967298", "12884901888"},
		{"18446744073709551615", "-1", "0"},
		{"340282366920938463463374607431768211455", "340282366920938463463374607431768211454", "1"},
		{`"beef"`, `"07"`, `"7"`},
		{"1.0", "2.0", "3"},
	} {
		var text strings.Builder
		for i, id := range slices.Concat(ids, ids[1:2]) {
			fmt.Fprintf(&text, row, i, id)
		}
		trace := &Trace{File: traceFile(t, "t.jsonl", text.String())}
		if _, err := trace.Load(); err != nil || trace.Totals().IdealHits != 512 {
			t.Fatalf("%v: %+v, %v", ids, trace.Totals(), err)
		}
		if !slices.Equal(trace.rows[1].blocks, trace.rows[3].blocks) {
			t.Errorf("%v: one id has two numbers", ids)
		}
	}
	for _, id := range []string{"1.8e19", "9007199254740993.0", "null", `""`, "[1]"} {
		trace := &Trace{File: traceFile(t, "t.jsonl", fmt.Sprintf(row, 0, id))}
		if _, err := trace.Load(); err == nil || !strings.Contains(err.Error(), "hash_ids") {
			t.Errorf("%s: got %v", id, err)
		}
	}
}

func TestIDsThatNeverMeetKeepTheNumbersInStoredDigests(t *testing.T) {
	numbers := blockNumbers{}
	got := slices.Concat(numbers.of([]string{"1", "3"}), numbers.of([]string{"2", "4294967298"}))
	if !slices.Equal(got, []uint32{1, 3, 2, 3}) {
		t.Errorf("got %v", got)
	}
}

func TestEveryFormOfARecordGivesTheSameRequests(t *testing.T) {
	const (
		again = `{"role": "user", "content": "Sure?"}`
		list  = "[" + askTime + "," + sayNoon + "," + again + "]"
		reply = `{"from": "gpt", "value": "It is noon."}`
		asked = `{"from": "human", "value": "Time?"},` + reply + `,{"from": "human", "value": "Sure?"}`
	)
	messages := `{"messages": ` + list + "}\n"
	shareGPT := `{"conversations": [` + asked + "]}"
	for text, plain := range map[string]string{
		list:                          messages,
		list + "\n" + list:            messages + messages,
		"[" + list + "," + list + "]": messages + messages,
		messages + list:               messages + messages,
		`{"conversations": [` + reply + "," + asked + "]}":          shareGPT,
		strings.ReplaceAll(list, "user", " User "):                  messages,
		`{"turns": ` + list + "}":                                   shareGPT,
		`{"turns": [{"content": "Time?"}]}`:                         `{"prompt": "Time?"}`,
		`[{"role": "cook", "prompt": "Time?", "turns": ["Eggs?"]}]`: `{"prompt": "Time?"}`,
	} {
		for _, conversations := range []bool{false, true} {
			digestOf := func(text string) string {
				replay := &Replay{File: traceFile(t, "p.jsonl", text), Conversations: conversations}
				if _, err := replay.Load(); err != nil {
					t.Fatal(text, err)
				}
				return replay.digest
			}
			if digestOf(text) != digestOf(plain) {
				t.Errorf("conversations = %v: %s is not read as %s", conversations, text, plain)
			}
		}
	}
}

func TestAUsersTurnsEachFollowTheServersReply(t *testing.T) {
	single, remark := loadReplay(t, "p.jsonl", `{"turns": ["Name a bird.", "Another.", "A third."]}`)
	rec := single.records[0]
	if rec.text != "Name a bird." || rec.outputTokens != 0 || !strings.Contains(remark, "(2)") {
		t.Errorf("got %+v, with the remark %q", rec, remark)
	}

	replay := &Replay{File: single.File, Conversations: true}
	if _, err := replay.Load(); err != nil {
		t.Fatal(err)
	}
	c := Prompts{Shape: Shape{Replay: replay}}.loggedConversation("id", replay.chats[0])
	c.Hear(1, "Wren", llm.Usage{})
	last := c.Prompt(2)
	madeUp, heard := last.Before[1], last.Before[3]
	if madeUp.Content == "" || heard != (llm.Turn{Role: "assistant", Content: "Wren"}) || last.Text != "A third." {
		t.Errorf("got %+v", last)
	}
	if !c.Prompt(0).MayStop {
		t.Error("a reply that was never recorded has a set length")
	}
}

func TestAnUnknownSpeakerIsReported(t *testing.T) {
	_, remark := loadReplay(t, "p.jsonl", `[{"role": "customer", "content": "Hello"},`+askTime+"]")
	if !strings.Contains(remark, "role customer, read as assistant") {
		t.Errorf("got %q", remark)
	}
}
