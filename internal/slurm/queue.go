package slurm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"infercard/internal/badinput"
)

const (
	firstPause   = 500 * time.Millisecond
	longestPause = 30 * time.Second
	// maxFailedPolls in a row are needed to give up, since squeue fails for a while when the controller restarts.
	maxFailedPolls = 10
)

// States in which Slurm has finished with a job. Gone is for one that it has already forgotten.
const (
	Completed = "COMPLETED"
	Gone      = "GONE"
)

func hasEnded(state string) bool {
	switch state {
	case Completed, Gone, "FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY", "BOOT_FAIL", "DEADLINE", "REVOKED":
		return true
	}
	return mayBeRequeued(state)
}

// mayBeRequeued is true of the end states that a job shows for a moment before Slurm requeues it.
func mayBeRequeued(state string) bool { return state == "PREEMPTED" || state == "NODE_FAIL" }

// isOver believes a state from which a job may be requeued only when two polls in a row show it.
func isOver(state, previous string) bool {
	if mayBeRequeued(state) {
		return state == previous
	}
	return hasEnded(state)
}

// A Cluster submits from the plan's folder.
type Cluster struct{ Dir string }

func (c Cluster) run(ctx context.Context, stdin, program string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, program, args...)
	var stderr bytes.Buffer
	command.Dir = c.Dir
	command.Stdin = strings.NewReader(stdin)
	command.Stderr = &stderr
	out, err := command.Output()
	if errors.Is(err, exec.ErrNotFound) {
		const message = "%s is not on PATH; run submit on a cluster's login node, or see the scripts with --dry-run"
		return "", badinput.Errorf(message, program)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", program, err, strings.TrimSpace(stderr.String()))
	}
	return strings.TrimSpace(string(out)), nil
}

type listedJob struct{ state, name string }

// list returns this user's jobs by id. It asks squeue, since sacct works only where accounting is set up.
func (c Cluster) list(ctx context.Context) (map[string]listedJob, error) {
	user := "--user=" + strconv.Itoa(os.Getuid())
	out, err := c.run(ctx, "", "squeue", "--noheader", "--all", "--states=all", user, "--format=%i %T %j")
	jobs := map[string]listedJob{}
	for line := range strings.Lines(out) {
		if fields := strings.Fields(line); len(fields) == 3 {
			id := fields[0]
			jobs[id] = listedJob{state: fields[1], name: fields[2]}
		}
	}
	return jobs, err
}

// Queued returns the ids of the jobs that are waiting or running, by name.
func (c Cluster) Queued(ctx context.Context) (map[string]string, error) {
	jobs, err := c.list(ctx)
	ids := map[string]string{}
	for id, job := range jobs {
		if !hasEnded(job.state) {
			ids[job.name] = id
		}
	}
	return ids, err
}

// Submit returns the new job's id.
func (c Cluster) Submit(ctx context.Context, job Job) (string, error) {
	if err := os.MkdirAll(filepath.Join(c.Dir, LogFolder), 0o755); err != nil {
		return "", err
	}
	out, err := c.run(ctx, job.Script, "sbatch", "--parsable")
	id, _, _ := strings.Cut(out, ";") // a cluster's name may follow
	return id, err
}

// Follow reports each change in the jobs' states until all have ended.
func (c Cluster) Follow(ctx context.Context, ids []string, changed func(id, state string, over bool)) error {
	states := map[string]string{} // the last state seen of each job that is not over
	for _, id := range ids {
		states[id] = ""
	}
	pause := firstPause
	failedPolls := 0
	for len(states) > 0 {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
		pause = min(longestPause, pause+pause/10)
		jobs, err := c.list(ctx)
		if err != nil {
			failedPolls++
			if failedPolls < maxFailedPolls {
				continue
			}
			return fmt.Errorf("%w; the jobs go on, and submit follows them again", err)
		}
		failedPolls = 0
		for _, id := range slices.Sorted(maps.Keys(states)) {
			state := Gone
			if job, known := jobs[id]; known {
				state = job.state
			}
			previous := states[id]
			over := isOver(state, previous)
			if state != previous || over {
				changed(id, state, over)
			}
			states[id] = state
			if over {
				delete(states, id)
			}
		}
	}
	return nil
}
