// Command bench sets load generators against a server that knows its own timing,
// and prints each one's cost and error. `make bench` runs it; it needs Linux and two cores.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/pflag"
)

const (
	model           = "bench"
	promptTokens    = 128
	replyTokens     = 128
	replyTime       = 1320 * time.Millisecond
	requestsPerUser = 8
)

// tools are the absolute paths that a trial needs.
type tools struct{ self, infercard, tokenizer string }

func main() {
	var err error
	args := os.Args[1:]
	switch {
	case len(args) == 1 && args[0] == "serve":
		err = serve()
	case len(args) == 3 && args[0] == "floor":
		err = floor(args[1], args[2])
	default:
		err = compare()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func compare() (err error) {
	var t tools
	var known []string
	for _, c := range clients {
		known = append(known, c.name)
	}
	names := pflag.StringSlice("clients", known, "the load generators to measure")
	loads := pflag.IntSlice("users", []int{64, 256, 512}, "the loads to measure them at")
	runs := pflag.Int("runs", 3, "the runs of which each figure is the median")
	pflag.StringVar(&t.infercard, "infercard", "bin/infercard", "the program to measure")
	pflag.StringVar(&t.tokenizer, "tokenizer", "", "the absolute path of a tokenizer's folder, which the peers need")
	baseline := pflag.String("baseline", "", "the absolute path of another build, to measure by turns with this one")
	pflag.Parse()
	t.self, err = os.Executable()
	if err != nil {
		return err
	}
	t.infercard, err = filepath.Abs(t.infercard)
	if err != nil {
		return err
	}
	var rows []row
	for _, users := range *loads {
		for _, name := range *names {
			i := slices.Index(known, name)
			if i < 0 {
				return fmt.Errorf("no client %q; choose from %v", name, known)
			}
			rows = append(rows, row{trial: trial{tools: t, client: clients[i], users: users}})
		}
		if *baseline != "" {
			rows = append(rows, row{trial: baselineTrial(t, *baseline, users)})
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	defer func() { printTable(os.Stdout, rows) }()
	for run := range *runs { // by turns, so that a slow spell of the machine falls on all alike
		for i, r := range rows {
			o, err := r.run(ctx)
			if err != nil {
				return err
			}
			rows[i].outcomes = append(r.outcomes, o)
			thisRun := row{trial: r.trial, outcomes: []outcome{o}}
			fmt.Fprintf(os.Stderr, "run %d %s\n", run+1, thisRun)
		}
	}
	return nil
}

// baselineTrial runs another build of infercard as the client "infercard" runs this one.
func baselineTrial(t tools, program string, users int) trial {
	t.infercard = program
	return trial{tools: t, client: client{name: "baseline", command: steadyCommand}, users: users}
}
