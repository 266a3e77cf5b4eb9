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
)

func transcript(messages []llm.Turn) (text string) {
	for _, m := range messages {
		text += "<" + m.Role + ">" + m.Content
	}
	return text
}

func TestMessagesOfEveryTask(t *testing.T) {
	want := map[string]string{
		"gsm8k": strings.Repeat("<user>Question: One?\nAnswer:<assistant>So.\n#### 1", 5) + "<user>Question: A grand and a half, owed?\nAnswer:",
		"mmlu_pro": `<system>You will get multiple-choice questions on law. Work through each one, and end your reply with "the answer is (X)", where X is the letter of the right option.` +
			strings.Repeat("<user>Question:\nFair?\nOptions:\nA. yes\nB. no\nAnswer: Let's work through it.<assistant>The answer is (A).", 5) +
			"<user>Question:\nLegal?\nOptions:\nA. no\nB. yes\nC. maybe\nAnswer: Let's work through it.",
		"gpqa_diamond": "<user>Which option answers this question correctly? Which zorb?\nOptions:\n(A) green zorb\n(B) [4.2] blue zorb\n(C) grey, old zorb\n(D) [1.1] red zorb\nWork through it, and end with the letter of your choice in round brackets.",
		"math500":      "<user>Problem:\nHalf of $1$?\n\nSolve it, and put the final answer in \\boxed{}.",
		"ifeval":       "<user>Quote, with no comma.",
		"arc_challenge": "<user>Pick the option that best answers the question.\nQuestion: Hottest?\nA. ice\nB. rain\nC. lava\n" +
			`End your reply with "The best answer is X", where X is that option's letter.`,
	}
	for _, task := range BuiltIn() {
		questions := inventedExam(t, task).Questions
		if got := transcript(questions[len(questions)-1].Messages); got != want[task] {
			t.Errorf("%s: got %q", task, got)
		}
	}
}

func TestShuffledOptionsFavourNoLetter(t *testing.T) {
	golds := map[string]int{}
	for _, q := range inventedExam(t, "gpqa_diamond").Questions {
		if golds[q.key.Gold]++; !strings.Contains(q.Messages[0].Content, "("+q.key.Gold+") [4.2] blue zorb\n") {
			t.Fatalf("gold %s in %q", q.key.Gold, q.Messages[0].Content)
		}
	}
	if counts := slices.Collect(maps.Values(golds)); len(counts) != 4 || slices.Min(counts) < 35 {
		t.Errorf("of 200 golds: %v", golds)
	}
}

