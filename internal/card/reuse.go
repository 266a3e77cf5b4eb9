package card

import (
	"cmp"
	"fmt"
	"strconv"

	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
)

func (p Profile) reuseNotes() (notes []string) {
	if !p.LoadKind().UsesCache || len(p.Levels) == 0 {
		return nil
	}
	lightest := p.Levels[0]
	if note := figure.LeftOut(lightest.LeftOut); note != "" {
		notes = append(notes, note)
	}
	if lightest.CachedShare == nil && results.OrZero(lightest.IdealShare) > 0 {
		notes = append(notes, "The server does not say what it found in its cache, so only the ideal share is known.")
	}
	if madeUp := results.OrZero(p.telling().MadeUpReplies); madeUp > 0 {
		const note = "At %s, %s of the replies had no text, so other text stands for them in the history."
		notes = append(notes, fmt.Sprintf(note, p.telling().Name(), figure.Count(madeUp)))
	}
	return notes
}

// telling is the level at capacity, or else the lightest. The profile must have one.
func (p Profile) telling() *judge.Level { return cmp.Or(p.AtCapacity(), &p.Levels[0]) }

// reuseAtCapacity gives what a count of people, or a speed, means for the server.
func (p Profile) reuseAtCapacity() string {
	level := p.AtCapacity()
	if !p.LoadKind().UsesCache || level == nil {
		return ""
	}
	var rate, cached string
	if level.ArrivalS != nil {
		rate = figure.PerSecond(*level.ArrivalS)
	}
	if ideal := results.OrZero(level.IdealShare); level.CachedShare != nil && ideal > 0 {
		cached = figure.Format("share", *level.CachedShare) + " cached (ideal " + figure.Format("share", ideal) + ")"
	}
	return figure.Join(" · ", rate, figure.Trimmed(level.InFlight(), 2)+" requests in flight", cached)
}

// ByTurnTitle names the load that ByTurn is of.
func (p Profile) ByTurnTitle() string {
	if len(p.Levels) == 0 {
		return ""
	}
	return "By turn, at " + p.telling().Name()
}

// ByTurn shows how context, hits and TTFT change through a conversation.
func (p Profile) ByTurn() figure.Table {
	if len(p.Levels) == 0 || p.Arrivals != results.Paused {
		return figure.Table{}
	}
	names := []string{"from", "requests", "input_tokens_mean", "cached_share", "ideal_share"}
	t := figure.Table{Columns: results.ColumnsNamed[results.TurnGroup](append(names, "ttft_p50_ms", "ttft_p99_ms")...)}
	for _, group := range p.telling().ByTurn {
		turns := strconv.Itoa(group.From)
		if group.To > group.From {
			turns += "–" + strconv.Itoa(group.To)
		}
		row := figure.RowOf(turns)
		for _, column := range t.Columns[1:] {
			row.Cells = append(row.Cells, figure.Cell{Text: figure.Text(column, &group), Value: column.Number(&group)})
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}
