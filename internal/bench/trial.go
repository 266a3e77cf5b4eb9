package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

const (
	// The client has a core to itself. The server shares the other with this program.
	serverCore     = "0"
	clientCore     = "1"
	sampleInterval = 250 * time.Millisecond
	trialLimit     = 10 * time.Minute
)

// A trial is one client at one load, against a new server.
type trial struct {
	tools
	client client
	users  int
	dir    string
	log    *os.File
}

// An outcome's errors are the client's figure less the server's. What a client does not report is nil.
type outcome struct {
	microsPerToken, peakMB         *float64
	ttftP50Off, ttftP99Off, itlOff *float64
	clientBound                    bool
}

func (t trial) run(ctx context.Context) (o outcome, err error) {
	t.dir, err = os.MkdirTemp("", "infercard-bench-")
	if err != nil {
		return o, err
	}
	t.log, err = os.Create(filepath.Join(t.dir, "log"))
	if err != nil {
		return o, err
	}
	defer t.log.Close()
	o, err = t.measure(ctx)
	if err != nil {
		return o, fmt.Errorf("%s at %d users: %w; see %s", t.client.name, t.users, err, t.log.Name())
	}
	return o, os.RemoveAll(t.dir)
}

func (t trial) measure(ctx context.Context) (o outcome, err error) {
	ctx, cancel := context.WithTimeout(ctx, trialLimit)
	defer cancel()
	server := exec.Command("taskset", "-c", serverCore, t.self, "serve")
	server.Stderr = t.log
	printed, err := server.StdoutPipe()
	if err != nil {
		return o, err
	}
	if err := server.Start(); err != nil {
		return o, err
	}
	defer func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	}()
	var url string
	if _, err := fmt.Fscan(printed, &url); err != nil {
		return o, fmt.Errorf("starting the server: %w", err)
	}
	used, err := t.runClient(ctx, url)
	if err != nil {
		return o, err
	}
	said, err := t.readReport()
	if err != nil {
		return o, err
	}
	var truth timing
	from, to := said.window()
	if err := get(fmt.Sprintf("%s/truth?from=%d&to=%d", url, from, to), &truth); err != nil {
		return o, err
	}
	allowedFailures := t.users * requestsPerUser / 100 // an overloaded client times out on a few
	if said.Failed > allowedFailures || truth.ITLP99 == nil {
		return o, errors.New("over 1% of its requests failed, or they asked for another length")
	}
	return outcome{
		microsPerToken: new(used.microsPerToken()),
		peakMB:         new(float64(used.peakBytes) / 1e6),
		ttftP50Off:     off(said.TTFTP50, truth.TTFTP50),
		ttftP99Off:     off(said.TTFTP99, truth.TTFTP99),
		itlOff:         off(said.ITLP99, truth.ITLP99),
		clientBound:    slices.Contains(said.Warnings, "client-bound"),
	}, nil
}

func (t trial) runClient(ctx context.Context, url string) (*meter, error) {
	command := exec.CommandContext(ctx, "taskset", "-c", clientCore, "sh", "-c", "exec "+t.client.command)
	command.Dir = t.dir
	command.Env = t.environment(url)
	command.Stdout = t.log
	command.Stderr = t.log
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := command.Start(); err != nil {
		return nil, err
	}
	defer syscall.Kill(-command.Process.Pid, syscall.SIGKILL) //nolint:errcheck // its workers have usually ended
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	used := &meter{session: command.Process.Pid, cpu: map[int]time.Duration{}}
	for {
		var tokens int
		if err := get(url+"/tokens", &tokens); err != nil {
			return nil, err
		}
		used.sample(tokens)
		select {
		case <-time.After(sampleInterval):
		case err := <-ended:
			if err != nil {
				return nil, err
			}
			peakKiB := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
			used.peakBytes = max(used.peakBytes, uint64(peakKiB)*1024)
			return used, nil
		}
	}
}

func (t trial) environment(url string) []string {
	variables := []string{
		"BENCH=" + t.self,
		"INFERCARD=" + t.infercard,
		"TOKENIZER=" + t.tokenizer,
		"URL=" + url,
		"MODEL=" + model,
		fmt.Sprint("IN=", promptTokens),
		fmt.Sprint("OUT=", replyTokens),
		fmt.Sprint("USERS=", t.users),
		fmt.Sprint("REQUESTS=", t.users*requestsPerUser),
	}
	return append(os.Environ(), variables...)
}

func get(url string, answer any) error {
	response, err := http.Get(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return json.NewDecoder(response.Body).Decode(answer)
}

func off(said, truth *float64) *float64 {
	if said == nil {
		return nil
	}
	return new(*said - *truth)
}
