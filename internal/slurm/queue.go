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
	firstPoll, slowestPoll = 500 * time.Millisecond, 30 * time.Second
	// A controller that is restarting fails for a while, and its jobs go on.
	patience = 10
)

// States in which Slurm has finished with a job. Gone is for one that it has already forgotten.
const (
	Completed = "COMPLETED"
	Gone      = "GONE"
)

var ended = []string{Completed, Gone, "FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL", "BOOT_FAIL", "DEADLINE", "PREEMPTED", "REVOKED"}

// A Cluster submits from the plan's folder.
type Cluster struct{ Dir string }

func (c Cluster) run(ctx context.Context, stdin, program string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, program, args...)
	var stderr bytes.Buffer
	command.Dir, command.Stdin, command.Stderr = c.Dir, strings.NewReader(stdin), &stderr
	out, err := command.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return "", badinput.Errorf("%s is not on PATH; run submit on a cluster's login node, or see the scripts with --dry-run", program)
	} else if err != nil {
		return "", fmt.Errorf("%s: %w: %s", program, err, strings.TrimSpace(stderr.String()))
	}
	return strings.TrimSpace(string(out)), nil
}

type listed struct{ state, name string }

// list returns this user's jobs by id. It needs no accounting, as sacct would.
func (c Cluster) list(ctx context.Context) (map[string]listed, error) {
	out, err := c.run(ctx, "", "squeue", "--noheader", "--all", "--states=all", "--user="+strconv.Itoa(os.Getuid()), "--format=%i %T %j")
	jobs := map[string]listed{}
	for line := range strings.Lines(out) {
		if fields := strings.Fields(line); len(fields) == 3 {
			jobs[fields[0]] = listed{fields[1], fields[2]}
		}
	}
	return jobs, err
}

// Queued returns the ids of the jobs that are waiting or running, by name.
func (c Cluster) Queued(ctx context.Context) (map[string]string, error) {
	jobs, err := c.list(ctx)
	ids := map[string]string{}
	for id, job := range jobs {
		if !slices.Contains(ended, job.state) {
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
	states := map[string]string{}
	for _, id := range ids {
		states[id] = ""
	}
	for pause, failures := firstPoll, 0; len(states) > 0; pause = min(slowestPoll, pause*11/10) {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
		jobs, err := c.list(ctx)
		if failures++; err != nil && failures < patience {
			continue
		} else if err != nil {
			return fmt.Errorf("%w; the jobs go on, and submit follows them again", err)
		}
		failures = 0
		for _, id := range slices.Sorted(maps.Keys(states)) {
			state := Gone
			if job, known := jobs[id]; known {
				state = job.state
			}
			// A pre-empted job shows that state for a moment before it is requeued.
			over := slices.Contains(ended, state) && (state == states[id] || state != "PREEMPTED" && state != "NODE_FAIL")
			if state != states[id] || over {
				changed(id, state, over)
			}
			if states[id] = state; over {
				delete(states, id)
			}
		}
	}
	return nil
}
