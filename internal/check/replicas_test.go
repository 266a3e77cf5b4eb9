package check

import (
	"testing"

	"infercard/internal/results"
)

func TestTheNumberOfReplicasIsHeldToThoseRead(t *testing.T) {
	var level results.Level
	level.ByReplica = make([]results.Replica, 4)
	for stated, problems := range map[*int]int{nil: 1, new(2): 1, new(4): 0} {
		var r Report
		r.checkReplicas(results.Run{Setup: results.Setup{Replicas: stated}}, []results.Level{level})
		if len(r.Problems) != problems {
			t.Errorf("with %d stated: got %v", results.OrZero(stated), r.Problems)
		}
	}
}
