package collect

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"infercard/evals"
	"infercard/internal/badinput"
	"infercard/internal/engine"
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
		case !pair.HasWork():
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
		for _, load := range pair.Profiles {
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

func (c *collector) loadReplay(load plan.Profile) error {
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
