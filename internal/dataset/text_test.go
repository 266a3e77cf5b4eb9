package dataset

import (
	"strings"
	"testing"
)

func TestLinesMayEndInCR(t *testing.T) {
	for content, want := range map[string]string{
		"question,answer\r\"a\rb\",1\rc,2\r":         "a\nb",
		"Title\r\rquestion,answer\r\"a\nb\",1\rc,2":  "a\nb",
		"question,answer\n\"a\rb\",1\nc,2\n":         "a\rb",
		"question,answer\r\r\n\"a\r\nb\",1\r\r\nc,2": "a\nb",
	} {
		rows, err := readAs(t, "a.csv", content)
		if err != nil || len(rows) != 2 || rows[0].Fields["question"] != want {
			t.Errorf("%q: got %v, %v", content, rows, err)
		}
	}
}

func TestAMistakeInJSONNamesItsLineAndLikelyCauses(t *testing.T) {
	_, err := readAs(t, "a.jsonl", "{}\r{}\r// the rest\r")
	if err == nil || !strings.Contains(err.Error(), "a.jsonl:3") || !strings.Contains(err.Error(), "no comments") {
		t.Errorf("got %v", err)
	}
}
