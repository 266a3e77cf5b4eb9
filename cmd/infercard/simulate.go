package main

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"infercard/internal/badinput"
	"infercard/internal/sim"
)

const simulateExamples = `  infercard simulate --slots 32 --slowdown 100us &
  infercard collect --url localhost:8000 --duration 5s`

func (a app) simulateCommand() *cobra.Command {
	config := sim.Config{Faults: map[string]int{}}
	var port int
	var faults []string
	var keyEnv string
	command := &cobra.Command{
		Use:     "simulate",
		Short:   "Serve a simulated model on loopback",
		Long:    "Serve a simulated model on loopback, with set timing and faults. Its runs are marked as simulated.",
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
			config.Key = a.getenv(keyEnv)
			return a.serveLoopback(command.Context(), port, sim.New(config))
		},
	}
	flags := command.Flags()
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
