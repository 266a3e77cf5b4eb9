package board

import (
	"cmp"
	"slices"

	"infercard/internal/judge"
)

// An extent is how much a result measured, which tells a trial from finished work.
type extent struct {
	// foundLimit is true where a pass and a fail lie as close as a search brings them.
	foundLimit bool
	// loads counts the levels where no limit was found. Searches take more or fewer by chance.
	loads  int
	window float64
}

func extentOf(series judge.Series) extent {
	lightest := series.Levels[0]
	e := extent{foundLimit: series.Capacity.IsSettled(lightest.LoadKind()), window: lightest.Fullness()}
	if !e.foundLimit {
		e.loads = len(series.Levels)
	}
	return e
}

// fullestFirst puts a setup's trials after its fuller results, and otherwise keeps their order.
func fullestFirst(history []Row) []Row {
	history = slices.Clone(history)
	slices.SortStableFunc(history, func(x, y Row) int {
		a := x.Result.extent
		b := y.Result.extent
		return cmp.Or(trueFirst(a.foundLimit, b.foundLimit), b.loads-a.loads, cmp.Compare(b.window, a.window))
	})
	return history
}
