package main

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"infercard/internal/badinput"
	"infercard/internal/predict"
	"infercard/internal/results"
	"infercard/internal/sim"
	"infercard/internal/sim/batched"
)

const simulateExamples = `  infercard simulate --slots 32 --slowdown 100us &
  infercard collect --url localhost:8000 --duration 5s
  infercard simulate --like qwen3-8b-bf16-h100 --port 8001`

// flagsThatLikeSets are the times and limits of the engine.
var flagsThatLikeSets = []string{"ttft", "itl", "prefill", "slowdown", "slots", "kv-tokens"}

func (a app) simulateCommand() *cobra.Command {
	config := sim.Config{Faults: map[string]int{}}
	var port int
	var faults []string
	var keyEnv, like string
	var p project
	command := &cobra.Command{
		Use:   "simulate",
		Short: "Serve a simulated model on loopback",
		Long: "Serve a simulated model on loopback, with set timing and faults. Its runs are marked as simulated.\n" +
			"With --like, the timing, limits and context length are those of an engine fitted to a stored run.",
		Example: simulateExamples,
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			for _, fault := range faults {
				name, every, err := sim.ParseFault(fault)
				if err != nil {
					return badinput.Errorf("--fault: %w", err)
				}
				config.Faults[name] = every
			}
			if err := config.Check(); err != nil {
				return badinput.Mark(err)
			}
			if command.Flags().Changed("like") {
				var err error
				config, err = p.simulatorLike(like, config, command.Flags().Changed)
				if err != nil {
					return err
				}
			}
			config.Key = a.getenv(keyEnv)
			return a.serveLoopback(command.Context(), port, sim.New(config))
		},
	}
	p.addFlags(command)
	flags := command.Flags()
	flags.StringVar(&like, "like", "", "behave as the server of this `RUN`, named as for show")
	flags.IntVar(&port, "port", 8000, "the port to listen on; 0 picks a free one")
	flags.StringVar(&config.Model, "model", "simulated-model", "the model's `NAME`")
	flags.StringVar(&keyEnv, "key-env", "", "require the key that this `VARIABLE` holds")
	flags.DurationVar(&config.TTFT, "ttft", 50*time.Millisecond, "time from admission to the first token")
	flags.DurationVar(&config.ITL, "itl", 10*time.Millisecond, "time between tokens")
	flags.DurationVar(&config.Prefill, "prefill", 0, "time for each prompt token; prompts are read one at a time")
	flags.DurationVar(&config.Slowdown, "slowdown", 0, "added to each gap for every other running request")
	flags.IntVar(&config.Slots, "slots", 256, "requests that run at once, while the rest queue; 0 is no limit")
	const kvTokensUsage = "the KV cache's size, past which requests are preempted; 0 is no limit"
	flags.IntVar(&config.KVTokens, "kv-tokens", 0, kvTokensUsage)
	flags.IntVar(&config.CacheTokens, "cache-tokens", 0, "the prefix cache's size; 0 is four million")
	flags.BoolVar(&config.NoPrefixCache, "no-prefix-cache", false, "read every prompt anew")
	flags.IntVar(&config.MaxLen, "max-len", 32768, "the context length; 0 is no limit")
	const frontendRateUsage = "the most requests a second that reach the engine; 0 is no limit"
	flags.Float64Var(&config.FrontendRate, "frontend-rate", 0, frontendRateUsage)
	flags.IntVar(&config.TokensPerChunk, "tokens-per-chunk", 0, "pack this many tokens into a chunk")
	flags.Float64Var(&config.HiddenShare, "hidden-share", 0, "the first share of each reply, which is not streamed")
	flags.Float64Var(&config.SilentShare, "silent-share", 0, "the last share of each reply, which has no text")
	flags.IntVar(&config.BufferBytes, "buffer-bytes", 0, "hold a stream back until this many bytes wait")
	flags.BoolVar(&config.NoUsage, "no-usage", false, "leave out a stream's count of tokens")
	flags.IntVar(&config.ReplyTokens, "reply-tokens", 0, "write this many tokens, whatever was asked for")
	flags.BoolVar(&config.EarlyRole, "early-role", false, "send the role chunk at once")
	faultNames := strings.Join(sim.FaultNames(), ", ")
	flags.StringArrayVar(&faults, "fault", nil, "`FAULT:N` breaks every Nth request: "+faultNames+" (repeatable)")
	return command
}

// simulatorLike gives the simulator the engine that is fitted to a run, and that run's context length.
func (p *project) simulatorLike(name string, flags sim.Config, isGiven func(flag string) bool) (sim.Config, error) {
	if name == "" {
		return sim.Config{}, badinput.Errorf("--like needs a run; `infercard list` shows them")
	}
	for _, flag := range flagsThatLikeSets {
		if isGiven(flag) {
			const contradicts = "--like takes the engine's times and limits from the run; leave out --%s"
			return sim.Config{}, badinput.Errorf(contradicts, flag)
		}
	}
	c, err := p.readCard(name)
	if err != nil {
		return sim.Config{}, err
	}
	config := flags
	if most := results.OrZero(c.Run.MaxLen); most > 0 {
		if !isGiven("max-len") {
			config.MaxLen = most
		}
		if config.MaxLen == 0 || config.MaxLen > most {
			const tooLong = "--max-len: the run's server takes %d tokens at most; give fewer, or leave it out"
			return sim.Config{}, badinput.Errorf(tooLong, most)
		}
	}
	model, err := predict.Fit(c.Judged)
	if err != nil {
		return sim.Config{}, badinput.Errorf("--like %s: %w", name, err)
	}
	config.Like = c.Run.RunID
	return batched.Config(config, model.Engine()), nil
}
