package compare

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"infercard/internal/drift"
	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// A Run is all that a comparison reads of one run. The compare page is sent it as JSON, and so reads the same.
// No list in it is nil, which the scripts would read as null.
type Run struct {
	ID      string   `json:"id"`
	Notices []string `json:"-"`
	// Words name the run: its model, precision, hardware and engine.
	Words    [4]string `json:"words"`
	Settings []Setting `json:"settings"`
	Profiles []Profile `json:"profiles"`
	// Scores are those of whole tasks.
	Scores []Score `json:"scores"`
	// Context says how long a prompt the run holds, or is empty.
	Context string `json:"context"`
	// Drift is equal for runs whose greedy replies can be compared, and empty for one that has none.
	Drift string `json:"drift"`
	// Greedy is large, so the page loads it apart.
	Greedy []drift.Prompt `json:"-"`
}

// A Setting is one thing that may set a run, or a protocol, apart from another. Its value is nil where not known.
type Setting struct {
	Name  string `json:"name"`
	Text  string `json:"text"`
	value any
}

// A Profile has at least one curve.
type Profile struct {
	// Index is the profile's place on the run's card.
	Index int    `json:"index"`
	Name  string `json:"name"`
	// Key is equal for equal protocols.
	Key      string           `json:"key"`
	Protocol []Setting        `json:"protocol"`
	Kind     results.LoadKind `json:"kind"`
	// Counts is equal for profiles whose capacities count the same thing.
	Counts    string `json:"counts"`
	Embedding bool   `json:"embedding"`
	// Asked are its own limits, and Figures those that a reader can put one on.
	// Limits are what it is judged by: the same, but for any stand-ins.
	Asked    judge.Limits `json:"limits"`
	StandIns slo.StandIns `json:"standIns"`
	Limits   judge.Limits `json:"-"`
	Figures  []string     `json:"figures"`
	Curves   []Curve      `json:"curves"`
	// Busiest is the level that had the most requests in flight.
	Busiest     Level `json:"busiest"`
	slo         slo.SLO
	standInNote string
}

// A Curve is a profile's levels at one batch size, which is 0 but for embeddings.
type Curve struct {
	Batch  int     `json:"batch"`
	Levels []Level `json:"levels"`
	// Entry has the same levels again, for judging.
	Entry judge.Entry `json:"entry"`
}

// A Level has the figures that are set side by side, and what it really put on the server.
type Level struct {
	Name    string             `json:"name"`
	Figures map[string]float64 `json:"figures"`
	// Means holds those of the likenesses that were measured.
	Means map[string]Mean `json:"means"`
	// ManyFailed is set where more requests failed than any SLO allows.
	ManyFailed bool `json:"manyFailed"`
	load       results.Load
	goodputSLO string
}

// A Mean is a figure, and how a warning prints it.
type Mean struct {
	Value float64 `json:"value"`
	Text  string  `json:"text"`
}

// A Score is one metric of a task.
type Score struct {
	Task     string `json:"task"`
	Metric   string `json:"metric"`
	Label    string `json:"label"`
	Headline bool   `json:"headline"`
	// Protocol is equal for scores that were put and graded alike.
	Protocol []Setting    `json:"protocol"`
	Share    float64      `json:"score"`
	Sampling string       `json:"sampling"`
	Asking   judge.Asking `json:"asking"`
	Verdicts string       `json:"verdicts"`
	// With several samples a question, RightCounts takes the place of Verdicts.
	Samples     int    `json:"samples"`
	RightCounts string `json:"rightCounts"`
	judged      judge.Score
}

// NewRun reduces a judged run.
func NewRun(j judge.Judged) Run {
	run := Run{
		ID:       j.Run.RunID,
		Notices:  j.Notices(),
		Words:    [4]string{path.Base(j.Run.Model), strings.ToUpper(j.Run.Precision), j.Hardware(), j.Run.Engine},
		Settings: settingsOf(j.Run),
		Profiles: []Profile{},
		Scores:   []Score{},
		Context:  j.Needles().Answer,
		Drift:    j.DriftKey(),
		Greedy:   j.Greedy,
	}
	if j.HasExamplePrice() {
		run.Notices = append(run.Notices, "The price is only an example, and so are the costs.")
	}
	for _, s := range j.HeadlineScores() {
		if doubts := s.DoubtsInBrief(); doubts != "" {
			run.Notices = append(run.Notices, s.Label()+": "+doubts+".")
		}
	}
	for i, p := range j.Profiles {
		if len(p.Levels) > 0 && !p.IsCalibration() {
			run.Profiles = append(run.Profiles, newProfile(j, i))
		}
	}
	for _, s := range j.Scores {
		if s.Subject == "" && s.Score.Score != nil {
			run.Scores = append(run.Scores, newScore(s))
		}
	}
	return run
}

