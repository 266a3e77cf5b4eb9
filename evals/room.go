package evals

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"infercard/internal/llm"
)

// A room lets questions in side by side, until the server shows that they do not fit together. Then each has it alone.
type room struct {
	size      int64
	places    *semaphore.Weighted
	isCrowded atomic.Bool
}

func newRoom(questions int) *room {
	size := int64(questions)
	return &room{size: size, places: semaphore.NewWeighted(size)}
}

// enter waits for a place. Call leave with the request's failure, or with nil.
func (r *room) enter(ctx context.Context) (leave func(*llm.Failure), err error) {
	taken := int64(1)
	if r.isCrowded.Load() {
		taken = r.size
	}
	if err := r.places.Acquire(ctx, taken); err != nil {
		return nil, err
	}
	return func(failure *llm.Failure) {
		if failure != nil && failure.Crowded() {
			r.isCrowded.Store(true)
		}
		r.places.Release(taken)
	}, nil
}
