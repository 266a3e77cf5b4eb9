package dataset

import (
	"strings"
	"testing"
)

func TestACRInACellStays(t *testing.T) {
	for content, want := range map[string]string{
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
	_, err := readAs(t, "a.jsonl", "{}\n{}\n// the rest\n")
	if err == nil || !strings.Contains(err.Error(), "a.jsonl:3") || !strings.Contains(err.Error(), "no comments") {
		t.Errorf("got %v", err)
	}
}

func TestATableWhoseLinesEndInCRIsRefusedByItsCause(t *testing.T) {
	for _, content := range []string{"question,answer\ra,1\rc,2\r", "Title\r\rquestion,answer\r\"a\nb\",1"} {
		_, err := readAs(t, "a.csv", content)
		if err == nil || !strings.Contains(err.Error(), "a.csv: its lines end in CR alone") {
			t.Errorf("%q: got %v", content, err)
		}
	}
}
