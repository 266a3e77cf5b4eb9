package load

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/workload"
)

const (
	// primersAtOnce keeps the priming of caches from being a load of its own.
	primersAtOnce = 16
	// An automatic window lasts several cycles of reply and pause, and holds some turns however few the users.
	fewestCycles = 3
	fewestTurns  = 8
	// buildAhead is how long before it is due a turn is built.
	buildAhead = 100 * time.Millisecond
)

// People is a closed loop whose users hold conversations, and pause after each reply.
type People struct {
	// Groups has one for each class of a mix, and else only one.
	Groups []Group
	Timing Timing
}

// A Group is the users whose conversations are of one shape.
type Group struct {
	Users   int
	Class   string
	Prompts workload.Prompts
	Write   Writer
}

// cycleOf is the expected time from one of a user's requests to the next.
func (p People) cycleOf(group Group) time.Duration {
	return p.Timing.RequestTime + group.Prompts.Shape.MeanPause()
}

// cycle is that of the slowest group.
func (p People) cycle() (longest time.Duration) {
	for _, group := range p.Groups {
		longest = max(longest, p.cycleOf(group))
	}
	return longest
}

func (p People) timing() Timing {
	timing := p.Timing
	for _, group := range p.Groups {
		cycles := max(fewestCycles, float64(fewestTurns)/float64(group.Users))
		timing.Least = max(timing.Least, time.Duration(cycles*float64(p.cycleOf(group))))
	}
	return timing
}

// Drive starts each user part-way through a conversation, so that the level is steady from its first turn.
func (p People) Drive(ctx context.Context, r *Recorder) {
	people := p.prime(ctx, r)
	begin := time.Now()
	r.setWindowLength(p.timing().windowLength())
	if p.Timing.Warmup != nil {
		r.openWindowAt(begin.Add(*p.Timing.Warmup))
	}
	spread := min(p.cycle(), results.OrZero(p.Timing.Warmup))
	if p.Timing.Warmup == nil {
		spread = p.cycle()
	}
	c := &crowd{recorder: r, allStarted: begin.Add(spread)}
	c.yetToFinishATurn.Store(int64(len(people)))

	sending, stop := context.WithCancel(ctx)
	var users sync.WaitGroup
	// In the order of their priming, each would evict the next from a cache that is only just too small.
	order := rand.New(rand.NewPCG(uint64(p.Groups[0].Prompts.Seed), 0)).Perm(len(people))
	for i, first := range people {
		start := begin.Add(spread * time.Duration(order[i]+1) / time.Duration(len(people)))
		if len(people) == 1 && p.Timing.Warmup == nil { // one user has nobody to be out of step with
			start, c.allStarted = begin, begin
		}
		u := &person{crowd: c, Group: first.group, sender: r.newSender(), startsAt: start}
		users.Go(func() { u.live(sending, i, first) })
	}
	r.awaitEnd(ctx)
	stop()
	users.Wait()
}

// TimeLeft is a guess for a progress line.
func (p People) TimeLeft(r *Recorder) time.Duration { return p.timing().timeLeft(r) }

// A place is a conversation, and the turn that it has reached.
type place struct {
	group        *Group
	conversation *workload.Conversation
	turn         int
}

// prime puts each user's made-up history in the server's cache, with a request for one token that is not measured.
func (p People) prime(ctx context.Context, r *Recorder) []place {
	var places []place
	for i, group := range p.Groups {
		places = append(places, slices.Repeat([]place{{group: &p.Groups[i]}}, group.Users)...)
	}
	var taken atomic.Int64
	var primers sync.WaitGroup
	for range primersAtOnce {
		primers.Go(func() {
			stream := llm.Stream{Client: r.client}
			for user := int(taken.Add(1)) - 1; user < len(places); user = int(taken.Add(1)) - 1 {
				group := places[user].group
				conversation, turn := group.Prompts.FirstConversation(user)
				places[user] = place{group: group, conversation: conversation, turn: turn}
				if turn == 0 || ctx.Err() != nil {
					continue
				}
				prompt := conversation.Prompt(turn - 1)
				prompt.OutputTokens = 1
				result := stream.Do(ctx, group.Write(prompt).Request) // if it fails, so will the first turn
				conversation.Hear(turn-1, "", result.Usage)
			}
		})
	}
	primers.Wait()
	return places
}

