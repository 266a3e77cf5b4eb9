package load

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/summary"
)

// A Recorder keeps the rows and the window of one level. It knows no load model.
type Recorder struct {
	client    *llm.Client
	origin    time.Time
	onFailure func()
	// changed wakes awaitEnd.
	changed chan struct{}

	mu       sync.Mutex
	window   *window
	requests results.Requests
	gaps     map[string]*summary.GapCounts // by class
	failed   int
	pending  []*pending
	watch    watch
}

// A pending holds one request after another, while each is due or in flight.
type pending struct {
	active bool
	dueUS  int
	class  string
	// The sender sets these without the lock. firstUS is 0 until the first token.
	isSent  atomic.Bool
	firstUS atomic.Int64
}

// NewRecorder prepares a level whose time zero is origin. onFailure hears of each failure, and must not block.
func NewRecorder(client *llm.Client, origin time.Time, onFailure func()) *Recorder {
	return &Recorder{
		client:    client,
		origin:    origin,
		onFailure: onFailure,
		changed:   make(chan struct{}, 1),
		window:    newWindow(),
		gaps:      map[string]*summary.GapCounts{},
	}
}

// A Recording is a finished level's raw rows, and the bounds of its window from its time zero.
type Recording struct {
	WindowStartUS, WindowEndUS int
	Requests                   results.Requests
	Gaps                       []results.Gap
	// Decision says how an Ending ended it, if one did.
	Decision
}

// Measure has the model drive the level to its end.
// If ctx ends first, it returns the cause: a level is whole, or it is nothing.
func (r *Recorder) Measure(ctx context.Context, model Model) (Recording, error) {
	model.Drive(ctx, r)
	if ctx.Err() != nil {
		return Recording{}, context.Cause(ctx)
	}
	return Recording{
		WindowStartUS: r.window.start(),
		WindowEndUS:   r.window.end(),
		Requests:      r.requests,
		Gaps:          r.gapRows(),
		Decision:      r.watch.decision,
	}, nil
}

func (r *Recorder) gapRows() (rows []results.Gap) {
	for _, class := range slices.Sorted(maps.Keys(r.gaps)) {
		for _, row := range r.gaps[class].Rows() {
			row.Class = class
			rows = append(rows, row)
		}
	}
	return rows
}

// Status is a level's progress.
type Status struct {
	Phase        string
	Done, Failed int
}

// Status may be called while Measure runs.
func (r *Recorder) Status() Status {
	r.mu.Lock()
	defer r.mu.Unlock()
	return Status{Phase: r.window.phase(r.now()), Done: r.requests.Len(), Failed: r.failed}
}

// at gives a time in microseconds from the level's time zero.
func (r *Recorder) at(t time.Time) int { return micros(t.Sub(r.origin)) }

func (r *Recorder) now() int { return r.at(time.Now()) }

// record keeps a request's row and, if it counts towards latency, its gaps.
func (r *Recorder) record(row results.Request, gaps *summary.GapCounts) {
	r.mu.Lock()
	defer r.mu.Unlock()
	row.Phase = r.window.phase(row.ScheduledUS)
	r.requests.Add(row)
	if row.HasFailed() {
		r.failed++
		r.onFailure()
	}
	if row.Outcome == results.OK {
		r.window.observe(r.now(), *row.LastUS-row.ScheduledUS)
	}
	if row.Phase != results.InWindow {
		return
	}
	r.watch.count(row)
	if row.HasFailed() {
		return
	}
	if r.gaps[row.Class] == nil {
		r.gaps[row.Class] = &summary.GapCounts{}
	}
	r.gaps[row.Class].Merge(gaps)
}

func (r *Recorder) setWindowLength(length windowLength) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.window.length = length
}

// openWindowAt sets when the window opens.
func (r *Recorder) openWindowAt(at time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.window.open(r.at(at))
}

func (r *Recorder) setWindow(from, to time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.window.setBounds(r.at(from), r.at(to))
}

// openWindowNow opens the window, unless its opening is set already.
func (r *Recorder) openWindowNow() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.window.isSet() {
		r.window.open(r.now())
		r.wake()
	}
}

// openEndlessWindow makes every request count. fitWindowToRequests closes it.
func (r *Recorder) openEndlessWindow() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.window.setBounds(0, never)
}

// fitWindowToRequests makes the window last from the first sending to the last end.
func (r *Recorder) fitWindowToRequests() {
	r.mu.Lock()
	defer r.mu.Unlock()
	start, end := never, 0
	for request := range r.requests.All {
		start = min(start, request.SentUS)
		end = max(end, request.EndUS)
	}
	r.window.setBounds(start, end)
}

// untilWindowCloses is a guess for one that is open-ended. It reports false while its opening is not yet set.
func (r *Recorder) untilWindowCloses() (time.Duration, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.window.isSet() {
		return 0, false
	}
	end := r.window.end()
	if r.window.isOpenEnded {
		end, _ = r.window.nextEnd(max(r.now(), r.window.start()+micros(r.expectedLength())))
	}
	return r.until(end), true
}

func (r *Recorder) until(at int) time.Duration {
	return time.Until(r.origin.Add(time.Duration(at) * time.Microsecond))
}

func (r *Recorder) newPending() *pending {
	r.mu.Lock()
	defer r.mu.Unlock()
	p := &pending{}
	r.pending = append(r.pending, p)
	return p
}

// expect makes the level wait for a request, if that is due before the window closes.
func (r *Recorder) expect(p *pending, due time.Time, class string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	p.active = true
	p.dueUS = r.at(due)
	p.class = class
	if r.window.phase(p.dueUS) == results.Tail {
		r.wake()
	}
}

// release ends the wait for a request.
func (r *Recorder) release(p *pending) {
	r.mu.Lock()
	defer r.mu.Unlock()
	p.active = false
	if r.now() >= r.window.end() {
		r.wake()
	}
}

// awaitEnd returns once the window has closed, and every request that was due before then has ended.
// That includes those of the warm-up: one that hangs must be seen to fail.
func (r *Recorder) awaitEnd(ctx context.Context) {
	var tick <-chan time.Time
	if r.watch.rule.Limits != nil {
		ticker := time.NewTicker(TickLength)
		defer ticker.Stop()
		tick = ticker.C
	}
	for {
		left, isOver := r.untilEnd()
		if isOver {
			return
		}
		var closing <-chan time.Time
		if left > 0 {
			closing = time.After(left)
		}
		select {
		case <-closing:
		case <-tick:
			r.endIfDue()
		case <-r.changed:
		case <-ctx.Done():
			return
		}
	}
}

// untilEnd returns the time until the window closes, and whether the level is over.
// It holds the lock for both, since a request that ends can stretch the window.
func (r *Recorder) untilEnd() (left time.Duration, isOver bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.watch.decision.Stopped != "" {
		return 0, true
	}
	if !r.window.isSet() {
		return 0, false
	}
	if left = r.until(r.window.end()); left > 0 {
		return left, false
	}
	isAwaited := func(p *pending) bool { return p.active && r.window.phase(p.dueUS) != results.Tail }
	return 0, !slices.ContainsFunc(r.pending, isAwaited)
}

func (r *Recorder) wake() {
	select {
	case r.changed <- struct{}{}:
	default:
	}
}
