package resume

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"infercard/internal/plan"
	"infercard/internal/results"
)

// Say tells the user of something that does not stop the work.
type Say func(format string, args ...any)

// Runs lists the runs of a pair, newest first, with only their run.parquet read. Another credit's are not its own.
func Runs(folder string, pair plan.Pair, say Say) (runs []results.Stored) {
	dirs, _ := results.Dirs(folder) // a folder that cannot be read cannot be written either
	for _, dir := range dirs {
		run, err := results.ReadRun(dir)
		if err != nil {
			say("Passing over a run: %v", err)
			continue
		}
		isOwn := run.Pair == pair.Name && run.Credit == pair.Credit
		if isOwn && run.Source != results.Imported && run.Retracted == "" {
			runs = append(runs, results.Stored{Dir: dir, Run: run})
		}
	}
	slices.SortFunc(runs, results.NewestFirst)
	return runs
}

// A Server is the one that a job finds, or is taken to.
type Server struct {
	// Run describes it as a new run would.
	Run results.Run
	// WholeCommand launches it on AnyPort, and hides no path or variable. It is empty for one that is attached to.
	WholeCommand string
	// PathIsPlanned is true where the plan itself names the path of its weights.
	PathIsPlanned bool
	// Earlier describes it as did the releases that published every flag's value. It may be nil.
	Earlier *results.Run
}

// AnyPort stands in a command for the port, which differs from launch to launch.
const AnyPort = 987654321

// IsCommand reports whether a run was launched by the command, which names AnyPort.
func IsCommand(run results.Run, command string) bool {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(command), strconv.Itoa(AnyPort), `\d+`)
	matches, _ := regexp.MatchString("^"+pattern+"$", run.LaunchCommand) // no match is the safe answer
	return matches
}

// Made reports whether a stored run is of this server.
func (s Server) Made(stored results.Run) bool {
	return s.madeAs(s.Run, stored) || s.Earlier != nil && s.madeAs(*s.Earlier, stored)
}

func (s Server) madeAs(live, stored results.Run) bool {
	if hasOtherSalt(live, stored) { // a spot machine's successor has another, and must not lose the work
		live.Unpublished = stored.Unpublished
	}
	// Finished work stays finished, though its release did not fill every column of the setup.
	if stored.Status == results.Complete && stored.Slots == nil {
		live.Slots = nil
	}
	if stored.Status == results.Complete && stored.PathDigest+stored.Unpublished == "" {
		switch {
		case s.WholeCommand != "" && IsCommand(stored, s.WholeCommand) && live.PathDigest+live.Unpublished != "":
			live.Settings = stored.Settings
			live.PathDigest = ""
			live.Unpublished = ""
		case s.WholeCommand == "" && s.PathIsPlanned:
			live.PathDigest = ""
		}
	}
	return live.Key() == stored.Key() && live.EngineVersion == stored.EngineVersion && live.Source == stored.Source
}

func hasOtherSalt(a, b results.Run) bool {
	saltOfA, _, _ := strings.Cut(a.Unpublished, "-")
	saltOfB, _, _ := strings.Cut(b.Unpublished, "-")
	return saltOfA != "" && saltOfB != "" && saltOfA != saltOfB
}

// History reads those of the pair's runs that the server made. Only the newest must be readable.
func (j Job) History(stored []results.Stored, server Server, say Say) (History, error) {
	ofServer := slices.DeleteFunc(slices.Clone(stored), func(s results.Stored) bool { return !server.Made(s.Run) })
	isByURL := j.Pair.Name == ""
	if isByURL && !slices.ContainsFunc(ofServer, isUnfinished) {
		return History{}, nil
	}
	var runs []Run
	for i, candidate := range ofServer {
		snapshot, err := results.Peek(candidate.Dir)
		run := Run{snapshot}
		if err != nil && i == 0 {
			return History{}, err
		}
		if err != nil {
			say("Passing over a run: %v", err)
		} else if !isByURL || isUnfinished(candidate) {
			runs = append(runs, run)
		} else if run.hasFinished(j) {
			break // --url measures anew what it has finished, and older attempts are out of date
		}
	}
	h := newHistory(j, runs)
	if h.Continued != nil && hasOtherSalt(server.Run, h.Continued.Run) {
		const cannotTell = "%s began on another machine, so its unpublished variables cannot be compared" +
			" with the plan's. If they have changed, stop and use --fresh"
		say(cannotTell, h.Continued.Run.RunID)
	}
	return h, nil
}

// isUnfinished looks at the scores too, since a load may have completed a run in which a task was left.
func isUnfinished(run results.Stored) bool {
	stored, _ := results.ReadRest(run.Dir, run.Run) // what cannot be read cannot be continued
	return run.Run.Status != results.Complete || slices.ContainsFunc(stored.Scores, results.Score.Incomplete)
}
