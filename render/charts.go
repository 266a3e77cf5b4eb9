package render

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"infercard/internal/card"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// chart holds ECharts options, which the template embeds as JSON and charts.js styles.
// The library's own HTML is not used, as it does not escape text.
type chart struct {
	Title   string
	Options map[string]any
}

// profileCharts draws, for each batch size, each limit's figure against the load, and then throughput.
func profileCharts(p card.Profile) (all []chart) {
	for _, levels := range p.Series() {
		var own []chart
		for _, limit := range p.Limits {
			own = append(own, latencyChart(levels, limit))
		}
		switch {
		case p.IsOpen():
			own = append(own, figureChart("Achieved against offered rate", levels, "rate", "request_s"),
				figureChart("Goodput against offered rate", levels, "rate", "goodput_s"))
		case p.IsEmbedding():
			own = append(own, figureChart("Throughput as users are added", levels, "users", "inputs_s"))
		default:
			own = append(own, figureChart("Total throughput against each user's speed", levels, "tok_s_user", "output_tok_s"))
		}
		for _, c := range slices.DeleteFunc(own, func(c chart) bool { return c.Options == nil }) {
			if batch := levels[0].Batch; batch != nil {
				c.Title += fmt.Sprint(", batch ", *batch)
			}
			all = append(all, c)
		}
	}
	return all
}

func loadColumn(level card.Level) results.Column {
	if level.Rate != nil {
		return results.ColumnNamed[card.Level]("rate")
	}
	return results.ColumnNamed[card.Level]("users")
}

func labelled(column results.Column, level card.Level) string {
	return column.Label + " " + card.Text(column, &level)
}

func latencyChart(levels []card.Level, limit slo.Limit) chart {
	load, trend := loadColumn(levels[0]), " as users are added"
	if levels[0].Rate != nil {
		trend = " as the rate rises"
	}
	var points []opts.LineData
	var labels []string
	low, high := limit.Millis(), limit.Millis()
	for _, level := range levels {
		column := limit.Column(level.Figures)
		ms := column.Number(&level.Figures)
		if load.Number(&level) == nil || ms == nil || *ms <= 0 { // a log axis has no zero
			continue
		}
		low, high = min(low, *ms), max(high, *ms)
		points = append(points, point(level, *load.Number(&level), *ms, column.Label+" "+card.Format(column.Unit, *ms)))
		if !slices.Contains(labels, column.Label) {
			labels = append(labels, column.Label)
		}
	}
	// Whole decades, with room above the SLO's line for its label.
	y := opts.YAxis{Name: "ms", Type: "log", Min: math.Pow10(int(math.Floor(math.Log10(low)))), Max: math.Pow10(int(math.Ceil(math.Log10(high * 1.3))))}
	return lineChart(strings.Join(labels, " or ")+trend, opts.XAxis{Name: load.Label, Type: "log"}, y, points,
		charts.WithMarkLineNameYAxisItemOpts(opts.MarkLineNameYAxisItem{Name: "SLO " + card.Format("ms", limit.Millis()), YAxis: limit.Millis()}))
}

// figureChart draws one column against another.
func figureChart(title string, levels []card.Level, across, up string) chart {
	x, y := results.ColumnNamed[card.Level](across), results.ColumnNamed[card.Level](up)
	var points []opts.LineData
	for _, level := range levels {
		if x.Number(&level) == nil || y.Number(&level) == nil {
			continue
		}
		figures := labelled(y, level)
		if across != loadColumn(level).Name {
			figures += " · " + labelled(x, level)
		}
		points = append(points, point(level, *x.Number(&level), *y.Number(&level), figures))
	}
	return lineChart(title, opts.XAxis{Name: x.Label, Type: "value"}, opts.YAxis{Name: y.Label, Type: "value"}, points)
}

// point carries its tooltip as its name. Its shape gives the verdict.
func point(level card.Level, x, y float64, figures string) opts.LineData {
	symbols := map[string]string{slo.Pass: "circle", slo.Fail: "triangle", slo.Unknown: "emptyCircle"}
	return opts.LineData{
		Name:  strings.TrimSuffix(fmt.Sprintf("%s · %s · %s", labelled(loadColumn(level), level), figures, level.Verdict), " · "),
		Value: []float64{x, y}, Symbol: symbols[level.Verdict],
	}
}

// lineChart has no options where there is nothing to draw.
func lineChart(title string, x opts.XAxis, y opts.YAxis, points []opts.LineData, series ...charts.SeriesOpts) chart {
	if len(points) == 0 {
		return chart{}
	}
	line := charts.NewLine()
	line.SetGlobalOptions(charts.WithXAxisOpts(x), charts.WithYAxisOpts(y), charts.WithAnimation(false),
		charts.WithLegendOpts(opts.Legend{Show: opts.Bool(false)}))
	line.AddSeries(title, points, series...)
	return chart{title, line.JSON()}
}
