//go:build linux && cgo

package collect

import (
	"fmt"
	"math"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"infercard/collect/internal/gpu/gputest"
	"infercard/internal/badinput"
	"infercard/internal/card"
	"infercard/internal/plan"
	"infercard/internal/sim"
)

// The loader reads LD_LIBRARY_PATH only at start, so the test runs itself again with the fake library.
func TestEnergyOfTheServersGPUs(t *testing.T) {
	processes := os.Getenv(gputest.ProcessFile)
	if processes == "" {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		fakeGPUs := []string{
			"LD_LIBRARY_PATH=" + gputest.Library(t),
			gputest.Count + "=4",
			gputest.ProcessFile + "=" + filepath.Join(t.TempDir(), "processes"),
		}
		child.Env = append(os.Environ(), fakeGPUs...)
		if out, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	server := httptest.NewServer(sim.New(sim.Config{ITL: 5 * ms}))
	defer server.Close()
	options := realNetworkOptions(t)
	measure := func() (c card.Card) {
		p, _ := plan.ForURL(plan.Flags{"url": server.URL, "profiles": "p-16-8", "users": "2", "duration": "1s"})
		keepCard := func(o Outcome) { c = cardOf(read(t, o.Dir)) }
		if err := Run(t.Context(), p.Pairs, options, keepCard); err != nil {
			t.Fatal(err)
		}
		return c
	}

	write(t, processes, "1 0\n") // someone else's
	if c := measure(); c.Explained[0].Levels[0].Watts != nil || c.Run.GPUName != "" {
		t.Errorf("a GPU that the server does not use was credited to it: %+v", c.Run)
	}

	write(t, processes, fmt.Sprintf("1 0\n%d 1\n%[1]d 3\n", os.Getpid()))
	c := measure()
	level := c.Explained[0].Levels[0]
	rightGPUs := c.Run.GPUName == gputest.Name && *c.Run.GPUCount == 2
	rightDriver := c.Run.Driver == gputest.Driver && c.Run.CUDA == gputest.CUDA
	if !rightGPUs || !rightDriver {
		t.Errorf("got %+v", c.Run)
	}
	watts := *level.Watts
	tokensPerSecond := *level.OutputTokS
	wattsError := math.Abs(watts/(2*gputest.Watts) - 1)
	if wattsError > 0.1 || *level.TokensPerJoule != tokensPerSecond/watts {
		t.Errorf("%v W and %v tokens/J at %v tok/s", watts, *level.TokensPerJoule, tokensPerSecond)
	}

	path := filepath.Join(t.TempDir(), "infercard.toml")
	write(t, path, "engine = 'simulator'\n[hardware.l40s]\ngpu = 'L40S'\n[model.m]")
	p, _ := plan.Read(path, nil)
	err := Run(t.Context(), p.Pairs, options, nil)
	if !badinput.Is(err) || !strings.Contains(err.Error(), gputest.Name) {
		t.Errorf("other GPUs than the entry's: %v", err)
	}
}
