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
}

type listedModel struct {
	ID          string
	Root        string
	Aliases     []string
	OwnedBy     string `json:"owned_by"`
	MaxModelLen int    `json:"max_model_len"`
}

// Identify recognises the engine, picks the model, and learns what it can of both.
// It also suits the client to the engine.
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
	id := Identity{Engine: e, ServedName: model.ID, Model: PublicName(cmp.Or(model.Root, model.ID)), MaxLen: model.MaxModelLen, Settings: map[string]string{}}
	client.OneShot = e.oneShot
	if e.describe != nil {
		e.describe(ctx, client, spec, &id)
	}
	return id, nil
}

// recognise lets what answers outrank what the plan expected, so that the simulator cannot pass for an engine.
func recognise(ctx context.Context, client *llm.Client, expected *Engine) (*Engine, []listedModel, error) {
	var listing struct{ Data []listedModel }
	err := client.GetJSON(ctx, "/v1/models", &listing)
	if status := llm.FailureOf(err).Status; err != nil && status != http.StatusNotFound && status != http.StatusBadRequest {
		return nil, nil, err
	}
	for _, e := range all() {
		if len(listing.Data) > 0 && e.ownedBy != "" && e.ownedBy == listing.Data[0].OwnedBy {
			return e, listing.Data, nil
		}
	}
	for _, e := range all() {
		if e.recognise == nil || !e.recognise(ctx, client) {
			continue
		}
		if e.models == nil {
			return e, listing.Data, nil
		}
		listed, _ := e.models(ctx, client) // with none, the model must be named
		return e, listed, nil
	}
	return cmp.Or(expected, generic), listing.Data, nil
}

func pickModel(listed []listedModel, spec Spec, base string) (listedModel, error) {
	wanted := spec.ServedName
	if len(listed) == 0 {
		if wanted = cmp.Or(wanted, spec.Repo); wanted == "" {
			return listedModel{}, badinput.Errorf("%s/v1/models lists no model; check the URL, or name the model with --model", base)
		}
		return listedModel{ID: wanted}, nil
	}
	if wanted == "" && len(listed) == 1 {
		return listed[0], nil
	}
	wanted = cmp.Or(wanted, spec.Repo)
	var names []string
	for _, model := range listed {
		if wanted != "" && slices.Contains(append(model.Aliases, model.ID, PublicName(model.ID), strings.TrimSuffix(model.ID, ":latest")), wanted) {
			return model, nil
		}
		names = append(names, model.ID)
	}
	if wanted == "" {
		return listedModel{}, badinput.Errorf("the server has %d models; pick one with --model, or model in the plan: %s", len(names), strings.Join(names, ", "))
	}
	return listedModel{}, badinput.Errorf("the server has no model %q; it serves: %s", wanted, strings.Join(names, ", "))
}

// PublicName keeps a repository's name, and reduces a path on the server to its last part.
func PublicName(id string) string {
	if _, cached, ok := strings.Cut(id, "/models--"); ok { // the Hub's cache: models--OWNER--NAME/snapshots/…
		folder, _, _ := strings.Cut(cached, "/")
		return strings.Replace(folder, "--", "/", 1)
	}
	if id = strings.ReplaceAll(id, `\`, "/"); strings.IndexAny(id, "/.~") == 0 || strings.Contains(id, ":/") || strings.HasSuffix(id, ".gguf") {
		return strings.TrimSuffix(path.Base(id), ".gguf")
	}
	return id
}

// Dialect says how to write this server's requests.
func (id Identity) Dialect(thinking *bool) llm.Dialect {
	dialect := llm.Dialect{Model: id.ServedName, ExactLength: id.Engine.exactLength, Uncached: id.Engine.uncached, Triton: id.Engine.GenerateOnly}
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
		id.KVTokens = whole(strings.ReplaceAll(string(match[1]), ",", "")) * max(1, id.DP)
	}
}

// whole reads a count, and takes anything else, such as Python's None, as unknown.
func whole(text string) int {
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
