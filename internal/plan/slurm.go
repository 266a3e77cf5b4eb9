package plan

import (
	"fmt"
	"math"
	"regexp"
	"time"
)

// Slurm is how a pair's job asks for its node.
type Slurm struct {
	Partition string
	// GRES names the GPUs' resource, where that is not plain gpu.
	GRES string
	// TimeLimit is in Slurm's own form.
	TimeLimit string
	// Options are more options of sbatch, and Setup is shell lines to run first.
	Options, Setup []string
}

var (
	slurmName   = regexp.MustCompile(`^[\w.,:-]+$`)
	slurmTime   = regexp.MustCompile(`^(\d+-)?\d+:\d\d:\d\d$`)
	slurmOption = regexp.MustCompile(`^--?\w[^\x00-\x1f]*$`)
)

var (
	partitionName = matching(slurmName, "a partition's name")
	resourceName  = matching(slurmName, `a resource such as "gpu:h100"`)
	sbatchOption  = matching(slurmOption, `options such as "--mem=64G"`)
)

func matching(pattern *regexp.Regexp, want string) reader[string] {
	return func(value any) (string, error) {
		if written, ok := value.(string); ok && pattern.MatchString(written) {
			return written, nil
		}
		return "", wrong(value, want)
	}
}

// timeLimit takes "12h" or Slurm's "12:00:00". Slurm's shorter forms mean minutes, and are easily misread.
func timeLimit(value any) (string, error) {
	if limit, err := duration(time.Minute)(value); err == nil {
		minutes := int(math.Ceil(limit.Minutes()))
		return fmt.Sprintf("%02d:%02d:00", minutes/60, minutes%60), nil
	}
	return matching(slurmTime, `a time such as "12h" or "1-12:00:00"`)(value)
}
