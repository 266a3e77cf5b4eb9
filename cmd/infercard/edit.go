package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"infercard/collect"
	"infercard/internal/badinput"
	"infercard/internal/redact"
	"infercard/internal/results"
)

const maxEditLength = 1000

const editExamples = `  infercard edit nightly@latest --retract "noisy neighbour"
  infercard edit qwen3-8b-fp8-h100 --price 2.10 --note "the provider's price fell"`

// editedColumns gives the column of run.parquet that each flag sets.
var editedColumns = map[string]string{
	"retract":  "retracted",
	"note":     "note",
	"hardware": "hardware",
	"price":    "price_per_hour",
}

func (a app) editCommand() *cobra.Command {
	var p project
	command := &cobra.Command{
		Use:     "edit RUN",
		Short:   "Retract a run, or change its price, hardware or note",
		Long:    "Retract a run, or change its price, hardware or note. No measurement changes.",
		Example: editExamples,
		Args:    cobra.ExactArgs(1),
		RunE:    func(command *cobra.Command, args []string) error { return a.edit(p, args[0], command.Flags()) },
	}
	p.addFlags(command)
	flags := command.Flags()
	flags.String("retract", "", `take the run off the leaderboards, for this `+"`REASON`"+`; "" puts it back`)
	flags.String("note", "", "a remark, as `TEXT`, for the top of its card")
	flags.String("hardware", "", "the hardware's `NAME`")
	flags.String("price", "", "the hardware's price in `USD` an hour")
	command.MarkFlagsOneRequired("retract", "note", "hardware", "price")
	return command
}

func (a app) edit(p project, name string, flags *pflag.FlagSet) error {
	values := map[string]any{}
	for flag, column := range editedColumns {
		if !flags.Changed(flag) {
			continue
		}
		value, err := a.editedValue(flag, strings.TrimSpace(flags.Lookup(flag).Value.String()))
		if err != nil {
			return err
		}
		values[column] = value
	}
	stored, err := p.readRun(name)
	if err != nil {
		return err
	}
	if values["price_per_hour"] != nil && stored.Run.TokenPrice.IsSet() {
		return badinput.Errorf("%s is of an API; change its token_price in the plan", stored.Run.RunID)
	}
	now := time.Now().UTC()
	if values["price_per_hour"] != nil {
		values["price_date"] = now.Format(time.DateOnly)
	}
	if values["hardware"] != nil { // or else the plan's name for the GPU would still be shown
		values["gpu"] = ""
	}
	if err := results.Amend(stored.Dir, func(run *results.Run) { applyEdits(run, values, now) }); err != nil {
		return err
	}
	a.progress.Line("Edited %s. Run `infercard render` to update the site.", stored.Dir)
	return nil
}

func (a app) editedValue(flag, text string) (any, error) {
	switch {
	case flag == "price":
		price, err := strconv.ParseFloat(text, 64)
		if isPrice := price > 0 && !math.IsInf(price, 0); err != nil || !isPrice {
			return nil, badinput.Errorf("--price is %q; give a number above 0, such as 2.5", text)
		}
		return price, nil
	case flag == "hardware" && text == "":
		return nil, badinput.Errorf("--hardware needs a name")
	case len(text) > maxEditLength:
		return nil, badinput.Errorf("--%s is over %d bytes; shorten it", flag, maxEditLength)
	case redact.New(a.getenv(collect.DefaultKeyEnv)).HoldsKey(text):
		return nil, badinput.Errorf("--%s holds what looks like a key, and would be published; leave that out", flag)
	}
	return strings.ToValidUTF8(text, "?"), nil
}

func applyEdits(run *results.Run, values map[string]any, now time.Time) {
	for _, column := range results.Columns[results.Run]() {
		value, isEdited := values[column.Name]
		if !isEdited {
			continue
		}
		edit := results.Edit{At: now.Format(results.TimeLayout), Column: column.Name, To: fmt.Sprint(value)}
		if before := column.Value(run); before != nil {
			edit.From = fmt.Sprint(before)
		}
		if edit.From != edit.To {
			_ = column.Set(run, value) // each value is of its column's type
			run.Edits = append(run.Edits, edit)
		}
	}
}
