package collect

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const hookTimeout = 10 * time.Minute

// afterSave runs the user's command while the folder is at rest and no level is being timed.
// It also runs after an interrupt, which is how a spot machine's end begins.
func (s *session) afterSave() error {
	if len(s.pair.AfterSave) == 0 {
		return nil
	}
	dir, err := filepath.Abs(s.store.Dir)
	if err != nil {
		return err
	}
	fill := strings.NewReplacer("{run_dir}", dir, "{run_id}", s.store.Run.RunID)
	words := make([]string, len(s.pair.AfterSave))
	for i, word := range s.pair.AfterSave {
		words[i] = fill.Replace(word)
	}
	ctx, cancel := context.WithTimeout(context.Background(), hookTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Dir, command.WaitDelay = s.pair.Dir, time.Second
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("after_save failed (%w): %s", err, s.redact.Keys(lastLines(output, 5)))
	}
	return nil
}
