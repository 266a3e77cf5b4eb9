package judge

import (
	"cmp"

	"infercard/internal/figure"
	"infercard/internal/results"
)

// HasExamplePrice reports whether the costs rest on a price that nobody offered.
func (j Judged) HasExamplePrice() bool {
	return j.Run.PricePerHour != nil && results.OrZero(j.Run.ExamplePrice)
}

// IsContributed is true of a run that someone other than the site's owner collected. An import has marks of its own.
func (j Judged) IsContributed() bool { return j.Run.Credit != "" && j.Run.Source != results.Imported }

// Flags are the words that go wherever the run's figures do, such as "simulated".
func (j Judged) Flags() (flags []string) {
	if j.Run.Source != results.Measured {
		flags = append(flags, cmp.Or(j.Run.Source, "source unknown"))
	}
	if j.IsContributed() {
		flags = append(flags, "contributed")
	}
	if j.Run.TokenPrice.IsSet() {
		flags = append(flags, "API")
	}
	if j.HasExamplePrice() {
		flags = append(flags, "example price")
	}
	if j.Run.Status != results.Complete {
		flags = append(flags, cmp.Or(j.Run.Status, results.Unfinished))
	}
	if j.Run.Retracted != "" {
		flags = append(flags, "retracted")
	}
	return append(flags, j.Unverified.flags()...)
}

const simulatedNotice = "Simulated: these figures come from the simulator, " +
	"and say nothing about any real model or hardware."

const unfinishedNotice = "Unfinished: this run stopped early or is still going, and shows what it has measured so far."

// Notices explain the flags, and give the publisher's note.
func (j Judged) Notices() (notices []string) {
	if j.Run.Retracted != "" {
		notices = append(notices, "Retracted: "+j.Run.Retracted)
	}
	if j.Run.Note != "" {
		notices = append(notices, "Note: "+j.Run.Note)
	}
	switch j.Run.Source {
	case results.Simulated:
		notices = append(notices, simulatedNotice)
	case results.Predicted:
		const notice = "Predicted: nothing here was measured. It comes from a model fitted to "
		notices = append(notices, notice+j.Run.RunID+".")
	case results.Imported:
		tool := cmp.Or(j.Run.Tool, "another tool")
		notice := "Imported: these figures were measured by " + tool + ", under its rules."
		notices = append(notices, figure.Join(" Credit: ", notice, j.Run.Credit))
	}
	if j.IsContributed() {
		notices = append(notices, "Contributed by "+j.Run.Credit)
	}
	switch j.Run.Status {
	case results.Complete: // needs no notice
	case results.Failed:
		notices = append(notices, figure.Join(": ", "This run failed", j.Run.Error))
	default:
		notices = append(notices, unfinishedNotice)
	}
	return append(notices, j.Unverified.notices()...)
}
