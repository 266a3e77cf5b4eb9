// Package process starts a server, waits until it is ready, and sees to it that it stops.
package process

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"syscall"
	"time"

	"infercard/internal/badinput"
)

const (
	pollInterval = 100 * time.Millisecond
	probeTimeout = 30 * time.Second
)

var unsafeInFileName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// Config says how to start a server.
type Config struct {
	Argv     []string
	Env      []string // NAME=VALUE, added to this process's environment
	Dir      string
	StateDir string // holds the log, and the record that StopOrphans reads
	Name     string // begins the log's file name
}

// A Server is a started program and all else in its process group.
type Server struct {
	command *exec.Cmd
	logPath string
	record  *record
	removal removal
	grace   time.Duration
	exited  chan struct{}
	stop    sync.Once
}

// Start starts the server. The caller must Stop it, even if it has exited.
func Start(config Config) (*Server, error) {
	if len(config.Argv) == 0 {
		return nil, badinput.Errorf("the launch command is empty")
	}
	if config.Dir != "" && !isFolder(config.Dir) {
		return nil, badinput.Errorf("cannot start %s in %s: there is no such folder", config.Argv[0], config.Dir)
	}
	if err := os.MkdirAll(config.StateDir, 0o700); err != nil {
		return nil, err
	}
	log, err := os.CreateTemp(config.StateDir, fileName(config.Name)+"-*.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	record, err := newRecord(log.Name())
	if err != nil {
		return nil, err
	}
	defer record.inherited.Close()

	argv, removal := withRemoval(config)
	command := exec.Command(argv[0], argv[1:]...)
	command.Dir = config.Dir
	command.Env = append(command.Environ(), config.Env...)
	command.Stdout = log
	command.Stderr = log
	command.ExtraFiles = []*os.File{record.inherited}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := command.Start(); err != nil {
		record.remove()
		_ = os.Remove(log.Name())
		return nil, startError(config.Argv[0], err)
	}
	s := &Server{
		command: command,
		logPath: log.Name(),
		record:  record,
		removal: removal,
		grace:   stopGrace,
		exited:  make(chan struct{}),
	}
	go func() {
		_ = command.Wait() // the status stays in ProcessState
		close(s.exited)
	}()
	if err := record.publish(s.PID(), removal); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func fileName(name string) string {
	name = unsafeInFileName.ReplaceAllString(name, "-")
	return name[:min(len(name), 60)]
}

func startError(program string, err error) error {
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		const remedy = "install it, put it on PATH, or give its full path"
		return badinput.Errorf("the program %q was not found; %s", program, remedy)
	}
	return badinput.Errorf("cannot start %q: %w", program, err)
}

// PID is also the id of the server's process group.
func (s *Server) PID() int { return s.command.Process.Pid }

// Exited is closed when the started program has ended.
func (s *Server) Exited() <-chan struct{} { return s.exited }

// WaitReady calls ready until it succeeds or reports bad input, the server dies, or time runs out.
func (s *Server) WaitReady(ctx context.Context, timeout time.Duration, ready func(context.Context) error) error {
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	go func() {
		select {
		case <-s.exited:
			cancel()
		case <-waiting.Done():
		}
	}()
	last := errors.New("no answer")
	for waiting.Err() == nil {
		probing, endProbe := context.WithTimeout(waiting, probeTimeout)
		err := ready(probing)
		endProbe()
		if s.hasExited() { // whatever answered, it was not this server
			break
		}
		if err == nil || badinput.Is(err) {
			return err
		}
		if waiting.Err() == nil {
			last = err
		}
		select {
		case <-time.After(pollInterval):
		case <-waiting.Done():
		}
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case s.hasExited():
		return fmt.Errorf("the server ended before it was ready (%s)%s", s.command.ProcessState, s.tail())
	}
	return fmt.Errorf("the server was not ready after %s: %w%s", timeout, last, s.tail())
}

func (s *Server) hasExited() bool {
	select {
	case <-s.exited:
		return true
	default:
		return false
	}
}

// Stop ends the whole process group and its container, and returns when they are gone.
func (s *Server) Stop() {
	s.stop.Do(func() {
		isGone := stopGroup(s.PID(), s.grace)
		s.removeContainer()
		if isGone {
			<-s.exited
			s.record.remove()
		} else {
			unlock(s.record.owned) // StopOrphans will try again, and report it
		}
	})
}
