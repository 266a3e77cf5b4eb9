package importer

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"infercard/evals"
	"infercard/internal/dataset"
	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/summary"
)

// finish orders and names the rows, so that the run depends on the files' content alone.
func finish(s results.Stored) results.Stored {
	run := &s.Run
	run.RunID, run.FormatVersion, run.Status, run.Source = "", results.FormatVersion, results.Complete, results.Imported
	run.SLO = cmp.Or(run.SLO, slo.Default().String())
	s.Levels = arrangeLevels(s.Levels)
	for _, l := range s.Levels {
		if !slices.ContainsFunc(run.Profiles, func(n results.ProfileNote) bool { return n.Covers(l) }) {
			run.Profiles = append(run.Profiles, results.ProfileNote{Name: l.Profile, Protocol: l.Protocol, Window: l.Window, SLO: run.SLO, Status: results.Complete})
		}
	}
	arrangeScores(s.Scores)

	content := results.MarshalRow(*run)
	for i := range s.Levels {
		content = append(content, results.MarshalRow(s.Levels[i])...)
	}
	for i := range s.Scores {
		content = append(content, results.MarshalRow(s.Scores[i])...)
	}
	date := "00000000T000000Z"
	if started, err := time.Parse(time.RFC3339, run.StartedAt); err == nil {
		date = started.Format("20060102T150405Z")
	}
	run.RunID = date + "_" + results.Slug(cmp.Or(run.Pair, path.Base(run.Model)+"-"+run.Precision+"-"+run.Hardware)) + "_" + results.Checksum(content)[:10]
	for i := range s.Levels {
		s.Levels[i].RunID, s.Levels[i].LevelID = run.RunID, fmt.Sprintf("%s/%03d", run.RunID, i+1)
	}
	for i := range s.Scores {
		s.Scores[i].RunID = run.RunID
	}
	return s
}

// arrangeLevels drops copies, gives each level a profile, and counts the repeats of a load.
func arrangeLevels(given []results.Level) (levels []results.Level) {
	byContent := map[string]results.Level{}
	for _, l := range given {
		byContent[l.StartedAt+string(results.MarshalRow(l))] = l
	}
	for _, content := range slices.Sorted(maps.Keys(byContent)) {
		levels = append(levels, byContent[content])
	}
	inferLengths(levels)
	type series struct {
		profile  string
		protocol results.Protocol
		load     summary.Load
	}
	repeats := map[series]int{}
	for i := range levels {
		l := &levels[i]
		l.Profile = cmp.Or(l.Profile, profileName(l.Protocol))
		key := series{l.Profile, l.Protocol, summary.LoadOf(*l)}
		repeats[key]++
		l.Repeat = repeats[key]
	}
	slices.SortStableFunc(levels, func(a, b results.Level) int {
		x, y := summary.LoadOf(a), summary.LoadOf(b)
		return cmp.Or(strings.Compare(a.Profile, b.Profile), x.Batch-y.Batch, x.Users-y.Users, cmp.Compare(x.Rate, y.Rate))
	})
	return levels
}

// arrangeScores puts each task's headline first. Where none is marked, that is our own or else the first.
func arrangeScores(scores []results.Score) {
	headlines := map[string]string{}
	rank := func(s results.Score) int {
		if s.Headline {
			return 0
		} else if task := builtIn(s.Task); task != nil && task.MetricNames()[0] == s.Metric {
			return 1
		}
		return 2
	}
	best := map[string]int{}
	for _, s := range scores {
		if old, seen := best[s.Task]; !seen || rank(s) < old {
			best[s.Task], headlines[s.Task] = rank(s), s.Metric
		}
	}
	for i := range scores {
		scores[i].Headline = scores[i].Metric == headlines[scores[i].Task]
	}
	later := map[bool]int{false: 1}
	slices.SortFunc(scores, func(a, b results.Score) int {
		return cmp.Or(strings.Compare(a.Task, b.Task), strings.Compare(a.Subject, b.Subject), later[a.Headline]-later[b.Headline], strings.Compare(a.Metric, b.Metric))
	})
}

// builtIn finds a task of ours by its name or label.
func builtIn(name string) *evals.Task {
	for _, known := range evals.BuiltIn() {
		if bare := strings.NewReplacer("_", ""); bare.Replace(dataset.Fold(name)) == bare.Replace(known) {
			task, _ := evals.Load(known, "") // it is embedded
			return task
		}
	}
	return nil
}

func nameTask(s *results.Score) {
	if task := builtIn(s.Task); task != nil {
		s.Task, s.TaskLabel = task.Name, cmp.Or(s.TaskLabel, task.Label)
	}
	s.Metric = cmp.Or(s.Metric, "accuracy")
}
