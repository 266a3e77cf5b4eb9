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

// profileCharts draws each limit's figure against users, and throughput against speed.
func profileCharts(p card.Profile) []chart {
	var all []chart
	for _, limit := range p.Limits {
		all = append(all, latencyChart(p, limit))
	}
	return slices.DeleteFunc(append(all, throughputChart(p)), func(c chart) bool { return c.Options == nil })
}

func latencyChart(p card.Profile, limit slo.Limit) chart {
	var points []opts.LineData
	var labels []string
	low, high := limit.Millis(), limit.Millis()
	for _, level := range p.Levels {
		column := limit.Column(level.Figures)
		ms := column.Number(&level.Figures)
		if level.Users == nil || ms == nil || *ms <= 0 { // a log axis has no zero
			continue
		}
		low, high = min(low, *ms), max(high, *ms)
		points = append(points, point(level, float64(*level.Users), *ms, column.Label+" "+card.Format(column.Unit, *ms)))
		if !slices.Contains(labels, column.Label) {
			labels = append(labels, column.Label)
		}
	}
	// Whole decades, with room above the SLO's line for its label.
	y := opts.YAxis{Name: "ms", Type: "log", Min: math.Pow10(int(math.Floor(math.Log10(low)))), Max: math.Pow10(int(math.Ceil(math.Log10(high * 1.3))))}
	return lineChart(strings.Join(labels, " or ")+" as users are added", opts.XAxis{Name: "Users", Type: "log"}, y, points,
		charts.WithMarkLineNameYAxisItemOpts(opts.MarkLineNameYAxisItem{Name: "SLO " + card.Format("ms", limit.Millis()), YAxis: limit.Millis()}))
}

func throughputChart(p card.Profile) chart {
	speed, total := results.ColumnNamed[card.Level]("tok_s_user"), results.ColumnNamed[card.Level]("output_tok_s")
	var points []opts.LineData
	for _, level := range p.Levels {
		if level.Users != nil && level.TokSUser != nil && level.OutputTokS != nil {
			figures := fmt.Sprintf("%s tok/s, %s each", card.Text(total, &level), card.Text(speed, &level))
			points = append(points, point(level, *level.TokSUser, *level.OutputTokS, figures))
		}
	}
	return lineChart("Total throughput against each user's speed",
		opts.XAxis{Name: speed.Label, Type: "value"}, opts.YAxis{Name: total.Label, Type: "value"}, points)
}

// point carries its tooltip as its name. Its shape gives the verdict.
func point(level card.Level, x, y float64, figures string) opts.LineData {
	symbols := map[string]string{slo.Pass: "circle", slo.Fail: "triangle", slo.Unknown: "emptyCircle"}
	return opts.LineData{
		Name:  strings.TrimSuffix(fmt.Sprintf("Users %d · %s · %s", *level.Users, figures, level.Verdict), " · "),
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
