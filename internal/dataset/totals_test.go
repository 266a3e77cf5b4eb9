package dataset

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestALastRowOfTotalsIsLeftOutWithANote(t *testing.T) {
	for _, c := range []struct {
		rows, want string
		notes      int
	}{
		{"a,1\nb,2\nTotal,3\n", "a b", 1},
		{"a,1\nGrand total:,\"1,250.5\"\n,\nAVERAGE,\n\n", "a", 2},
		{"a,1\n,Total\n", "a", 1},
		{"a,1\nTotal,=SUM(B2:B2)\n", "a", 1},
		{"a,1\nTotal of 2 and 3?,5\n", "a Total of 2 and 3?", 0},
		{"a,1\nTotal,the whole\n", "a Total", 0},
		{"a,1\nTotal,1\nb,2\n", "a Total b", 0},
		{"a,1\n17,Mean\n", "a 17", 0},
		{"a,1\nsum,2\nsum,3\n", "a sum sum", 0},
		{"Total,3\n", "Total", 0},
	} {
		path := filepath.Join(t.TempDir(), "a.csv")
		if err := os.WriteFile(path, []byte("question,answer\n"+c.rows), 0o644); err != nil {
			t.Fatal(err)
		}
		notes := ""
		note := func(format string, args ...any) { notes += fmt.Sprintf(format, args...) }
		rows, err := ReadAll(path, []string{"question"}, note)
		var questions []string
		for _, row := range rows {
			questions = append(questions, AsText(row.Fields["question"]))
		}
		got := strings.Join(questions, " ")
		if err != nil || got != c.want || strings.Count(notes, path+":") != c.notes {
			t.Errorf("%q: got %q, the notes %q, and %v", c.rows, got, notes, err)
		}
	}
}
