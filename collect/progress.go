package collect

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"infercard/collect/internal/load"
	"infercard/internal/figure"
	"infercard/internal/hub"
	"infercard/internal/judge"
	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// Progress is told what is going on.
type Progress interface {
	// Line is for something that has happened, and Status for what is under way.
	Line(format string, args ...any)
	Status(format string, args ...any)
}

// DownloadProgress shows a download as a status.
func DownloadProgress(progress Progress) hub.Progress {
	return func(name string, done, total int64) {
		if done == total {
			progress.Line("Downloaded %s (%.1f MB)", name, float64(done)/1e6)
		} else {
			progress.Status("Downloading %s: %.1f MB", name, float64(done)/1e6)
		}
	}
}

func titleOf(l results.Level) string {
	parts := []string{l.Profile}
	if l.Batch != nil {
		parts = append(parts, fmt.Sprint("batch ", *l.Batch))
	}
	parts = append(parts, figure.Load(results.Load{Kind: l.LoadKind(), Amount: l.Load().Amount}))
	if l.Repeat > 1 {
		parts = append(parts, fmt.Sprint("repeat ", l.Repeat))
	}
	return strings.Join(parts, ", ")
}

func levelStatus(level results.Level, status load.Status) string {
	text := fmt.Sprintf("%s: %s, %d done", titleOf(level), status.Phase, status.Done)
	if status.Failed > 0 {
		text += fmt.Sprintf(", %d failed", status.Failed)
	}
	return text
}

func timeLeft(left time.Duration) string {
	if left <= 0 {
		return ""
	}
	return fmt.Sprintf(", about %v left", max(time.Second, left.Round(time.Second)))
}

// levelSummary gives a level's verdict with the figures that decided it.
func levelSummary(level results.Level, limits slo.SLO) string {
	f := level.Figures
	var parts []string
	for _, limit := range limits {
		column := limit.Column(f)
		parts = append(parts, column.Label+" "+figure.Text(column, &f))
	}
	if f.OutputTokS != nil {
		parts = append(parts, figure.Format("tok/s", *f.OutputTokS)+" tok/s")
	}
	if f.RequestS != nil && (f.OutputTokS == nil || f.ArrivalS != nil) {
		parts = append(parts, figure.Format("req/s", *f.RequestS)+" req/s served")
	}
	if f.CachedShare != nil {
		parts = append(parts, figure.Format("share", *f.CachedShare)+" cached")
	}
	parts = append(parts, figure.Plural(*f.Requests, "request"))
	if *f.Failed+*f.FailedOutside > 0 {
		failures := fmt.Sprintf("%d failed and %d outside the window", *f.Failed, *f.FailedOutside)
		parts = append(parts, failures+" ("+f.FirstError+")")
	}
	judged := judge.NewLevel([]results.Level{level}, limits, judge.Price{})
	doubt, _ := judged.VoidedBy()
	if !level.IsCalibration() || doubt != "" {
		parts = append(parts, cmp.Or(judged.Verdict, figure.Join(": ", "no verdict", doubt)))
	}
	if f.Stopped != "" {
		parts = append(parts, "stopped early")
	} else if !level.IsWhole() {
		parts = append(parts, "short window")
	}
	return strings.Join(parts, ", ")
}

// ago says roughly how long ago a stored time was.
func ago(stored string) string {
	then, err := time.Parse(time.RFC3339, stored)
	since := time.Since(then)
	switch {
	case err != nil:
		return "earlier"
	case since < time.Minute:
		return "just now"
	case since < 2*time.Hour:
		return figure.Plural(int(since.Minutes()), "minute") + " ago"
	case since < 48*time.Hour:
		return figure.Plural(int(since.Hours()), "hour") + " ago"
	}
	return figure.Plural(int(since.Hours()/24), "day") + " ago"
}

// measuredWhen follows "already measured".
func measuredWhen(profile plan.Profile, levels []results.Level) string {
	latest := ""
	for _, level := range levels {
		if level.Profile == profile.Name || profile.Calibrates && level.IsCalibration() {
			latest = max(latest, level.StartedAt)
		}
	}
	return ago(latest) + "; --fresh measures it again"
}

func roughTime(d time.Duration) string {
	if d < time.Hour {
		return fmt.Sprintf("roughly %d min", max(1, int(d.Minutes()+0.5)))
	}
	return fmt.Sprintf("roughly %.1f h", d.Hours())
}
