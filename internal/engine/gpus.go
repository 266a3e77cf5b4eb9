package engine

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// parallelFlags lists the spellings of each degree that multiplies a server's GPUs, as plain writes them.
var parallelFlags = [][]string{
	{"tp", "tpsize", "tensorparallelsize"},
	{"pp", "ppsize", "pipelineparallelsize"},
	{"dp", "dpsize", "dataparallelsize"},
	{"pcp", "cpsize", "prefillcontextparallelsize"},
}

// parallelProgram finds vLLM, SGLang or TensorRT-LLM in a command. They take only the GPUs that they are told to.
var parallelProgram = regexp.MustCompile(
	`\b(vllm serve|vllm\.entrypoints\.\S+|sglang serve|sglang\.launch_server|trtllm-serve)(\s|$)`)

// PlannedGPUs is what the plan's own tp, pp and dp come to.
func (s Spec) PlannedGPUs() int { return max(1, s.TP) * max(1, s.PP) * max(1, s.DP) }

// GPUsUsed reads from the launch command how many GPUs the server will compute on. That is not known of
// a program of the user's own, nor of an engine that spreads over all that it finds. The spec must be able to launch.
func (s Spec) GPUsUsed() (gpus int, known bool) {
	line, words := s.commandWords()
	isLlamaCpp := func(word string) bool { return path.Base(word) == "llama-server" }
	if s.Engine == llamaCpp || slices.ContainsFunc(words, isLlamaCpp) {
		split, _ := flagValue(words, "sm", "splitmode")
		return 1, split == "none"
	}
	if !s.startsOneParallelServer(line) {
		return 0, false
	}
	gpus = 1
	_, dpIsWithinTP := flagValue(words, "enabledpattention")
	for _, spellings := range parallelFlags {
		value, isGiven := flagValue(words, spellings...)
		if !isGiven || dpIsWithinTP && spellings[0] == "dp" {
			continue
		}
		degree, err := strconv.Atoi(value)
		if err != nil {
			return 0, false // such as a shell's variable
		}
		gpus *= degree
	}
	if _, hasFile := flagValue(words, "config", "extrallmapioptions"); hasFile && !dpIsWithinTP {
		gpus = max(gpus, s.PlannedGPUs()) // the plan's keys speak for a file of settings
	}
	return gpus, true
}

// commandWords splits the launch command anew, since a shell's command is one word.
func (s Spec) commandWords() (line string, words []string) {
	line = strings.Join(s.Argv(), " ")
	return line, strings.Fields(strings.NewReplacer("=", " ", `"`, "", "'", "").Replace(line))
}

func (s Spec) startsOneParallelServer(line string) bool {
	programs := len(parallelProgram.FindAllString(line, -1))
	if programs > 0 {
		return programs == 1
	}
	takesFlags := s.usesEngineFlags() && (s.Engine == vllm || s.Engine == sglang)
	return takesFlags || strings.Contains(line, "vllm/vllm-openai") // this image starts vLLM by itself
}

// flagValue gives the word after the last of the named flags.
func flagValue(words []string, names ...string) (value string, isGiven bool) {
	for i, word := range slices.Backward(words) {
		if !strings.HasPrefix(word, "-") || !slices.Contains(names, plain(word)) {
			continue
		}
		if i+1 < len(words) {
			value = words[i+1]
		}
		return value, true
	}
	return "", false
}
