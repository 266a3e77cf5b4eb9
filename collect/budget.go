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
	"strings"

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

// apiOf names an API by its address, however that is spelt.
func apiOf(pair plan.Pair) string {
	address, err := url.Parse(pair.URL)
	if err != nil {
		return pair.URL
	}
	host := strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")
	if host == "127.0.0.1" || host == "::1" {
		host = "localhost"
	}
	if port := address.Port(); port != "" && port != "80" && port != "443" {
		host = net.JoinHostPort(host, port)
	}
	return host + strings.TrimRight(address.Path, "/")
}

// accountPath is with the user's settings, which outlast any cache or results. Only without a home is it among those.
func accountPath(pair plan.Pair, options Options) string {
	folder := filepath.Join(options.Results, ".spend")
	if settings := options.Getenv("XDG_CONFIG_HOME"); filepath.IsAbs(settings) {
		folder = filepath.Join(settings, "infercard", "spend")
	} else if home := options.Getenv("HOME"); home != "" {
		folder = filepath.Join(home, ".config", "infercard", "spend")
	}
	api := apiOf(pair)
	host, _, _ := strings.Cut(api, "/")
	return filepath.Join(folder, results.Slug(host)+"-"+results.Checksum([]byte(api))[:8]+".json")
}

// earlierSumPath is where earlier releases kept a pair's sum.
func earlierSumPath(resultsDir string, pair plan.Pair) string {
	identity := cmp.Or(pair.Name, pair.URL+"\x00"+pair.Server.ServedName)
	name := results.Slug(cmp.Or(pair.Name, "url")) + "-" + results.Checksum([]byte(identity))[:8]
	return filepath.Join(resultsDir, ".spend", name)
}

// renewEachBudgetOnce keeps the pairs of one API within one budget.
func renewEachBudgetOnce(jobs []job) {
	renewed := map[string]bool{}
	for i := range jobs {
		pair := &jobs[i].Pair
		if api := apiOf(*pair); pair.TokenPrice.IsSet() && !renewed[api] {
			pair.RenewsBudget = true
			renewed[api] = true
		}
	}
}

type meteredWork func(context.Context, llm.Meter) error

// withinBudget does a pair's work, and stops it as an interruption would when the budget runs out.
func withinBudget(ctx context.Context, pair plan.Pair, options Options, work meteredWork) (err error) {
	if !pair.TokenPrice.IsSet() {
		if pair.Budget > 0 {
			options.Progress.Line("The budget is for the plan's APIs, and does not limit the time of %s", pair.Name)
		}
		return work(ctx, nil)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ledger, err := spend.Open(accountPath(pair, options), pair.TokenPrice, pair.Budget, stop)
	if err != nil {
		return fmt.Errorf("cannot keep the budget's account: %w; set XDG_CONFIG_HOME to a folder that lasts", err)
	}
	defer func() { err = errors.Join(err, ledger.Close()) }()
	if err := takeUpAccount(ledger, pair, options); err != nil {
		return err
	}
	err = work(ctx, ledger)
	sum, unread := ledger.Spent()
	if unread != nil {
		return errors.Join(err, unread)
	}
	spent := fmt.Sprintf("at most %s of %s", usd(sum), usd(pair.Budget))
	cause := context.Cause(ctx)
	if errors.Is(cause, spend.ErrSpent) {
		const remedy = "Finished work is kept. To go on, raise the budget or lower a task's --max-tokens. " +
			"--fresh starts the run and the budget anew"
		return fmt.Errorf("%w: %s is spent. %s", cause, spent, remedy)
	}
	options.Progress.Line("Spent %s", spent)
	return cmp.Or(cause, err)
}

// takeUpAccount says what was spent before, and whether that still counts.
func takeUpAccount(ledger *spend.Ledger, pair plan.Pair, options Options) error {
	if err := ledger.CarryOver(earlierSumPath(options.Results, pair)); err != nil {
		return err
	}
	before, err := ledger.Spent()
	if err != nil || before == 0 {
		return err
	}
	fate := "That counts against the budget of " + usd(pair.Budget)
	if pair.RenewsBudget {
		ledger.Renew()
		fate = "--fresh starts the budget anew, once the API has answered"
	}
	options.Progress.Line("Earlier work spent up to %s on this API. %s", usd(before), fate)
	return nil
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
