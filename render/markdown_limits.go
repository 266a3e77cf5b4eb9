package render

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// Many patterns cost the parser the square of their length, or expand to it: unclosed links, unmatched emphasis,
// wide tables of short rows. No list of them is complete, so the cost itself is limited.
const (
	maxConversionTime = 5 * time.Second
	maxConversionMiB  = 200
	maxPageHTMLMiB    = 16

	memoryPollInterval = 5 * time.Millisecond
)

var (
	errTooCostly = errors.New("is too costly to convert")
	errTooSlow   = fmt.Errorf("%w: it takes over %v", errTooCostly, maxConversionTime)
	errTooHungry = fmt.Errorf("%w: it needs over %d MiB of memory", errTooCostly, maxConversionMiB)
	errTooLong   = fmt.Errorf("%w: it makes over %d MiB of HTML", errTooCostly, maxPageHTMLMiB)
)

// A guard holds one conversion to the limits.
type guard struct {
	ctx  context.Context
	stop context.CancelCauseFunc
	// offset is how far into the page the parser was last seen.
	offset atomic.Int64
}

func newGuard(ctx context.Context) *guard {
	ctx, stop := context.WithCancelCause(ctx)
	return &guard{ctx: ctx, stop: stop}
}

// run waits for convert until it passes a limit or the context ends. Nothing else of a build runs meanwhile,
// so the memory that the process gains is the conversion's.
func (g *guard) run(convert func() error) error {
	defer g.stop(nil)
	memoryLimit := memoryInUse() + maxConversionMiB<<20
	timeout := time.After(maxConversionTime)
	poll := time.Tick(memoryPollInterval)
	ended := make(chan error, 1)
	go func() { ended <- convert() }()
	for {
		select {
		case err := <-ended:
			return err
		case <-g.ctx.Done():
			return context.Cause(g.ctx)
		case <-timeout:
			return errTooSlow
		case <-poll:
			if memoryInUse() > memoryLimit {
				return errTooHungry
			}
		}
	}
}

func memoryInUse() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc + stats.StackInuse
}

// checkpoint ends the goroutine of a conversion that nobody waits for. goldmark cannot be cancelled,
// so the types below call this from wherever it calls out.
func (g *guard) checkpoint() {
	if g.ctx.Err() != nil {
		runtime.Goexit()
	}
}

func (g *guard) checkpointAt(reader text.Reader) {
	g.checkpoint()
	_, position := reader.Position()
	g.offset.Store(int64(position.Start))
}

// A guardedReader is called for each line of each block, and each row of a table.
type guardedReader struct {
	text.Reader
	guard *guard
}

func (r guardedReader) PeekLine() ([]byte, text.Segment) {
	r.guard.checkpointAt(r.Reader)
	return r.Reader.PeekLine()
}

func (r guardedReader) Source() []byte {
	r.guard.checkpoint()
	return r.Reader.Source()
}

// A guardedInline is called before each of the real inline parsers, and parses nothing.
type guardedInline struct{ guard *guard }

func (guardedInline) Trigger() []byte { return []byte(" !(*<[]_`~") }

func (p guardedInline) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	p.guard.checkpointAt(block)
	return nil
}

// A guardedWriter collects the HTML.
type guardedWriter struct {
	html  bytes.Buffer
	guard *guard
}

func (w *guardedWriter) Write(data []byte) (int, error) {
	if w.html.Len()+len(data) > maxPageHTMLMiB<<20 {
		w.guard.stop(errTooLong)
	}
	w.guard.checkpoint()
	return w.html.Write(data)
}
