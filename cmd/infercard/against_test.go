package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"infercard/internal/results"
	"infercard/internal/review"
	"infercard/internal/testenv"
)

// twoRows stores the owner's two runs, and a copy of the project as the folder base.
func (f *folder) twoRows() (h100, l40s string) {
	f.write("infercard.toml", "hardware = { h100.price = 2, l40s.price = 1 }")
	h100 = f.importSpeed("h100", "6000", "01")
	l40s = f.importSpeed("l40s", "2000", "01")
	f.shell(0, "mkdir base; cp -r content infercard.toml base")
	return h100, l40s
}

func (f *folder) review(code int, args ...string) (r review.Review) {
	f.t.Helper()
	out, _ := f.run(code, "check --json --against base/content/results", args...)
	if err := json.Unmarshal([]byte(out), &r); err != nil {
		f.t.Fatal(err)
	}
	return r
}

func inOrder(t *testing.T, text string, wants ...string) {
	t.Helper()
	rest := text
	for _, want := range wants {
		_, after, found := strings.Cut(rest, want)
		if !found {
			t.Fatalf("no %q in its place in:\n%s", want, text)
		}
		rest = after
	}
}

func TestAgainstTellsAReplicationFromAReplacement(t *testing.T) {
	f := newFolder(t)
	f.twoRows()
	if r := f.review(exitDone); r.Answer != "No run and no row changes." || len(r.Checks) > 0 {
		t.Errorf("got %+v", r)
	}

	f.importSpeed("h100", "3000", "02", "--credit", "Lab")
	r := f.review(exitDone)
	if len(r.Rows) > 0 || len(r.Checks) != 1 || r.New[0].Credit != "Lab" {
		t.Errorf("got %+v", r)
	}
	contains(t, r.Answer, "1 run added. 1 disagreement", "1 run not fully verified")

	f.importSpeed("h100", "3001", "03")
	f.importSpeed("t4", "100", "03", "--credit", "Lab", "--price", "1")
	out, _ := f.run(exitDone, "check --against base --format markdown")
	inOrder(t, out, "**3 runs added. 1 new run with no credit", "### New runs", "counts as the owner's",
		"| replaced |", "| 1 → 2 |", "| added |", "| 3 |", "| moved |", "| 2 → 1 |", "### Not verified")
}

func TestAgainstNamesChangedAndRemovedRunsFirst(t *testing.T) {
	f := newFolder(t)
	h100, l40s := f.twoRows()
	f.run(exitDone, "edit --price 9 --note hunter2", h100)
	f.shell(0, "rm -r "+l40s)
	_, stderr := f.run(exitFailed, "check --against base")
	contains(t, stderr, "changes or removes 2 existing runs")
	added := f.importSpeed("t4", "100", "03", "--credit", "Lab")
	f.write(filepath.Join(added, results.RunFile), "damaged")
	out, _ := f.run(exitFailed, "check --against base")
	inOrder(t, out, "1 existing run removed. 1 existing run changed. 1 run failed", "Existing runs",
		"run.parquet: changed price_per_hour (– → 9), price_date, note, edits", "Failed checks", "damaged", "New runs",
		"Rows", "removed", "changed")
	lacks(t, out, "hunter2", "no credit")

	f.shell(0, "rm -r "+added+"; cp -r base/content .; printf x >>"+filepath.Join(l40s, results.GapsFile))
	if r := f.review(exitFailed); len(r.Existing) != 1 || r.Existing[0].Files[0] != "gaps.parquet: changed" {
		t.Errorf("got %+v", r.Existing)
	}
}

func TestAnOlderRunThatJoinsLaterDisplacesNoContributor(t *testing.T) {
	f := newFolder(t)
	f.importSpeed("h100", "9000", "01", "--credit", "Bob", "--results", "late")
	f.importSpeed("h100", "3000", "02", "--credit", "Ann")
	f.shell(0, "mkdir base; cp -r content base; cp -r late/* content/results")
	_, stderr := f.run(exitFailed, "check --against base")
	contains(t, stderr, "gives 1 row to another contributor")
}

