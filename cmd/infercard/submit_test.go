package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// fakeSlurm runs each job at once, or leaves it pending while the file "hold" exists.
// scripts/try-slurm tries the real one.
func (f *folder) fakeSlurm() {
	f.write("bin/sbatch", `#!/bin/sh
id=$(($(wc -l <queue) + 1))
cat >job
state=PENDING
test -e hold || { bash job >/dev/null 2>&1 && state=COMPLETED || state=FAILED; }
echo "$id $state $(sed -n 's/^#SBATCH --job-name=//p' job)" >>queue
echo "$id;cluster"`)
	f.write("bin/squeue", "#!/bin/sh\ncat queue")
	f.write("queue", "")
	for _, name := range []string{"sbatch", "squeue"} {
		if err := os.Chmod(filepath.Join(f.dir, "bin", name), 0o755); err != nil {
			f.t.Fatal(err)
		}
	}
	f.env = append(f.env, "PATH="+filepath.Join(f.dir, "bin")+":"+os.Getenv("PATH"))
}

func TestSubmitSendsOnlyWhatIsNeitherFinishedNorQueued(t *testing.T) {
	f := newFolder(t)
	f.fakeSlurm()
	plan := launchedPlan + `
[model."it's $(bad)"]
command = ["false", "{port}"]
[hardware.node]
gpus = 2
partition = "big"
time_limit = "90m"
sbatch = ["--mem=8G"]`
	f.write("infercard.toml", plan)
	scripts, _ := f.run(exitDone, "submit --dry-run")
	const options = `#SBATCH --partition=big
#SBATCH --gres=gpu:2
#SBATCH --time=01:30:00
#SBATCH --mem=8G
`
	const quotedPair = `'--pair=it'"'"'s $(bad)-node'`
	contains(t, scripts, options, "--requeue", quotedPair)

	out, _ := f.run(exitFailed, "submit")
	contains(t, out, "good-node: finished", "job 2 ended as failed; see ")
	listed, _ := f.run(exitDone, "collect --list --json")
	contains(t, listed, `"pair": "good-node"`, `"finished": true`, `"finished": false`, `"gpus": 2`)

	f.write("hold", "")
	out, _ = f.run(exitDone, "submit --no-wait")
	_, stderr := f.run(exitDone, "submit --no-wait")
	contains(t, out+stderr, "good-node: already finished", "already queued as job 3")

	f.write("infercard.toml", strings.Replace(plan, "[1, 2, 3]", "[1, 2, 3, 4]", 1))
	f.run(exitDone, "submit --no-wait")
	if queue := f.read("queue"); strings.Count(queue, "\n") != 4 {
		t.Errorf("after a change of plan the queue is:\n%s", queue)
	}
}
