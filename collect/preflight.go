package collect

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"infercard/evals"
	"infercard/internal/badinput"
	"infercard/internal/engine"
	"infercard/internal/hub"
	"infercard/internal/llm"
	"infercard/internal/plan"
)

type examKey struct {
	task     *evals.Task
	datasets string
}

// preflight finds every mistake that can be found without a server, fetches the
// datasets, and pins revisions. It returns the pairs that are to run.
func (c *collector) preflight(ctx context.Context, pairs []plan.Pair) (ready []plan.Pair, err error) {
	var mistakes []error
	note := func(err error) {
		if err != nil && !slices.ContainsFunc(mistakes, func(seen error) bool { return seen.Error() == err.Error() }) {
			mistakes = append(mistakes, err)
		}
	}
	for _, pair := range pairs {
		switch {
		case pair.Skip != "":
			c.Progress.Line("Skipping %s: %s", pair.Name, pair.Skip)
			continue
		case len(pair.Loads)+len(pair.Tasks) == 0:
			c.Progress.Line("Skipping %s: it has no profile and no task", pair.Name)
			continue
		case pair.KeyEnv != "" && c.Getenv(pair.KeyEnv) == "":
			note(badinput.Errorf("the variable %s, which is to hold the server's key, is not set; export it", pair.KeyEnv))
		}
		c.digests[pair.Name] = planDigest(pair)
		if len(pair.Hardware.Devices) > 0 && pair.DCGM == "" {
			_, err := c.machine.Pick(pair.Hardware.Devices)
			note(prefixed("devices", err))
		}
		if pair.Server.Launched {
			note(c.checkMachine(pair))
			note(findProgram(pair, pair.Server.Argv()[0]))
			note(prefixed(pair.Name, c.pin(ctx, &pair)))
		}
		for _, load := range pair.Loads {
			note(c.loadReplay(load))
			note(checkDescriptors(slices.Max(append([]int{0}, load.Users...))))
		}
		if len(pair.AfterSave) > 0 {
			note(prefixed("after_save", findProgram(pair, pair.AfterSave[0])))
		}
		for _, task := range pair.Tasks {
			note(c.prepareExam(ctx, examKey{task, pair.Datasets}))
		}
		ready = append(ready, pair)
	}
	if len(mistakes) == 0 && len(ready) > 0 && !c.Smoke {
		note(badinput.Mark(os.MkdirAll(c.Results, 0o755)))
	}
	return ready, errors.Join(mistakes...)
}

func (c *collector) checkMachine(pair plan.Pair) error {
	if pair.Hardware.GPU == "" || c.machine == nil {
		return nil
	}
	return prefixed(c.PlanPath+": hardware."+pair.Hardware.Name, c.machine.Check(pair.Hardware.GPU, pair.Hardware.GPUs))
}

func (c *collector) loadReplay(load plan.Load) error {
	if load.Replay == nil {
		return nil
	}
	remark, err := load.Replay.Load()
	if remark != "" {
		c.Progress.Line("%s", remark)
	}
	if err == nil && load.Replay.HasImages() && load.Endpoint != llm.Chat {
		return badinput.Errorf("%s: has images, which need the chat endpoint", load.Replay.File)
	}
	return err
}

func findProgram(pair plan.Pair, program string) error {
	if program == engine.Self {
		return nil
	}
	if strings.ContainsRune(program, filepath.Separator) {
		program, _ = filepath.Abs(fromPlan(pair, program))
	}
	if _, err := exec.LookPath(program); err != nil {
		return badinput.Errorf("cannot run %s; install it and put it on PATH, or change the plan's command", program)
	}
	return nil
}

func fromPlan(pair plan.Pair, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(pair.Dir, path)
}

func (c *collector) prepareExam(ctx context.Context, key examKey) (err error) {
	if _, tried := c.exams[key]; !tried {
		c.exams[key], err = key.task.Prepare(ctx, evals.Source{Hub: c.hub, Dir: key.datasets, Progress: DownloadProgress(c.Progress)})
	}
	return err
}

// DownloadProgress shows a download as a status.
func DownloadProgress(progress Progress) hub.Progress {
	return func(name string, done, total int64) {
		if done == total {
			progress.Line("Downloaded %s (%.1f MB)", name, float64(done)/1e6)
		} else {
			progress.Status("Downloading %s: %.1f MB", name, float64(done)/1e6)
		}
	}
}

// pin makes the revision name the weights for good: a commit, or a local file's digest.
func (c *collector) pin(ctx context.Context, pair *plan.Pair) error {
	spec := &pair.Server
	if spec.File != "" {
		digest, err := digestOf(fromPlan(*pair, spec.File))
		if err != nil {
			return badinput.Errorf("file: %w; a relative path counts from the plan's folder", err)
		}
		if spec.Revision == "" {
			spec.Revision = digest
		}
		return nil
	}
	trial := *spec
	trial.Revision = "\x00"
	if _, err := os.Stat(fromPlan(*pair, spec.Repo)); err == nil || !hub.IsRepo(spec.Repo) || !strings.Contains(strings.Join(trial.Argv(), ""), "\x00") {
		return nil // a local folder, or a command that takes no revision
	}
	commit, err := c.hub.Commit(ctx, spec.Repo, spec.Revision)
	switch {
	case err == nil:
		spec.Revision = commit
	case badinput.Is(err):
		return err
	default:
		c.Progress.Line("%s: the revision is not pinned to a commit: %v", pair.Name, err)
	}
	return nil
}

// digestOf is empty for a folder.
func digestOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.IsDir() {
		return "", err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
