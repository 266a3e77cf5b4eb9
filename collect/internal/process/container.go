package process

import (
	"context"
	"crypto/rand"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// A Container is a command that is docker run, or its like. The started program is then only
// a client: the server does not inherit its variables, and does not die with it.
type Container struct {
	// client is the words before run, and rest those after it.
	client, rest []string
	// name is empty where the command gives none.
	name string
	// gpus holds what the command asks of --gpus and its equals.
	gpus []string
}

// ContainerOf returns nil for any other command.
func ContainerOf(argv []string) *Container {
	program := slices.IndexFunc(argv, func(word string) bool {
		return slices.Contains([]string{"docker", "podman", "nerdctl"}, filepath.Base(word))
	})
	if program < 0 {
		return nil
	}
	for i := program + 1; i < len(argv); i++ {
		if argv[i] == "run" {
			c := &Container{client: argv[:i], rest: argv[i+1:]}
			c.readOptions()
			return c
		}
		isOption := strings.HasPrefix(argv[i], "-") || strings.HasPrefix(argv[i-1], "-")
		if !isOption && argv[i] != "container" {
			return nil // another subcommand, such as compose
		}
	}
	return nil
}

// readOptions reads the options that come before the image.
func (c *Container) readOptions() {
	options := pflag.NewFlagSet("run", pflag.ContinueOnError)
	options.SetOutput(io.Discard)
	options.SetInterspersed(false)
	options.ParseErrorsAllowlist.UnknownFlags = true
	// An unknown option is taken to have a value, so those with none are listed.
	for name, letter := range map[string]string{
		"detach": "d", "interactive": "i", "tty": "t", "publish-all": "P", "quiet": "q",
		"rm": "", "init": "", "privileged": "", "read-only": "", "replace": "", "no-healthcheck": "",
	} {
		options.BoolP(name, letter, false, "")
	}
	// So are the letters that have one, as it may follow with no space.
	for _, letter := range strings.Fields("a c h l m p u v w") {
		options.StringP(letter, letter, "", "")
	}
	options.StringVar(&c.name, "name", "", "")
	options.StringArrayVar(&c.gpus, "gpus", nil, "")
	devices := options.StringArray("device", nil, "")
	variables := options.StringArrayP("env", "e", nil, "")
	_ = options.Parse(c.rest) // the client will report a mistake

	for _, word := range slices.Concat(*devices, *variables) {
		name, value, _ := strings.Cut(word, "=")
		if name == "nvidia.com/gpu" || name == "NVIDIA_VISIBLE_DEVICES" {
			c.gpus = append(c.gpus, value)
		}
	}
}

// PicksGPUs reports whether the container is given only some GPUs, which it then numbers from 0.
func (c *Container) PicksGPUs() bool {
	return slices.ContainsFunc(c.gpus, func(asked string) bool { return !strings.Contains(asked, "all") })
}

// Passing returns the command, made to hand these variables on. Their values stay off the command line.
func (c *Container) Passing(variables []string) []string {
	argv := slices.Clone(c.client)
	if filepath.Base(argv[0]) == "sudo" && len(variables) > 0 {
		argv = slices.Insert(argv, 1, "--preserve-env="+strings.Join(variables, ","))
	}
	argv = append(argv, "run")
	for _, name := range variables {
		argv = append(argv, "-e", name)
	}
	return append(argv, c.rest...)
}

// A removal is the command that removes a container by force.
type removal struct {
	Argv []string
	Dir  string
	// unique means that no other container can ever have its name.
	unique bool
	env    []string
}

// withRemoval names the container that a config starts, if any, and returns the command and how to undo it.
func withRemoval(config Config) ([]string, removal) {
	c := ContainerOf(config.Argv)
	if c == nil {
		return config.Argv, removal{}
	}
	argv := config.Argv
	name := c.name
	if name == "" {
		name = "infercard-" + strings.ToLower(rand.Text()[:12])
		argv = slices.Concat(c.client, []string{"run", "--name", name}, c.rest)
	}
	dir, _ := filepath.Abs(config.Dir) // a later collect may run it from elsewhere
	return argv, removal{
		Argv:   slices.Concat(c.client, []string{"rm", "-f", name}),
		Dir:    dir,
		unique: c.name == "",
		env:    config.Env,
	}
}

// run does nothing where there is no container.
func (r removal) run() {
	if len(r.Argv) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), killWait)
	defer cancel()
	command := exec.CommandContext(ctx, r.Argv[0], r.Argv[1:]...)
	command.Dir = r.Dir
	command.Env = append(os.Environ(), r.env...)
	_ = command.Run() // it fails where the container is gone already
}

// clientFailed is the exit code of a client that could not start its container, as when the name is taken.
const clientFailed = 125

// removeContainer spares a container that only shares the name that the plan chose.
func (s *Server) removeContainer() {
	neverStarted := s.hasExited() && s.command.ProcessState.ExitCode() == clientFailed
	if s.removal.unique || !neverStarted {
		s.removal.run()
	}
}
