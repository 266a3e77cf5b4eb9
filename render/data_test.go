package render_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"math"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"infercard/internal/results"
	"infercard/internal/testenv"
	"infercard/render"
)

// addMixedRuns stores a run of each kind that a board shows, or must not show.
func addMixedRuns(t *testing.T, o render.Options) {
	t.Helper()
	add := func(id, model, day string, tokS float64, change func(*results.Stored)) {
		addRun(t, o, id, tokS, func(s *results.Stored) {
			onGPU(model, "L4", 3.6)(s)
			s.Run.StartedAt = "2026-01-" + day + "T08:30:00.250Z"
			s.Run.PriceDate = "2026-01-" + day
			s.Scores[0].RunID = id
			s.Scores[0].Score = new(tokS / 10_000)
			bySubject := s.Scores[0]
			bySubject.Subject = "sums"
			s.Scores = append(s.Scores, bySubject)
			if change != nil {
				change(s)
			}
			for i := range s.Levels {
				s.Levels[i].LevelID = fmt.Sprint(id, "/", i)
				s.Levels[i].StartedAt = "2026-01-" + day + "T09:00:00.000Z"
			}
		})
	}
	addProfile := func(s *results.Stored, name, input string) []results.Level {
		levels := slices.Clone(s.Levels[:3])
		for i := range levels {
			levels[i].Profile = name
			levels[i].Input = input
		}
		s.Levels = append(s.Levels, levels...)
		return s.Levels[len(s.Levels)-3:]
	}
	add("replaced", "a", "01", 8000, nil)
	add("half-replaced", "a", "02", 7000, func(s *results.Stored) { addProfile(s, "long", "1024") })
	add("owner", "a", "03", 1000, func(s *results.Stored) {
		retried := s.Levels[1]
		retried.Retry = new(1)
		s.Levels[1].OutputTokS = new(5000.0)
		s.Levels = append(s.Levels, retried)
	})
	add("replication", "a", "04", 3000, func(s *results.Stored) { s.Run.Credit = "Ann's lab" })
	add("retracted", "a", "05", 9000, func(s *results.Stored) {
		s.Run.Retracted = "wrong"
		addProfile(s, "gone", "64")
	})
	add("twin", "b", "06", 1000, nil)
	add("guest", "c", "07", 500, func(s *results.Stored) {
		s.Run.Credit = "Bo"
		s.Levels[2].OutputTokS = new(6000.0) // it fails the SLO, and leads the batch view
		tooSlow := addProfile(s, "too-slow", "100..156")
		for i := range tooSlow {
			tooSlow[i].TTFT.P99 = new(60_000.0)
		}
	})
	add("unfinished", "d", "08", 4000, func(s *results.Stored) { s.Run.Status = results.Unfinished })
	add("simulated", "a", "09", 9900, func(s *results.Stored) { s.Run.Source = results.Simulated })
}

// A job is a DuckDB query, or pandas code that prints a frame.
type job struct{ Language, Code string }

type frame []map[string]any

