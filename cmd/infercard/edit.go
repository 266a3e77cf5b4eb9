package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"infercard/internal/badinput"
	"infercard/internal/plan"
	"infercard/internal/results"
)

const maxEditLength = 1000

const editHelp = "" +
	"Retract or accept a run, or mend its price, hardware, precision, GPUs or note. No measurement changes."

const editExamples = `  infercard edit nightly@latest --retract "noisy neighbour"
  infercard edit nightly@latest --accept "the larger model is slower"
  infercard edit qwen3-8b-fp8-h100 --price 2.10 --note "the provider's price fell"
  infercard edit qwen3-8b-h100 --precision fp8 --gpus 2`

// editedColumns gives the column of run.parquet that each flag sets.
var editedColumns = map[string]string{
	"retract":   "retracted",
	"accept":    "accepted",
	"note":      "note",
	"hardware":  "hardware",
	"price":     "price_per_hour",
	"precision": "precision",
	"gpus":      "gpu_count",
}

// remarks are the columns of free text. One that is cleared or replaced may have held a secret.
var remarks = []string{"note", "retracted", "accepted"}

func (a app) editCommand() *cobra.Command {
	var p project
	command := &cobra.Command{
		Use:     "edit RUN",
		Short:   "Retract or accept a run, or mend its price, labels or note",
		Long:    editHelp,
		Example: editExamples,
		Args:    cobra.ExactArgs(1),
		RunE:    func(command *cobra.Command, args []string) error { return a.edit(p, args[0], command.Flags()) },
	}
	p.addFlags(command)
	flags := command.Flags()
	flags.String("retract", "", `take the run off the leaderboards, for this `+"`REASON`"+`; "" puts it back`)
	flags.String("accept", "", "let the run pass the nightly gate, for this `REASON`, and hold later runs to it")
	flags.String("note", "", "a remark, as `TEXT`, for the top of its card")
	flags.String("hardware", "", "the hardware's `NAME`")
	flags.String("price", "", "the hardware's price in `USD` an hour")
	flags.String("precision", "", "the weights' `FORMAT`, such as bf16 or fp8")
	flags.String("gpus", "", "the `NUMBER` of GPUs that the server had")
	command.MarkFlagsOneRequired("retract", "accept", "note", "hardware", "price", "precision", "gpus")
	return command
}

func (a app) edit(p project, name string, flags *pflag.FlagSet) error {
	stored, err := p.readRun(name)
	if err != nil {
		return err
	}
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
	if values["price_per_hour"] != nil && stored.Run.TokenPrice.IsSet() {
		return badinput.Errorf("%s is of an API; change its token_price in the plan", stored.Run.RunID)
	}
	if gpus, isEdited := values["gpu_count"].(int); isEdited {
		if err := checkGPUs(stored.Run, gpus); err != nil {
			return err
		}
	}
	if flags.Changed("accept") && stored.Run.Status != results.Complete {
		return badinput.Errorf("%s is not complete, so no run can be held to it; finish it first", stored.Run.RunID)
	}
	if values["retracted"] == "" && stored.Run.Retracted == "" {
		if err := refuseOtherRetracted(stored); err != nil {
			return err
		}
	}
	now := time.Now().UTC()
	if values["price_per_hour"] != nil {
		values["price_date"] = now.Format(time.DateOnly)
	}
	if values["hardware"] != nil { // or else the plan's name for the GPU would still be shown
		values["gpu"] = ""
	}
	var isChanged bool
	err = results.Amend(stored.Dir, func(run *results.Run) {
		before := slices.Clone(run.Edits)
		applyEdits(run, values, now)
		isChanged = !slices.Equal(before, run.Edits)
	})
	switch {
	case err != nil:
		return err
	case isChanged:
		a.progress.Line("Edited %s. Run `infercard render` to update the site.", stored.Dir)
		a.noteOtherPrice(p, stored)
	default:
		a.progress.Line("Nothing changed: %s is so already.", stored.Dir)
	}
	return nil
}

// noteOtherPrice is for an edit that takes a run out of the plan's price, or into it.
func (a app) noteOtherPrice(p project, unedited results.Stored) {
	before, beforeErr := p.cardOf(unedited)
	after, afterErr := p.readCard(unedited.Dir)
	if beforeErr == nil && afterErr == nil && before.Price() != after.Price() {
		a.progress.Line("Its price is now %s. --price sets another.", cmp.Or(after.Price(), "not known"))
	}
}

// checkGPUs refuses a count on which the run cannot have been measured.
func checkGPUs(run results.Run, gpus int) error {
	if run.TokenPrice.IsSet() {
		return badinput.Errorf("%s is of an API, which has no GPUs to count", run.RunID)
	}
	// Replicas may share GPUs, so dp does not count.
	used := max(1, results.OrZero(run.TP)) * max(1, results.OrZero(run.PP))
	if gpus < used {
		return badinput.Errorf("%s used %d GPUs for its tp and pp; give --gpus %[2]d or more", run.RunID, used)
	}
	ofReplicas := used * run.ReplicaCount()
	if hadTheirOwn := results.OrZero(run.GPUCount) >= ofReplicas; hadTheirOwn && gpus < ofReplicas {
		const tooFew = "%s is of %d replicas together; give --gpus %d or more"
		return badinput.Errorf(tooFew, run.RunID, run.ReplicaCount(), ofReplicas)
	}
	return nil
}

// refuseOtherRetracted names the run that was probably meant, since @latest and @previous pass over it.
func refuseOtherRetracted(named results.Stored) error {
	history, err := results.History(named)
	for _, other := range history {
		if other.Run.Retracted != "" {
			const notRetracted = "%s is not retracted; to put a run back, give its id, such as %s"
			return badinput.Errorf(notRetracted, named.Run.RunID, other.Run.RunID)
		}
	}
	return err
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
	case a.secrets.HoldsKey(text):
		return nil, badinput.Errorf("--%s holds what looks like a key, and would be published; leave that out", flag)
	}
	text = strings.ToValidUTF8(text, "?")
	if flag == "precision" || flag == "gpus" {
		return asCollected(flag, text)
	}
	return text, nil
}

// asCollected reads --precision or --gpus as collect does, so that a mended run joins the row of its like.
func asCollected(flag, text string) (any, error) {
	p, err := plan.ForURL(plan.Flags{"url": anyServer, flag: text})
	if err != nil {
		return nil, err
	}
	if flag == "gpus" {
		return p.Pairs[0].Hardware.GPUs, nil
	}
	return p.Pairs[0].Server.Precision, nil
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
		if slices.Contains(remarks, column.Name) {
			forgetEarlierTexts(run.Edits, column.Name, edit.To)
		}
	}
}

// forgetEarlierTexts keeps that a column was edited, and when, but no text of it other than the current one.
func forgetEarlierTexts(edits []results.Edit, column, current string) {
	for i := range edits {
		for _, text := range []*string{&edits[i].From, &edits[i].To} {
			if edits[i].Column == column && *text != "" && *text != current {
				*text = "(removed)"
			}
		}
	}
}
