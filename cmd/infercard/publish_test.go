package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"infercard/internal/results"
	"infercard/internal/sim"
	"infercard/internal/testenv"
)

// putOnPath lets the folder's shell commands name the program as a reader would.
func (f *folder) putOnPath() {
	f.t.Helper()
	self, _ := os.Executable()
	bin := f.t.TempDir()
	if err := os.Symlink(self, filepath.Join(bin, "infercard")); err != nil {
		f.t.Fatal(err)
	}
	f.env = append(f.env, "PATH="+bin+":"+os.Getenv("PATH"))
}

// serveAsReal serves the simulator under another owner's name, so that its runs count as measured.
func serveAsReal(t *testing.T, config sim.Config) string {
	simulator := sim.New(config)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/models" {
			simulator.ServeHTTP(w, r)
			return
		}
		models := httptest.NewRecorder()
		simulator.ServeHTTP(models, r)
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(bytes.ReplaceAll(models.Body.Bytes(), []byte(sim.OwnedBy), []byte("someone")))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// askDuckDB runs a query in a folder, and decodes its rows.
func askDuckDB(t *testing.T, dir, query string, rows any) {
	t.Helper()
	const program = `import duckdb, json, os, sys
os.chdir(sys.argv[1])
answer = duckdb.sql(sys.argv[2])
print(json.dumps([dict(zip(answer.columns, row)) for row in answer.fetchall()]))`
	if err := json.Unmarshal([]byte(python(t, "-c", program, dir, query)), rows); err != nil {
		t.Fatal(err)
	}
}

func TestThePublicRoundWorksAsItsPageSays(t *testing.T) {
	f := newFolder(t)
	testenv.Program(t, "git")
	f.putOnPath()
	f.env = append(f.env, "GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com")
	f.env = append(f.env, "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com")
	const key = "the-owners-own-key-51f0c2"
	f.env = append(f.env, "INFERCARD_API_KEY="+key)
	url := serveAsReal(t, quick)

	page := manualPage(t, "publish.md")
	commands := strings.Join(blocksIn(page, "sh"), "")
	printed := f.shell(exitDone, strings.ReplaceAll(commands, "http://localhost:8080", url))
	contains(t, printed, "\n"+strings.TrimSpace(blocksIn(page, "text")[0]))
	lacks(t, printed, "NOT FULLY VERIFIED", "replaced", "no credit")

	board := &folder{t: t, dir: filepath.Join(f.dir, "board"), env: f.env}
	runs := board.runs()
	if len(runs) != 2 || runs[0].Run.Credit != "" || runs[1].Run.Credit != "Ann Lee" {
		t.Fatalf("want the owner's run and then Ann's, got %d runs", len(runs))
	}
	owners, anns := runs[0].Run, runs[1].Run
	for file := range strings.FieldsSeq(board.shell(0, "git show --name-only --format= HEAD^")) {
		contains(t, file, "content/results/"+anns.RunID+"/")
	}
	board.shell(0, `test -z "$(git status --porcelain; git ls-files public)"`)
	board.shell(1, "grep -rF -e "+key+" -e "+f.dir+" -e "+url+" content public README.md")

	for _, path := range regexp.MustCompile("`public/[^`]+`").FindAllString(page, -1) {
		board.shell(0, "test -e "+strings.Trim(path, "`"))
	}
	post := board.read("public/posts/repeated.html")
	contains(t, post, owners.RunID, "Ann Lee", "https://example.org/board/posts/repeated.preview.png")
	contains(t, board.read("public/feed.xml"), owners.RunID, anns.RunID, "Ann repeated our result")
	contains(t, board.read("public/badges/"+owners.ID()+".svg"), "chat-32-16")
	contains(t, board.read("README.md"), "Max concurrent users")
	lacks(t, board.read("README.md"), "Ann Lee")

	t.Run("download", func(t *testing.T) {
		downloadHolds(t, filepath.Join(board.dir, "public", "data"), blocksIn(page, "sql")[0], runs)
	})
}

func downloadHolds(t *testing.T, data, query string, runs []results.Stored) {
	var levels []map[string]any
	askDuckDB(t, data, query, &levels)
	var got, want []string
	for _, row := range levels {
		credit, _ := row["credit"].(string)
		got = append(got, fmt.Sprint([]any{credit, row["is_current"], row["users"], row["output_tok_s"]}))
	}
	for _, stored := range runs {
		credit := stored.Run.Credit
		for _, level := range stored.Levels {
			want = append(want, fmt.Sprint([]any{credit, credit == "", *level.Users, *level.OutputTokS}))
		}
	}
	if len(want) < 4 || !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}

	var shown []map[string]string
	askDuckDB(t, data, "SELECT run_id FROM 'leaderboard.parquet' WHERE is_default_view", &shown)
	if len(shown) != 1 || shown[0]["run_id"] != runs[0].Run.RunID {
		t.Errorf("the leaderboard has %v, want only the owner's run", shown)
	}
}
