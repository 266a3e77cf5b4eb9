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
	spec := pair.Server
	spec.File = filepath.Base(spec.File)
	spec.Port = 0
	profiles := slices.Clone(pair.Profiles)
	for i, profile := range profiles {
		if profile.Replay != nil {
			replay := *profile.Replay
			replay.File = filepath.Base(replay.File)
			replay.Images = ""
			profiles[i].Replay = &replay
		}
		if profile.Trace != nil {
			trace := *profile.Trace
			trace.File = filepath.Base(trace.File)
			profiles[i].Trace = &trace
		}
	}
	hardware := pair.Hardware
	asked := []any{spec, profiles, pair.Tasks, pair.Sampling, pair.Limit, pair.Seed, hardware.GPU, hardware.GPUs}
	if len(pair.Body) > 0 { // without one, the digest stays as it was stored
		asked = append(asked, pair.Body)
	}
	if pair.Samples > 1 {
		asked = append(asked, pair.Samples)
	}
	for _, task := range pair.Tasks {
		if len(task.Sampling) > 0 {
			asked = append(asked, task.SamplingUnder(pair.StatedSampling))
		}
	}
	for _, tuning := range pair.Tunings {
		asked = append(asked, tuning.Goal)
		for _, candidate := range tuning.Candidates {
			asked = append(asked, candidate.Name)
		}
	}
	encoded, _ := json.Marshal(asked) // all of it came from TOML
	return results.Checksum(encoded)[:16]
}

// Finished reports, with no server, whether each pair's newest run of the plan as it is now did all that it asks.
func Finished(folder string, pairs []plan.Pair) map[string]bool {
	dirs, _ := results.Dirs(folder) // what cannot be read is not finished
	runsOf := map[string][]results.Run{}
	for _, dir := range dirs {
		run, err := results.ReadRun(dir)
		if err == nil && run.Retracted == "" {
			runsOf[run.Pair] = append(runsOf[run.Pair], run)
		}
	}
	finished := map[string]bool{}
	for _, pair := range pairs {
		newestStart := ""
		for _, run := range runsOf[pair.Name] {
			digest, hasRun := digestIn(run, pair)
			if hasRun && run.StartedAt >= newestStart {
				newestStart = run.StartedAt
				finished[pair.Name] = run.HasFinished(digest)
			}
		}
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
	finished := Finished(folder, pairs)
	list := []Listed{}
	for _, pair := range pairs {
		if !pair.HasWork() {
			continue
		}
		list = append(list, Listed{
			Pair:      pair.Name,
			Model:     pair.Server.Repo,
			Precision: pair.Server.Precision,
			Hardware:  pair.Hardware.Name,
			GPU:       pair.Hardware.GPU,
			GPUs:      pair.Hardware.GPUs,
			Attached:  !pair.Server.Launched,
			Finished:  finished[pair.Name],
		})
	}
	return list
}
