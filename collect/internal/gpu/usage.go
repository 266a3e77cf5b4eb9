package gpu

import (
	"fmt"
	"slices"

	"github.com/prometheus/procfs"
)

const (
	// serverMemoryMiB is the least growth in a GPU's memory that is taken for a server starting on it.
	serverMemoryMiB = 256
	tcpListening    = 0x0A
)

// A Snapshot is each GPU's memory in use, in MiB, by UUID.
type Snapshot map[string]float64

// Snapshot notes the memory in use on the visible GPUs.
func (m *Machine) Snapshot() Snapshot {
	if m == nil {
		return nil
	}
	snapshot := Snapshot{}
	for _, device := range m.Visible {
		if used := device.sensor.read().MemoryUsedMiB; used != nil {
			snapshot[device.UUID] = *used
		}
	}
	return snapshot
}

// UsedByLaunched returns the GPUs on which pid or its descendants compute. A container hides
// process IDs, so if none is found it returns the GPUs whose memory has filled since before.
func (m *Machine) UsedByLaunched(pid int, before Snapshot) Set {
	if m == nil {
		return nil
	}
	if used := m.usedByTrees([]int{pid}); len(used) > 0 {
		return used
	}
	now := m.Snapshot()
	return m.Visible.where(func(d Device) bool {
		was, known := before[d.UUID]
		return known && now[d.UUID]-was >= serverMemoryMiB
	})
}

// UsedByListener returns the GPUs on which the local process that listens on the port, or its
// descendants, compute. It never guesses: a tunnel's port leads to another machine's GPUs.
func (m *Machine) UsedByListener(port int) Set {
	if m == nil {
		return nil
	}
	return m.usedByTrees(listeners(port))
}

func (m *Machine) usedByTrees(roots []int) Set {
	return m.all.where(func(d Device) bool {
		return slices.ContainsFunc(d.sensor.computePIDs(), func(pid int) bool { return descends(pid, roots) })
	})
}

func descends(pid int, roots []int) bool {
	for pid > 0 {
		if slices.Contains(roots, pid) {
			return true
		}
		process, err := procfs.NewProc(pid)
		if err != nil {
			return false
		}
		stat, err := process.Stat()
		if err != nil {
			return false
		}
		pid = stat.PPID
	}
	return false
}

// listeners leaves out the processes that this user may not inspect.
func listeners(port int) []int {
	system, err := procfs.NewDefaultFS()
	if err != nil {
		return nil
	}
	v4, _ := system.NetTCP()  //nolint:staticcheck // its successor, netlink, is absent from sandboxed containers
	v6, _ := system.NetTCP6() //nolint:staticcheck // likewise
	var sockets []string
	for _, socket := range append(v4, v6...) {
		if socket.St == tcpListening && socket.LocalPort == uint64(port) {
			sockets = append(sockets, fmt.Sprintf("socket:[%d]", socket.Inode))
		}
	}
	processes, _ := system.AllProcs()
	var pids []int
	for _, process := range processes {
		// systemd holds the ports of socket-activated proxies, and is everyone's ancestor.
		if name, _ := process.Comm(); name == "systemd" {
			continue
		}
		files, _ := process.FileDescriptorTargets()
		if slices.ContainsFunc(files, func(file string) bool { return slices.Contains(sockets, file) }) {
			pids = append(pids, process.PID)
		}
	}
	return pids
}
