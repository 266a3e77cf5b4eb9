// Package slurm runs pairs as Slurm jobs. It schedules nothing: it writes scripts, submits them, and watches.
package slurm

import (
	"cmp"
	"fmt"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"infercard/internal/badinput"
	"infercard/internal/plan"
	"infercard/internal/results"
)

// LogFolder is beside the plan, and holds each job's output.
const LogFolder = "slurm-logs"

// A Site is what every job of one plan shares. Its paths are absolute, and the same on every node.
type Site struct{ Program, Plan, Results string }

// A Job is one pair's batch script.
type Job struct {
	Pair string
	// Name is the same whenever this pair is submitted for these results, which is how a queued one is known.
	Name   string
	Script string
}

// Log is where the job with this id writes, from the plan's folder.
func (j Job) Log(id string) string { return LogFolder + "/" + j.Name + "-" + id + ".log" }

// NewJob writes a pair's script. collect resumes by itself, so a requeued job needs nothing more.
func NewJob(site Site, pair plan.Pair) (Job, error) {
	if !pair.Server.TakesPort() {
		return Job{}, badinput.Errorf("%s: pair %s has a fixed port, which jobs on one node would share; put {port} in its command", site.Plan, pair.Name)
	}
	job := Job{Pair: pair.Name, Name: results.Slug(pair.Name) + "-" + results.Checksum([]byte(site.Results + "\x00" + pair.Name))[:8]}
	options := []string{"--job-name=" + job.Name, "--output=" + job.Log("%j"), "--open-mode=append", "--requeue", "--nodes=1"}
	cluster := pair.Slurm
	if cluster.Partition != "" {
		options = append(options, "--partition="+cluster.Partition)
	}
	if gpus := pair.Hardware.GPUs; gpus > 0 || cluster.GRES != "" {
		options = append(options, fmt.Sprintf("--gres=%s:%d", cmp.Or(cluster.GRES, "gpu"), max(1, gpus)))
	}
	if cluster.TimeLimit != "" {
		options = append(options, "--time="+cluster.TimeLimit)
	}
	lines := []string{"#!/bin/bash"}
	for _, option := range append(options, cluster.Options...) {
		lines = append(lines, "#SBATCH "+option)
	}
	// With exec, Slurm's TERM reaches collect, which saves its work and stops its server.
	collect := shellescape.QuoteCommand([]string{site.Program, "collect", "--config=" + site.Plan, "--results=" + site.Results, "--pair=" + pair.Name})
	job.Script = strings.Join(append(append(append(lines, "set -e"), cluster.Setup...), "exec "+collect), "\n") + "\n"
	return job, nil
}
