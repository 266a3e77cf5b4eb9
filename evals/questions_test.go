package evals

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"infercard/internal/badinput"
	"infercard/internal/hub"
	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/task"
)

func transcript(messages []llm.Turn) (text string) {
	for _, m := range messages {
		text += "<" + m.Role + ">" + m.Content
	}
	return text
}

func TestMessagesOfEveryTask(t *testing.T) {
	const (
		gsm8kShot     = "<user>Question: One?\nAnswer:<assistant>So.\n#### 1"
		gsm8kQuestion = "<user>Question: A grand and a half, owed?\nAnswer:"

		mmluSubject  = "<system>You will get multiple-choice questions on law. Work through each one, "
		mmluFormat   = `and end your reply with "the answer is (X)", where X is the letter of the right option.`
		mmluCue      = "Answer: Let's work through it."
		mmluShot     = "<user>Question:\nFair?\nOptions:\nA. yes\nB. no\n" + mmluCue + "<assistant>The answer is (A)."
		mmluQuestion = "<user>Question:\nLegal?\nOptions:\nA. no\nB. yes\nC. maybe\n" + mmluCue

		gpqaQuestion = "<user>Which option answers this question correctly? Which zorb?\n"
		gpqaOptions  = "Options:\n(A) green zorb\n(B) [4.2] blue zorb\n(C) grey, old zorb\n(D) [1.1] red zorb\n"
		gpqaFormat   = "Work through it, and end with the letter of your choice in round brackets."

		arcQuestion = "<user>Pick the option that best answers the question.\nQuestion: Hottest?\n"
		arcOptions  = "A. ice\nB. rain\nC. lava\n"
		arcFormat   = `End your reply with "The best answer is X", where X is that option's letter.`
	)
	want := map[string]string{
		"gsm8k":         strings.Repeat(gsm8kShot, 5) + gsm8kQuestion,
		"mmlu_pro":      mmluSubject + mmluFormat + strings.Repeat(mmluShot, 5) + mmluQuestion,
		"gpqa_diamond":  gpqaQuestion + gpqaOptions + gpqaFormat,
		"math500":       "<user>Problem:\nHalf of $1$?\n\nSolve it, and put the final answer in \\boxed{}.",
		"ifeval":        "<user>Quote, with no comma.",
		"arc_challenge": arcQuestion + arcOptions + arcFormat,
	}
	for _, task := range referenceTasks {
		questions := inventedSet(t, task).Questions
		if got := transcript(questions[len(questions)-1].Messages); got != want[task] {
			t.Errorf("%s: got %q", task, got)
		}
	}
}

func TestShuffledOptionsFavourNoLetter(t *testing.T) {
	golds := map[string]int{}
	for _, q := range inventedSet(t, "gpqa_diamond").Questions {
		golds[q.key.Gold]++
		if !strings.Contains(q.Messages[0].Content, "("+q.key.Gold+") [4.2] blue zorb\n") {
			t.Fatalf("gold %s in %q", q.key.Gold, q.Messages[0].Content)
		}
	}
	if counts := slices.Collect(maps.Values(golds)); len(counts) != 4 || slices.Min(counts) < 35 {
		t.Errorf("of 200 golds: %v", golds)
	}
}

func TestSampleIsSeededSpreadAndNested(t *testing.T) {
	set := &QuestionSet{}
	for i := range 1000 {
		subject := "common"
		if i < 100 {
			subject = "rare"
		}
		set.Questions = append(set.Questions, Question{Index: i, Subject: subject})
	}
	indices := func(limit, seed int) (list []int) {
		for _, q := range set.Sample(limit, seed) {
			list = append(list, q.Index)
		}
		return list
	}
	if got := countBySubject(set.Sample(50, 0)); got["rare"] != 5 || got["common"] != 45 {
		t.Errorf("got %v", got)
	}
	if got := countBySubject(set.Sample(2, 0)); len(got) != 2 {
		t.Errorf("got %v", got)
	}
	if !slices.Equal(indices(50, 1), indices(50, 1)) || slices.Equal(indices(50, 1), indices(50, 2)) {
		t.Error("the seed does not decide the sample")
	}
	if slices.ContainsFunc(indices(20, 1), func(i int) bool { return !slices.Contains(indices(50, 1), i) }) {
		t.Error("a larger sample dropped a question of a smaller one")
	}
}

func TestATaskOfYourOwn(t *testing.T) {
	const task = "prompt = 'Q: {{question}}'\nscorer = '%s'\n[dataset]\nfile = '%s'\n%s"
	const spreadsheet = "\uFEFFCapitals\r\n\r\nQuestion;Answer\r\n{{answer}}?;Paris\r\n;\r\n"
	const options = "[options]\nfrom = ['x', 'y', 'z']"
	for _, c := range []struct{ scorer, file, data, more, right, wrong string }{
		{"exact", "q.csv", spreadsheet, "", "**paris**.", "Not Paris"},
		{"number", "q.jsonl", `{"question": "{{answer}}?", "answer": 0.75}`, "", "about 3/4", "75"},
		{"maths", "q.tsv", "question\tanswer\n{{answer}}?\t2\\sqrt{2}", "", `$\sqrt{8}$`, "$2$"},
		{"choice", "q.csv", "question,x,y,z,answer\n{{answer}}?,cat,dog,,Dog", options, "(B)", "(A)"},
	} {
		files := map[string]string{"own.toml": fmt.Sprintf(task, c.scorer, c.file, c.more), c.file: c.data}
		set := mustPrepare(t, "own.toml", writeFiles(t, files))
		q := set.Questions[0]
		prompt := q.Messages[0].Content
		got := marks(set, q, llm.Reply{Content: c.right}) + marks(set, q, llm.Reply{Content: c.wrong})
		if len(set.Questions) != 1 || got != "10" || prompt != "Q: {{answer}}?" {
			t.Errorf("%s: %d questions, verdicts %s, prompt %q", c.scorer, len(set.Questions), got, prompt)
		}
	}
}

