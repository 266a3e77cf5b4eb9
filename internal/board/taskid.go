package board

import (
	"fmt"

	"infercard/internal/results"
)

// BoardID names the table that the row's score belongs in. It stays the same as runs are added.
func (r TaskRow) BoardID() string {
	key := r.key()
	protocol := results.Identity(key.protocol)
	asking := r.Score.Asking().String()
	identity := fmt.Appendf(protocol, "%q %q %t %d %q", key.task, key.metric, key.simulated, key.questions, asking)
	return results.Slug(key.task) + "-" + results.Checksum(identity)[:6]
}
