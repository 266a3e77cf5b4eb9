package collect

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"infercard/internal/plan"
	"infercard/internal/redact"
)

const hookTimeout = 10 * time.Minute

// A hook is the user's after_save command, which may be empty, and the folder that it runs in.
type hook struct {
	command []string
	dir     string
}

func hookOf(pair plan.Pair) hook { return hook{command: pair.AfterSave, dir: pair.Dir} }

// run is called while the run's folder is at rest and no level is being timed.
// It also runs after an interrupt, which is how a spot machine's end begins.
func (h hook) run(runDir, runID string, redactor redact.Redactor) error {
	if len(h.command) == 0 {
		return nil
	}
	runDir, err := filepath.Abs(runDir)
	if err != nil {
		return err
	}
	fill := strings.NewReplacer("{run_dir}", runDir, "{run_id}", runID)
	words := make([]string, len(h.command))
	for i, word := range h.command {
		words[i] = fill.Replace(word)
	}

	ctx, cancel := context.WithTimeout(context.Background(), hookTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Dir = h.dir
	command.WaitDelay = time.Second
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("after_save failed (%w): %s", err, redactor.Keys(lastLines(output, 5)))
	}
	return nil
}