// A crowd is what the users of one level share.
type crowd struct {
	recorder         *Recorder
	allStarted       time.Time
	yetToFinishATurn atomic.Int64
	conversations    atomic.Int64
	inFlight         atomic.Int64
}

// A person is a user, or one of a user's sub-agents.
type person struct {
	*crowd
	*Group
	sender   *sender
	startsAt time.Time
	// lastEnd is zero until the first reply.
	lastEnd    time.Time
	lastFailed bool
}

func (u *person) live(ctx context.Context, user int, at place) {
	for number := 1; ctx.Err() == nil; number++ {
		u.converse(ctx, at)
		at = place{conversation: u.Prompts.Conversation(user, number)}
	}
}

// converse returns after the last turn or a failed one, once any sub-agents have ended too.
func (u *person) converse(ctx context.Context, from place) {
	c := from.conversation
	number := int(u.conversations.Add(1))
	var subAgents sync.WaitGroup
	hasSubAgents := false
	for turn := from.turn; turn < len(c.Turns); turn++ {
		if !u.takeTurn(ctx, c, number, turn) {
			break
		}
		for _, own := range c.SubAgents(turn) {
			hasSubAgents = true
			sub := &person{crowd: u.crowd, Group: u.Group, sender: u.recorder.newSender(), lastEnd: u.lastEnd}
			subAgents.Go(func() { sub.converse(ctx, place{conversation: own}) })
		}
	}
	if hasSubAgents {
		subAgents.Wait()
		u.lastEnd = time.Now()
	}
}

// dueAfter keeps second turns from coming on top of others' first ones, which would overload the warm-up.
// An exponential pause has no memory, so one that starts late leaves the level as steady as any.
func (u *person) dueAfter(pause time.Duration) time.Time {
	if u.lastFailed {
		pause = max(pause, failurePause)
	}
	switch {
	case u.lastEnd.IsZero():
		return u.startsAt
	case u.lastEnd.Before(u.allStarted) && !u.Prompts.Shape.HasRecordedPauses():
		return u.allStarted.Add(pause)
	}
	return u.lastEnd.Add(pause)
}

func (u *person) takeTurn(ctx context.Context, c *workload.Conversation, number, turn int) (served bool) {
	due := u.dueAfter(c.Turns[turn].Pause)
	u.recorder.expect(u.sender.pending, due, u.Class)
	if !sleep(ctx, time.Until(due)-buildAhead) {
		return false
	}
	step := u.Write(c.Prompt(turn))
	step.Request.KeepsText = c.KeepsReplies()
	if !sleep(ctx, time.Until(due)) {
		return false
	}

	isAlone := u.inFlight.Add(1) == 1
	result := u.sender.do(ctx, step)
	u.inFlight.Add(-1)
	if isAlone { // the pause closed our idle connection, and opening another is no delay of the server's
		due = due.Add(result.Connecting)
		result.Sent = result.Sent.Add(result.Connecting)
	}

	row := u.sender.row(step, result, due)
	row.Conversation = &number
	row.Turn = new(turn + 1)
	served = row.Outcome == results.OK
	if turn == len(c.Turns)-1 {
		row.LastTurn = new(1)
	} else if served && c.KeepsReplies() && result.Text == "" {
		row.MadeUpReply = new(1)
	}
	isFirst := u.lastEnd.IsZero()
	if !isFirst {
		row.PauseUS = new(row.ScheduledUS - u.recorder.at(u.lastEnd))
	}
	u.sender.finish(row)

	c.Hear(turn, result.Text, result.Usage)
	u.lastEnd = result.End
	u.lastFailed = row.HasFailed()
	if isFirst && u.yetToFinishATurn.Add(-1) == 0 {
		u.recorder.openWindowNow()
	}
	return served
}
