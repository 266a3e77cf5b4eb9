package llm

import "time"

// ordinaryLag is how long a chunk may wait to be read even when the client is keeping up.
const ordinaryLag = 500 * time.Microsecond

// Chunks are bunched when their gap is too short for a model to have made a token in it:
// under bunchedGap, and under a share of the request's mean time for a chunk, which spares a very fast server.
const (
	bunchedGap     = 250 * time.Microsecond
	bunchedDivisor = 20
)

// A Result is what happened to one request.
type Result struct {
	// First and Last are when the first and last tokens came; zero if none did.
	Sent, First, Last, End time.Time
	// Connecting is the time after Sent that opening a new connection took.
	Connecting time.Duration
	// Text is the reply, without its reasoning, if the request keeps that.
	Text string
	// LastShown is when the last text came. It is zero unless later tokens showed nothing.
	LastShown time.Time
	// Chunks counts the events that carried tokens, and Bytes what those showed.
	Chunks, Bytes int
	// Words is about the fewest tokens that the stream held, and EarlyWords those that came with the first chunk.
	Words, EarlyWords int
	// Bunched counts the chunks that came together with the one before, and Early those that came with the first.
	Bunched, Early int
	// Hidden counts the tokens that were made before the first chunk, and never shown.
	Hidden int
	// Thought is set if the model reasoned, whether or not that was streamed.
	Thought bool
	// Stamped counts the chunks whose arrival the kernel timed.
	// ReadLag adds up how long those waited to be read.
	Stamped int
	ReadLag time.Duration
	// Merged counts the chunks that share an arrival time with the one before, because the client read late.
	Merged int
	Usage  Usage
	Drafts Drafts
	// Fingerprint is the last system_fingerprint, where some engines describe themselves.
	Fingerprint string
	// Failure is nil if the request was served or cancelled.
	Failure   *Failure
	Cancelled bool
}

// addChunk counts a chunk that waited for lag before it was read. A negative lag is unknown.
func (r *Result) addChunk(arrived time.Time, lag time.Duration) {
	if r.Chunks == 0 {
		r.First = later(arrived, r.Sent)
	} else {
		r.classifyGap(arrived.Sub(r.Last), lag)
	}
	r.Last = later(arrived, later(r.First, r.Last)) // packets can arrive out of order
	r.Chunks++
	if lag >= 0 {
		r.Stamped++
		r.ReadLag += lag
	}
}

// addWords follows addChunk.
func (r *Result) addWords(words int) {
	r.Words += words
	if r.Early == r.Chunks-1 {
		r.EarlyWords = r.Words
	}
}

func (r *Result) classifyGap(gap, lag time.Duration) {
	if gap <= 0 && r.readLate(lag) {
		r.Merged++
	}
	timeForAChunk := r.Last.Sub(r.Sent) / time.Duration(r.Chunks)
	if gap > min(bunchedGap, timeForAChunk/bunchedDivisor) {
		return
	}
	r.Bunched++
	if r.Early == r.Chunks-1 { // every chunk so far came with the first
		r.Early++
	}
}

// unseen is what a stream tells of tokens that showed nothing.
type unseen struct {
	// emptyChunks counts those before the first token, but for the one that opens the reply.
	emptyChunks int
	opened      bool
	// emptySince counts those after the last text so far.
	emptySince int
	// finished is when the finish reason came, which a server sends with its last token.
	finished time.Time
}

// accountForUnseen places the tokens that the server counted and did not show, so that they speed up no other.
// Those that it reported as reasoning, or sent as empty chunks, came first. The rest may have come last.
func (r *Result) accountForUnseen(u unseen) {
	surplus := r.Usage.Output - r.Chunks
	hiddenReasoning := r.Usage.Reasoning
	if r.Thought { // it was streamed
		hiddenReasoning = 0
	}
	r.Hidden = max(0, min(surplus, max(hiddenReasoning, u.emptyChunks)))
	r.Thought = r.Thought || r.Usage.Reasoning > 0

	allAccountedFor := r.Usage.Output > 0 && surplus <= r.Hidden
	if !allAccountedFor && u.finished.After(r.Last) {
		r.LastShown = r.Last
		r.Last = u.finished
	}
}

// readLate reports whether the client is the reason that two chunks came in one read.
// If the server sent them together, they were read at once, and the lag is tiny.
// If they queued while the client was busy, the lag is a fair part of the gap between chunks.
func (r *Result) readLate(lag time.Duration) bool {
	span := r.Last.Sub(r.First)
	if span == 0 { // there is no gap yet, so the wait for the first token stands in
		span = r.Last.Sub(r.Sent)
	}
	meanGap := span / time.Duration(r.Chunks)
	return lag > max(ordinaryLag, meanGap/4)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
