package llm

import (
	"cmp"
	"time"
)

// promptRead is a lag that any client has at times.
const promptRead = 500 * time.Microsecond

// A Result is what happened to one request.
type Result struct {
	// First and Last are when the first and last tokens came; zero if none did.
	Sent, First, Last, End time.Time
	// Chunks counts the events that carried tokens.
	Chunks int
	// Stamped counts those that the kernel timed, and ReadLag adds up how long they waited to be read.
	Stamped int
	ReadLag time.Duration
	// Merged counts the chunks that lost their own arrival time because the client was late.
	Merged int
	Usage  Usage
	// Fingerprint is the last system_fingerprint, where some engines describe themselves.
	Fingerprint string
	// Failure is nil if the request was served or cancelled.
	Failure   *Failure
	Cancelled bool
}

func (r *Result) addChunk(arrived time.Time, lag time.Duration) {
	if r.Chunks == 0 {
		r.First = later(arrived, r.Sent)
	} else if !arrived.After(r.Last) && r.piledUp(lag) {
		r.Merged++
	}
	r.Last = later(arrived, later(r.First, r.Last)) // packets can arrive out of order
	r.Chunks++
	if lag >= 0 {
		r.Stamped, r.ReadLag = r.Stamped+1, r.ReadLag+lag
	}
}

// piledUp tells why a chunk shares its read, and so its stamp, with the last. Chunks that the
// server sent together are read at once; those that piled up are found at any point of the next gap.
func (r *Result) piledUp(lag time.Duration) bool {
	span := cmp.Or(r.Last.Sub(r.First), r.Last.Sub(r.Sent))
	return lag > max(promptRead, span/time.Duration(r.Chunks)/4)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
