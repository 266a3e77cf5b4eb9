package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"slices"

	"infercard/collect/internal/spend"
	"infercard/internal/badinput"
	"infercard/internal/figure"
	"infercard/internal/llm"
	"infercard/internal/plan"
	"infercard/internal/results"
)

func checkBudget(pair plan.Pair) error {
	isPaidByTheHour := pair.Server.Launched || pair.Hardware.Price != nil
	switch {
	case pair.TokenPrice.IsSet() && pair.Budget == 0:
		const remedy = "set budget, or --budget, to the most USD to spend. --dry-run estimates the bill"
		return badinput.Errorf("a token price needs a budget; %s", remedy)
	case pair.Budget > 0 && !pair.TokenPrice.IsSet() && !isPaidByTheHour:
		return badinput.Errorf("a budget cannot be kept without prices; set token_price, or --token-price")
	}
	return nil
}

// ledgerPath is among the results, so that it goes wherever a run is resumed.
func ledgerPath(resultsDir string, pair plan.Pair) string {
	identity := cmp.Or(pair.Name, pair.URL+"\x00"+pair.Server.ServedName)
	name := results.Slug(cmp.Or(pair.Name, "url")) + "-" + results.Checksum([]byte(identity))[:8]
	return filepath.Join(resultsDir, ".spend", name)
}

type meteredWork func(context.Context, llm.Meter) error

// withinBudget does a pair's work, and stops it as an interruption would when the budget runs out.
func withinBudget(ctx context.Context, pair plan.Pair, options Options, work meteredWork) error {
	if !pair.TokenPrice.IsSet() {
		return work(ctx, nil)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ledger, err := spend.Open(ledgerPath(options.Results, pair), pair.TokenPrice, pair.Budget, stop)
	if err != nil {
		return err
	}
	if options.Fresh && !options.Smoke {
		err = ledger.Reset()
	}
	if err == nil {
		err = work(ctx, ledger)
	}
	spent := fmt.Sprintf("at most %s of %s", usd(ledger.Spent()), usd(pair.Budget))
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, spend.ErrSpent):
		const remedy = "Finished work is kept; raise the budget, or lower a task's --max-tokens, and run it again"
		err = fmt.Errorf("%w: %s is spent. %s", cause, spent, remedy)
	case cause != nil:
		err = cause
	default:
		options.Progress.Line("Spent %s", spent)
	}
	if err == nil && pair.Name == "" && !options.Smoke { // --url measures anew what it has finished
		err = ledger.Reset()
	}
	return errors.Join(err, ledger.Close())
}

func usd(sum float64) string {
	if sum == 0 {
		return "$0"
	}
	return "$" + figure.Dollars(sum)
}

const unboundedWarning = "Warning: this remote server may bill by the token, and nothing limits the bill. " +
	"The search climbs to thousands of users. Press Ctrl-C, and give --token-price with --budget, or --users."

// mayRunUpABill reports whether a search would climb on what could be a hosted API.
func (s *server) mayRunUpABill() bool {
	climbs := func(p plan.Profile) bool { return p.Search || len(p.Given()) == 0 }
	isUnbounded := !s.pair.TokenPrice.IsSet() && slices.ContainsFunc(s.pair.Profiles, climbs)
	return isUnbounded && s.dialect.Generic && isRemote(s.pair.URL)
}

func isRemote(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || address == "" {
		return false
	}
	host := parsed.Hostname()
	return host != "localhost" && !net.ParseIP(host).IsLoopback()
}