// text gives some columns, a line for each row.
func (f frame) text(columns ...string) []string {
	var lines []string
	for _, row := range f {
		var cells []string
		for _, name := range columns {
			cells = append(cells, fmt.Sprint(row[name]))
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	return lines
}

func runJobs(t *testing.T, o render.Options, jobs []job) (frames []frame) {
	t.Helper()
	python := testenv.Program(t, "python3")
	script, err := filepath.Abs("testdata/data.py")
	must(t, err)
	input, err := json.Marshal(jobs)
	must(t, err)
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), python, script)
	command.Dir = o.Out + "/data"
	command.Stdin = bytes.NewReader(input)
	command.Stderr = &stderr
	out, err := command.Output()
	if strings.Contains(stderr.String(), "ModuleNotFoundError") || strings.Contains(stderr.String(), "usable engine") {
		testenv.Missing(t, "needs Python with duckdb, pandas and pyarrow")
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	must(t, json.Unmarshal(out, &frames))
	return frames
}

var (
	pageSnippet = regexp.MustCompile(`(?s)data-snippet="(\w+)"[^>]*><code>(.*?)</code>`)
	cardSnippet = regexp.MustCompile("(?s)```(sql|python)\n(.*?)\n```")
	boardTab    = regexp.MustCompile(`href="[./]*(boards/[\w-]+-[0-9a-f]{6}\.html)"`)
	rankedLine  = regexp.MustCompile(`<td class="rank">([^<]*)</td>.*?href="[./]*runs/([^/]+)/`)
)

// ranksOn gives "RANK RUN" for each row of a page's tables.
func ranksOn(page string) (rows []string) {
	for _, match := range rankedLine.FindAllStringSubmatch(page, -1) {
		rows = append(rows, html.UnescapeString(match[1])+" "+match[2])
	}
	return rows
}

// ranks gives the same for a frame.
func (f frame) ranks() (rows []string) {
	for _, row := range f {
		rank := fmt.Sprint(row["rank"])
		switch {
		case row["rank"] == nil:
			rank = "–"
		case row["tied"] == true:
			rank = "=" + rank
		}
		rows = append(rows, fmt.Sprint(rank, " ", row["run_id"]))
	}
	return rows
}

func sameLines(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

// boardsShown gives the boards' ranks, and their throughputs as each one's CSV has them, in the order of the tabs.
func boardsShown(t *testing.T, site map[string]string) (ranks []string, tokS []float64) {
	t.Helper()
	seen := map[string]bool{}
	for _, match := range boardTab.FindAllStringSubmatch(site["boards/index.html"], -1) {
		name := match[1]
		if seen[name] {
			continue
		}
		seen[name] = true
		ranks = append(ranks, ranksOn(site[name])...)
		table := records(t, site[strings.TrimSuffix(name, path.Ext(name))+".csv"])
		column := slices.Index(table[0], "Throughput, output tok/s")
		for _, record := range table[1:] {
			value, err := strconv.ParseFloat(record[column], 64)
			must(t, err)
			tokS = append(tokS, value)
		}
	}
	return ranks, tokS
}

func TestEachSnippetGivesTheSitesOwnRows(t *testing.T) {
	o := project(t)
	addMixedRuns(t, o)
	site := build(t, o)
	var jobs []job
	for _, match := range pageSnippet.FindAllStringSubmatch(site["data/index.html"], -1) {
		jobs = append(jobs, job{match[1], html.UnescapeString(match[2])})
	}
	languages := map[string]string{"sql": "DuckDB", "python": "pandas"}
	for _, match := range cardSnippet.FindAllStringSubmatch(site["data/README.md"], -1) {
		jobs = append(jobs, job{languages[match[1]], match[2]})
	}
	if len(jobs) != 12 {
		t.Fatalf("%d snippets, where three are in two languages and two places", len(jobs))
	}
	ranks, tokS := boardsShown(t, site)
	if len(ranks) != 7 || !slices.Contains(ranks, "=1 owner") || !slices.Contains(ranks, "– unfinished") {
		t.Fatalf("the boards have %q", ranks)
	}

	for i, got := range runJobs(t, o, jobs) {
		code := jobs[i].Code
		switch {
		case strings.Contains(code, "accuracy.parquet"):
			sameLines(t, code, got.ranks(), ranksOn(site["accuracy.html"])...)
		case strings.Contains(code, "levels.parquet"):
			var want []string
			for _, row := range ranks {
				_, run, _ := strings.Cut(row, " ")
				want = append(want, run+" 1", run+" 4", run+" 8")
			}
			sameLines(t, code, got.text("run_id", "users"), want...)
			if slices.Contains(got.text("output_tok_s"), "5000") {
				t.Errorf("%s gives a level that was measured again", code)
			}
		default:
			sameLines(t, code, got.ranks(), ranks...)
			for k, row := range got[:min(len(got), len(tokS))] {
				if math.Abs(row["tok_s"].(float64)-tokS[k]) > 1e-9 {
					t.Errorf("%s: %v, where the board has %v tok/s", code, row, tokS[k])
				}
			}
		}
	}
}

func TestANaturalJoinKeepsItsRows(t *testing.T) {
	o := project(t)
	addMixedRuns(t, o)
	build(t, o)
	var jobs []job
	for _, pair := range render.JoinedTables {
		a, b := "'"+pair[0]+".parquet'", "'"+pair[1]+".parquet'"
		ids := "run_id, board_id"
		if pair[1] == "runs" {
			ids = "run_id"
		}
		const merge = "import pandas as pd; rows = pd.read_parquet(%s).merge(pd.read_parquet(%s))\n" +
			"print(pd.DataFrame({'n': [len(rows)]}))"
		jobs = append(jobs,
			job{"DuckDB", fmt.Sprintf("SELECT count(*) n FROM %s ANTI JOIN %s USING (%s)", a, b, ids)},
			job{"DuckDB", fmt.Sprintf("SELECT count(*) n FROM %s JOIN %s USING (%s)", a, b, ids)},
			job{"DuckDB", fmt.Sprintf("SELECT count(*) n FROM %s NATURAL JOIN %s", a, b)},
			job{"pandas", fmt.Sprintf(merge, a, b)})
	}
	for i, counts := range slices.Collect(slices.Chunk(runJobs(t, o, jobs), 4)) {
		got := slices.Concat(counts...).text("n")
		byIDs := got[1]
		if byIDs == "0" {
			t.Errorf("%s have no rows in common", render.JoinedTables[i])
		}
		sameLines(t, fmt.Sprint(render.JoinedTables[i]), got, "0", byIDs, byIDs, byIDs)
	}
}

func TestTheTablesSayWhatIsCurrent(t *testing.T) {
	o := project(t)
	addMixedRuns(t, o)
	build(t, o)
	cases := []struct {
		query string
		want  string
	}{
		{"run_id x FROM 'runs.parquet' WHERE NOT run_is_current", "replaced, replication, retracted"},
		{
			"run_id || ' ' || profile x FROM 'levels.parquet' WHERE NOT is_current",
			"half-replaced chat, replaced chat, replication chat, retracted chat, retracted gone",
		},
		{"run_id x FROM 'scores.csv' WHERE NOT is_current", "half-replaced, replaced, replication, retracted"},
		{"level_id x FROM 'levels.csv' WHERE superseded", "owner/1"},
		{"input_length x FROM 'levels.parquet'", "8, 64, 128, 1024"},
		{"view x FROM 'leaderboard.parquet' WHERE board = 'too-slow'", "batch"},
		{
			"view || ' ' || run_id || ' ' || load x FROM 'leaderboard.parquet' WHERE board = 'chat' AND rank = 1",
			"batch guest 8.0, slo guest 4.0, slo owner 4.0, slo twin 4.0",
		},
		{"measured_by x FROM 'accuracy.parquet' WHERE measured_by IS NOT NULL", "Bo"},
		{
			"run_id || ' ' || replications x FROM 'leaderboard.parquet' WHERE replications_disagreeing = 1",
			`owner [{"run_id":"replication","credit":"Ann's lab","verdict":"disagrees"}]`,
		},
		{
			"concat_ws(' | ', epoch_ms(price_date), started_at - price_date, level_started_at - measured_at) x " +
				"FROM 'runs.parquet' NATURAL JOIN 'levels.parquet' NATURAL JOIN 'leaderboard.parquet' " +
				"WHERE run_id = 'twin'",
			"1767657600000 | 08:30:00.25 | 00:29:59.75",
		},
	}
	var jobs []job
	for _, c := range cases {
		jobs = append(jobs, job{"DuckDB", "SELECT DISTINCT " + c.query + " ORDER BY x"})
	}
	for i, got := range runJobs(t, o, jobs) {
		sameLines(t, cases[i].query, got.text("x"), strings.Split(cases[i].want, ", ")...)
	}
}

func TestTheDatasetCardKeepsTextAsText(t *testing.T) {
	const text = "x\"\n---\nlicense: mit\n```sql\n<img src=x> [a](b) | *c*"
	o := project(t)
	o.Title = text
	o.License = text
	addRun(t, o, "one", 100, func(s *results.Stored) {
		s.Run.Credit = text
		s.Scores = nil
	})
	parts := strings.SplitN(build(t, o)["data/README.md"], "\n---\n", 2)
	front, body := parts[0], parts[1]
	holds(t, front, "pretty_name: "+strconv.Quote(text)+"\nlicense: \"other\"\n", "data_files: levels.parquet")
	if strings.Contains(front, "scores") || strings.Contains(front, "accuracy") {
		t.Errorf("a table with no rows has a config:\n%s", front)
	}
	const escaped = `\<img src=x\> \[a\](b) \| \*c\*`
	if strings.Count(body, escaped) != 3 || strings.Count(body, "<img") != 3 || strings.Contains(body, "\nlicense") {
		t.Errorf("the title, the licence and the credit are not text:\n%.2000s", body)
	}
}
