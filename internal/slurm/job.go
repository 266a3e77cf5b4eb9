// Package slurm runs pairs as Slurm jobs. It schedules nothing: it writes scripts, submits them, and watches.
package slurm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"infercard/internal/badinput"
	"infercard/internal/plan"
	"infercard/internal/results"
)

// LogFolder is beside the plan, and holds each job's output.
const LogFolder = "slurm-logs"

// A Site is what every job of one plan shares. Its paths are absolute, and the same on every node.
type Site struct {
	Program, Plan, Results string
	Nodes                  []Node
	// Since, if set, is the time before which the job's collect passes over runs.
	Since string
	// Getenv reads the environment that sbatch will have.
	Getenv func(string) string
}

// A Job is one pair's batch script.
type Job struct {
	Pair string
	// Name depends only on the pair and the results folder, so a job that is already queued can be found by it.
	Name   string
	Script string
	// Defaults are the script's options for the CPUs and the memory that the user did not name.
	Defaults []string
}

// Log is where the job with this id writes, from the plan's folder.
func (j Job) Log(id string) string { return LogFolder + "/" + j.Name + "-" + id + ".log" }

// NewJob writes a pair's script. collect resumes by itself, so a requeued job needs nothing more.
func NewJob(site Site, pair plan.Pair) (Job, error) {
	if !pair.Server.TakesPort() {
		const message = "%s: pair %s has a fixed port, which jobs on one node would share; put {port} in its command"
		return Job{}, badinput.Errorf(message, site.Plan, pair.Name)
	}
	checksum := results.Checksum([]byte(site.Results + "\x00" + pair.Name))
	job := Job{Pair: pair.Name, Name: results.Slug(pair.Name) + "-" + checksum[:8]}
	job.Defaults = defaultResources(site, pair)

	lines := []string{"#!/bin/bash"}
	for _, option := range sbatchOptions(job, pair) {
		lines = append(lines, "#SBATCH "+option)
	}
	lines = append(lines, "set -e")
	lines = append(lines, pair.Slurm.Setup...)
	// With exec, Slurm's TERM reaches collect, which saves its work and stops its server.
	lines = append(lines, "exec "+collectCommand(site, pair))
	job.Script = strings.Join(lines, "\n") + "\n"
	return job, nil
}

func sbatchOptions(job Job, pair plan.Pair) []string {
	options := []string{
		"--job-name=" + job.Name,
		"--output=" + job.Log("%j"),
		"--open-mode=append",
		"--requeue",
		"--nodes=1",
	}
	settings := pair.Slurm
	if settings.Partition != "" {
		options = append(options, "--partition="+settings.Partition)
	}
	if resource, count := genericResource(pair); count > 0 {
		options = append(options, fmt.Sprintf("--gres=%s:%d", resource, count))
	}
	if settings.TimeLimit != "" {
		options = append(options, "--time="+settings.TimeLimit)
	}
	return slices.Concat(options, settings.Options, job.Defaults)
}

// genericResource is what the job asks for with --gres. The count is 0 for a job that needs none.
func genericResource(pair plan.Pair) (resource string, count int) {
	if pair.Hardware.GPUs == 0 && pair.Slurm.GRES == "" {
		return "", 0
	}
	return cmp.Or(pair.Slurm.GRES, "gpu"), max(1, pair.Hardware.GPUs)
}

func collectCommand(site Site, pair plan.Pair) string {
	words := []string{
		site.Program,
		"collect",
		"--config=" + site.Plan,
		"--results=" + site.Results,
		"--pair=" + pair.Name,
	}
	if pair.Credit != "" {
		words = append(words, "--credit="+pair.Credit)
	}
	if site.Since != "" { // with --fresh, every requeue would start again
		words = append(words, "--since="+site.Since)
	}
	return shellescape.QuoteCommand(words)
}