func TestMistakesInATaskNameTheirPlace(t *testing.T) {
	const (
		data   = "id,question,answer,x,y\n1,Sum?,4,a,b\n1,More?,\"1,5\",a,b\n"
		task   = "%s\nscorer = '%s'\n[dataset]\nfile = 'q.csv'\n%s"
		prompt = "prompt = '{{question}}'"
	)
	for _, c := range []struct{ prompt, scorer, more, want string }{
		{"promt = '{{question}}'", "exact", "", `own.toml: promt: unknown key; did you mean "prompt"?`},
		{prompt, "numbers", "", `did you mean "number"?`},
		{"prompt = '{{questoin}}'", "exact", "", `q.csv:2: no column "questoin"; did you mean "question"?`},
		{prompt, "number", "", `q.csv:3: the answer "1,5" is not a number`},
		{prompt, "exact", "id = 'id'", `q.csv:3: has the id "1"`},
		{
			prompt, "choice", "[options]\nfrom = ['x','y']",
			`q.csv:2: answer is "4"; give an option's text, or one of A, B`,
		},
		{prompt, "exact", "repo = 'a/b'\nrevision = 'main'", "a branch can move"},
	} {
		files := map[string]string{"own.toml": fmt.Sprintf(task, c.prompt, c.scorer, c.more), "q.csv": data}
		_, err := tryPrepare(t, "own.toml", Source{Dir: writeFiles(t, files)})
		if !badinput.Is(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

// asParquet stores JSON lines with the column types that the Hub's files have.
func asParquet(t *testing.T, lines string) []byte {
	text := arrow.BinaryTypes.String
	list := arrow.ListOf(text)
	texts := arrow.Field{Name: "text", Type: list, Nullable: true}
	labels := arrow.Field{Name: "label", Type: list, Nullable: true}
	types := map[string]arrow.DataType{
		"question_id": arrow.PrimitiveTypes.Int64,
		"id":          text,
		"question":    text,
		"answer":      text,
		"answerKey":   text,
		"options":     list,
		"category":    text,
		"cot_content": text,
		"choices":     arrow.StructOf(texts, labels),
	}
	var fields []arrow.Field
	for name, kind := range types {
		if strings.Contains(lines, `"`+name+`":`) {
			fields = append(fields, arrow.Field{Name: name, Type: kind, Nullable: true})
		}
	}
	rows := "[" + strings.ReplaceAll(strings.TrimSpace(lines), "\n", ",") + "]"
	table, err := array.TableFromJSON(memory.DefaultAllocator, arrow.NewSchema(fields, nil), []string{rows})
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if err := pqarrow.WriteTable(table, &out, 1024, nil, pqarrow.DefaultWriterProps()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestEveryTaskDownloadsOnceFromItsPinnedLayout(t *testing.T) {
	files := map[string][]byte{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "gpqa") && r.Header.Get("Authorization") != "Bearer hf_granted" {
			w.Header().Set("X-Error-Code", "GatedRepo")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = w.Write(files[r.URL.Path])
	}))
	defer server.Close()
	source := Source{Hub: hub.Hub{Endpoint: server.URL, Cache: t.TempDir()}, Progress: func(string, int64, int64) {}}
	const advice = "accept its terms at https://huggingface.co/datasets/Idavidrein/gpqa"
	_, err := tryPrepare(t, "gpqa_diamond", source)
	if !badinput.Is(err) || !strings.Contains(err.Error(), advice) {
		t.Errorf("gated: %v", err)
	}
	if _, err := tryPrepare(t, "gsm8k", source); err == nil || !strings.Contains(err.Error(), "SHA-256") {
		t.Errorf("another file than the pinned one: %v", err)
	}
	source.Hub.Token = "hf_granted"
	for _, name := range referenceTasks {
		loaded, _ := task.Load(name, "")
		for _, split := range []*task.Split{&loaded.Dataset.Split, &loaded.Shots.Split} {
			data := []byte(invented[split.Local+".jsonl"] + invented[split.Local+".csv"])
			if strings.HasSuffix(split.File, ".parquet") {
				data = asParquet(t, string(data))
			}
			files["/datasets/"+loaded.Dataset.Repo+"/resolve/"+loaded.Dataset.Revision+"/"+split.File] = data
			split.SHA256 = fmt.Sprintf("%x", sha256.Sum256(data))
		}
		for _, offline := range []bool{false, true} {
			source.Hub.Offline = offline
			set, err := source.Prepare(t.Context(), loaded)
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			got := set.ScoreSpec(nil, nil).Common.TaskProtocol
			local := inventedSet(t, name).ScoreSpec(nil, nil).Common.TaskProtocol
			if got != local {
				t.Errorf("%s: the download is %+v, and the local copy %+v", name, got, local)
			}
		}
	}
}

func TestAnswersFollowTheirQuestionsWhenARowIsRemoved(t *testing.T) {
	stored := []results.Sample{
		{Task: "mmlu_pro", ID: "5"},
		{Task: "mmlu_pro", ID: "7", Index: 1},
		{Task: "mmlu_pro", ID: "9", Index: 1},
		{Task: "other", ID: "5"},
	}
	moved := inventedSet(t, "mmlu_pro").Moved(stored)
	if len(moved) != 2 || moved[0].Sample.Index != -1 || moved[1].Sample.Index != 0 {
		t.Errorf("got %+v", moved)
	}
}
