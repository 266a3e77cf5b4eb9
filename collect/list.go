package collect

import (
	"encoding/json"
	"path/filepath"
	"slices"

	"infercard/internal/plan"
	"infercard/internal/results"
)

// planDigest is equal for pairs that ask the same of the same server, wherever the plan lies.
func planDigest(pair plan.Pair) string {
	spec, loads := pair.Server, slices.Clone(pair.Profiles)
	spec.File, spec.Port = filepath.Base(spec.File), 0
	for i, load := range loads {
		if load.Replay != nil {
			replay := *load.Replay
			replay.File, replay.Images, loads[i].Replay = filepath.Base(replay.File), "", &replay
		}
	}
	encoded, _ := json.Marshal([]any{spec, loads, pair.Tasks, pair.Sampling, pair.Limit, pair.Seed, pair.Hardware.GPU, pair.Hardware.GPUs}) // all came from TOML
	return results.Checksum(encoded)[:16]
}

// Finished reports, with no server, whether each pair's newest run did all that the plan now asks of it.
func Finished(folder string, pairs []plan.Pair) map[string]bool {
	dirs, _ := results.Dirs(folder) // what cannot be read is not finished
	newest := map[string]results.Run{}
	for _, dir := range dirs {
		if run, err := results.ReadRun(dir); err == nil && run.StartedAt >= newest[run.Pair].StartedAt {
			newest[run.Pair] = run
		}
	}
	finished := map[string]bool{}
	for _, pair := range pairs {
		finished[pair.Name] = newest[pair.Name].Status == results.Complete && newest[pair.Name].PlanDigest == planDigest(pair)
	}
	return finished
}

// Listed is a pair as another scheduler needs to know it.
type Listed struct {
	Pair      string `json:"pair"`
	Model     string `json:"model"`
	Precision string `json:"precision"`
	Hardware  string `json:"hardware"`
	GPU       string `json:"gpu"`
	GPUs      int    `json:"gpus"`
	Attached  bool   `json:"attached"`
	Finished  bool   `json:"finished"`
}

// MarshalJSON writes every key.
func (l Listed) MarshalJSON() ([]byte, error) { return results.MarshalRow(l), nil }

// List returns the pairs that have work to do, finished or not.
func List(folder string, pairs []plan.Pair) []Listed {
	list, finished := []Listed{}, Finished(folder, pairs)
	for _, p := range pairs {
		if p.HasWork() {
			list = append(list, Listed{p.Name, p.Server.Repo, p.Server.Precision, p.Hardware.Name, p.Hardware.GPU, p.Hardware.GPUs, !p.Server.Launched, finished[p.Name]})
		}
	}
	return list
}
