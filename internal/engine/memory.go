package engine

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"infercard/internal/fits"
)

// reshapesMemory matches the flags, as plain writes them, whose effect on memory is not modelled.
var reshapesMemory = regexp.MustCompile(`^(speculative|cpuoffload|offload|kvcachememory|numgpublocks|maxtotaltokens|` +
	`hfoverrides|hfconfigpath|jsonmodeloverride|ropescaling|disableslidingwindow|enablelora|lorapaths|` +
	`enabledpattention|attndp|enableeplb|\w+contextparallel|[dp]?cp(size)?$|config$|loadformat)`)

// MemoryLaunch reads from the launch command what bears on GPU memory, and the revision that it loads.
// Its error says why the use of memory is not known.
func (s Spec) MemoryLaunch(getenv func(string) string) (l fits.Launch, revision string, err error) {
	line, words := s.commandWords()
	switch {
	case !s.startsOneParallelServer(line) || strings.Contains(line, "trtllm-serve"):
		return l, "", errors.New("only a launch of vLLM or SGLang is covered")
	case s.Embeddings:
		return l, "", errors.New("embedding models are not covered")
	case s.Repo+s.File == "" || !strings.Contains(line, cmp.Or(s.File, s.Repo)):
		return l, "", errors.New("the command does not name the plan's repo")
	}
	for _, word := range words {
		if strings.HasPrefix(word, "-") && reshapesMemory.MatchString(plain(word)) {
			return l, "", fmt.Errorf("%s is not covered", word)
		}
	}
	value := func(names ...string) string {
		text, _ := flagValue(words, names...)
		return text
	}
	number := func(most float64, names ...string) float64 {
		text := value(names...)
		parsed, _ := strconv.ParseFloat(text, 64)
		if isUsable := parsed >= 0.001 && parsed <= most; text != "" && !isUsable {
			err = fmt.Errorf("cannot work with the value %s in the command", text)
		}
		return parsed
	}
	count := func(names ...string) int { return int(number(1e9, names...)) }
	isOn := func(variable string) bool {
		return slices.Contains([]string{"1", "true"}, strings.ToLower(cmp.Or(s.Env[variable], getenv(variable))))
	}
	_, hasOnePool := flagValue(words, "disablehybridkvcachemanager")
	cacheType := cmp.Or(value("kvcachedtype"), "auto")
	l = fits.Launch{
		TP:               count(parallelFlags[0]...),
		PP:               count(parallelFlags[1]...),
		DP:               count(parallelFlags[2]...),
		MaxLen:           count("maxmodellen", "contextlength"),
		StepTokens:       count("maxnumbatchedtokens"),
		Share:            number(1, "gpumemoryutilization", "memfractionstatic"),
		ActivationsApart: value("memfractionstatic") != "",
		MayKeepAll:       hasOnePool || s.Engine == sglang || strings.Contains(line, "sglang"),
		AllowsLonger:     isOn("VLLM_ALLOW_LONG_MAX_MODEL_LEN") || isOn("SGLANG_ALLOW_OVERWRITE_LONGER_CONTEXT_LEN"),
		Float32:          slices.Contains([]string{"float32", "float"}, value("dtype")),
		FP8Cache:         slices.Contains([]string{"fp8", "fp8_e4m3", "fp8_e5m2"}, cacheType),
		Quantises:        value("quantization", "q", "torchaoconfig") != "",
	}
	if !l.FP8Cache && !slices.Contains([]string{"auto", "bf16", "bfloat16", "float16"}, cacheType) {
		err = fmt.Errorf("a KV cache of %s is not covered", cacheType)
	}
	return l, value("revision"), err
}

var quantisedCache = regexp.MustCompile(`"kv_cache_(scheme|quant_algo)"\s*:\s*["{]`)

// ReadCheckpoint reads a model's folder. sizes lists it, and read reads a file of it.
func ReadCheckpoint(sizes map[string]int64, read func(name string) ([]byte, error)) (c fits.Checkpoint, err error) {
	for i, name := range ConfigFiles() {
		if _, isListed := sizes[name]; !isListed && i > 0 { // only the first is in every checkpoint
			continue
		}
		file, err := read(name)
		if err != nil {
			return c, fmt.Errorf("%s: %w", name, err)
		}
		quantisation, err := ReadQuantisation(file)
		if err != nil {
			return c, fmt.Errorf("%s: %w", name, err)
		}
		c.Quantised = c.Quantised || quantisation != nil
		c.QuantisesCache = c.QuantisesCache || quantisedCache.Match(file)
		if i == 0 {
			c.Model, err = fits.ReadModel(notNumbers.ReplaceAll(file, []byte("null")))
		}
		if err != nil {
			return c, err
		}
	}
	c.Bytes, err = fits.WeightBytes(sizes, read)
	return c, err
}
