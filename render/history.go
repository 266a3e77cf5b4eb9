package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"infercard/internal/board"
	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
)

// historyPage is the data of history.html.
type historyPage struct {
	Title, Hardware string
	Colour          int
	Charts          []chart
	Runs            []link
	// HasReplications is set where some runs are of another credit than those that are drawn.
	HasReplications bool
}

// A timeline is one figure of a setup's runs, oldest first.
type timeline struct {
	title, unit string
	dates       []string
	points      []opts.LineData
	upgrades    []opts.MarkLineNameXAxisItem
	version     string
}

// A timelineReading is one run's point on a timeline. Readings of one key are comparable.
type timelineReading struct {
	// doubts are those of a score.
	doubts      string
	key         any
	title, unit string
	value       float64
}

func historyPath(run results.Run) string {
	digest := run.ID()[:8]
	return "history/" + results.Slug(headingOf(run).ModelName()) + "-" + digest + ".html"
}

// writeHistories gives each setup that has several runs a page.
func (s *site) writeHistories() error {
	for _, history := range board.BySetup(s.runs) {
		if len(history) < 2 {
			continue
		}
		view := s.newHistoryPage(history)
		err := s.writePage("history.html", page{
			Path:        historyPath(history[0].Run),
			Title:       view.Title + " · " + view.Hardware + " · over time",
			Description: "Capacity, throughput and accuracy of one setup, run by run.",
			HasCharts:   len(view.Charts) > 0,
			Data:        view,
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *site) newHistoryPage(newestFirst []*board.Digest) historyPage {
	newest := board.SpeakingFor(newestFirst)[0]
	colour := s.index.colour[modelName(newest.Run)]
	view := historyPage{Title: newest.Title(), Hardware: newest.Hardware(), Colour: colour}
	var timelines []*timeline
	byKey := map[any]*timeline{}
	for _, run := range slices.Backward(newestFirst) {
		parts := slices.Concat([]string{run.Date(), run.Engine()}, run.Flags())
		for _, reading := range readingsOf(run) {
			parts = append(parts, figure.Join(", ", reading.title+" "+figure.Brief(reading.value), reading.doubts))
			if run.Run.Credit != newest.Run.Credit { // another's machine would read as a change over time
				view.HasReplications = true
				continue
			}
			if byKey[reading.key] == nil {
				byKey[reading.key] = &timeline{title: reading.title, unit: reading.unit}
				timelines = append(timelines, byKey[reading.key])
			}
			byKey[reading.key].add(run, reading.value)
		}
		parts = append(parts, byWhom(run.Run))
		view.Runs = append(view.Runs, link{Text: figure.Join(" · ", parts...), Path: cardPath(run.Run)})
	}
	slices.Reverse(view.Runs)
	for _, t := range timelines {
		view.Charts = append(view.Charts, t.chart())
	}
	return view
}

func readingsOf(run *board.Digest) (readings []timelineReading) {
	if !run.IsRanked() || run.Run.Status != results.Complete {
		return nil
	}
	for _, result := range run.Results {
		ranking := judge.Rank([]judge.Entry{result.Entry}, judge.View{Limits: result.Limits.Milliseconds()})
		standing := ranking.Standings[0]
		add := func(figure, unit string, value float64) {
			key := [3]any{result.Workload, result.Limits.String(), figure}
			title := result.Name + ": " + figure
			readings = append(readings, timelineReading{key: key, title: title, unit: unit, value: value})
		}
		kind := result.LoadKind()
		if ranking.Batch {
			add(strings.ToLower(kind.Capacity), kind.Unit, 0)
			add("peak tok/s", "tok/s", standing.TokS)
		} else if standing.At >= 0 {
			add(strings.ToLower(kind.Capacity), kind.Unit, standing.Max)
			add("tok/s within the SLO", "tok/s", standing.TokS)
		}
	}
	for _, score := range run.Scores {
		key := [3]any{score.TaskProtocol, score.Metric, results.OrZero(score.N)}
		points := 100 * *score.Score.Score
		reading := timelineReading{key: key, title: score.Label(), unit: "%", value: points}
		reading.doubts = score.DoubtsInBrief()
		readings = append(readings, reading)
	}
	return readings
}

func (t *timeline) add(run *board.Digest, value float64) {
	place := len(t.points)
	if place > 0 && run.Run.EngineVersion != t.version {
		name := cmp.Or(run.Run.EngineVersion, "unknown version")
		t.upgrades = append(t.upgrades, opts.MarkLineNameXAxisItem{Name: name, XAxis: place})
	}
	t.version = run.Run.EngineVersion
	t.dates = append(t.dates, cmp.Or(run.Date(), "undated"))
	reading := figure.Brief(value) + " " + t.unit
	if t.unit == results.UsersLoad.Unit {
		reading = figure.Plural(int(value), "user")
	}
	tooltip := figure.Join(" · ", run.Date(), run.Engine(), reading)
	t.points = append(t.points, opts.LineData{Name: tooltip, Value: []float64{float64(place), value}, Symbol: "circle"})
}

func (t *timeline) chart() chart {
	x := opts.XAxis{Name: "Run date", Type: "category", Data: t.dates}
	y := opts.YAxis{Name: t.unit, Type: "value"}
	return lineChart(t.title, x, y, t.points, charts.WithMarkLineNameXAxisItemOpts(t.upgrades...))
}
