package render

import (
	"cmp"

	"infercard/internal/board"
)

// A resultKey names what a board may have a row for: one workload of a run, or one of its tasks.
// With only a run, it is of rows that belong to no board.
type resultKey struct {
	runID, task string
	workload    board.Workload
	// These two tell apart a run's profiles of one workload.
	profile, status string
}

func keyOfResult(run *board.Digest, result board.Result) resultKey {
	return resultKey{runID: run.Run.RunID, workload: result.Workload, profile: result.Name, status: result.Status}
}

func keyOfScore(row board.TaskRow) resultKey {
	return resultKey{runID: row.Run.RunID, task: row.Score.Task}
}

// A standing is what the boards make of a result. It is known only when every run has been read.
type standing struct {
	BoardID      string `json:"board_id" doc:"The leaderboard of the row's workload, or the accuracy table of its task. Null where it is not for ranking, as a calibration."`
	IsCurrent    bool   `json:"is_current" doc:"That board shows this result. False where it is retracted, replaced by another run, or a replication."`
	RunIsCurrent bool   `json:"run_is_current" doc:"Some leaderboard or accuracy table shows a result of this run."`

	key resultKey
}

// settle fills in the standings. A workload that only retracted runs have keeps the id that its board would take.
func (s *site) settle(standings []*standing) {
	boardIDs := map[board.Workload]string{}
	shown := map[resultKey]bool{}
	for _, b := range s.boards {
		boardIDs[b.Workload] = b.ID()
		for _, row := range b.Rows {
			shown[keyOfResult(row.Digest, row.Result)] = true
		}
	}
	for _, task := range s.tasks {
		for _, table := range task.Tables {
			for _, row := range table.Rows {
				shown[keyOfScore(row)] = true
			}
		}
	}
	shownRuns := map[string]bool{}
	for key := range shown {
		shownRuns[key.runID] = true
	}

	for _, late := range standings {
		late.IsCurrent = shown[late.key]
		late.RunIsCurrent = shownRuns[late.key.runID]
		if isOfWorkload := late.key.status != ""; isOfWorkload {
			late.BoardID = cmp.Or(boardIDs[late.key.workload], late.BoardID)
		}
	}
}
