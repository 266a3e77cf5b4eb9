package dataset

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"golang.org/x/text/encoding/unicode"

	"infercard/internal/badinput"
)

const twoRows = `[{"question":"a, é?","answer":1,"choices":{"text":["x","y"]}},{"question":"b","answer":2}]`

func readAs(t *testing.T, name, content string) ([]Row, error) {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return ReadAll(path, []string{"question", "answer"}, t.Logf)
}

func asParquet(t *testing.T) string {
	texts := arrow.Field{Name: "text", Type: arrow.ListOf(arrow.BinaryTypes.String), Nullable: true}
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "question", Type: arrow.BinaryTypes.String},
		{Name: "answer", Type: arrow.PrimitiveTypes.Int64},
		{Name: "choices", Type: arrow.StructOf(texts), Nullable: true},
	}, nil)
	var out bytes.Buffer
	table, err := array.TableFromJSON(memory.DefaultAllocator, schema, []string{twoRows})
	if err == nil {
		err = pqarrow.WriteTable(table, &out, 1, nil, pqarrow.DefaultWriterProps())
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	encoder := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	utf16, _ := encoder.String("question\tanswer\r\na, é?\t1\r\nb\t2\r\n")
	for name, content := range map[string]string{
		"plain.csv":     "question,answer\n\"a, é?\",1\nb,2",
		"bom-crlf.CSV":  "\uFEFFQuestion, Answer\r\n\"a, é?\", 1\r\n\r\n,\r\nb,2,\r\n",
		"semicolon.csv": "sep=;\nanswer;question\n1;a, é?\nanswer;question\n2;b\n",
		"pasted.csv":    "```csv\nquestion,answer\n\"a, é?\",1\nb,2\n```\n",
		"title.csv":     "My questions,\n,\nquestion,answer\n\"a, é?\",1\nb,2\n",
		"utf16.tsv":     utf16,
		"list.json":     twoRows,
		"lines.jsonl":   "\uFEFF{\"Question\":\"a, é?\",\"answer\":1}\r\n\r\n{\"question\":\"b\",\"answer\":\"2\"}",
		"rows.parquet":  asParquet(t),
	} {
		rows, err := readAs(t, name, content)
		got := ""
		for _, row := range rows {
			question, _ := row.String("question")
			answer, _ := row.String("answer")
			got += fmt.Sprintf("%s=%s;", question, answer)
		}
		if err != nil || got != "a, é?=1;b=2;" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestNestedColumns(t *testing.T) {
	for name, content := range map[string]string{"a.json": twoRows, "a.parquet": asParquet(t)} {
		rows, err := readAs(t, name, content)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := rows[0].String("choices.text"); got != `["x","y"]` {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
		_, err = rows[0].Need("anwser")
		if !badinput.Is(err) || !strings.Contains(err.Error(), `did you mean "answer"`) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestBadFilesNameThePlaceAndCause(t *testing.T) {
	for want, content := range map[string]string{
		"a.csv: no header":            "x,y\n1,2\n",
		"a.csv: holds no rows":        "question,answer\n",
		"a.csv:1: two columns":        "question,Question\n",
		"a.csv:4: has 3 cells":        "title\nquestion,answer\na,1\nb,c,2\n",
		"a.csv:2: is not UTF-8":       "question,answer\n\xe9,1\n",
		"a.csv:3: extraneous":         "question,answer\na,1\n\"b,2\nc,3\n",
		"a.csv: a row is over":        "question,answer\n\"" + strings.Repeat("x", MaxLineBytes),
		"a.jsonl:3: invalid":          "{}\n\n{oops}\n",
		"a.jsonl:2: is not an object": "{}\n7\n",
		"a.jsonl:1: a record is over": `{"a":"` + strings.Repeat("x", MaxLineBytes+1<<20),
		"a.json: the list is not":     "[{}",
		"a.json:2: stray text":        "[{}]\n{}",
		"a.parquet: damaged":          asParquet(t)[:200],
		"a.xlsx: its ending":          "",
	} {
		name, _, _ := strings.Cut(want, ":")
		if _, err := readAs(t, name, content); !badinput.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q in %v", want, err)
		}
	}
}

func TestResolve(t *testing.T) {
	for path, want := range map[string]string{
		"a.csv":       "plans/a.csv",
		"../a.csv":    "a.csv",
		"/data/a.csv": "/data/a.csv",
	} {
		if got := Resolve("plans", path); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
