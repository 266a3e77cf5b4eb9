package predict

import (
	"cmp"
	"container/heap"
	"container/list"
	"math"
	"math/rand/v2"

	"infercard/internal/results"
	"infercard/internal/workload"
)

// A Record is what one level's requests got from an engine.
type Record struct {
	// Requests has all that were sent, in order. One that has not ended has no Last.
	Requests []*Request
	// Start and End bound the window.
	Start, End float64
	// Tokens counts those written in the window, and Gaps has the steps that wrote them.
	Tokens float64
	Gaps   []Gap
	// MostHeld is the most tokens that the cache held, and MostRunning the most requests that ran.
	MostHeld, MostRunning float64
}

// A Gap is a time between tokens, and how often it came.
type Gap struct{ Seconds, Count float64 }

// A Trial says for how long a workload is sent, and what befalls the engine meanwhile.
type Trial struct {
	// Warmup and Window are of a steady start. Requests of the window are seen to their end.
	Warmup, Window float64
	Seed           uint64
	// Spread is the time over which users start. At 0 it is half of the warm-up.
	Spread float64
	// Times, if set, are those of an open loop's requests.
	Times []float64
	// Disturb, if set, gives the time at which a stretch of steps really ends.
	Disturb func(from, to float64) float64
}

// A user sends one request at a time. In a conversation it has a history, which the cache may hold meanwhile.
type user struct {
	class              int
	turnsLeft, history float64
	cached             *list.Element
}

// traffic is a level that is under way.
type traffic struct {
	Workload
	Trial
	Record
	batch  Batch
	random *rand.Rand
	due    byDue
	kinds  []class
	// dealer is nil unless requests of several classes are mixed.
	dealer *workload.Dealer
	// open counts the window's requests that have not ended.
	open int
	// idle lists the users whose histories the cache holds, oldest first, and idleTokens adds those up.
	idle       list.List
	idleTokens float64
}

// Serve sends a workload to an engine.
func Serve(e Engine, w Workload, trial Trial) Record {
	t := &traffic{Workload: w, Trial: trial, batch: Batch{Engine: e}, random: rand.New(rand.NewPCG(trial.Seed, 1))}
	t.kinds = w.kinds()
	if w.classes != nil && w.Load.Kind != results.PeopleLoad {
		var randomArrivals float64
		if w.Load.Kind.Open && w.Poisson {
			randomArrivals = w.Load.Amount * trial.Window
		}
		t.dealer = workload.NewDealer(w.shares(), int(trial.Seed), randomArrivals)
	}
	t.Start, t.End = trial.Warmup, trial.Warmup+trial.Window
	if w.Burst {
		t.Start, t.End = 0, math.Inf(1)
	}
	t.begin()
	b := &t.batch
	for t.goesOn() {
		if b.IsIdle() {
			b.Now = max(b.Now, t.due[0].Due+e.Delay)
		}
		next := math.Inf(1)
		for len(t.due) > 0 && math.IsInf(next, 1) {
			if arrival := t.due[0].Due + e.Delay; arrival > b.Now {
				next = arrival
			} else {
				t.arrive(heap.Pop(&t.due).(*Request))
			}
		}
		t.advance(next)
	}
	if w.Burst {
		t.End = t.batch.Now
	}
	return t.Record
}

// goesOn is true until the window has closed, and its requests have ended.
func (t *traffic) goesOn() bool {
	if t.batch.IsIdle() && len(t.due) == 0 {
		return false
	}
	return t.batch.Now < t.End || t.open > 0 && t.Seconds == 0
}

// begin starts the users over the warm-up, or sends a rate's first request.
func (t *traffic) begin() {
	if t.Load.Kind.Open {
		t.sendNextOfRate(0)
		return
	}
	spread := cmp.Or(t.Spread, t.Start/2)
	classes := make([]int, int(t.Load.Amount))
	if t.classes != nil && t.dealer == nil {
		classes = t.classOfEachUser()
	}
	for i, class := range classes {
		u := &user{class: class}
		start := spread * float64(i) / t.Load.Amount
		if k := &t.kinds[class]; k.turns.mean > 0 { // it joins part-way through a conversation
			t.newConversation(u)
			done := math.Floor(t.random.Float64() * u.turnsLeft)
			u.turnsLeft -= done
			u.history = done * (k.first.mean + k.output.mean + (done-1)*(k.input.mean+k.output.mean)) / max(1, done)
			t.keep(u)
		}
		t.send(start, u)
	}
}

