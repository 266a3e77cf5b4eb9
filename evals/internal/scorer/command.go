package scorer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"infercard/internal/results"
)

const (
	commandTimeout = 10 * time.Minute
	maxOutput      = 1 << 20
	shownOfError   = 300
)

// running bounds the programs at once, since a task may have hundreds of questions open.
var running = make(chan struct{}, max(8, runtime.NumCPU()))

// A gradingRequest is the line that the user's program reads.
type gradingRequest struct {
	ID        string             `json:"id"`
	Answer    string             `json:"answer"`
	Response  string             `json:"response"`
	ToolCalls []results.ToolCall `json:"tool_calls"`
	Row       map[string]any     `json:"row"`
}

// A program is the user's, and runs in dir.
type program struct {
	words []string
	dir   string
}

// scorer starts the program anew for each reply, so that one which hangs or crashes it harms no other.
func (p program) scorer(key *Key) (Grader, error) {
	return func(reply Reply) Verdict {
		request := gradingRequest{
			ID:        key.ID,
			Answer:    key.Gold,
			Response:  reply.Text,
			ToolCalls: append([]results.ToolCall{}, reply.Calls...),
			Row:       key.Row.Fields,
		}
		v, err := p.run(request)
		if err != nil {
			return Verdict{Err: fmt.Errorf("the scorer %s, on question %s: %w", p.words[0], key.ID, err)}
		}
		return v
	}, nil
}

func (p program) run(request gradingRequest) (Verdict, error) {
	running <- struct{}{}
	defer func() { <-running }()
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()

	line, _ := json.Marshal(request) // all of it was read from JSON or text
	var stdout, stderr boundedText
	process := exec.CommandContext(ctx, p.words[0], p.words[1:]...)
	process.Dir = p.dir
	process.Stdin = bytes.NewReader(append(line, '\n'))
	process.Stdout = &stdout
	process.Stderr = &stderr
	process.WaitDelay = time.Second // a child that it left behind may hold its output open
	err := process.Run()
	if ctx.Err() != nil {
		return Verdict{}, fmt.Errorf("gave no verdict in %v", commandTimeout)
	}
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return Verdict{}, fmt.Errorf("%w: %.*s", err, shownOfError, stderr.lastLine())
	}
	return readVerdict(stdout.lastLine())
}

func readVerdict(line string) (Verdict, error) {
	var given struct {
		Correct *bool  `json:"correct"`
		Why     string `json:"why"`
	}
	err := json.Unmarshal([]byte(line), &given)
	if err != nil || given.Correct == nil {
		const wanted = `printed %.80q; its last line must be like {"correct": true}`
		return Verdict{}, fmt.Errorf(wanted, line)
	}
	return Verdict{Found: true, Correct: []bool{*given.Correct}, Why: given.Why}, nil
}

// boundedText keeps the end of what a program prints.
type boundedText struct{ kept []byte }

func (b *boundedText) Write(p []byte) (int, error) {
	b.kept = append(b.kept, p...)
	b.kept = b.kept[max(0, len(b.kept)-maxOutput):]
	return len(p), nil
}

func (b *boundedText) lastLine() string {
	text := strings.TrimSpace(string(b.kept))
	return text[strings.LastIndex(text, "\n")+1:]
}
