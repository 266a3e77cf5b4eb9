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

	"infercard/collect/internal/gpu"
	"infercard/collect/internal/process"
	"infercard/internal/engine"
	"infercard/internal/llm"
	"infercard/internal/plan"
	"infercard/internal/redact"
)

// A launcher starts and stops a pair's server on this machine.
type launcher struct {
	// pair's port is filled in once one is claimed.
	pair plan.Pair
	host *host
	// releasePort is nil until then.
	releasePort func()

	// These are of the latest start.
	process *process.Server
	startup time.Duration
	gpus    gpu.Set
}

// start waits until the server is ready, and returns a client for it.
func (l *launcher) start(ctx context.Context) (*llm.Client, error) {
	if err := l.claimPort(); err != nil {
		return nil, err
	}
	config, err := l.processConfig()
	if err != nil {
		return nil, err
	}
	l.host.progress.Line("Starting %s", l.command())
	gpusBefore := l.host.gpus.Snapshot()
	began := time.Now()
	l.process, err = process.Start(config)
	if err != nil {
		return nil, err
	}

	client := l.host.clientFor(l.pair, fmt.Sprintf("http://127.0.0.1:%d", l.pair.Server.Port))
	err = l.process.WaitReady(ctx, l.pair.ReadyTimeout, func(ctx context.Context) error {
		waited := time.Since(began).Round(time.Second)
		l.host.progress.Status("Waiting for the server, %v so far; its log is %s", waited, l.process.LogPath())
		return l.askIfReady(ctx, client)
	})
	if err != nil {
		client.HTTP.CloseIdleConnections()
		return nil, err
	}
	l.startup = time.Since(began)
	l.gpus = l.host.gpus.UsedByLaunched(l.process.PID(), gpusBefore)
	return client, nil
}

func (l *launcher) processConfig() (process.Config, error) {
	argv := l.pair.Server.Argv()
	if argv[0] == engine.Self {
		self, err := os.Executable()
		if err != nil {
			return process.Config{}, err
		}
		argv[0] = self
	}
	gpuEnv := l.gpuEnv()
	container := process.ContainerOf(argv)
	if container != nil {
		argv = container.Passing(l.containerVariables(container, gpuEnv))
	}
	return process.Config{
		Argv:     argv,
		Env:      append(gpuEnv, assignments(l.pair.Server.Env)...),
		Dir:      l.pair.Dir,
		StateDir: l.host.stateDir,
		Name:     l.pair.Name,
	}, nil
}

// containerVariables names the plan's variables, and those that choose the GPUs unless the command does so itself.
func (l *launcher) containerVariables(container *process.Container, gpuEnv []string) []string {
	names := slices.Collect(maps.Keys(l.pair.Server.Env))
	for _, name := range []string{"CUDA_DEVICE_ORDER", "CUDA_VISIBLE_DEVICES"} {
		isSet := len(gpuEnv) > 0 || l.host.getenv(name) != ""
		if isSet && !container.PicksGPUs() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (l *launcher) askIfReady(ctx context.Context, client *llm.Client) error {
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	_, err := client.Get(ctx, l.pair.Server.Engine.ReadyPath())
	if llm.FailureOf(err).Unauthorized() {
		return keyRefused(client, l.pair, err)
	}
	return err
}

// stop ends the server, and keeps its port for a restart.
func (l *launcher) stop() {
	if l.process != nil {
		l.process.Stop()
	}
}

func (l *launcher) close() {
	l.stop()
	if l.releasePort != nil {
		l.releasePort()
	}
}

// claimPort holds a port against other collects on this machine, as a server may take minutes to bind it.
func (l *launcher) claimPort() error {
	spec := l.pair.Server
	if l.releasePort != nil { // a restart keeps its port
		return process.CheckPortFree(spec.Port)
	}
	// A Slurm job may share its node, and so takes a free port whatever the plan says.
	mayShareNode := l.host.getenv("SLURM_JOB_ID") != "" && spec.TakesPort()
	if spec.Port == 0 || mayShareNode {
		return l.claimAnyPort()
	}
	if err := process.CheckPortFree(spec.Port); err != nil {
		return err
	}
	return l.lockPort(spec.Port)
}

func (l *launcher) claimAnyPort() error {
	for {
		port, err := process.FreePort()
		if err != nil {
			return err
		}
		if err := l.lockPort(port); !errors.Is(err, process.ErrBusy) {
			return err
		}
	}
}

func (l *launcher) lockPort(port int) error {
	name := fmt.Sprint("port ", port)
	release, err := process.Lock(l.host.stateDir, name)
	if err != nil {
		return prefixed(name, err)
	}
	l.pair.Server.Port = port
	l.releasePort = release
	return nil
}

// gpuEnv keeps the server to its entry's GPUs on a machine that has more.
func (l *launcher) gpuEnv() []string {
	hardware := l.pair.Hardware
	if len(hardware.Devices) > 0 {
		return visibleDevices(hardware.Devices)
	}
	machine := l.host.gpus
	if machine == nil || hardware.GPUs == 0 || hardware.GPUs >= len(machine.Visible) {
		return nil
	}
	if chosen := l.host.getenv("CUDA_VISIBLE_DEVICES"); chosen != "" {
		firstChosen := strings.Split(chosen, ",")[:hardware.GPUs]
		return []string{"CUDA_VISIBLE_DEVICES=" + strings.Join(firstChosen, ",")}
	}
	var indices []int
	for _, device := range machine.Visible[:hardware.GPUs] {
		indices = append(indices, device.Index)
	}
	return visibleDevices(indices)
}

// visibleDevices names GPUs by NVML's indices, which are in the order of the bus.
func visibleDevices(indices []int) []string {
	words := make([]string, len(indices))
	for i, index := range indices {
		words[i] = strconv.Itoa(index)
	}
	return []string{"CUDA_DEVICE_ORDER=PCI_BUS_ID", "CUDA_VISIBLE_DEVICES=" + strings.Join(words, ",")}
}

func assignments(env map[string]string) (list []string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		list = append(list, name+"="+env[name])
	}
	return list
}

func (l *launcher) command() string { return launchCommand(l.pair.Server, l.host.redactorFor(l.pair)) }

// launchCommand is a server's command as it may be published. Before a launch it shows port 8000.
func launchCommand(spec engine.Spec, redactor redact.Redactor) string {
	return redactor.Command(launchArgv(spec, cmp.Or(spec.Port, 8000)))
}

func launchArgv(spec engine.Spec, port int) []string {
	spec.Port = port
	argv := spec.Argv()
	container := process.ContainerOf(argv)
	if container != nil {
		argv = container.Passing(slices.Sorted(maps.Keys(spec.Env)))
	}
	if len(spec.Env) > 0 {
		argv = slices.Concat([]string{"env"}, assignments(spec.Env), argv)
	}
	return argv
}

func lastLines(log []byte, n int) string {
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	first := max(0, len(lines)-n)
	return strings.Join(lines[first:], "\n")
}
