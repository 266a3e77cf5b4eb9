package process

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestReadingAContainersCommand(t *testing.T) {
	for command, want := range map[string]string{
		"docker run image":                 "docker run -e A image",
		"/bin/podman container run image":  "/bin/podman container run -e A image",
		"sudo docker --context x run i -v": "sudo --preserve-env=A docker --context x run -e A i -v",
		"docker compose run service":       "",
		"ollama run docker":                "",
	} {
		got := ""
		container := ContainerOf(strings.Fields(command))
		if container != nil {
			got = strings.Join(container.Passing([]string{"A"}), " ")
		}
		if got != want {
			t.Errorf("%s: got %q", command, got)
		}
	}
	for options, picks := range map[string]bool{
		"--gpus all image --gpus 1":                   false,
		"--device nvidia.com/gpu=all --rm i --gpus 1": false,
		"-it -p80:80 --ipc=host --gpus device=2 i":    true,
		"--network host --device nvidia.com/gpu=1 i":  true,
		"-e NVIDIA_VISIBLE_DEVICES=3 i":               true,
	} {
		if ContainerOf(strings.Fields("docker run "+options)).PicksGPUs() != picks {
			t.Errorf("%s: want %v", options, picks)
		}
	}
}

// standIn is a docker that notes its arguments. Its run ignores SIGTERM, or fails if the image is called taken.
const standIn = `#!/bin/sh
trap '' TERM
echo "$*" >> calls
case "$*" in
run*taken) exit 125 ;;
run*) exec sleep 60 ;;
esac`

// runStandIn returns once the stand-in has noted its run.
func runStandIn(t *testing.T, options string) (s *Server, dir string, calls func() string) {
	dir = t.TempDir()
	err := os.WriteFile(filepath.Join(dir, "docker"), []byte(standIn), 0o700)
	if err != nil {
		t.Fatal(err)
	}
	s, err = Start(Config{Argv: strings.Fields("./docker run " + options), Dir: dir, StateDir: dir})
	if err != nil {
		t.Fatal(err)
	}
	s.grace = time.Millisecond
	t.Cleanup(s.Stop)
	path := filepath.Join(dir, "calls")
	_ = s.WaitReady(t.Context(), time.Minute, func(context.Context) error {
		_, err := os.Stat(path)
		return err
	})
	return s, dir, func() string {
		text, _ := os.ReadFile(path)
		return regexp.MustCompile(`infercard-\w+`).ReplaceAllString(string(text), "OURS")
	}
}

func TestAHungContainerIsRemoved(t *testing.T) {
	for options, want := range map[string]string{
		"--rm image --name x": "run --name OURS --rm image --name x\nrm -f OURS\n",
		"--name mine image":   "run --name mine image\nrm -f mine\n",
		"--name theirs taken": "run --name theirs taken\n",
	} {
		s, _, calls := runStandIn(t, options)
		if strings.HasSuffix(options, "taken") {
			<-s.Exited()
		}
		s.Stop()
		if calls() != want {
			t.Errorf("%s: got %q", options, calls())
		}
	}
}

func TestAKilledCollectsContainerIsRemoved(t *testing.T) {
	s, dir, calls := runStandIn(t, "image")
	stopGroup(s.PID(), 0)
	unlock(s.record.owned)
	expectStopped(t, dir, 0)
	if calls() != "run --name OURS image\nrm -f OURS\n" {
		t.Errorf("got %q", calls())
	}
}

func TestPortsAreLow(t *testing.T) {
	for range 50 {
		port, err := FreePort()
		if err != nil || port < 20000 || port >= 30000 {
			t.Fatalf("got %d, %v", port, err)
		}
	}
}
