// Package gpu finds this machine's NVIDIA GPUs, tells which of them a server uses, and reads their meters.
package gpu

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"infercard/internal/badinput"
)

const visibleVariable = "CUDA_VISIBLE_DEVICES"

// A Machine is the local driver and its GPUs. A nil Machine has no GPUs.
type Machine struct {
	Driver  string
	CUDA    string // the highest version that the driver supports
	Visible Set    // in the order of CUDA_VISIBLE_DEVICES
	all     Set
	release func()
}

// A Set is some of a machine's GPUs.
type Set []Device

// A Device is one whole GPU.
type Device struct {
	Index      int // as nvidia-smi counts
	UUID, Name string
	MemoryMiB  int
	sensor     sensor
}

type sensor interface {
	read() Reading
	computePIDs() []int
	hasPartition(uuid string) bool
}

// Open loads the driver's library. It fails when there is none, or no visible GPU.
func Open(getenv func(string) string) (*Machine, error) {
	m, err := openDriver()
	if err != nil {
		return nil, err
	}
	m.Visible = m.all
	// getenv gives "" both for unset, which means all, and for empty, which means none.
	own, isSet := os.LookupEnv(visibleVariable)
	isSetEmpty := isSet && own == ""
	list := getenv(visibleVariable)
	if list != "" || isSetEmpty {
		m.Visible = m.all.named(list)
	}
	switch {
	case len(m.all) == 0:
		err = errors.New("the NVIDIA driver reports no GPU")
	case len(m.Visible) == 0:
		err = fmt.Errorf("%s=%q hides every GPU", visibleVariable, list)
	default:
		return m, nil
	}
	m.Close()
	return nil, err
}

// Close releases the driver. Readings are unknown from then on.
func (m *Machine) Close() {
	if m != nil {
		m.release()
	}
}

// named follows CUDA: the list ends at its first entry that names no single GPU.
func (s Set) named(list string) Set {
	var picked Set
	for id := range strings.SplitSeq(list, ",") {
		id = strings.TrimSpace(id)
		matches := s.where(func(d Device) bool { return d.hasID(id) })
		if len(matches) != 1 {
			break
		}
		if !slices.Contains(picked, matches[0]) {
			picked = append(picked, matches[0])
		}
	}
	return picked
}

// hasID takes an index, the start of a UUID, or the UUID of one of the GPU's partitions.
func (d Device) hasID(id string) bool {
	switch {
	case strings.HasPrefix(id, "GPU-"):
		return strings.HasPrefix(d.UUID, id)
	case strings.HasPrefix(id, "MIG-"):
		return d.sensor.hasPartition(id)
	}
	return id == strconv.Itoa(d.Index)
}

// Pick returns the GPUs with these indices, as nvidia-smi counts them.
func (m *Machine) Pick(indices []int) (Set, error) {
	var all, picked Set
	if m != nil {
		all = m.all
	}
	for _, index := range indices {
		at := slices.IndexFunc(all, func(d Device) bool { return d.Index == index })
		if at < 0 {
			return nil, badinput.Errorf("there is no GPU %d; this machine has %s", index, all.describe())
		}
		if slices.Contains(picked, all[at]) {
			return nil, badinput.Errorf("GPU %d is listed twice; list each once", index)
		}
		picked = append(picked, all[at])
	}
	return picked, nil
}

// Holds reports whether all of the others are in the set.
func (s Set) Holds(others Set) bool {
	return !slices.ContainsFunc(others, func(d Device) bool { return !slices.Contains(s, d) })
}

func (s Set) where(keep func(Device) bool) Set {
	var kept Set
	for _, device := range s {
		if keep(device) {
			kept = append(kept, device)
		}
	}
	return kept
}

func (s Set) describe() string {
	if len(s) == 0 {
		return "no NVIDIA GPU"
	}
	parts := make([]string, len(s))
	for i, d := range s {
		parts[i] = fmt.Sprintf("GPU %d: %s (%d MiB)", d.Index, d.Name, d.MemoryMiB)
	}
	return strings.Join(parts, ", ")
}
