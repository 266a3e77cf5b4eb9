package slurm

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"infercard/internal/plan"
)

func pairOn(t *testing.T, hardware string) plan.Pair {
	t.Helper()
	path := filepath.Join(t.TempDir(), "infercard.toml")
	text := "profiles = ['chat-16-4']\nengine.name = 'simulator'\n[model.m]\n[hardware.node]\n" + hardware
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	p, err := plan.Read(path, nil)
	if err != nil {
		t.Fatal(err)
	}
	pairs, err := p.Select(plan.Selection{Anywhere: true})
	if err != nil {
		t.Fatal(err)
	}
	return pairs[0]
}

func TestAJobAsksForTheCPUsAndMemoryThatTheUserHasNot(t *testing.T) {
	const (
		cpus   = "--cpus-per-task=10"
		memory = "--mem-per-gpu=64G"
		both   = cpus + " " + memory
	)
	oneGPU := func(option string) string { return fmt.Sprintf("gpus = 1\nsbatch = [%q]", option) }
	nodes := []Node{
		{Partition: "small", CPUs: 4, Mebibytes: 20000, GRES: "gpu:t4:2"},
		{Partition: "small", CPUs: 64, Mebibytes: 900000, GRES: "(null)"},
		{Partition: "big", CPUs: 96, Mebibytes: 800000, GRES: "gpu:h100:8(S:0-1)"},
		{Partition: "unshared", CPUs: 32, Mebibytes: 1, GRES: "gpu:1"},
	}
	cases := []struct{ hardware, variable, want string }{
		{hardware: "gpus = 1", want: both},
		{hardware: "gpus = 4\ngres = 'gpu:h100'", want: "--cpus-per-task=16 " + memory},
		{hardware: "gpus = 2\ngres = 'dcu'", want: "--cpus-per-task=12 --mem=128G"},
		{hardware: "partition = 'big'", want: "--cpus-per-task=8 --mem=64G"},

		{hardware: oneGPU("--cpus-per-task=4"), want: memory},
		{hardware: oneGPU("--cpus-per-gpu 4"), want: memory},
		{hardware: oneGPU("-c4"), want: memory},
		{hardware: oneGPU("--mincpus=4"), want: memory},
		{hardware: oneGPU("--tres-per-task=cpu=4"), want: memory},
		{hardware: oneGPU("--ntasks-per-node=16"), want: memory},
		{hardware: oneGPU("--mem=0"), want: cpus},
		{hardware: oneGPU("--mem-per-cpu=4G"), want: cpus},
		{hardware: oneGPU("--account=lab -c 4 --mem 9G"), want: ""},
		{hardware: oneGPU("--ntasks=1 --mem-bind=local --constraint=a-c --comment=x"), want: both},
		{hardware: "gpus = 1", variable: "SBATCH_MEM_PER_NODE", want: cpus},
		{hardware: "gpus = 1", variable: "SBATCH_CPUS_PER_GPU", want: memory},

		{hardware: "gpus = 2\npartition = 'small'", want: "--cpus-per-task=4 --mem-per-gpu=9000M"},
		{hardware: "gpus = 1\ngres = 'gpu:t4'", want: "--cpus-per-task=4 --mem-per-gpu=18000M"},
		{hardware: "gpus = 1\npartition = 'small,big'", want: both},
		{hardware: "gpus = 1\npartition = 'unshared'", want: cpus},
	}
	for _, c := range cases {
		environment := map[string]string{c.variable: "4"}
		site := Site{Nodes: nodes, Getenv: func(name string) string { return environment[name] }}
		job, err := NewJob(site, pairOn(t, c.hardware))
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(job.Defaults, " "); got != c.want {
			t.Errorf("%q %s: got %q, want %q", c.hardware, c.variable, got, c.want)
		}
		header, _, _ := strings.Cut(job.Script, "set -e")
		for _, option := range job.Defaults {
			if !strings.Contains(header, "#SBATCH "+option+"\n") {
				t.Errorf("no %s in:\n%s", option, header)
			}
		}
	}
}

// fakeCluster has only these programs, each a shell script.
func fakeCluster(t *testing.T, programs map[string]string) Cluster {
	t.Helper()
	dir := t.TempDir()
	for name, script := range programs {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	return Cluster{Dir: dir}
}

func TestNodesAreReadFromSinfoWhereThereIsOne(t *testing.T) {
	if nodes := fakeCluster(t, nil).Nodes(t.Context()); nodes != nil {
		t.Errorf("without sinfo: %v", nodes)
	}
	cluster := fakeCluster(t, map[string]string{"sinfo": "echo CLUSTER: a; echo main 24 140000 gpu:2"})
	want := []Node{{Partition: "main", CPUs: 24, Mebibytes: 140000, GRES: "gpu:2"}}
	if got := cluster.Nodes(t.Context()); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestARefusedJobNamesItsDefaults(t *testing.T) {
	var report strings.Builder
	campaign := Campaign{
		Cluster:  fakeCluster(t, map[string]string{"squeue": "", "sbatch": "echo no such node >&2; exit 1"}),
		Jobs:     []Job{{Pair: "m-node", Defaults: []string{"--cpus-per-task=10"}}},
		Finished: func() map[string]string { return nil },
		Report:   func(format string, args ...any) { fmt.Fprintf(&report, format, args...) },
	}
	if err := campaign.Run(t.Context(), false); err == nil {
		t.Error("a refused job was no error")
	}
	for _, want := range []string{"no such node", "--cpus-per-task=10", "the plan's sbatch"} {
		if !strings.Contains(report.String(), want) {
			t.Errorf("no %q in %q", want, &report)
		}
	}
}

func TestAJobThatMayBeRequeuedIsOverOnlyWhenSeenSoTwice(t *testing.T) {
	cases := []struct {
		previous, state string
		over            bool
	}{
		{"PENDING", "RUNNING", false},
		{"RUNNING", "PREEMPTED", false},
		{"PREEMPTED", "PENDING", false},
		{"PREEMPTED", "PREEMPTED", true},
		{"RUNNING", "OUT_OF_MEMORY", true},
		{"RUNNING", Gone, true},
	}
	for _, c := range cases {
		if got := isOver(c.state, c.previous); got != c.over {
			t.Errorf("%s after %s: got %v", c.state, c.previous, got)
		}
	}
}
