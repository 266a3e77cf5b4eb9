package load

import (
	"context"
	"time"
)

// failurePause keeps a user from spinning on a server that fails at once.
const failurePause = 100 * time.Millisecond

// A user sends a request, waits for its reply, and sends the next.
type user struct {
	sender *sender
	// next returns false when the user has nothing more to send.
	next func() (Step, bool)
	// onReply, if set, is called after each request, however it ended.
	onReply func()
}

func (u user) run(ctx context.Context) {
	for ctx.Err() == nil {
		step, more := u.next()
		if !more {
			return
		}
		row := u.sender.sendNow(ctx, step)
		if u.onReply != nil {
			u.onReply()
		}
		if row.HasFailed() {
			sleep(ctx, failurePause)
		}
	}
}
