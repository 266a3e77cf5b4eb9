package engine

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"infercard/internal/diagnose"
	"infercard/internal/llm"
)

var llamaCpp = &Engine{
	Name:             "llama.cpp",
	Label:            "llama.cpp",
	AnswersToAnyName: true,
	Advice: diagnose.Advice{
		Slots:       "--parallel",
		KVCache:     "--ctx-size",
		Prefill:     "--ubatch-size",
		PrefixCache: "--cache-prompt",
		Offload:     "--cache-ram",
	},
	ownedBy:     []string{"llamacpp"},
	launch:      launchLlamaCpp,
	describe:    describeLlamaCpp,
	readyPath:   "/health",
	exactLength: ignoreEOS,
	thinking:    templateThinking,
	oneShot:     true,
	metrics: metricNames{
		running: []string{"llamacpp:requests_processing"},
		waiting: []string{"llamacpp:requests_deferred"},

		outputTokens: []string{"llamacpp:tokens_predicted_total"},
		speculation:  "llamacpp:spec_",
	},
}

func launchLlamaCpp(s Spec) ([]string, []flag) {
	weights := flag{"model", s.File}
	if s.File == "" {
		weights = flag{"hf-repo", strings.TrimSuffix(s.Repo+":"+strings.ToUpper(s.Precision), ":")}
	}
	contextSize := s.MaxLen
	parallel := cmp.Or(s.Args["parallel"], s.Args["--parallel"], s.Args["-np"])
	if slots, ok := parallel.(int64); ok && !s.hasArg("kv-unified", "kvu") {
		contextSize *= int(slots) // each slot gets an equal share
	}
	flags := withValues(
		weights,
		flag{"alias", s.ServedName},
		flag{"host", "127.0.0.1"},
		flag{"port", s.Port},
		flag{"ctx-size", contextSize},
		flag{"metrics", true},
		flag{"embeddings", s.Embeddings},
	)
	if s.Thinking != nil {
		reasoning := "off"
		if *s.Thinking {
			reasoning = "on"
		}
		flags = append(flags, flag{"reasoning", reasoning})
	}
	return []string{"llama-server"}, flags
}

const (
	quantisationPattern = `i?q\d_[0-9a-z]+(?:_[a-z]+)?|b?f16|f32|mxfp4`
	shardPattern        = `(?:-\d+-of-\d+)?`
)

// GGUF files are named after their quantisation, and not every build reports it.
var quantisationInName = regexp.MustCompile(`(?i)[-_.](` + quantisationPattern + `)` + shardPattern + `\.gguf$`)

func describeLlamaCpp(ctx context.Context, client *llm.Client, spec Spec, id *Identity) {
	var props struct {
		BuildInfo  string `json:"build_info"`
		ModelPath  string `json:"model_path"`
		TotalSlots int    `json:"total_slots"`
		Slot       struct {
			Context int `json:"n_ctx"`
		} `json:"default_generation_settings"`
	}
	if client.GetJSON(ctx, "/props", &props) != nil {
		return
	}
	id.Version = props.BuildInfo
	id.Path = cmp.Or(props.ModelPath, id.Path)
	id.Slots = props.TotalSlots
	id.MaxLen = props.Slot.Context
	if match := quantisationInName.FindStringSubmatch(props.ModelPath); match != nil {
		id.Precision = strings.ToLower(match[1])
	}
	// The server does not say whether its slots share one pool. Only its flags tell.
	setsSlots := spec.hasArg("parallel", "np")
	sharedByDefault := len(spec.Command) == 0 && !setsSlots
	sharesPool := spec.hasArg("kv-unified", "kvu") || sharedByDefault
	switch {
	case id.Slots == 1, spec.Launched && sharesPool:
		id.KVTokens = id.MaxLen
	case spec.Launched && setsSlots:
		id.KVTokens = id.MaxLen * id.Slots
	}
}
