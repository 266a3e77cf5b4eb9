package engine

import (
	"context"

	"infercard/internal/llm"
)

// triton is the server's own interface, generate_stream, with the vLLM backend's tensor names.
var triton = &Engine{
	Name:         "triton",
	Label:        "Triton",
	GenerateOnly: true,
	recognise:    func(ctx context.Context, client *llm.Client) bool { return tritonVersion(ctx, client) != "" },
	models:       tritonModels,
	describe:     describeTriton,
	readyPath:    "/v2/health/ready",
	exactLength:  ignoreEOS,
	metrics:      tritonMetrics,
}

// tritonOpenAI is its OpenAI frontend, which refuses fields that it does not know.
var tritonOpenAI = &Engine{
	Name:        "triton-openai",
	Label:       "Triton (OpenAI frontend)",
	ownedBy:     []string{"Triton Inference Server"},
	readyPath:   "/health/ready",
	exactLength: ignoreEOS,
	metrics:     tritonMetrics,
}

// Triton sees only its own queue, and not what the backend has running or waiting.
var tritonMetrics = metricNames{waiting: []string{"nv_inference_pending_request_count"}}

func tritonVersion(ctx context.Context, client *llm.Client) string {
	var server struct{ Name, Version string }
	if client.GetJSON(ctx, "/v2", &server) != nil || server.Name != "triton" {
		return ""
	}
	return server.Version
}

func tritonModels(ctx context.Context, client *llm.Client) (models []llm.ListedModel, err error) {
	var index []struct{ Name string }
	err = client.PostJSON(ctx, "/v2/repository/index", `{"ready": true}`, &index)
	for _, model := range index {
		models = append(models, llm.ListedModel{ID: model.Name})
	}
	return models, err
}

func describeTriton(ctx context.Context, client *llm.Client, _ Spec, id *Identity) {
	id.Version = tritonVersion(ctx, client)
}
