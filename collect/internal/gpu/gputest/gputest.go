// Package gputest builds a fake NVIDIA library, so that tests run the real cgo path with no GPU.
package gputest

import (
	_ "embed"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"infercard/internal/testenv"
)

// What the fake reports of each GPU.
const (
	Name   = "NVIDIA H100 80GB HBM3"
	Driver = "580.173.02"
	CUDA   = "13.0"
	Watts  = 300.0
)

// Environment variables that the fake reads at each call.
const (
	// Count is the number of GPUs; the default is 1.
	Count = "FAKE_NVML_COUNT"
	// ProcessFile names a file with a line "PID [GPU [MIB]]" for each compute process.
	// The defaults are GPU 0 and 1024 MiB; an absent file means no process.
	ProcessFile = "FAKE_NVML_PROCESS_FILE"
	// Reasons is the bit mask of clock events; the default is 0x4, the power cap.
	Reasons = "FAKE_NVML_REASONS"
	// NoEnergy is the index of a GPU that has no energy counter.
	NoEnergy = "FAKE_NVML_NO_ENERGY"
	// MIG is the index of a GPU that is partitioned, and holds the device "MIG-fake".
	MIG = "FAKE_NVML_MIG"
)

// OldDriver is a flag for Library that leaves out the newer functions.
const OldDriver = "-DOLD_DRIVER"

//go:embed testdata/nvml.c
var source string

// Library compiles libnvidia-ml.so.1 and returns its folder. The loader reads
// LD_LIBRARY_PATH when a process starts, so set it for a child process.
func Library(t testing.TB, flags ...string) string {
	t.Helper()
	if runtime.GOOS != "linux" || builtWithoutCgo() {
		t.Skip("NVML needs Linux and cgo")
	}
	dir := t.TempDir()
	library := filepath.Join(dir, "libnvidia-ml.so.1")
	arguments := append([]string{"-shared", "-fPIC", "-o", library, "-x", "c", "-"}, flags...)
	compile := exec.Command(testenv.Program(t, "cc", "gcc", "clang"), arguments...)
	compile.Stdin = strings.NewReader(source)
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("compiling the fake NVML: %v\n%s", err, output)
	}
	return dir
}

func builtWithoutCgo() bool {
	build, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "0"})
}