func (t *traffic) sendNextOfRate(after float64) {
	gap := 1 / t.Load.Amount
	switch sent := len(t.Requests); {
	case t.Times != nil && sent < len(t.Times):
		t.send(t.Times[sent], nil)
	case t.Times != nil:
	case t.Poisson:
		t.send(after+gap*t.random.ExpFloat64(), nil)
	default:
		t.send(after+gap, nil)
	}
}

// These irrational steps spread a few lengths as evenly as many random ones.
const inputStep, outputStep = 0.6180339887, 0.4142135624

func (t *traffic) send(due float64, u *user) {
	sent := float64(len(t.Requests))
	if t.Burst && sent >= t.BurstSize {
		return
	}
	_, inputShare := math.Modf(0.5 + sent*inputStep)
	_, outputShare := math.Modf(0.5 + sent*outputStep)
	r := &Request{Due: due, user: u}
	if t.dealer != nil {
		r.class, _ = t.dealer.Next()
	} else if u != nil {
		r.class = u.class
	}
	k := &t.kinds[r.class]
	r.Input, r.Output = k.input.at(inputShare), k.output.at(outputShare)
	r.Cached, r.Shared = k.shared, k.shared
	if k.turns.mean > 0 {
		if u.history == 0 {
			r.Input = k.first.at(inputShare)
		}
		r.Input += k.shared + u.history
	} else {
		r.Cached = max(r.Cached, min(k.cached, r.Input-1))
	}
	t.Requests = append(t.Requests, r)
	if t.Holds(r) {
		t.open++
	}
	heap.Push(&t.due, r)
}

// Holds reports whether a request was due in the window.
func (rec *Record) Holds(r *Request) bool { return rec.Start <= r.Due && r.Due < rec.End }

func (t *traffic) arrive(r *Request) {
	if u := r.user; u != nil && u.cached != nil {
		r.Cached += u.history
		t.forget(u)
	}
	t.batch.Add(r)
	if t.Load.Kind.Open && r.Due < t.End+t.Window {
		t.sendNextOfRate(r.Due)
	}
}

func (t *traffic) advance(until float64) {
	b := &t.batch
	from := b.Now
	steps := b.Advance(until)
	if t.Disturb != nil {
		t.disturb(from, &steps)
	}
	inside := (min(b.Now, t.End) - max(from, t.Start)) / (b.Now - from)
	if inside > 0 {
		t.Tokens += inside * (steps.Count*steps.Replies + float64(len(steps.Started)))
		t.Gaps = append(t.Gaps, Gap{Seconds: steps.Seconds, Count: inside * steps.Count * steps.Replies})
		t.MostHeld = max(t.MostHeld, b.held)
		t.MostRunning = max(t.MostRunning, steps.Replies)
	}
	for _, r := range steps.Ended {
		if t.Holds(r) {
			t.open--
		}
		if r.user != nil {
			t.send(r.Last+t.endTurn(r), r.user)
		}
	}
	for t.idleTokens > 0 && t.idleTokens+b.held > b.KVTokens {
		t.forget(t.idle.Front().Value.(*user))
	}
}

func (t *traffic) disturb(from float64, steps *Steps) {
	b := &t.batch
	added := t.Disturb(from, b.Now) - b.Now
	for _, r := range steps.Started {
		if r.written == 1 {
			r.First += added
		}
	}
	for _, r := range steps.Ended {
		r.Last += added
	}
	b.Now += added
	steps.Seconds += added / steps.Count
}

// endTurn returns the pause before the user's next request.
func (t *traffic) endTurn(r *Request) float64 {
	k := &t.kinds[r.class]
	if k.turns.mean == 0 {
		return 0
	}
	u := r.user
	u.turnsLeft--
	u.history = r.Input + r.Output - k.shared
	if u.turnsLeft <= 0 {
		t.keep(&user{history: u.history}) // the cache does not know that the conversation is over
		t.newConversation(u)
	}
	t.keep(u)
	return k.pause * t.random.ExpFloat64()
}

func (t *traffic) newConversation(u *user) {
	u.history = 0
	u.turnsLeft = t.kinds[u.class].turns.at(t.random.Float64())
}

func (t *traffic) keep(u *user) {
	if u.history > 0 {
		u.cached = t.idle.PushBack(u)
		t.idleTokens += u.history
	}
}

func (t *traffic) forget(u *user) {
	t.idle.Remove(u.cached)
	u.cached = nil
	t.idleTokens -= u.history
	if t.idle.Len() == 0 {
		t.idleTokens = 0
	}
}

// byDue is a heap of requests, the earliest on top.
type byDue []*Request

func (h byDue) Len() int           { return len(h) }
func (h byDue) Less(i, j int) bool { return h[i].Due < h[j].Due }
func (h byDue) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *byDue) Push(request any)  { *h = append(*h, request.(*Request)) }

func (h *byDue) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
