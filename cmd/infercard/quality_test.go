package main

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
)

// A deployment is a chat server whose faults a test chooses.
type deployment struct {
	// keeps is the words of a prompt that it silently keeps, and refuses is those above which it refuses one.
	keeps, refuses int
	// doubt is taken from the chance of its likeliest token.
	doubt float64
	// reply answers what is not a needle.
	reply func(prompt string, seed int) string
	asked atomic.Int64
}

var askedLock = regexp.MustCompile(`what is the code for the (\w+ \w+)\?`)

func findCode(prompt, lock string) string {
	sharing := regexp.MustCompile(lock + ` has the same code as the (\w+ \w+)`)
	if link := sharing.FindStringSubmatch(prompt); link != nil {
		lock = link[1]
	}
	return regexp.MustCompile(lock + ` is \d+`).FindString(prompt)
}

func (d *deployment) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Messages []struct{ Content string }
		Seed     int
	}
	if json.NewDecoder(r.Body).Decode(&body) != nil || len(body.Messages) == 0 {
		http.NotFound(w, r)
		return
	}
	words := strings.Fields(body.Messages[0].Content)
	if d.refuses > 0 && len(words) > d.refuses {
		http.Error(w, "this exceeds the context length", http.StatusBadRequest)
		return
	}
	if d.keeps > 0 {
		words = words[max(0, len(words)-d.keeps):]
	}
	prompt := strings.Join(words, " ")
	text := "Hello"
	if lock := askedLock.FindStringSubmatch(prompt); lock != nil {
		text = findCode(prompt, lock[1])
	} else if d.reply != nil && body.Seed != 0 {
		d.asked.Add(1)
		text = d.reply(prompt, body.Seed)
	}
	top := fmt.Sprintf(`[{"token":"Hello","logprob":%v},{"token":"Hi","logprob":-3}]`, math.Log(0.9-d.doubt))
	choice := fmt.Sprintf(`{"delta":{"content":%q},"finish_reason":"stop",`, text) +
		`"logprobs":{"content":[{"token":"Hello","top_logprobs":` + top + `}]}}`
	w.Header().Set("Content-Type", "text/event-stream")
	const event = `data: {"choices":[%s],"usage":{"prompt_tokens":%d,"completion_tokens":1}}`
	fmt.Fprintf(w, event+"\n\n", choice, len(words))
}

func (f *folder) measureDeployment(name string, d *deployment, settings string) (stdout string) {
	f.t.Helper()
	server := httptest.NewServer(d)
	f.t.Cleanup(server.Close)
	const plan = "profiles = []\n[attach.%s]\nmodel = 'm'\nurl = %q\n%s"
	f.write("infercard.toml", fmt.Sprintf(plan, name, server.URL, settings))
	stdout, _ = f.run(exitDone, "collect")
	return stdout
}

func TestNeedlesTellAForgetfulServerFromOneThatCutsOrRefuses(t *testing.T) {
	f := newFolder(t)
	const plan = "tasks = ['needle']\nmax_len = 4096"
	contains(t, f.measureDeployment("whole", &deployment{}, plan), "Holds up to 4K tokens, the longest", "30/30")
	cuts := f.measureDeployment("cuts", &deployment{keeps: 2048}, plan)
	contains(t, cuts, "Holds up to 2K tokens. At 4K, the server cut")
	contains(t, f.measureDeployment("refuses", &deployment{refuses: 1024}, plan), "Holds up to 1K", "60 too long")
	f.run(exitDone, "check")
	stdout, _ := f.run(exitDone, "compare whole cuts --questions lost")
	contains(t, stdout, "Questions lost by B: 30", "prompt-cut")
	f.run(exitDone, "render")
}

