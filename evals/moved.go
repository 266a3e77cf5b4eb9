package evals

import "infercard/internal/task"

//nolint:revive // callers are yet to take these from task
type (
	Task       = task.Task
	Sampling   = task.Sampling
	StoredTask = task.Stored
	TaskFinder = task.Finder
)

//nolint:revive // likewise
var Load, BuiltIn = task.Load, task.BuiltIn
