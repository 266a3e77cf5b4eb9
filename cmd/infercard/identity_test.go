package main

import (
	"bytes"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"infercard/internal/results"
	"infercard/internal/sim"
)

const oneLevel = "collect --profile chat-16-4 --users 1 --start burst --requests 4"

// holdsNone fails if any file of the folder, or any row of its Parquet files, holds one of the texts.
func (f *folder) holdsNone(texts ...string) {
	f.t.Helper()
	var held []string
	for _, stored := range f.runs() {
		raw, err := stored.ReadRaw()
		if err != nil {
			f.t.Fatal(err)
		}
		held = append(held, string(results.MarshalRow(stored.Run)))
		for _, sample := range raw.Samples {
			held = append(held, string(results.MarshalRow(sample)))
		}
		for _, reply := range raw.Replies["sums"] {
			held = append(held, reply.Response)
		}
		for request := range raw.Requests.All {
			held = append(held, string(results.MarshalRow(request)))
		}
	}
	_ = filepath.WalkDir(filepath.Join(f.dir, "public"), func(path string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path)
		held = append(held, string(data))
		return nil
	})
	for _, text := range texts {
		if strings.Contains(strings.Join(held, "\n"), text) {
			f.t.Errorf("%q is stored or published", text)
		}
	}
}

func TestTwoPathsWithOneLastPartAreTwoSetups(t *testing.T) {
	f := newFolder(t)
	var current atomic.Pointer[sim.Server]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		current.Load().ServeHTTP(w, r)
	}))
	defer server.Close()
	f.write("sums.toml", ownTask)
	f.write("sums.csv", "question,answer,kind\n1+1,2,easy\n")
	f.write("infercard.toml", "profiles = []\ntasks = ['sums.toml']\nattach.a.url = '"+server.URL+"'")

	for _, checkpoint := range [][2]string{{"/ckpt/sft/final", "2"}, {"/ckpt/dpo/final", "3"}} {
		config := quick
		config.Model = checkpoint[0]
		config.Reply = func(string) string { return checkpoint[1] }
		current.Store(sim.New(config))
		f.run(exitDone, "collect")
	}
	runs := f.runs()
	if len(runs) != 2 || runs[0].Run.Key() == runs[1].Run.Key() {
		t.Fatalf("want two setups, got %+v", runs)
	}
	if sum := *runs[0].Scores[0].Score + *runs[1].Scores[0].Score; sum != 1 {
		t.Errorf("the scores add up to %v, want one right and one wrong", sum)
	}
	f.run(exitDone, "render")
	contains(t, f.read("public/accuracy.html"), runs[0].Run.PathDigest, runs[1].Run.PathDigest)
	f.holdsNone("/ckpt/", "sft", "dpo/")
}

func TestLabelsMakeRowsOfTheirOwn(t *testing.T) {
	f := newFolder(t)
	url := serve(t, quick)
	card, _ := f.run(exitDone, oneLevel, "--url", url, "--label", "kv=fp8", "--label", "note=a, b")
	contains(t, card, "kv=fp8, note=a, b")
	f.run(exitDone, oneLevel, "--url", url, "--label", "kv=bf16")
	f.run(exitDone, "render")
	contains(t, f.read("public/index.html"), "kv=fp8", "kv=bf16")
	runs := f.runs()
	compared, _ := f.run(exitDone, "compare", runs[0].Dir, runs[1].Dir)
	contains(t, compared, "labels.kv")

	refusals := map[string]string{
		"fp8":                 "KEY=VALUE",
		"kv=":                 "needs a value",
		"a b=1":               "cannot name a label",
		"api_key=abcdef12345": "looks like a key",
	}
	for label, want := range refusals {
		_, stderr := f.run(exitBadInput, oneLevel, "--url", url, "--label", label)
		contains(t, stderr, "--label", want)
	}
}

func TestAKeyThatTheServerQuotesIsHidden(t *testing.T) {
	const key = "plain-key-9f8e7d6c"
	f := newFolder(t)
	f.env = append(f.env, "INFERCARD_API_KEY="+key+" ")
	config := quick
	config.Reply = func(string) string { return "Your key is " + key }
	healthy := sim.New(config)
	var asked atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		isOfTheLoad := bytes.Contains(body, []byte(`"max_tokens":4,`))
		if isOfTheLoad && asked.Add(1) == 9 {
			http.Error(w, `{"error":{"message":"no quota for `+key+`"}}`, http.StatusBadRequest)
			return
		}
		healthy.ServeHTTP(w, r)
	}))
	defer server.Close()
	f.write("sums.toml", ownTask)
	f.write("sums.csv", "question,answer,kind\n1+1,2,easy\n")

	stdout, stderr := f.run(exitDone, "collect --task sums.toml --url", server.URL)
	loadOut, loadErr := f.run(exitDone, "collect --profile chat-16-4 --users 2 --start burst --url", server.URL)
	contains(t, loadOut, "no quota for REDACTED")
	if strings.Contains(stdout+stderr+loadOut+loadErr, key) {
		t.Error("the key was printed")
	}
	f.run(exitDone, "render")
	f.holdsNone(key)
}

