package llm

import "time"

// ordinaryLag is how long a chunk may wait to be read even when the client is keeping up.
const ordinaryLag = 500 * time.Microsecond

// A Result is what happened to one request.
type Result struct {
	// First and Last are when the first and last tokens came; zero if none did.
	Sent, First, Last, End time.Time
	// Chunks counts the events that carried tokens.
	Chunks int
	// Stamped counts the chunks whose arrival the kernel timed.
	// ReadLag adds up how long those waited to be read.
	Stamped int
	ReadLag time.Duration
	// Merged counts the chunks that share an arrival time with the one before, because the client read late.
	Merged int
	Usage  Usage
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
	} else if !arrived.After(r.Last) && r.readLate(lag) {
		r.Merged++
	}
	r.Last = later(arrived, later(r.First, r.Last)) // packets can arrive out of order
	r.Chunks++
	if lag >= 0 {
		r.Stamped++
		r.ReadLag += lag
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
