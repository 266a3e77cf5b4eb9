package compare

import (
	"cmp"
	"slices"
	"strings"

	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
)

// MostRuns is the number of letters that there are to name runs by.
const MostRuns = 26

// A SideBySide sets more than two runs against one another. theme/static/several.js repeats its rules.
type SideBySide struct {
	Runs      []Lettered      `json:"runs"`
	Workloads []WorkloadTable `json:"workloads"`
	Tasks     []TaskTable     `json:"tasks"`
	Settings  []SettingRow    `json:"settings"`
	Warnings  []string        `json:"warnings"`
}

// MarshalJSON writes every key.
func (s SideBySide) MarshalJSON() ([]byte, error) { return results.MarshalRow(s), nil }

// A Lettered is a run under the name that the tables give it: its letter, and what sets it apart.
type Lettered struct {
	Letter string `json:"letter"`
	ID     string `json:"run_id"`
	Name   string `json:"name"`
	run    Run
}

// A WorkloadTable ranks the runs that measured one workload, under the SLO of the first of them.
type WorkloadTable struct {
	Profile string `json:"profile"`
	Answer  string `json:"answer"`
	Limits  string `json:"slo_limits"`
	// AtPeak is set where no run has a capacity, so that each is taken at its peak throughput.
	AtPeak bool          `json:"at_peak"`
	Rows   []WorkloadRow `json:"rows"`
	kind   results.LoadKind
}

// A WorkloadRow has a run's figures at its capacity or peak. One that is not known is nil.
type WorkloadRow struct {
	Letter   string   `json:"letter"`
	Rank     string   `json:"rank"`
	Load     *float64 `json:"load"`
	TokS     *float64 `json:"tok_s"`
	Speed    *float64 `json:"tok_s_user"`
	Cost     *float64 `json:"usd_per_mtok"`
	Doubts   string   `json:"doubts"`
	name     string
	loadText string
}

// A TaskTable lists the runs that were asked one task alike, from the highest score.
type TaskTable struct {
	Task   string    `json:"task"`
	Label  string    `json:"label"`
	Answer string    `json:"answer"`
	Rows   []TaskRow `json:"rows"`
}

// A TaskRow is a run's headline score.
type TaskRow struct {
	Letter string  `json:"letter"`
	Score  float64 `json:"score"`
	name   string
	score  judge.Score
}