func newSetting(name string, value any) Setting {
	if value == nil {
		return Setting{Name: name, Text: figure.Dash}
	}
	return Setting{Name: name, Text: fmt.Sprint(value), value: value}
}

func columnsOf[Row any](row Row) (settings []Setting) {
	for _, column := range results.Columns[Row]() {
		settings = append(settings, newSetting(column.Name, column.Value(row)))
	}
	return settings
}

// settingsOf lists the run's own columns first, and then the engine's settings and the labels by name.
func settingsOf(run results.Run) (settings []Setting) {
	choices := run.Choices()
	for _, name := range results.ChoiceColumns() {
		settings = append(settings, newSetting(name, choices[name]))
		delete(choices, name)
	}
	for _, name := range slices.Sorted(maps.Keys(choices)) {
		settings = append(settings, newSetting(name, choices[name]))
	}
	return settings
}

func newProfile(j judge.Judged, index int) Profile {
	p := j.Profiles[index]
	byInFlight := func(a, b judge.Level) int { return cmp.Compare(a.InFlight(), b.InFlight()) }
	standIns := j.StandIns(p)
	standInNote := judge.DescribeStandIns(p.Limits, standIns)
	limits := p.Limits
	if standInNote != "" {
		limits = limits.With(standIns)
	}
	profile := Profile{
		Index:    index,
		Name:     p.Name,
		Key:      results.Checksum(results.Identity(p.Protocol))[:12],
		Protocol: append(columnsOf(p.Protocol), newSetting("percent left out", p.Best.LeftOut())),
		Kind:     p.LoadKind(),
		// A count of people means nothing beside one with other pauses.
		Counts:      fmt.Sprint(p.LoadKind().Name, p.Pause, p.IsEmbedding()),
		Embedding:   p.IsEmbedding(),
		Asked:       p.Limits.Milliseconds(),
		StandIns:    standIns,
		Limits:      limits.Milliseconds(),
		Figures:     p.Limits.Adjustable(p.Endpoint),
		Busiest:     newLevel(slices.MaxFunc(p.Levels, byInFlight)),
		slo:         limits,
		standInNote: standInNote,
	}
	for _, series := range p.Series {
		curve := Curve{Batch: series.Batch(), Entry: j.Entry(p, series)}
		for _, level := range series.Levels {
			curve.Levels = append(curve.Levels, newLevel(level))
		}
		profile.Curves = append(profile.Curves, curve)
	}
	return profile
}

var comparedColumns = results.ColumnsNamed[judge.Level](
	"request_s", "goodput_s", "inputs_s", "input_tok_s", "output_tok_s", "cached_share",
	"ttft_p50_ms", "ttft_p99_ms", "itl_p50_ms", "tpot_p50_ms", "e2e_p50_ms", "e2e_p99_ms",
	"tokens_per_joule", "usd_per_mtok", "usd_per_mtok_input",
	"ttft_mean_ms", "tpot_mean_ms",
)

// meanStandsIn names the figure that a mean is shown in place of, for sources that have only means.
var meanStandsIn = map[string]string{"ttft_mean_ms": "ttft_p99_ms", "tpot_mean_ms": "itl_p50_ms"}

func newLevel(l judge.Level) Level {
	level := Level{
		Name:       l.Name(),
		Figures:    map[string]float64{},
		Means:      map[string]Mean{},
		ManyFailed: l.Failing(),
		load:       l.Load(),
		goodputSLO: l.GoodputSLO,
	}
	for _, column := range comparedColumns {
		if value := column.Number(&l); value != nil {
			level.Figures[column.Name] = *value
		}
	}
	for mean, percentile := range meanStandsIn {
		if _, measured := level.Figures[percentile]; measured {
			delete(level.Figures, mean)
		}
	}
	for _, likeness := range likenesses {
		if mean := likeness.of(l); results.Finite(mean) != nil {
			level.Means[likeness.What] = Mean{Value: mean, Text: figure.OneDecimal(mean)}
		}
	}
	return level
}

func newScore(s judge.Score) Score {
	return Score{
		Task:        s.Task,
		Metric:      s.Metric,
		Label:       s.Label(),
		Headline:    s.Headline,
		Protocol:    columnsOf(s.TaskProtocol),
		Share:       *s.Score.Score,
		Sampling:    s.Sampling,
		Asking:      s.Asking(),
		Verdicts:    s.Verdicts,
		Samples:     s.SampleCount(),
		RightCounts: s.RightCounts,
		judged:      s,
	}
}
