package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"infercard/collect/internal/process"
	"infercard/internal/engine"
	"infercard/internal/llm"
	"infercard/internal/plan"
	"infercard/internal/redact"
)

// launch starts the pair's server and waits until it is ready.
func (s *server) launch(ctx context.Context) (err error) {
	spec := &s.pair.Server
	if err := s.claimPort(); err != nil {
		return err
	}
	argv := spec.Argv()
	if argv[0] == engine.Self {
		if argv[0], err = os.Executable(); err != nil {
			return err
		}
	}
	s.Progress.Line("Starting %s", LaunchCommand(s.pair, s.redact))
	s.dial(fmt.Sprintf("http://127.0.0.1:%d", spec.Port))
	before, began := s.machine.Snapshot(), time.Now()
	config := process.Config{Argv: argv, Env: append(s.gpuEnv(), assignments(spec.Env)...), Dir: s.pair.Dir, StateDir: s.stateDir, Name: s.pair.Name}
	if s.process, err = process.Start(config); err != nil {
		return err
	}
	err = s.process.WaitReady(ctx, s.pair.ReadyTimeout, func(ctx context.Context) error {
		s.Progress.Status("Waiting for the server, %v so far; its log is %s", time.Since(began).Round(time.Second), s.process.LogPath())
		ctx, cancel := context.WithTimeout(ctx, healthTimeout)
		defer cancel()
		_, err := s.client.Get(ctx, spec.Engine.ReadyPath())
		if llm.FailureOf(err).Unauthorized() {
			return s.explain(err)
		}
		return err
	})
	if err != nil {
		return err
	}
	s.startup, s.gpus = new(time.Since(began).Seconds()), s.machine.UsedByLaunched(s.process.PID(), before)
	return nil
}

// claimPort holds a port against other collects on this machine, as a server may take minutes to bind it.
// A Slurm job may share its node, and so takes a free port whatever the plan says.
func (s *server) claimPort() (err error) {
	spec := &s.pair.Server
	if s.releasePort != nil { // a restart keeps its port
		return process.CheckPortFree(spec.Port)
	}
	anyPort := spec.Port == 0 || s.Getenv("SLURM_JOB_ID") != "" && spec.TakesPort()
	for {
		if anyPort {
			spec.Port, err = process.FreePort()
		} else {
			err = process.CheckPortFree(spec.Port)
		}
		if err != nil {
			return err
		}
		s.releasePort, err = process.Lock(s.stateDir, fmt.Sprint("port ", spec.Port))
		if !errors.Is(err, process.ErrBusy) || !anyPort {
			return prefixed(fmt.Sprint("port ", spec.Port), err)
		}
	}
}

// gpuEnv keeps the server to its entry's GPUs on a machine that has more.
func (s *server) gpuEnv() []string {
	devices := s.pair.Hardware.Devices
	if count := s.pair.Hardware.GPUs; len(devices) == 0 && s.machine != nil && count > 0 && count < len(s.machine.Visible) {
		if chosen := s.Getenv("CUDA_VISIBLE_DEVICES"); chosen != "" {
			return []string{"CUDA_VISIBLE_DEVICES=" + strings.Join(strings.Split(chosen, ",")[:count], ",")}
		}
		for _, device := range s.machine.Visible[:count] {
			devices = append(devices, device.Index)
		}
	}
	if len(devices) == 0 {
		return nil
	}
	indices := make([]string, len(devices))
	for i, index := range devices {
		indices[i] = strconv.Itoa(index)
	}
	return []string{"CUDA_DEVICE_ORDER=PCI_BUS_ID", "CUDA_VISIBLE_DEVICES=" + strings.Join(indices, ",")}
}

func assignments(env map[string]string) (list []string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		list = append(list, name+"="+env[name])
	}
	return list
}

// LaunchCommand is a pair's command as it may be published. Before a launch it shows port 8000.
func LaunchCommand(pair plan.Pair, redactor redact.Redactor) string {
	pair.Server.Port = cmp.Or(pair.Server.Port, 8000)
	argv := pair.Server.Argv()
	if len(pair.Server.Env) > 0 {
		argv = slices.Concat([]string{"env"}, assignments(pair.Server.Env), argv)
	}
	return redactor.Command(argv)
}

func lastLines(log []byte, n int) string {
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}
