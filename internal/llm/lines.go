package llm

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"
)

const (
	startBufferBytes = 1 << 10
	// MaxLineBytes is the longest line that a stream may hold.
	MaxLineBytes = 16 << 20
)

var errLongLine = fmt.Errorf("a line of the stream is over %d MiB", MaxLineBytes>>20)

// A clock says when the bytes last read arrived, and how long they then waited: -1 if that is not known.
type clock func() (arrived time.Time, lag time.Duration)

// lines splits a stream, and knows when each line's last byte arrived.
// The time is taken once for each read, before any parsing.
type lines struct {
	source   io.Reader
	clock    clock
	buffer   []byte
	start    int // of the bytes not yet returned
	searched int // how many of those are known to hold no line end
	arrived  time.Time
	lag      time.Duration
	unended  bool // the last line returned had no line end
	err      error
}

func (l *lines) reset(source io.Reader, clock clock) {
	if l.buffer == nil {
		l.buffer = make([]byte, 0, startBufferBytes)
	}
	*l = lines{source: source, clock: clock, buffer: l.buffer[:0]}
}

// next returns a line that is valid until the next call.
func (l *lines) next() ([]byte, error) {
	for {
		rest := l.buffer[l.start:]
		if end := bytes.IndexByte(rest[l.searched:], '\n'); end >= 0 {
			line := rest[:l.searched+end]
			l.start += len(line) + 1
			l.searched = 0
			return bytes.TrimSuffix(line, []byte("\r")), nil
		}
		if errors.Is(l.err, io.EOF) && len(rest) > 0 {
			l.start = len(l.buffer)
			l.searched = 0
			l.unended = true
			return rest, nil
		}
		if l.err != nil {
			return nil, l.err
		}
		l.searched = len(rest)
		l.fill()
	}
}

// fill drops the lines that were returned, and reads once.
func (l *lines) fill() {
	if l.start > 0 {
		kept := copy(l.buffer, l.buffer[l.start:])
		l.buffer = l.buffer[:kept]
		l.start = 0
	}
	held := len(l.buffer)
	if held >= MaxLineBytes {
		l.err = errLongLine
		return
	}
	if held == cap(l.buffer) {
		l.buffer = append(make([]byte, 0, 2*held), l.buffer...)
	}
	n, err := l.source.Read(l.buffer[held:cap(l.buffer)])
	if n > 0 {
		l.arrived, l.lag = l.clock()
	}
	l.buffer = l.buffer[:held+n]
	l.err = err
}
