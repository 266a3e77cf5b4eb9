package sim

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
)

// An eventWriter writes one request's stream.
type eventWriter struct {
	config  Config
	to      http.ResponseWriter
	chat    bool
	pending []byte
	started bool
	// The event for the last text is kept, since most replies repeat one word.
	lastText  string
	lastEvent []byte
}

func (e *eventWriter) add(event []byte) {
	end := "\n"
	if e.config.CRLF {
		end = "\r\n"
	}
	if e.config.Comments {
		e.pending = append(e.pending, ": keep-alive"+end+end...)
	}
	e.pending = append(e.pending, "data: "...)
	e.pending = append(e.pending, event...)
	e.pending = append(e.pending, end...)
	e.pending = append(e.pending, end...)
}

// flushIfFull sends at once, unless the simulator is set to buffer.
func (e *eventWriter) flushIfFull() {
	if len(e.pending) >= e.config.BufferBytes {
		e.flush()
	}
}

func (e *eventWriter) flush() {
	if !e.started {
		e.to.Header().Set("Content-Type", "text/event-stream")
		e.started = true
	}
	partSize := cmp.Or(e.config.SplitBytes, len(e.pending)+1)
	for part := range slices.Chunk(e.pending, partSize) {
		_, _ = e.to.Write(part) // a client that has gone shows in the request's context
		e.to.(http.Flusher).Flush()
	}
	e.pending = e.pending[:0]
}

func (e *eventWriter) chunk(fields object) []byte {
	fields["id"] = "chatcmpl-0123456789abcdef"
	fields["object"] = "chat.completion.chunk"
	fields["created"] = 1
	fields["model"] = e.config.Model
	encoded, _ := json.Marshal(fields) // text, numbers and maps always encode
	return encoded
}

func (e *eventWriter) choice(delta object, finish any) []byte {
	choice := object{"index": 0, "logprobs": nil, "finish_reason": finish}
	if e.chat {
		choice["delta"] = delta
	} else {
		text, _ := delta["content"].(string)
		choice["text"] = text
	}
	return e.chunk(object{"choices": []object{choice}})
}

func (e *eventWriter) role() { e.add(e.choice(object{"role": "assistant", "content": ""}, nil)) }

func (e *eventWriter) text(text string) {
	if e.lastEvent == nil || text != e.lastText {
		e.lastText = text
		e.lastEvent = e.choice(object{"content": text}, nil)
	}
	e.add(e.lastEvent)
}

func (e *eventWriter) end(j job) {
	e.add(e.choice(object{}, j.finish))
	if !e.config.NoUsage {
		e.add(e.chunk(object{"choices": []object{}, "usage": j.usage()}))
	}
	e.add([]byte("[DONE]"))
	e.flush()
}

// inject breaks the stream as the fault says, and reports whether it did.
func (e *eventWriter) inject(ctx context.Context, fault string) bool {
	switch fault {
	case FaultEvent:
		e.add([]byte(`{"error":{"message":"simulated fault","code":500}}`))
		e.add([]byte("[DONE]"))
		e.flush()
	case FaultCut:
		e.flush()
		panic(http.ErrAbortHandler) // net/http's way to drop a connection
	case FaultHang:
		e.flush()
		<-ctx.Done()
	default:
		return false
	}
	return true
}
