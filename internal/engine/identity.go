package engine

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"infercard/internal/badinput"
	"infercard/internal/llm"
)

const describeTimeout = 20 * time.Second

// Identity is what a live server says of itself. Zero values are unknown.
type Identity struct {
	Engine  *Engine
	Version string
	// ServedName goes into requests. Model is the name that is fit to publish.
	ServedName, Model       string
	Revision, Precision     string
	MaxLen, KVTokens, Slots int
	TP, PP, DP, EP          int
	Settings                map[string]string
	// Path is where the server has the weights, or their repository. It is private.
	Path string
}

// Identify recognises the engine, picks the model, and learns what it can of both.
// It also sets client.OneShot as the engine needs.
func Identify(ctx context.Context, client *llm.Client, spec Spec) (Identity, error) {
	ctx, cancel := context.WithTimeout(ctx, describeTimeout)
	defer cancel()
	e, listed, err := recognise(ctx, client, spec.Engine)
	if err != nil {
		return Identity{}, err
	}
	model, err := pickModel(listed, spec, client.Base)
	if err != nil {
		return Identity{}, err
	}
	id := Identity{
		Engine:     e,
		ServedName: model.ID,
		Model:      PublicName(cmp.Or(model.Root, model.ID)),
		Path:       cmp.Or(model.Root, model.ID),
		MaxLen:     model.MaxModelLen,
		Settings:   map[string]string{},
	}
	client.OneShot = e.oneShot
	if e.describe != nil {
		e.describe(ctx, client, spec, &id)
	}
	return id, nil
}

// recognise prefers what the server says to what the plan expected, so that the simulator cannot pass for an engine.
func recognise(ctx context.Context, client *llm.Client, expected *Engine) (*Engine, []llm.ListedModel, error) {
	listed, err := client.Models(ctx)
	status := llm.FailureOf(err).Status
	hasNoList := status == http.StatusNotFound || status == http.StatusBadRequest
	if err != nil && !hasNoList {
		return nil, nil, err
	}
	if e := engineByOwner(listed); e != nil {
		return e, listed, nil
	}
	for _, e := range all() {
		if e.recognise == nil || !e.recognise(ctx, client) {
			continue
		}
		if e.models != nil {
			listed, _ = e.models(ctx, client) // with none, the model must be named
		}
		return e, listed, nil
	}
	return cmp.Or(expected, generic), listed, nil
}

// engineByOwner returns the engine that the first model's owned_by names, or nil.
func engineByOwner(listed []llm.ListedModel) *Engine {
	if len(listed) == 0 || listed[0].OwnedBy == "" {
		return nil
	}
	for _, e := range all() {
		if e.ownedBy == listed[0].OwnedBy {
			return e
		}
	}
	return nil
}

func pickModel(listed []llm.ListedModel, spec Spec, base string) (llm.ListedModel, error) {
	const (
		noModels   = "%s/v1/models lists no model; check the URL, or name the model with --model"
		manyModels = "the server has %d models; pick one with --model, or model in the plan: %s"
		notServed  = "the server has no model %q; it serves: %s"
	)
	wanted := cmp.Or(spec.ServedName, spec.Repo)
	if len(listed) == 0 {
		if wanted == "" {
			return llm.ListedModel{}, badinput.Errorf(noModels, base)
		}
		return llm.ListedModel{ID: wanted}, nil
	}
	if spec.ServedName == "" && len(listed) == 1 {
		return listed[0], nil
	}
	var names []string
	for _, model := range listed {
		if wanted != "" && isCalled(model, wanted) {
			return model, nil
		}
		names = append(names, model.ID)
	}
	if wanted == "" {
		return llm.ListedModel{}, badinput.Errorf(manyModels, len(names), strings.Join(names, ", "))
	}
	return llm.ListedModel{}, badinput.Errorf(notServed, wanted, strings.Join(names, ", "))
}

func isCalled(model llm.ListedModel, name string) bool {
	spellings := []string{model.ID, PublicName(model.ID), strings.TrimSuffix(model.ID, ":latest")}
	return slices.Contains(spellings, name) || slices.Contains(model.Aliases, name)
}

// PublicName keeps a repository's name, and reduces a path on the server to its last part.
func PublicName(id string) string {
	if _, cached, ok := strings.Cut(id, "/models--"); ok { // the Hub's cache: models--OWNER--NAME/snapshots/…
		folder, _, _ := strings.Cut(cached, "/")
		return strings.Replace(folder, "--", "/", 1)
	}
	id = strings.ReplaceAll(id, `\`, "/")
	startsLikePath := strings.IndexAny(id, "/.~") == 0
	hasDriveOrScheme := strings.Contains(id, ":/")
	if startsLikePath || hasDriveOrScheme || strings.HasSuffix(id, ".gguf") {
		return strings.TrimSuffix(path.Base(id), ".gguf")
	}
	return id
}

// Dialect says how to write this server's requests.
func (id Identity) Dialect(thinking *bool) llm.Dialect {
	dialect := llm.Dialect{
		Model:       id.ServedName,
		ExactLength: id.Engine.exactLength,
		Uncached:    id.Engine.uncached,
		Triton:      id.Engine.GenerateOnly,
	}
	if thinking != nil && id.Engine.thinking != nil {
		dialect.Fields = id.Engine.thinking(*thinking)
	}
	return dialect
}

// LearnFromReply adds what a reply's system_fingerprint tells.
func (id *Identity) LearnFromReply(fingerprint string) {
	if id.Engine.fingerprint != nil && fingerprint != "" {
		id.Engine.fingerprint(fingerprint, id)
	}
}

// LearnFromLog adds what only a launched server's log tells.
func (id *Identity) LearnFromLog(log []byte) {
	if id.KVTokens > 0 || id.Engine.kvInLog == nil {
		return
	}
	if match := id.Engine.kvInLog.FindSubmatch(log); match != nil {
		perReplica := parseCount(strings.ReplaceAll(string(match[1]), ",", ""))
		id.KVTokens = perReplica * max(1, id.DP)
	}
}

// parseCount reads a count, and takes anything else, such as Python's None, as unknown.
func parseCount(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0
	}
	return n
}

// String names the model and engine for a progress line.
func (id Identity) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s on %s %s", id.Model, id.Engine.Label, id.Version))
}
