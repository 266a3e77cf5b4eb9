package gpu

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"infercard/collect/internal/gpu/gputest"
	"infercard/internal/badinput"
)

// withFake runs the test again in a process that loads a fake library of three GPUs.
func withFake(t *testing.T, test func(m *Machine), flags ...string) {
	if os.Getenv(gputest.Count) != "" {
		m, err := Open(os.Getenv)
		if err != nil {
			t.Fatal(err)
		}
		defer m.Close()
		test(m)
		return
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = []string{
		"PATH=" + os.Getenv("PATH"),
		"LD_LIBRARY_PATH=" + gputest.Library(t, flags...),
		gputest.Count + "=3",
	}
	if output, err := child.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func setProcesses(t *testing.T, format string, args ...any) {
	path := filepath.Join(t.TempDir(), "processes")
	if err := os.WriteFile(path, fmt.Appendf(nil, format, args...), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv(gputest.ProcessFile, path)
}

func expect(t *testing.T, what string, got Set, want ...int) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(d Device, index int) bool { return d.Index == index }) {
		t.Errorf("%s: got %s, want %v", what, got.describe(), want)
	}
}

func TestOpenFindsVisibleGPUs(t *testing.T) {
	withFake(t, func(m *Machine) {
		device := m.Visible[2]
		rightDriver := m.Driver == gputest.Driver && m.CUDA == gputest.CUDA
		rightDevice := device.Name == gputest.Name && device.MemoryMiB == 81559
		if !rightDriver || !rightDevice {
			t.Errorf("got %+v", m)
		}
		picked, _ := m.Pick([]int{2, 0})
		expect(t, "Pick", picked, 2, 0)
		for _, indices := range [][]int{{3}, {1, 1}} {
			if _, err := m.Pick(indices); !badinput.Is(err) {
				t.Errorf("Pick(%v): %v", indices, err)
			}
		}
		t.Setenv(gputest.MIG, "1")
		for list, want := range map[string][]int{
			"2, 0": {2, 0}, "GPU-fa1": {1}, "0,7,1": {0}, "MIG-fake": {1}, "GPU-fa": nil, "-1": nil, "": nil,
		} {
			t.Setenv(visibleVariable, list)
			other, err := Open(os.Getenv)
			wantError := want == nil
			if (err != nil) != wantError {
				t.Errorf("%q: %v", list, err)
				continue
			}
			if err == nil {
				expect(t, list, other.Visible, want...)
				other.Close()
			}
		}
	})
}

func TestRead(t *testing.T) {
	withFake(t, func(m *Machine) {
		setProcesses(t, "7 0 100\n8 1 200\n")
		twoGPUs := m.Visible[:2]
		start := time.Now()
		first := twoGPUs.Read()
		time.Sleep(50 * time.Millisecond)
		r := twoGPUs.Read()
		seconds := (*r.EnergyJ - *first.EnergyJ) / 600
		if seconds < 0.049 || seconds > time.Since(start).Seconds()+0.001 {
			t.Errorf("the energy is that of %g s at 600 W", seconds)
		}
		got := fmt.Sprintf("%g %.2f %g %v", *r.Watts, *r.Utilisation, *r.MemoryUsedMiB, *r.Throttled)
		if got != "600 0.85 300 false" {
			t.Error(got)
		}
		for _, reason := range []string{"0x8", "0x20", "0x44", "0x80"} {
			t.Setenv(gputest.Reasons, reason)
			if !*twoGPUs.Read().Throttled {
				t.Errorf("%s is not throttled", reason)
			}
		}
		t.Setenv(gputest.NoEnergy, "1")
		if twoGPUs.Read().EnergyJ != nil || twoGPUs.Read().Watts == nil {
			t.Error("one GPU without a counter must blank the energy, and only that")
		}
		t.Setenv(gputest.MIG, "0")
		if twoGPUs.Read() != (Reading{}) {
			t.Error("a partitioned GPU was read")
		}
		m.Close()
		if m.Visible[2:].Read() != (Reading{}) {
			t.Error("a closed driver was read")
		}
	})
}

func TestOldDriverLacksFunctions(t *testing.T) {
	withFake(t, func(m *Machine) {
		r := m.Visible.Read()
		hasOlderMeters := r.Watts != nil && r.Throttled != nil && r.MemoryUsedMiB != nil
		if r.EnergyJ != nil || !hasOlderMeters {
			t.Errorf("got %+v", r)
		}
		setProcesses(t, "99999999 1\n%d 1\n", os.Getpid())
		expect(t, "by process", m.UsedByLaunched(os.Getpid(), nil), 1)
	}, gputest.OldDriver)
}

func TestWhichGPUsAServerUses(t *testing.T) {
	withFake(t, func(m *Machine) {
		worker := exec.Command("sleep", "60")
		if err := worker.Start(); err != nil {
			t.Fatal(err)
		}
		defer func() {
			_ = worker.Process.Kill()
			_ = worker.Wait()
		}()
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		port := listener.Addr().(*net.TCPAddr).Port
		before := m.Snapshot()

		setProcesses(t, "99999999 0 255\n99999998 1 256\n")
		expect(t, "hidden PIDs", m.UsedByLaunched(os.Getpid(), before), 1)
		expect(t, "a tunnel", m.UsedByListener(port))

		setProcesses(t, "%d 1\n99999999 2\n%d 2\n", os.Getppid(), worker.Process.Pid)
		expect(t, "launched", m.UsedByLaunched(os.Getpid(), before), 2)
		expect(t, "listening", m.UsedByListener(port), 2)
		_ = listener.Close()
		expect(t, "no listener", m.UsedByListener(port))
	})
}

func TestRealGPU(t *testing.T) {
	m, err := Open(os.Getenv)
	if err != nil {
		t.Skip("needs an NVIDIA GPU: ", err)
	}
	defer m.Close()
	device := m.Visible[0]
	hasVersions := m.Driver != "" && m.CUDA != ""
	if !hasVersions || !strings.HasPrefix(device.UUID, "GPU-") || m.Check(device.Name, 1) != nil {
		t.Errorf("got %+v", m)
	}
	first := Set{device}.Read()
	if first.EnergyJ == nil {
		t.Skipf("%s has no energy counter", device.Name)
	}
	start := time.Now()
	time.Sleep(2 * time.Second)
	last := Set{device}.Read()
	watts := (*last.EnergyJ - *first.EnergyJ) / time.Since(start).Seconds()
	if watts < 1 || watts > 2000 {
		t.Errorf("%s draws %.1f W by its energy counter", device.Name, watts)
	}
}