func TestAgainstNamedRunsRemoveNothing(t *testing.T) {
	f := newFolder(t)
	h100, _ := f.twoRows()
	f.write("scores.csv", "task,metric,score,n\ngsm8k,exact_match,0.5,1319\n")
	f.run(exitDone, "import scores.csv --results base/content/results --credit Lab --join", h100)
	f.write("scores.csv", "task,metric,score,n,started_at\ngsm8k,exact_match,0.9,1319,2026-02-01\n")
	dir, _ := f.run(exitDone, "import scores.csv --results incoming --credit Lab --join", h100)
	r := f.review(exitDone, strings.TrimSpace(dir))
	if len(r.Existing) > 0 || !r.New[0].KnownCredit || len(r.Rows) != 1 {
		t.Fatalf("got %+v", r)
	}
	row := r.Rows[0]
	contains(t, row.Change+row.Table+row.From.Figures+row.To.Figures, "replacedgsm8k", "50.0%90.0%")
}

func TestAgainstSeesThePlanAndHiddenRuns(t *testing.T) {
	f := newFolder(t)
	f.twoRows()
	hidden := f.importSpeed("h100", "9000", "05")
	edit(t, filepath.Join(f.dir, hidden), func(s *results.Store) { s.Run.Publish = new(false) })
	f.run(exitDone, "edit --retract noisy", f.importSpeed("h100", "9001", "06"))
	if r := f.review(exitDone); len(r.Rows) > 0 || r.New[0].Ranked || r.New[1].Ranked {
		t.Errorf("got %+v", r)
	}
	f.write("infercard.toml", "slo.ttft_p99 = '1s'\nhardware = { h100.price = 6, l40s.price = 1 }")
	out, _ := f.run(exitDone, "check --against base/content/results")
	inOrder(t, out, "What the plan changes", "SLO ttft_p99=1s", "price $6", "not $2", "1 → 2", "2 → 1")

	f.shell(0, "mv base/content/results alone")
	out, _ = f.run(exitDone, "check --against alone")
	contains(t, out, "no plan of the base")
}

func TestAgainstRefusesAWrongFolder(t *testing.T) {
	f := newFolder(t)
	h100, _ := f.twoRows()
	for _, dir := range []string{"", "absent", "base/content", "base/" + h100, ".", defaultResults} {
		_, stderr := f.run(exitBadInput, "check --against", dir)
		contains(t, stderr, "--against")
	}
	f.run(exitBadInput, "check --format markdown")
	f.run(exitBadInput, "check --against base --format html")
	f.shell(0, "mkdir empty")
	out, _ := f.run(exitDone, "check --against empty")
	contains(t, out, "2 runs added")
}

// pullRequest commits the folder's work on a branch, and checks out its merge into main
// as actions/checkout does with a depth of 2. It returns the folder of the job.
func (f *folder) pullRequest(branch string) *folder {
	f.t.Helper()
	job := &folder{t: f.t, dir: f.t.TempDir()}
	f.shell(0, `git checkout -qb `+branch+`; git add -A; git commit -qm runs; git commit -qm more --allow-empty
		git checkout -q --detach main; git merge -q --no-ff -m merge `+branch+`
		git update-ref refs/pull/1/merge HEAD; git checkout -q main`)
	temporary := f.t.TempDir()
	self, _ := os.Executable()
	job.env = append(slices.Clone(f.env), "RUNNER_TEMP="+temporary, "GITHUB_STEP_SUMMARY="+job.dir+"/.git/summary")
	job.shell(0, `git init -q; git fetch -q --depth 2 file://`+f.dir+` refs/pull/1/merge; git checkout -q FETCH_HEAD
		mkdir -p "$RUNNER_TEMP/infercard/bin"; ln -s `+self+` "$RUNNER_TEMP/infercard/bin/infercard"`)
	return job
}

// runCheck runs the workflow's last step, and returns the job's summary.
func (f *folder) runCheck(code int) (summary string) {
	f.t.Helper()
	steps := shellStep.FindAllStringSubmatch(f.read(workflows[0]), -1)
	log := f.shell(code, steps[len(steps)-1][1])
	if !strings.HasPrefix(log, "::stop-commands::") {
		f.t.Errorf("the log takes commands:\n%s", log)
	}
	return f.read(".git/summary")
}

func newRepository(t *testing.T) *folder {
	f := newFolder(t)
	testenv.Program(t, "git")
	f.run(exitDone, "init")
	f.write("sums.toml", ownTask)
	f.write("sums.csv", "question,answer,kind\n1+1,2,easy\n2+2,4,hard\n")
	f.env = append(f.env, "GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com")
	f.env = append(f.env, "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com")
	f.shell(0, "git init -qb main")
	return f
}

