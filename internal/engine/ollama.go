package engine

import (
	"context"
	"strings"

	"infercard/internal/diagnose"
	"infercard/internal/llm"
)

// Ollama cannot be made to write a set number of tokens, and has no metrics.
var ollama = &Engine{
	Name:           "ollama",
	Label:          "Ollama",
	Advice:         diagnose.Advice{Slots: "OLLAMA_NUM_PARALLEL", OneSlotByDefault: true},
	LoadsOnRequest: true,
	recognise:      func(ctx context.Context, client *llm.Client) bool { return ollamaVersion(ctx, client) != "" },
	describe:       describeOllama,
	readyPath:      "/api/version",
	thinking:       ollamaThinking,
}

func ollamaThinking(on bool) map[string]any {
	effort := "none"
	if on {
		effort = "medium"
	}
	return map[string]any{"reasoning_effort": effort}
}

func ollamaVersion(ctx context.Context, client *llm.Client) string {
	var page struct{ Version string }
	_ = client.GetJSON(ctx, "/api/version", &page) // any other server leaves it empty
	return page.Version
}

func describeOllama(ctx context.Context, client *llm.Client, _ Spec, id *Identity) {
	id.Version = ollamaVersion(ctx, client)
	var loaded struct {
		Models []struct {
			Name, Digest  string
			ContextLength int `json:"context_length"`
			Details       struct {
				Quantization string `json:"quantization_level"`
			}
		}
	}
	if client.GetJSON(ctx, "/api/ps", &loaded) != nil {
		return
	}
	for _, model := range loaded.Models {
		if model.Name == id.ServedName {
			id.Revision = model.Digest
			id.MaxLen = model.ContextLength
			id.Precision = strings.ToLower(model.Details.Quantization)
		}
	}
}
