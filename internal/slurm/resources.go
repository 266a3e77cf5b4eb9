package slurm

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"infercard/internal/plan"
)

// Left to itself, Slurm gives a job one CPU, and the card would show a starved server.
const (
	baseCPUs      = 8
	cpusPerGPU    = 2
	mebibytesEach = 64 << 10 // for each GPU, or for a job that has none
	// usablePercent of a node's memory may be asked for, as sites keep some for the system.
	usablePercent = 90
)

// These match the options of sbatch, and their abbreviations, with which a default would clash or multiply.
var (
	cpuOption    = regexp.MustCompile(`(^|\s)(-c|--cpus-per-|--minc|--tres-per-task[=\s]\S*cpu)`)
	severalTasks = regexp.MustCompile(`(^|\s)(-n|--n?tasks(-per-\w+)?)[=\s]*([2-9]|1\d)`)
	memoryOption = regexp.MustCompile(`(^|\s)--mem([=\s]|-per-)`)
)

// sbatch also reads these variables.
var (
	cpuVariables    = []string{"SBATCH_CPUS_PER_GPU"}
	memoryVariables = []string{"SBATCH_MEM_PER_NODE", "SBATCH_MEM_PER_CPU", "SBATCH_MEM_PER_GPU"}
)

// A Node is one kind of machine in one partition.
type Node struct {
	Partition       string
	CPUs, Mebibytes int
	// GRES is its generic resources, as sinfo prints them.
	GRES string
}

// Nodes is empty where sinfo cannot tell, as away from the cluster.
func (c Cluster) Nodes(ctx context.Context) []Node {
	out, _ := c.run(ctx, "", "sinfo", "--noheader", "--exact", "--all", "--format=%R %c %m %G")
	var nodes []Node
	for line := range strings.Lines(out) {
		var node Node
		_, err := fmt.Sscan(line, &node.Partition, &node.CPUs, &node.Mebibytes, &node.GRES)
		if err == nil {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// defaultResources asks for the CPUs and the memory that the user has not. It asks no more than a node has.
func defaultResources(site Site, pair plan.Pair) []string {
	resource, count := genericResource(pair)
	shares := max(1, count)
	cpus := baseCPUs + cpusPerGPU*count
	mebibytes := mebibytesEach
	if node, known := largestNode(site.Nodes, pair); known {
		cpus = min(cpus, node.CPUs)
		mebibytes = min(mebibytes, node.Mebibytes*usablePercent/100/shares)
	}

	given := strings.Join(pair.Slurm.Options, " ")
	isSet := func(variable string) bool { return site.Getenv(variable) != "" }
	hasCPUs := cpuOption.MatchString(given) || severalTasks.MatchString(given)
	hasCPUs = hasCPUs || slices.ContainsFunc(cpuVariables, isSet)
	hasMemory := memoryOption.MatchString(given) || slices.ContainsFunc(memoryVariables, isSet)

	var options []string
	if !hasCPUs {
		options = append(options, fmt.Sprintf("--cpus-per-task=%d", cpus))
	}
	// A cluster that does not share out memory lists its nodes with 1 MiB.
	if hasMemory || mebibytes == 0 {
		return options
	}
	if resource == "gpu" || strings.HasPrefix(resource, "gpu:") {
		return append(options, "--mem-per-gpu="+memorySize(mebibytes))
	}
	return append(options, "--mem="+memorySize(mebibytes*shares))
}

// largestNode is the one with the most memory, among those on which the pair could run.
func largestNode(nodes []Node, pair plan.Pair) (largest Node, known bool) {
	resource, _ := genericResource(pair)
	partitions := strings.Split(pair.Slurm.Partition, ",")
	for _, node := range nodes {
		inPartition := pair.Slurm.Partition == "" || slices.Contains(partitions, node.Partition)
		fits := inPartition && strings.Contains(node.GRES, resource)
		if fits && node.Mebibytes > largest.Mebibytes {
			largest = node
			known = true
		}
	}
	return largest, known
}

func memorySize(mebibytes int) string {
	if mebibytes%1024 == 0 {
		return fmt.Sprintf("%dG", mebibytes/1024)
	}
	return fmt.Sprintf("%dM", mebibytes)
}