func TestSampleIsSeededSpreadAndNested(t *testing.T) {
	exam := &QuestionSet{}
	for i := range 1000 {
		exam.Questions = append(exam.Questions, Question{Index: i, Subject: []string{"rare", "common"}[min(1, i/100)]})
	}
	indices := func(limit, seed int) (list []int) {
		for _, q := range exam.Sample(limit, seed) {
			list = append(list, q.Index)
		}
		return list
	}
	if got := countBySubject(exam.Sample(50, 0)); got["rare"] != 5 || got["common"] != 45 || len(countBySubject(exam.Sample(2, 0))) != 2 {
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
	for _, c := range []struct{ scorer, file, data, more, right, wrong string }{
		{"exact", "q.csv", "\uFEFFCapitals\r\n\r\nQuestion;Answer\r\n{{answer}}?;Paris\r\n;\r\n", "", "**paris**.", "Not Paris"},
		{"number", "q.jsonl", `{"question": "{{answer}}?", "answer": 0.75}`, "", "about 3/4", "75"},
		{"maths", "q.tsv", "question\tanswer\n{{answer}}?\t2\\sqrt{2}", "", `$\sqrt{8}$`, "$2$"},
		{"choice", "q.csv", "question,x,y,z,answer\n{{answer}}?,cat,dog,,Dog", "[options]\nfrom = ['x', 'y', 'z']", "(B)", "(A)"},
	} {
		exam := examFrom(t, "own.toml", writeFiles(t, map[string]string{"own.toml": fmt.Sprintf(task, c.scorer, c.file, c.more), c.file: c.data}))
		q := exam.Questions[0]
		got := marks(exam, exam.Grade(q, llm.Reply{Content: c.right}, false, nil)) + marks(exam, exam.Grade(q, llm.Reply{Content: c.wrong}, false, nil))
		if len(exam.Questions) != 1 || got != "10" || q.Messages[0].Content != "Q: {{answer}}?" {
			t.Errorf("%s: %d questions, verdicts %s, prompt %q", c.scorer, len(exam.Questions), got, q.Messages[0].Content)
		}
	}
}

func TestMistakesInATaskNameTheirPlace(t *testing.T) {
	const data = "id,question,answer,x,y\n1,Sum?,4,a,b\n1,More?,\"1,5\",a,b\n"
	for task, want := range map[string]string{
		"promt = '{{question}}'\nscorer = 'exact'\n[dataset]\nfile = 'q.csv'":                                   `own.toml: promt: unknown key; did you mean "prompt"?`,
		"prompt = '{{question}}'\nscorer = 'numbers'\n[dataset]\nfile = 'q.csv'":                                `did you mean "number"?`,
		"prompt = '{{questoin}}'\nscorer = 'exact'\n[dataset]\nfile = 'q.csv'":                                  `q.csv:2: no column "questoin"; did you mean "question"?`,
		"prompt = '{{question}}'\nscorer = 'number'\n[dataset]\nfile = 'q.csv'":                                 `q.csv:3: the answer "1,5" is not a number`,
		"prompt = '{{question}}'\nscorer = 'exact'\n[dataset]\nfile = 'q.csv'\nid = 'id'":                       `q.csv:3: has the id "1"`,
		"prompt = '{{question}}'\nscorer = 'choice'\n[dataset]\nfile = 'q.csv'\n[options]\nfrom = ['x','y']":    `q.csv:2: answer is "4"; give an option's text, or one of A, B`,
		"prompt = '{{question}}'\nscorer = 'exact'\n[dataset]\nfile = 'q.csv'\nrepo = 'a/b'\nrevision = 'main'": "a branch can move",
	} {
		_, err := tryExam(t, "own.toml", Source{Dir: writeFiles(t, map[string]string{"own.toml": task, "q.csv": data})})
		if !badinput.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// asParquet stores JSON lines with the column types that the Hub's files have.
func asParquet(t *testing.T, lines string) []byte {
	text, list := arrow.BinaryTypes.String, arrow.ListOf(arrow.BinaryTypes.String)
	types := map[string]arrow.DataType{
		"question_id": arrow.PrimitiveTypes.Int64, "id": text, "question": text, "answer": text, "answerKey": text, "options": list, "category": text, "cot_content": text,
		"choices": arrow.StructOf(arrow.Field{Name: "text", Type: list, Nullable: true}, arrow.Field{Name: "label", Type: list, Nullable: true}),
	}
	var fields []arrow.Field
	for name, kind := range types {
		if strings.Contains(lines, `"`+name+`":`) {
			fields = append(fields, arrow.Field{Name: name, Type: kind, Nullable: true})
		}
	}
	var out bytes.Buffer
	table, err := array.TableFromJSON(memory.DefaultAllocator, arrow.NewSchema(fields, nil), []string{"[" + strings.ReplaceAll(strings.TrimSpace(lines), "\n", ",") + "]"})
	if err == nil {
		err = pqarrow.WriteTable(table, &out, 1024, nil, pqarrow.DefaultWriterProps())
	}
	if err != nil {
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
	if _, err := tryExam(t, "gpqa_diamond", source); !badinput.Is(err) || !strings.Contains(err.Error(), "accept its terms at https://huggingface.co/datasets/Idavidrein/gpqa") {
		t.Errorf("gated: %v", err)
	}
	if _, err := tryExam(t, "gsm8k", source); err == nil || !strings.Contains(err.Error(), "SHA-256") {
		t.Errorf("another file than the pinned one: %v", err)
	}
	source.Hub.Token = "hf_granted"
	for _, name := range BuiltIn() {
		task, _ := Load(name, "")
		for _, split := range []*Split{&task.Dataset.Split, &task.Shots.Split} {
			data := []byte(invented[split.Local+".jsonl"] + invented[split.Local+".csv"])
			if strings.HasSuffix(split.File, ".parquet") {
				data = asParquet(t, string(data))
			}
			files["/datasets/"+task.Dataset.Repo+"/resolve/"+task.Dataset.Revision+"/"+split.File], split.SHA256 = data, fmt.Sprintf("%x", sha256.Sum256(data))
		}
		for _, source.Hub.Offline = range []bool{false, true} {
			exam, err := task.Prepare(t.Context(), source)
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			if got, local := exam.ScoreSpec(nil, nil).Common, inventedExam(t, name).ScoreSpec(nil, nil).Common; got.TaskProtocol != local.TaskProtocol {
				t.Errorf("%s: the download is %+v, and the local copy %+v", name, got.TaskProtocol, local.TaskProtocol)
			}
		}
	}
}

func TestAnswersFollowTheirQuestionsWhenARowIsRemoved(t *testing.T) {
	stored := []results.Sample{{Task: "mmlu_pro", ID: "5"}, {Task: "mmlu_pro", ID: "7", Index: 1}, {Task: "mmlu_pro", ID: "9", Index: 1}, {Task: "other", ID: "5"}}
	if moved := inventedExam(t, "mmlu_pro").Moved(stored); len(moved) != 2 || moved[0].Sample.Index != -1 || moved[1].Sample.Index != 0 {
		t.Errorf("got %+v", moved)
	}
}
