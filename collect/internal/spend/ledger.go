// Package spend keeps the bill of an API within a budget.
package spend

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/tidwall/gjson"

	"infercard/internal/badinput"
	"infercard/internal/llm"
	"infercard/internal/results"
)

// A prompt has at most a token for each byte of its request, and these besides.
const (
	templateTokens = 256
	// imageTokens is above the most that OpenAI's small models bill for one.
	imageTokens = 50_000
)

// ErrSpent means that the budget cannot cover a request.
var ErrSpent = errors.New("the budget has run out")

// A Ledger is an llm.Meter. Its file always holds what is spent or set aside, so a kill loses nothing.
type Ledger struct {
	rates  results.Tokens
	budget float64
	// stop is told when a request is refused.
	stop func(error)

	mu   sync.Mutex
	file *os.File
	// total counts each open request at its worst.
	total float64
	open  int
	// overshoot is the most that a request has cost beyond its worst case, as on a server that ignores the limit.
	overshoot float64
	// settled is closed, and replaced, whenever a request ends.
	settled chan struct{}
}

// Open continues the ledger at path.
func Open(path string, price results.TokenPrice, budget float64, stop func(error)) (*Ledger, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return nil, err
	}
	l := &Ledger{rates: price.Rates(), budget: budget, stop: stop, file: file, settled: make(chan struct{})}
	if err := l.lockAndRead(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return l, nil
}

func (l *Ledger) lockAndRead() error {
	if err := syscall.Flock(int(l.file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return errors.New("another collect is spending this budget; wait for it to end, or stop it")
	}
	text, err := io.ReadAll(l.file)
	if err != nil || len(text) == 0 {
		return err
	}
	l.total, err = strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	isSum := err == nil && l.total >= 0
	if !isSum {
		return badinput.Errorf("%s: does not hold the USD spent so far; write the sum there", l.file.Name())
	}
	return nil
}

// write has a fixed width, so that one call replaces the whole sum.
func (l *Ledger) write() error {
	_, err := l.file.WriteAt(fmt.Appendf(nil, "%30.12f\n", max(0, l.total)), 0)
	return err
}

// Spent is the most that the requests so far can have cost.
func (l *Ledger) Spent() float64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return max(0, l.total)
}

// Reset starts the budget anew.
func (l *Ledger) Reset() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.total = 0
	return l.write()
}

// Close releases the ledger.
func (l *Ledger) Close() error {
	_ = syscall.Flock(int(l.file.Fd()), syscall.LOCK_UN) // a child that is being started shares the file
	return errors.Join(l.file.Sync(), l.file.Close())
}

func (l *Ledger) worstCase(body []byte) float64 {
	images := bytes.Count(body, []byte(`"type":"image_url"`))
	input := float64(len(body) + templateTokens + images*imageTokens)
	output := max(gjson.GetBytes(body, llm.MaxTokens).Num, gjson.GetBytes(body, llm.MaxCompletionTokens).Num)
	uncached := results.Tokens{input, 0, output}.CostAt(l.rates)
	cached := results.Tokens{input, input, output}.CostAt(l.rates)
	return max(uncached, cached)
}

// Reserve writes the worst case down before the request may go.
func (l *Ledger) Reserve(ctx context.Context, body []byte, mayWait bool) (llm.Reservation, error) {
	worst := l.worstCase(body)
	l.mu.Lock()
	defer l.mu.Unlock()
	for ctx.Err() == nil && l.total+worst+l.overshoot > l.budget {
		if !mayWait || l.open == 0 {
			err := fmt.Errorf("%w, as the next request may cost $%.2g", ErrSpent, worst+l.overshoot)
			l.stop(err)
			return nil, err
		}
		l.awaitSettling(ctx)
	}
	if ctx.Err() != nil { // the request will not leave
		return func(*llm.Usage) {}, nil
	}
	reserved := worst + l.overshoot
	l.total += reserved
	if err := l.write(); err != nil {
		l.total -= reserved
		l.stop(err)
		return nil, err
	}
	l.open++
	hasOutput := gjson.GetBytes(body, "stream").Bool()
	return func(usage *llm.Usage) {
		cost := reserved
		if usage != nil && (usage.Output >= 0 || !hasOutput) {
			tokens := results.Tokens{float64(usage.Input), float64(max(0, usage.Cached)), float64(max(0, usage.Output))}
			cost = tokens.CostAt(l.rates)
		}
		l.settle(cost-reserved, cost-worst)
	}, nil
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

func (l *Ledger) settle(correction, overshoot float64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.total += correction
	l.overshoot = max(l.overshoot, overshoot)
	l.open--
	if err := l.write(); err != nil {
		l.stop(err)
	}
	close(l.settled)
	l.settled = make(chan struct{})
}
