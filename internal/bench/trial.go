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
	serverCore, clientCore = "0", "1"
	sampleInterval         = 250 * time.Millisecond
	trialLimit             = 10 * time.Minute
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
	if t.dir, err = os.MkdirTemp("", "infercard-bench-"); err != nil {
		return o, err
	}
	if t.log, err = os.Create(filepath.Join(t.dir, "log")); err != nil {
		return o, err
	}
	defer t.log.Close()
	if o, err = t.measure(ctx); err != nil {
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
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		return o, err
	}
	defer func() { _, _ = server.Process.Kill(), server.Wait() }()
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
	if said.Failed > t.users*requestsPerUser/100 || truth.ITLP99 == nil { // an overloaded client times out on a few
		return o, errors.New("over 1% of its requests failed, or they asked for another length")
	}
	return outcome{
		new(used.microsPerToken()), new(float64(used.peakBytes) / 1e6),
		off(said.TTFTP50, truth.TTFTP50), off(said.TTFTP99, truth.TTFTP99), off(said.ITLP99, truth.ITLP99),
		slices.Contains(said.Warnings, "client-bound"),
	}, nil
}

func (t trial) runClient(ctx context.Context, url string) (*meter, error) {
	command := exec.CommandContext(ctx, "taskset", "-c", clientCore, "sh", "-c", "exec "+t.client.command)
	command.Dir, command.Env, command.Stdout, command.Stderr = t.dir, t.environment(url), t.log, t.log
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
			used.peakBytes = max(used.peakBytes, uint64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)<<10)
			return used, nil
		}
	}
}

func (t trial) environment(url string) []string {
	return append(os.Environ(), "BENCH="+t.self, "INFERCARD="+t.infercard, "TOKENIZER="+t.tokenizer, "URL="+url, "MODEL="+model,
		fmt.Sprint("IN=", promptTokens), fmt.Sprint("OUT=", replyTokens), fmt.Sprint("USERS=", t.users), fmt.Sprint("REQUESTS=", t.users*requestsPerUser))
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
