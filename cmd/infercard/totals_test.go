package main

import (
	"testing"

	"infercard/internal/sim"
)

func TestATasksRowOfTotalsIsLeftOutWithANote(t *testing.T) {
	f := newFolder(t)
	f.write("sums.toml", "prompt = '{{question}}'\nscorer = 'number'\ndataset.file = 'sums.csv'\n")
	f.write("sums.csv", "question,answer\nHalf of 14?,7\nTotal of 2 and 3?,5\nTotal,12\n")
	f.write("replies.csv", "id,response\n0,7\n1,5\n")
	const note = `sums.csv:4: left out the row "Total"`

	scores, stderr := f.run(exitDone, "score --task sums.toml replies.csv --json")
	contains(t, scores, `"n_total": 2`)
	contains(t, stderr, note)

	_, stderr = f.run(exitDone, "collect --task sums.toml --url", serve(t, sim.Config{}))
	contains(t, stderr, note)
}
