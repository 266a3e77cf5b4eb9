package judge

import (
	"math"

	"infercard/internal/figure"
)

const secondsADay = secondsAnHour * hoursADay

// A BreakEven sets a setup's machines against an API that bills for the same requests.
// Machines are paid for in steps, so the API may win again just after one is added.
// theme/static/breakeven.js repeats it.
type BreakEven struct {
	// RequestsADay is the volume at which the API costs what one machine does.
	RequestsADay float64 `json:"requests_a_day"`
	// Busy is that volume over what the machine can serve.
	Busy float64 `json:"busy"`
	// AlwaysAbove is the volume above which machines are cheaper, however many it takes. It is nil if they never are.
	AlwaysAbove *float64 `json:"always_above_requests_a_day"`

	// firstAbove is the lowest volume at which they are cheaper at all.
	firstAbove float64
	// mostBusy is as busy as the headroom and the peaks let a machine be kept.
	mostBusy float64
	// These are of the reader's load, and 0 without one.
	volume, machines, monthly, apiMonthly float64
}

// BreakEven takes an API's cost, and sizes the entry by the view. It is nil unless the entry is a priced machine.
func (e Entry) BreakEven(view View, usdPerKRequest float64) *BreakEven {
	s := e.Standing(view)
	if s.Price == 0 || s.PerKRequest == 0 || usdPerKRequest == 0 {
		return nil
	}
	level := e.Levels[s.At]
	perRequest := usdPerKRequest / 1000
	b := BreakEven{RequestsADay: s.Price * hoursADay / perRequest, mostBusy: view.usable()}
	b.Busy = b.RequestsADay / (level.RequestS * secondsADay)
	if view.Need > 0 {
		b.mostBusy *= view.averageLoad() / view.Need
	}
	b.volume = view.requestS(level) * secondsADay
	b.machines, b.monthly = s.Machines, s.Monthly
	b.apiMonthly = b.volume * perRequest * (HoursAMonth / float64(hoursADay))

	// Each full machine saves this much, in units of its capacity. The savings must pay for the spare,
	// and later also for a machine that has just been added and is still idle.
	if saving := b.mostBusy - b.Busy; saving > 0 {
		spares := view.spares()
		firstWin := math.Floor(spares*b.Busy/saving) + 1
		lastLoss := math.Ceil((spares + 1) * b.Busy / saving)
		b.firstAbove = (firstWin + spares) * b.RequestsADay
		b.AlwaysAbove = new((lastLoss + spares) * b.RequestsADay)
	}
	return &b
}

// BreakEvenSentences take the cheaper side, and then the other.
var BreakEvenSentences = figure.Sentences{
	"atLoad":  "At your load, about %s requests a day, %s is cheaper: $%s a month for %s, against $%s by the token. ",
	"never":   "%s is cheaper than %s at any volume: the machine would have to be %s busy%s.",
	"allowed": ", and headroom and peaks allow %s",
	"above":   "%s is cheaper than %s above %s requests a day.",
	"between": " From %s up to there, it depends on how full the last machine is.",
}

// InWords names the two sides.
func (b BreakEven) InWords(machine, api string) string {
	say := BreakEvenSentences.Say
	words := b.atLoad(machine, api)
	if b.AlwaysAbove == nil {
		allowed := ""
		if b.Busy <= 1 {
			allowed = say("allowed", figure.Percent(b.mostBusy))
		}
		return words + say("never", api, machine, figure.Percent(b.Busy), allowed)
	}
	words += say("above", machine, api, figure.Brief(math.Ceil(*b.AlwaysAbove)))
	if b.firstAbove < *b.AlwaysAbove {
		words += say("between", figure.Brief(math.Ceil(b.firstAbove)))
	}
	return words
}

func (b BreakEven) atLoad(machine, api string) string {
	if b.machines == 0 {
		return ""
	}
	cheaper := api
	if b.monthly < b.apiMonthly {
		cheaper = machine
	}
	machines := figure.Plural(int(b.machines), "machine")
	volume := figure.Brief(figure.Digits(b.volume, 3))
	monthly, billed := figure.Brief(b.monthly), figure.Brief(b.apiMonthly)
	return BreakEvenSentences.Say("atLoad", volume, cheaper, monthly, machines, billed)
}
