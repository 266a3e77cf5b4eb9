// Package spend keeps the bill of an API within a budget.
package spend

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"infercard/internal/llm"
	"infercard/internal/results"
)

// ErrSpent means that the budget cannot cover a request.
var ErrSpent = errors.New("the budget has run out")

// openPerEnded is how fast a task's questions fan out. The first goes alone, to show whether the server keeps a limit.
const openPerEnded = 4

// A Ledger is an llm.Meter. Its file always holds what is spent or set aside, so a kill loses nothing.
type Ledger struct {
	rates  results.Tokens
	budget float64
	// stop is told when no more requests can be paid for.
	stop func(error)

	mu   sync.Mutex
	file *os.File
	// own is this ledger's part of the account's sum.
	own  float64
	open int
	// ended counts those of the requests that could wait.
	ended int
	// renewing is true from Renew until a request is served.
	renewing bool
	// settled is closed, and replaced, whenever a request ends.
	settled chan struct{}
}

// Open continues the account at path, which other processes may be using.
func Open(path string, price results.TokenPrice, budget float64, stop func(error)) (*Ledger, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	return &Ledger{rates: price.Rates(), budget: budget, stop: stop, file: file, settled: make(chan struct{})}, nil
}

// Spent is the account's sum.
func (l *Ledger) Spent() (usd float64, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	err = update(l.file, func(a *account) error {
		usd = a.USD
		return nil
	})
	return usd, err
}

// Renew starts the budget anew. The account keeps its sum until a request is served, so a failed start resets nothing.
func (l *Ledger) Renew() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.renewing = true
}

// Close releases the ledger.
func (l *Ledger) Close() error { return errors.Join(l.file.Sync(), l.file.Close()) }

// A hold is what is set aside for an open request.
type hold struct {
	allowed, worst size
	usd            float64
	// renewals is the account's, at the time.
	renewals int
}

// Reserve writes the worst case down before the request may go.
func (l *Ledger) Reserve(ctx context.Context, body []byte, mayWait bool) (llm.Reservation, error) {
	allowed, err := allowedBy(body)
	if err != nil {
		l.stop(err)
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for ctx.Err() == nil {
		if mayWait && l.open > openPerEnded*l.ended {
			l.awaitSettling(ctx)
			continue
		}
		held, err := l.setAside(allowed)
		if err == nil {
			l.own += held.usd
			l.open++
			return func(bill llm.Bill) { l.settle(held, bill, mayWait) }, nil
		}
		if !errors.Is(err, ErrSpent) || !mayWait || l.open == 0 {
			l.stop(err)
			return nil, err
		}
		l.awaitSettling(ctx)
	}
	return func(llm.Bill) {}, nil // the request will not leave
}

func (l *Ledger) setAside(allowed size) (held hold, err error) {
	err = update(l.file, func(a *account) error {
		worst := a.Overrun.worstCase(allowed)
		held = hold{allowed: allowed, worst: worst, usd: worst.dearest(l.rates), renewals: a.Renewals}
		spent := a.USD
		if l.renewing {
			spent = l.own
		}
		if spent+held.usd > l.budget {
			return fmt.Errorf("%w, as the next request may cost $%.2g", ErrSpent, held.usd)
		}
		a.USD += held.usd
		return nil
	})
	return held, err
}

// awaitSettling is called with the lock, and returns with it.
func (l *Ledger) awaitSettling(ctx context.Context) {
	settled := l.settled
	l.mu.Unlock()
	defer l.mu.Lock()
	select {
	case <-settled:
	case <-ctx.Done():
	}
}

func (l *Ledger) settle(held hold, bill llm.Bill, couldWait bool) {
	cost, used := charge(bill, held.allowed, held.worst, l.rates)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.own += cost - held.usd
	l.open--
	if couldWait && !bill.Free {
		l.ended++
	}
	err := update(l.file, func(a *account) error {
		a.Overrun.note(held.allowed, used)
		a.USD += cost
		if a.Renewals == held.renewals { // a renewal has dropped the hold already
			a.USD -= held.usd
		}
		if l.renewing && bill.Served {
			l.renewing = false
			a.USD = l.own
			a.Renewals++
		}
		return nil
	})
	if err != nil {
		l.stop(err)
	}
	if bill.OutOfCredit {
		l.stop(llm.ErrNoCredit)
	}
	close(l.settled)
	l.settled = make(chan struct{})
}
