package importer

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"infercard/internal/dataset"
	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/task"
)

// finish orders and names the rows, so that the run depends on the files' content alone.
func finish(s results.Stored) results.Stored {
	run := &s.Run
	run.RunID = "" // a table's own id must not count towards the new one
	run.ImportedAt = ""
	run.FormatVersion = results.FormatVersion
	run.Status = results.Complete
	run.Source = results.Imported
	run.SLO = cmp.Or(run.SLO, slo.Default().String())
	s.Levels = arrangeLevels(s.Levels)
	for _, l := range s.Levels {
		noteProfile(run, l)
	}
	markHeadlines(s.Scores)
	slices.SortFunc(s.Scores, compareScores)

	run.RunID = runIDOf(s)
	for i := range s.Levels {
		s.Levels[i].RunID = run.RunID
		s.Levels[i].LevelID = fmt.Sprintf("%s/%03d", run.RunID, i+1)
	}
	for i := range s.Scores {
		s.Scores[i].RunID = run.RunID
	}
	return s
}

// noteProfile lists the level's profile in the run, unless it is there already.
func noteProfile(run *results.Run, l results.Level) {
	if slices.ContainsFunc(run.Profiles, func(note results.ProfileNote) bool { return note.Covers(l) }) {
		return
	}
	run.Profiles = append(run.Profiles, results.ProfileNote{
		Name:     l.Profile,
		Protocol: l.Protocol,
		Window:   l.Window,
		SLO:      run.SLO,
		Status:   results.Complete,
	})
}

// runIDOf ends the id with a checksum of every row, so that importing the same files again gives the same run.
func runIDOf(s results.Stored) string {
	run := s.Run
	date := "00000000T000000Z"
	if started, err := time.Parse(time.RFC3339, run.StartedAt); err == nil {
		date = started.Format("20060102T150405Z")
	}
	setup := path.Base(run.Model) + "-" + run.Precision + "-" + run.Hardware
	name := results.Slug(cmp.Or(run.Pair, setup))

	content := results.Identity(run)
	for _, level := range s.Levels {
		content = append(content, results.Identity(level)...)
	}
	for _, score := range s.Scores {
		content = append(content, results.Identity(score)...)
	}
	return date + "_" + name + "_" + results.Checksum(content)[:10]
}

// arrangeLevels drops copies, gives each level a profile, and counts the repeats of a load.
func arrangeLevels(given []results.Level) (levels []results.Level) {
	byContent := map[string]results.Level{}
	for _, l := range given {
		key := l.StartedAt + string(results.MarshalRow(l)) // the time comes first, so repeats are numbered by it
		byContent[key] = l
	}
	for _, key := range slices.Sorted(maps.Keys(byContent)) {
		levels = append(levels, byContent[key])
	}
	inferLengths(levels)
	type series struct {
		profile  string
		protocol results.Protocol
		load     results.Load
	}
	repeats := map[series]int{}
	for i := range levels {
		l := &levels[i]
		l.Profile = cmp.Or(l.Profile, profileName(l.Protocol))
		key := series{profile: l.Profile, protocol: l.Protocol, load: l.Load()}
		repeats[key]++
		l.Repeat = repeats[key]
	}
	slices.SortStableFunc(levels, compareLevels)
	return levels
}

func compareLevels(a, b results.Level) int {
	return cmp.Or(cmp.Compare(a.Profile, b.Profile), a.Load().Compare(b.Load()))
}

// markHeadlines picks one metric of each task: the one marked, or else the built-in task's own, or else the first.
func markHeadlines(scores []results.Score) {
	headlines := map[string]string{}
	for _, ofTask := range results.GroupBy(scores, func(s results.Score) string { return s.Task }) {
		best := slices.MinFunc(ofTask, func(a, b results.Score) int { return headlineRank(a) - headlineRank(b) })
		headlines[best.Task] = best.Metric
	}
	for i, s := range scores {
		scores[i].Headline = s.Metric == headlines[s.Task]
	}
}

// headlineRank is lowest for the score that is the best choice of headline.
func headlineRank(s results.Score) int {
	if s.Headline {
		return 0
	}
	t := builtInTask(s.Task)
	if t != nil && t.MetricNames()[0] == s.Metric {
		return 1
	}
	return 2
}

func compareScores(a, b results.Score) int {
	return cmp.Or(
		cmp.Compare(a.Task, b.Task),
		cmp.Compare(a.Subject, b.Subject),
		headlineFirst(a, b),
		cmp.Compare(a.Metric, b.Metric),
	)
}

func headlineFirst(a, b results.Score) int {
	switch {
	case a.Headline == b.Headline:
		return 0
	case a.Headline:
		return -1
	default:
		return 1
	}
}

// builtInTask finds a task of ours by its name or label.
func builtInTask(name string) *task.Task {
	wanted := strings.ReplaceAll(dataset.Fold(name), "_", "")
	for _, known := range task.BuiltIn() {
		if strings.ReplaceAll(known, "_", "") == wanted {
			t, _ := task.Load(known, "") // an embedded task always loads
			return t
		}
	}
	return nil
}

// nameTask gives a built-in task our name and label for it, and a score with no metric the usual one.
func nameTask(s *results.Score) {
	if t := builtInTask(s.Task); t != nil {
		s.Task = t.Name
		s.TaskLabel = cmp.Or(s.TaskLabel, t.Label)
	}
	s.Metric = cmp.Or(s.Metric, "accuracy")
}