func TestDriftIsJudgedBesideItsFloor(t *testing.T) {
	f := newFolder(t)
	const plan = "tasks = ['drift']\nlimit = 20"
	contains(t, f.measureDeployment("first", &deployment{}, plan), "Greedy replies to 20 prompts")
	f.measureDeployment("second", &deployment{}, plan)
	f.measureDeployment("unsure", &deployment{doubt: 0.2}, plan)
	f.measureDeployment("bare", &deployment{keeps: 2}, plan)
	for name, want := range map[string]string{
		"second": "The same, within the noise",
		"unsure": "B differs from A",
		"bare":   "Drift     The chat templates or tokenizers differ",
	} {
		stdout, _ := f.run(exitDone, "compare first", name)
		contains(t, stdout, want)
	}
	f.run(exitDone, "check")
}

const sums = "question,answer\nOne?,1\nTwo?,2\nThree?,3\n"

func TestMoreSamplesAskOnlyWhatTheyAdd(t *testing.T) {
	f := newFolder(t)
	f.write("sums.csv", sums)
	f.write("sums.toml", "prompt = '{{question}}'\nscorer = 'number'\ndataset.file = 'sums.csv'")
	d := &deployment{reply: func(_ string, seed int) string { return fmt.Sprint(1 + seed%2) }}
	f.measureDeployment("a", d, "tasks = ['sums.toml']\nsamples = 2\nsampling.temperature = 1")
	stdout, _ := f.run(exitDone, "collect --samples 4")
	contains(t, stdout, "accuracy, avg@4", "33.3%", "66.7%")
	if runs := f.runs(); d.asked.Load() != 12 || len(runs) != 1 || runs[0].Scores[0].RightCounts != "2,2,0" {
		t.Errorf("%d were asked, into %+v", d.asked.Load(), runs)
	}
	f.run(exitDone, "collect --samples 3")
	f.run(exitDone, "score a")
	f.run(exitDone, "check")
	stdout, _ = f.run(exitDone, "show a --task sums --wrong")
	contains(t, stdout, "Questions not right: 3", "Question    Three?", "Gold        3", "Reply 4     wrong: 2")
}

func TestAProgramGradesOnlyWhereTheUserNamesIt(t *testing.T) {
	f := newFolder(t)
	f.write("sums.csv", sums)
	f.write("judge.sh", "exit 7")
	const task = "prompt = '{{question}}'\nscorer = 'command'\ncommand = ['sh', 'judge.sh']\ndataset.file = 'sums.csv'"
	f.write("mine.toml", task)
	d := &deployment{reply: func(string, int) string { return "2" }}
	server := httptest.NewServer(d)
	defer server.Close()
	const plan = "profiles = []\ntasks = ['mine.toml']\n[attach.a]\nmodel = 'm'\nurl = %q"
	f.write("infercard.toml", fmt.Sprintf(plan, server.URL))
	_, stderr := f.run(exitFailed, "collect")
	contains(t, stderr, "the scorer sh", "exit status 7")

	f.write("judge.sh", `touch ran; grep -q '"answer":"2","response":"2"' && right=true
echo "{\"correct\": ${right:-false}}"`)
	stdout, _ := f.run(exitDone, "collect")
	contains(t, stdout, "33.3%")
	if d.asked.Load() != 3 {
		t.Errorf("%d were asked, though the replies were stored", d.asked.Load())
	}
	trace := filepath.Join(f.dir, "ran")
	_ = os.Remove(trace)
	f.run(exitDone, "check")
	f.run(exitBadInput, "score a")
	f.run(exitDone, "show a --wrong")
	if _, err := os.Stat(trace); err == nil {
		t.Error("the program ran unasked")
	}
	f.run(exitDone, "score a --task mine.toml")
	f.read("ran")

	before := f.runs()[0].Scores[0]
	f.write("judge.sh", `echo '{"correct": true}'`)
	f.run(exitDone, "collect")
	if after := f.runs()[0].Scores[0]; *after.Score != 1 || after.Scorer == before.Scorer || d.asked.Load() != 3 {
		t.Errorf("another judge gave %+v, after %d were asked", after, d.asked.Load())
	}
}