func TestOnlyHarmlessVariablesArePublished(t *testing.T) {
	f := newFolder(t)
	secrets := map[string]string{
		"GITHUB_PAT":                 "first1secret",
		"PGPASSWORD":                 "second2secret",
		"VLLM_API_KEYS":              "third3secret,fourth4secret",
		"OTEL_EXPORTER_OTLP_HEADERS": "x-team=fifth5secret",
		"HTTPS_PROXY":                "http://me:sixth6secret@proxy.test:3128",
		"SOMETHING_OF_OURS":          "seventh7secret",
	}
	plan := strings.Replace(launchedPlan, "[1, 2, 3]", "[1]", 1) + "engine.env.VLLM_USE_V1 = '1'\n"
	for name, value := range secrets {
		plan += "engine.env." + name + " = '" + value + "'\n"
	}
	f.write("infercard.toml", plan)
	card, _ := f.run(exitDone, "collect")
	contains(t, card, "VLLM_USE_V1=1", "SOMETHING_OF_OURS=REDACTED")
	f.run(exitDone, "render")
	f.holdsNone("1secret", "2secret", "3secret", "4secret", "5secret", "6secret", "7secret")

	f.write("infercard.toml", strings.Replace(plan, "first1secret", "rotated1secret", 1))
	f.run(exitDone, "collect")
	if len(f.runs()) != 1 {
		t.Error("a new credential made a new setup")
	}
	f.write("infercard.toml", strings.Replace(plan, "seventh7secret", "eighth8secret", 1))
	f.run(exitDone, "collect")
	if len(f.runs()) != 2 {
		t.Error("another value of an unpublished variable made no new setup")
	}
}

func TestCheckFindsAKeyOfItsEnvironment(t *testing.T) {
	const key = "plain-key-9f8e7d6c"
	f := newFolder(t)
	dir := passingRun(f)
	edit(t, dir, func(s *results.Store) { s.Replies["sums"][0].Reasoning = "I saw " + key })
	f.run(exitDone, "check")
	f.env = append(f.env, "INFERCARD_API_KEY="+key+" ")
	out, _ := f.run(exitFailed, "check")
	contains(t, out, "replies/sums.parquet", "looks like a key")
	if strings.Contains(out, key) {
		t.Error("check printed the key")
	}
}

func TestAChangedTableIsRefusedWhateverLiesBesideIt(t *testing.T) {
	f := newFolder(t)
	f.write("infercard.toml", strings.Replace(launchedPlan, "[1, 2, 3]", "[1]", 1))
	f.run(exitDone, "collect")
	stored := f.runs()[0]
	stored.Levels[0].TTFT.P99 = new(0.1)
	changed, err := results.Encode(stored.Levels)
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(defaultResults, stored.Run.RunID)
	f.write(filepath.Join(dir, results.LevelsFile), string(changed))
	for _, journal := range []string{"", "{}\n", "not JSON"} {
		f.write(filepath.Join(dir, results.JournalFile), journal)
		for _, line := range []string{"collect", "render", "show " + dir} {
			_, stderr := f.run(exitBadInput, line)
			contains(t, stderr, "levels.parquet: has changed since the run was saved")
		}
	}
}

func TestARunIsNamedAndFoundPlainly(t *testing.T) {
	f := newFolder(t)
	config := quick
	config.Model = "smol-q8_0"
	f.run(exitDone, oneLevel, "--precision", "q8_0", "--url", serve(t, config))
	if id := f.runs()[0].Run.RunID; strings.Count(id, "q8-0") != 1 {
		t.Errorf("%s repeats its precision", id)
	}

	f.write("infercard.toml", strings.Replace(launchedPlan, "[1, 2, 3]", "[1]", 1)+"[model.good-too]\n")
	f.run(exitDone, "collect")
	card, _ := f.run(exitDone, "show good")
	if strings.Contains(card, "good-too") {
		t.Errorf("a pair's whole name found another:\n%s", card)
	}
}
