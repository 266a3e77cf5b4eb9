package render

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"infercard/internal/card"
	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// chart holds ECharts options, which the template embeds as JSON and charts.js styles.
// The library's own HTML is not used, as it does not escape text.
type chart struct {
	Title   string
	Options map[string]any
	// Curve and Limit let card.js follow a reader's SLO: they name the series, and any figure whose limit is drawn.
	Curve int
	Limit string
}

// profileCharts draws, for each batch size, each limit's figure against the load, and then throughput.
func profileCharts(p card.Profile) []chart {
	var all []chart
	for curve, series := range p.Series {
		levels := series.Levels
		var ofBatch []chart
		for _, limit := range p.Limits {
			ofBatch = append(ofBatch, latencyChart(levels, limit))
		}
		ofBatch = append(ofBatch, throughputCharts(p, levels)...)

		for _, c := range ofBatch {
			if c.Options == nil {
				continue
			}
			if batch := levels[0].Batch; batch != nil {
				c.Title += fmt.Sprint(", batch ", *batch)
			}
			c.Curve = curve
			all = append(all, c)
		}
	}
	return all
}

func throughputCharts(p card.Profile, levels []judge.Level) []chart {
	switch {
	case p.LoadKind().UsesCache:
		kind := p.LoadKind()
		return []chart{
			figureChart("Cached share "+kind.Trend, levels, kind.Column, "cached_share"),
			figureChart("Throughput "+kind.Trend, levels, kind.Column, "output_tok_s"),
		}
	case p.LoadKind().Open:
		return []chart{
			figureChart("Achieved against offered rate", levels, "rate", "request_s"),
			figureChart("Goodput against offered rate", levels, "rate", "goodput_s"),
		}
	case p.IsEmbedding():
		return []chart{figureChart("Throughput as users are added", levels, "users", "inputs_s")}
	}
	return []chart{figureChart("Total throughput against each user's speed", levels, "tok_s_user", "output_tok_s")}
}

func loadColumn(level *judge.Level) results.Column {
	return results.ColumnNamed[judge.Level](level.LoadKind().Column)
}

func labelledValue(column results.Column, level *judge.Level) string {
	return column.Label + " " + figure.Text(column, level)
}

func latencyChart(levels []judge.Level, limit slo.Limit) chart {
	xColumn := loadColumn(&levels[0])
	limitMs := limit.Millis()
	lowest := limitMs
	highest := limitMs
	var points []opts.LineData
	var labels []string
	for i := range levels {
		level := &levels[i]
		yColumn := limit.Column(level.Figures)
		load := xColumn.Number(level)
		ms := yColumn.Number(&level.Figures)
		if load == nil || ms == nil || *ms <= 0 { // a log axis has no zero
			continue
		}
		lowest = min(lowest, *ms)
		highest = max(highest, *ms)
		latency := yColumn.Label + " " + figure.Format(yColumn.Unit, *ms)
		if level.Stopped != "" {
			latency += " when stopped"
		}
		points = append(points, chartPoint(level, i, *load, *ms, latency))
		if !slices.Contains(labels, yColumn.Label) {
			labels = append(labels, yColumn.Label)
		}
	}

	title := strings.Join(labels, " or ") + " " + levels[0].LoadKind().Trend
	xAxis := opts.XAxis{Name: xColumn.Label, Type: "log"}
	yAxis := latencyAxis(lowest, highest)
	sloLine := opts.MarkLineNameYAxisItem{Name: "SLO " + figure.Format("ms", limitMs), YAxis: limitMs}
	drawn := lineChart(title, xAxis, yAxis, points, charts.WithMarkLineNameYAxisItemOpts(sloLine))
	drawn.Limit = limit.Figure
	return drawn
}

// latencyAxis runs between powers of ten, with room above the SLO's line for its label.
func latencyAxis(lowest, highest float64) opts.YAxis {
	const headroom = 1.3
	bottomPower := math.Floor(math.Log10(lowest))
	topPower := math.Ceil(math.Log10(highest * headroom))
	return opts.YAxis{
		Name: "ms",
		Type: "log",
		Min:  math.Pow10(int(bottomPower)),
		Max:  math.Pow10(int(topPower)),
	}
}

// figureChart draws one column against another.
func figureChart(title string, levels []judge.Level, xName, yName string) chart {
	xColumn := results.ColumnNamed[judge.Level](xName)
	yColumn := results.ColumnNamed[judge.Level](yName)
	var points []opts.LineData
	for i := range levels {
		level := &levels[i]
		x := xColumn.Number(level)
		y := yColumn.Number(level)
		if x == nil || y == nil || level.Stopped != "" && yColumn.Unit != "share" {
			continue
		}
		figures := labelledValue(yColumn, level)
		if xName != loadColumn(level).Name {
			figures += " · " + labelledValue(xColumn, level)
		}
		if yColumn.Unit == "share" {
			*y *= 100
		}
		points = append(points, chartPoint(level, i, *x, *y, figures))
	}
	xAxis := opts.XAxis{Name: xColumn.Label, Type: "value"}
	yAxis := opts.YAxis{Name: yColumn.Label, Type: "value"}
	if yColumn.Unit == "share" {
		yAxis.Name += ", %"
		yAxis.Max = 100
	}
	return lineChart(title, xAxis, yAxis, points)
}

// verdictSymbols leaves a pass the series' own circle.
var verdictSymbols = map[string]string{judge.Fail: "triangle", judge.Unknown: "emptyCircle"}

// chartPoint carries its tooltip as its name, and its level's index as a third value. Its shape gives the verdict.
func chartPoint(level *judge.Level, index int, x, y float64, figures string) opts.LineData {
	load := labelledValue(loadColumn(level), level)
	tooltip := figure.Join(" · ", load, figures, level.Verdict)
	const digitsThatShow = 5
	value := []float64{figure.Digits(x, digitsThatShow), figure.Digits(y, digitsThatShow), float64(index)}
	return opts.LineData{Name: tooltip, Value: value, Symbol: verdictSymbols[level.Verdict]}
}

// blankLine is copied for each chart, since filling in the library's defaults takes longer than all the rest.
var blankLine = *charts.NewLine()

// lineChart has no options where there is nothing to draw.
func lineChart(title string, x opts.XAxis, y opts.YAxis, points []opts.LineData, series ...charts.SeriesOpts) chart {
	if len(points) == 0 {
		return chart{}
	}
	line := blankLine
	line.XAxisList = []opts.XAxis{x}
	line.YAxisList = []opts.YAxis{y}
	line.SetGlobalOptions(
		charts.WithAnimation(false),
		charts.WithLegendOpts(opts.Legend{Show: opts.Bool(false)}),
	)
	line.AddSeries(title, points, series...)
	options := line.JSON()
	for _, unused := range []string{"color", "title", "toolbox", "tooltip"} { // charts.js sets those that it needs
		delete(options, unused)
	}
	return chart{Title: title, Options: options}
}
