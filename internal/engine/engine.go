// Package engine knows each serving engine: how to launch it, how it describes
// itself, how it wants requests, and what it calls its metrics. One file an engine.
package engine

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/diagnose"
	"infercard/internal/llm"
	"infercard/internal/results"
)

// An Engine is a kind of server.
type Engine struct {
	Name  string
	Label string
	// Simulated marks runs that measured no model.
	Simulated bool

	// LoadsOnRequest marks a server that can describe a model only after it has served it.
	LoadsOnRequest bool
	// AnswersToAnyName marks an engine that serves its own model, whichever a request names.
	AnswersToAnyName bool
	// GenerateOnly marks Triton's own interface, which has no chat and no embeddings.
	GenerateOnly bool
	Advice       diagnose.Advice

	// ownedBy is what the engine may write as owned_by in /v1/models.
	ownedBy []string
	// recognise is for an engine that ownedBy does not give away.
	recognise func(context.Context, *llm.Client) bool
	// models is for an engine that has no /v1/models.
	models func(context.Context, *llm.Client) ([]llm.ListedModel, error)
	// launch is nil for an engine that needs a command from the plan.
	launch func(Spec) (program []string, flags []flag)
	// describe adds what the live server says of itself. What it cannot learn stays unknown.
	describe func(context.Context, *llm.Client, Spec, *Identity)
	// fingerprint reads the system_fingerprint of a reply.
	fingerprint func(string, *Identity)
	// kvInLog finds the KV cache's size, for versions that report it nowhere else.
	kvInLog *regexp.Regexp
	// readyPath answers 200 once the model is loaded.
	readyPath   string
	exactLength map[string]any
	thinking    func(on bool) map[string]any
	takesSalt   bool
	oneShot     bool
	metrics     metricNames
}

func all() []*Engine {
	return []*Engine{vllm, sglang, llamaCpp, ollama, triton, tritonOpenAI, trtllm, simulator, generic}
}

// Named returns the engine that a plan names.
func Named(name string) (*Engine, error) {
	var names []string
	for _, e := range all() {
		if plain(e.Name) == plain(name) {
			return e, nil
		}
		names = append(names, e.Name)
	}
	return nil, fmt.Errorf("unknown engine %q; %s", name, badinput.Suggest(name, names))
}

var punctuation = strings.NewReplacer(".", "", "-", "", "_", "")

// plain drops case and punctuation, so that names can be compared.
func plain(name string) string { return punctuation.Replace(strings.ToLower(name)) }

// Label is an engine's name for readers.
func Label(name string) string {
	if e, err := Named(name); err == nil {
		return e.Label
	}
	return name
}

// Default is launched when a plan names no engine and no command.
func Default() *Engine { return vllm }

// generic is any other server with OpenAI's interface.
var generic = &Engine{
	Name:        results.GenericEngine,
	Label:       "OpenAI-compatible",
	readyPath:   "/v1/models",
	exactLength: ignoreEOS,
	thinking:    templateThinking,
}

var ignoreEOS = map[string]any{llm.IgnoreEOS: true}

// templateThinking sets both names: Qwen's and GLM's templates read the first, DeepSeek's and Kimi's the second.
func templateThinking(on bool) map[string]any {
	return map[string]any{"chat_template_kwargs": map[string]any{"enable_thinking": on, "thinking": on}}
}

// ReadyPath is the page that answers once a launched server can serve. e may be nil.
func (e *Engine) ReadyPath() string {
	if e == nil {
		return generic.readyPath
	}
	return e.readyPath
}
