package workload

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"infercard/internal/testenv"
)

func TestPublicTracesHaveTheirKnownTotals(t *testing.T) {
	for name, want := range map[string]TraceTotals{
		"azure-2023/conv.csv":         {Requests: 2000, Input: 2_209_565, Output: 529_807},
		"azure-2023/code.csv":         {Requests: 2000, Input: 3_973_157, Output: 59_024},
		"mooncake/conversation.jsonl": {Requests: 2000, Input: 27_441_774, Output: 704_602, IdealHits: 8_066_048},
		"mooncake/synthetic.jsonl":    {Requests: 2000, Input: 24_732_716, Output: 382_951, IdealHits: 8_309_760},
		"weka/trace_0002.json":        {Requests: 33, Input: 1_508_817, Output: 18_463, IdealHits: 1_409_280},
		"weka/trace_0277.json":        {Requests: 53, Input: 2_576_410, Output: 31_862, IdealHits: 2_248_896},
		"weka/trace_0291.json":        {Requests: 32, Input: 2_254_119, Output: 19_504, IdealHits: 2_022_592},
		"weka":                        {Requests: 204, Input: 10_891_244, Output: 108_858, IdealHits: 9_804_544},
	} {
		trace := &Trace{File: testenv.Shared(t, "data/traces/"+name)}
		if _, err := trace.Load(); err != nil || trace.Totals() != want {
			t.Errorf("%s: %+v, %v", name, trace.Totals(), err)
		}
	}
	for name, want := range map[string]int{"mooncake/conversation.jsonl": 175, "weka": 150} {
		trace := &Trace{File: testenv.Shared(t, "data/traces/"+name)}
		_, _ = trace.Load()
		prompts, err := Prompts{Shape: Shape{Trace: trace}, Context: 32768}.Fitted()
		if got := *prompts.LeftOut().LeftOutRequests; err != nil || got < want || trace.IsTimed() && got != want {
			t.Errorf("%s: %d are left out, want %d; %v", name, got, want, err)
		}
	}
}

func traceFile(t testing.TB, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

const azureHeader = "TIMESTAMP,ContextTokens,GeneratedTokens\n"

func TestATraceReadsAlikeHoweverItWasSaved(t *testing.T) {
	digests := map[string]bool{}
	for _, text := range []string{
		azureHeader + "2026-01-01 10:00:00,5,2\n2026-01-01 10:00:01.5,7,3\n",
		azureHeader + "2026-01-01T11:00:01.5+01:00,7,3\n2026-01-01 10:00:00+00:00,5,2\n",
		"\ufeffMonday\r\ntimestamp;Context Tokens;generated_tokens\r\n0;5;2\r\n\r\n1,5;7;3\r\n",
		"Timestamp,Request tokens,Response tokens\n10,5,2\n11,9,0\n11.5,7,3\n",
	} {
		trace := &Trace{File: traceFile(t, "t.csv", text)}
		if _, err := trace.Load(); err != nil {
			t.Fatal(err)
		}
		digests[trace.digest] = true
	}
	if len(digests) != 1 {
		t.Error(digests)
	}
}

func TestAWindowCountsFromTheEarliestRow(t *testing.T) {
	trace := &Trace{File: traceFile(t, "t.csv", azureHeader+"125,1,1\n100,2,1\n110,4,1\n119,8,1\n120,16,1\n")}
	trace.From, trace.To = 10*time.Second, 20*time.Second
	if _, err := trace.Load(); err != nil || trace.Totals().Input != 12 {
		t.Errorf("%+v, %v", trace.Totals(), err)
	}
}

func TestABadTraceNamesItsLine(t *testing.T) {
	const mooncake = `{"timestamp": 0, "input_length": 600, "output_length": 1, "hash_ids": [0, 1]}` + "\n"
	for _, c := range []struct{ name, text, want string }{
		{"t.csv", azureHeader + "1,5,2\n2,many,2\n", `t.csv:3: its ContextTokens is "many"`},
		{"t.csv", azureHeader + "11/16/2023 18:15,5,2\n", "t.csv:2: its timestamp"},
		{"t.csv", azureHeader + "1,5,2\n1,5,2\n", "two or more different times"},
		{"t.jsonl", mooncake + strings.Replace(mooncake, "600", "32", 1), "t.jsonl:2: has 2 hash_ids for 32 tokens"},
		{"t.jsonl", `{"prompt": "Hello"}`, "use replay"},
		{"t.json", `{"block_size": 64, "requests": [{"in": 5}]}`, "t.json:1: request 1: its out"},
	} {
		_, err := (&Trace{File: traceFile(t, c.name, c.text)}).Load()
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
	for name, text := range map[string]string{"t.csv": azureHeader + "1,5,2\n", "t.jsonl": mooncake} {
		_, err := (&Replay{File: traceFile(t, name, text)}).Load()
		if err == nil || !strings.Contains(err.Error(), "give it as trace") {
			t.Error(err)
		}
	}
}

func BenchmarkTenMinutesOfAMillionRows(b *testing.B) {
	var text strings.Builder
	text.WriteString(azureHeader)
	for i := range 1_000_000 {
		fmt.Fprintf(&text, "%s,1000,100\n", time.Unix(int64(i/10), 0).UTC().Format(time.DateTime))
	}
	path := traceFile(b, "t.csv", text.String())
	for b.Loop() {
		trace := &Trace{File: path, From: 10 * time.Minute, To: 20 * time.Minute}
		if _, err := trace.Load(); err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(float64(len(trace.rows)), "rows-held")
	}
}
