package evals

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestQuestionsThatDoNotFitTogetherAreAskedAlone(t *testing.T) {
	for message, isAnswered := range map[string]bool{"Context size has been exceeded.": true, "busy": false} {
		synctest.Test(t, func(t *testing.T) {
			var open atomic.Int32
			sharedContext := func(w http.ResponseWriter, _ *http.Request) {
				open.Add(1)
				time.Sleep(time.Second)
				isShared := open.Load() > 1
				time.Sleep(time.Second)
				open.Add(-1)
				if isShared {
					http.Error(w, message, http.StatusInternalServerError)
					return
				}
				w.Header().Set("Content-Type", "text/event-stream")
				const event = `{"choices":[{"delta":{"content":"18"},"finish_reason":"stop"}]}`
				fmt.Fprintf(w, "data: %s\n\ndata: [DONE]\n\n", event)
			}
			runner, _ := newRunner(t, inventedSet(t, "gsm8k"), http.HandlerFunc(sharedContext))
			runner.Concurrency = 4
			if err := runner.Run(t.Context()); (err == nil) != isAnswered {
				t.Errorf("%s: %v", message, err)
			}
		})
	}
}