// A SettingRow has a setting's value in each run.
type SettingRow struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`
}

// Several takes up to MostRuns runs.
func Several(runs []Run) SideBySide {
	s := SideBySide{Runs: lettered(runs), Settings: unlikeSettings(runs)}
	s.addWorkloads()
	s.addTasks()
	s.addNotices()
	return s
}

func lettered(runs []Run) (all []Lettered) {
	for i, run := range runs {
		var distinct []string
		for k, word := range run.Words {
			if slices.ContainsFunc(runs, func(other Run) bool { return other.Words[k] != word }) {
				distinct = append(distinct, word)
			}
		}
		letter := string(rune('A' + i))
		name := letter
		if words := figure.Join(" · ", distinct...); words != "" {
			name += " (" + words + ")"
		}
		all = append(all, Lettered{Letter: letter, ID: run.ID, Name: name, run: run})
	}
	return all
}

func unlikeSettings(runs []Run) (rows []SettingRow) {
	for _, other := range runs[1:] {
		for _, d := range differences(runs[0].Settings, other.Settings) {
			if slices.ContainsFunc(rows, func(row SettingRow) bool { return row.Name == d.Name }) {
				continue
			}
			row := SettingRow{Name: d.Name}
			for _, run := range runs {
				row.Values = append(row.Values, newSetting(d.Name, valueIn(run.Settings, d.Name)).Text)
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// addNotices gives a notice once, with the letters of all the runs that have it.
func (s *SideBySide) addNotices() {
	var notices []string
	letters := map[string][]string{}
	for _, l := range s.Runs {
		for _, notice := range l.run.Notices {
			if letters[notice] == nil {
				notices = append(notices, notice)
			}
			letters[notice] = append(letters[notice], l.Letter)
		}
	}
	for _, notice := range notices {
		s.Warnings = append(s.Warnings, strings.Join(letters[notice], ", ")+": "+notice)
	}
}

// A contender is one run's curve of a workload.
type contender struct {
	Lettered
	profile Profile
	curve   Curve
}

func (s *SideBySide) addWorkloads() {
	type workload struct {
		protocol string
		batch    int
	}
	var all []contender
	for _, l := range s.Runs {
		for _, profile := range l.run.Profiles {
			for _, curve := range profile.Curves {
				all = append(all, contender{Lettered: l, profile: profile, curve: curve})
			}
		}
	}
	workloadOf := func(c contender) workload { return workload{protocol: c.profile.Key, batch: c.curve.Batch} }
	for _, alike := range results.GroupBy(all, workloadOf) {
		alike = slices.CompactFunc(alike, func(a, b contender) bool { return a.Letter == b.Letter })
		if len(alike) == 1 {
			s.Warnings = append(s.Warnings, say("ranAlone", alike[0].Letter, alike[0].workloadName()))
			continue
		}
		s.Workloads = append(s.Workloads, newWorkloadTable(alike))
		if note := alike[0].profile.standInNote; note != "" && !slices.Contains(s.Warnings, note) {
			s.Warnings = append(s.Warnings, note)
		}
	}
}

func (c contender) workloadName() string {
	if c.curve.Batch == 0 {
		return c.profile.Name
	}
	return c.profile.Name + say("atBatch", figure.Count(c.curve.Batch))
}

func newWorkloadTable(contenders []contender) WorkloadTable {
	first := contenders[0].profile
	var entries []judge.Entry
	for _, c := range contenders {
		entries = append(entries, c.curve.Entry)
	}
	ranking := judge.Rank(entries, judge.View{Limits: first.Limits})
	t := WorkloadTable{Profile: contenders[0].workloadName(), Limits: first.slo.String(), kind: first.Kind}
	t.AtPeak = ranking.Batch
	var leaders []string
	for _, i := range ranking.Order {
		standing := ranking.Standings[i]
		t.Rows = append(t.Rows, newWorkloadRow(contenders[i], standing, ranking.Batch))
		if standing.Rank == 1 {
			leaders = append(leaders, contenders[i].Name)
		}
	}

	where := say("withinLimits", judge.DescribeSLO(first.slo))
	if ranking.Batch {
		where = say("peakInstead")
	}
	by := judge.RankedByWords[ranking.By]
	switch len(leaders) {
	case 0:
		t.Answer = say("noLeader")
	case 1:
		t.Answer = say("leads", leaders[0], by, where)
	default:
		t.Answer = say("shareLead", strings.Join(leaders, ", "), by, where)
	}
	return t
}

func newWorkloadRow(c contender, standing judge.Standing, atPeak bool) WorkloadRow {
	known := func(value float64) *float64 {
		if value == 0 {
			return nil
		}
		return &value
	}
	row := WorkloadRow{
		Letter:   c.Letter,
		Rank:     standing.Label(),
		Load:     known(standing.Max),
		TokS:     known(standing.TokS),
		Cost:     known(standing.Cost),
		Doubts:   strings.Join(c.curve.Entry.WarningsAt(standing), ", "),
		name:     c.Name,
		loadText: standing.Text(c.profile.Kind.Step, figure.Brief),
	}
	if atPeak {
		row.loadText = figure.Brief(standing.Max)
	}
	if standing.At >= 0 {
		row.Speed = known(c.curve.Entry.Levels[standing.At].Speed)
	}
	return row
}

func (s *SideBySide) addTasks() {
	var all []TaskRow
	for _, l := range s.Runs {
		for _, score := range l.run.Scores {
			if score.Headline {
				all = append(all, TaskRow{Letter: l.Letter, Score: score.Share, name: l.Name, score: score.judged})
			}
		}
	}
	for _, rows := range results.GroupBy(all, func(row TaskRow) asking { return askingOf(row.score) }) {
		if len(rows) == 1 {
			s.Warnings = append(s.Warnings, say("ranAlone", rows[0].Letter, rows[0].score.Label()))
			continue
		}
		s.Tasks = append(s.Tasks, newTaskTable(rows))
	}
}

// newTaskTable names a best run only if the paired test puts it ahead of every other.
func newTaskTable(rows []TaskRow) TaskTable {
	slices.SortStableFunc(rows, func(a, b TaskRow) int { return cmp.Compare(b.Score, a.Score) })
	top := rows[0]
	var unbeaten []string
	for _, other := range rows[1:] {
		pair := compareScores(top.score, other.score)
		if pair.Verdict != realDifference || pair.leader() != "A" {
			unbeaten = append(unbeaten, other.Letter)
		}
	}
	t := TaskTable{Task: top.score.Task, Label: top.score.Label(), Answer: say("scoresBest", top.name), Rows: rows}
	if len(unbeaten) > 0 {
		t.Answer = say("noneScoresBest", top.Letter, strings.Join(unbeaten, ", "))
	}
	return t
}