func TestTheCheckWorkflowSumsUpAPullRequest(t *testing.T) {
	f := newRepository(t)
	config := quick
	config.Reply = func(string) string { return "2" }
	f.write("infercard.toml", "profiles = []\ntasks = ['sums.toml']\nattach.a.url = '"+serve(t, config)+"'")
	f.shell(0, "git add -A; git commit -qm first")
	f.run(exitDone, "collect --credit Lab")
	dir := f.runs()[0].Dir
	edit(t, dir, func(s *results.Store) {
		s.Run.Source = results.Measured
		s.Run.Engine = "vllm"
	})
	summary := f.pullRequest("honest").runCheck(exitDone)
	inOrder(t, summary, "**1 run added. 1 row added.**", "Lab", "2 replies regraded")
	f.shell(0, "git merge -q honest")

	f.shell(0, "rm -r "+dir+"/replies")
	out, _ := f.run(exitDone, "check")
	contains(t, out, "NOT FULLY VERIFIED")
	lacks(t, out, ": ok")
	summary = f.pullRequest("bare").runCheck(exitFailed)
	inOrder(t, summary, "1 existing run changed", "1 run not fully verified", "sums.parquet\\: removed")

	edit(t, dir, func(s *results.Store) { s.Scores[0].Score = new(1.0) })
	summary = f.pullRequest("edited").runCheck(exitFailed)
	inOrder(t, summary, "1 run failed", "scores.parquet\\: changed score", "the raw rows give 0.5")
	contains(t, summary, "\n\n**This job failed")

	f.write("infercard.toml", "broken")
	contains(t, f.pullRequest("broken").runCheck(exitBadInput), "This job failed")
}

func TestGitTakesNoPrivateReply(t *testing.T) {
	f := newRepository(t)
	config := quick
	config.Reply = func(string) string { return "2" }
	const secret = "prompt = '{{question}}'\nscorer = 'command'\ncommand = ['false']\n" +
		"dataset = { file = 'private/secret.csv', private = true }"
	f.write("secret.toml", secret)
	f.write("private/secret.csv", f.read("sums.csv"))
	elsewhere := &folder{t: t, dir: t.TempDir()}
	elsewhere.write("sums.csv", f.read("sums.csv"))
	const unmarked = "prompt = '{{question}}'\nscorer = 'exact'\ndataset.file = '%s'"
	f.write("forgotten.toml", fmt.Sprintf(unmarked, "private/secret.csv"))
	f.write("outside.toml", fmt.Sprintf(unmarked, filepath.Join(elsewhere.dir, "sums.csv")))
	url := serve(t, config)
	const tasks = "profiles = []\ntasks = ['sums.toml', 'forgotten.toml', 'outside.toml', 'secret.toml']\n"
	f.write("infercard.toml", tasks+"attach.open.url = '"+url+"'\n"+
		"attach.hidden = { publish = false, url = '"+url+"' }")
	f.run(exitFailed, "collect")
	waiting := f.shell(0, "ls content/results/*_open_*/replies/secret.parquet")
	f.shell(0, "cd content/results/*_open_*/replies; ls forgotten.parquet outside.parquet")
	// As after a kill.
	f.shell(0, "cd content/results/*_open_*; touch journal.jsonl .secret.parquet123")
	staged := f.shell(0, "git add -An .")
	lacks(t, staged, "secret.csv")
	staged += f.shell(0, "rm .gitignore; git add -An content")
	lacks(t, staged, strings.TrimSpace(waiting), "secret.parquet", "journal", "forgotten.parquet", "outside.parquet")
	if strings.Count(staged, "replies/sums.parquet") != 2 {
		t.Errorf("want only the open run's replies, each time:\n%s", staged)
	}

	f.shell(0, "rm -r private content/results/*")
	f.run(exitDone, "check") // a clone has the plan, and not the questions
}

func TestACollectWithNothingToDoChangesNoRun(t *testing.T) {
	f := newFolder(t)
	const settings = "profiles = ['p-20-4']\nusers = 1\nduration = '1s'\nslo.ttft_p99 = '%ds'\n" +
		"attach.a = { url = '%s', price = %[1]d }"
	url := serve(t, quick)
	f.write("infercard.toml", fmt.Sprintf(settings, 5, url))
	f.run(exitDone, "collect")
	f.shell(0, "cp -r content/results before")
	f.write("infercard.toml", fmt.Sprintf(settings, 6, url))
	card, _ := f.run(exitDone, "collect")
	contains(t, card, "$6.00", "6.00 s")
	f.shell(0, "diff -r -x .attempts content/results before")

	f.write("infercard.toml", strings.Replace(fmt.Sprintf(settings, 6, url), "slo.", "# ", 1))
	card, _ = f.run(exitDone, "collect")
	contains(t, card, "p99 TTFT ≤ 2.00 s")
}
