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
	// Replicas is 0 for one server. With several, KVTokens and Slots are of them all.
	Replicas int
	Settings map[string]string
	// Doubt says why the server may not serve the model. The first request decides.
	Doubt string
	// Path is where the server has the weights, or their repository. It is private.
	Path string
}

// Identify recognises the engine, picks the model, and learns what it can of both.
// It also sets client.OneShot as the engine needs.
func Identify(ctx context.Context, client *llm.Client, spec Spec) (Identity, error) {
	listed, listErr := listModels(ctx, client)
	status := llm.FailureOf(listErr).Status
	hasNoList := status == http.StatusNotFound || status == http.StatusBadRequest
	isNamed := spec.ServedName != "" || spec.Repo != ""
	if listErr != nil && !hasNoList && !isNamed {
		return Identity{}, listErr
	}

	ctx, cancel := context.WithTimeout(ctx, describeTimeout)
	defer cancel()
	e, listed := recognise(ctx, client, listed, spec.Engine)
	model, err := pickModel(listed, spec, client.API())
	var doubt string
	switch {
	// A hosted API's list lacks deployments and variants. An engine's is whole, and it may answer to any name.
	case err != nil && e == generic && spec.ServedName != "":
		model = llm.ListedModel{ID: spec.ServedName}
		doubt = fmt.Sprintf("The server does not list %q, only: %s", model.ID, someNames(listed))
	case err != nil:
		return Identity{}, err
	case listErr != nil && len(listed) == 0:
		doubt = fmt.Sprintf("The server's models cannot be listed (%v)", listErr)
	}
	id := Identity{
		Engine:     e,
		ServedName: model.ID,
		Model:      modelName(model),
		Path:       cmp.Or(model.Root, model.ID),
		MaxLen:     model.MaxModelLen,
		Settings:   map[string]string{},
		Doubt:      doubt,
	}
	client.OneShot = e.oneShot
	if e.describe != nil {
		e.describe(ctx, client, spec, &id)
	}
	return id, nil
}

// OfReplicas turns what a router says into the identity of all that stand behind it. A router passes on one
// replica's pages or has its own, so replicas that describe themselves are believed. It sets router.OneShot.
func (id Identity) OfReplicas(ctx context.Context, router *llm.Client, replicas []*llm.Client, spec Spec) Identity {
	whole := id
	var slots, kvTokens []int
	for i, replica := range replicas {
		own, err := Identify(ctx, replica, spec)
		if err != nil || own.Doubt != "" || !own.HasVersion() {
			own = id
		}
		if i == 0 {
			whole = own
		}
		slots = append(slots, own.Slots)
		kvTokens = append(kvTokens, own.KVTokens)
	}
	whole.ServedName = id.ServedName
	whole.Replicas = len(replicas)
	whole.Slots = totalIfKnown(slots)
	whole.KVTokens = totalIfKnown(kvTokens)
	router.OneShot = whole.Engine.oneShot
	return whole
}

// CheckOneModel refuses replicas that say that they serve different models.
func CheckOneModel(ctx context.Context, replicas []*llm.Client) error {
	var first string
	for i, replica := range replicas {
		listed, err := listModels(ctx, replica)
		if err != nil || len(listed) == 0 {
			continue
		}
		model := modelName(listed[0])
		first = cmp.Or(first, model)
		if model != first {
			const differs = "metrics: replica %d serves %s, and another %s; name only the replicas of one model"
			return badinput.Errorf(differs, i+1, model, first)
		}
	}
	return nil
}

func totalIfKnown(counts []int) (total int) {
	if slices.Contains(counts, 0) {
		return 0
	}
	for _, count := range counts {
		total += count
	}
	return total
}

// HasVersion is true of the simulator too, which tells all that it does.
func (id Identity) HasVersion() bool { return id.Version != "" || id.Engine.Simulated }

// modelName prefers a repository's name to the served one, and the served one to a folder's, which may be "model".
func modelName(model llm.ListedModel) string {
	weights := PublicName(model.Root)
	if isRepository := strings.Count(weights, "/") == 1; isRepository {
		return weights
	}
	return PublicName(model.ID)
}

func listModels(ctx context.Context, client *llm.Client) (listed []llm.ListedModel, err error) {
	_ = client.Patiently(ctx, func() *llm.Failure { // err holds the last failure
		limited, cancel := context.WithTimeout(ctx, describeTimeout)
		defer cancel()
		listed, err = client.Models(limited)
		if err != nil {
			return llm.FailureOf(err)
		}
		return nil
	})
	return listed, err
}

// recognise prefers what the server says to what the plan expected, so that the simulator cannot pass for an engine.
func recognise(
	ctx context.Context, client *llm.Client, listed []llm.ListedModel, expected *Engine,
) (*Engine, []llm.ListedModel) {
	if e := engineByOwner(listed); e != nil {
		return e, listed
	}
	for _, e := range all() {
		if e.recognise == nil || !e.recognise(ctx, client) {
			continue
		}
		if e.models != nil {
			listed, _ = e.models(ctx, client) // with none, the model must be named
		}
		return e, listed
	}
	return cmp.Or(expected, generic), listed
}

// engineByOwner returns the engine that the first model's owned_by names, or nil.
func engineByOwner(listed []llm.ListedModel) *Engine {
	if len(listed) == 0 || listed[0].OwnedBy == "" {
		return nil
	}
	for _, e := range all() {
		if slices.Contains(e.ownedBy, listed[0].OwnedBy) {
			return e
		}
	}
	return nil
}

func pickModel(listed []llm.ListedModel, spec Spec, api string) (llm.ListedModel, error) {
	const (
		noModels   = "%s/models lists no model; check the URL, or name the model with --model"
		manyModels = "the server has %d models; pick one with --model, or model in the plan: %s"
		notServed  = "the server has no model %q; it serves: %s"
	)
	wanted := cmp.Or(spec.ServedName, spec.Repo)
	if len(listed) == 0 {
		if wanted == "" {
			return llm.ListedModel{}, badinput.Errorf(noModels, api)
		}
		return llm.ListedModel{ID: wanted}, nil
	}
	if spec.ServedName == "" && len(listed) == 1 {
		return listed[0], nil
	}
	for _, model := range listed {
		if wanted != "" && isCalled(model, wanted) {
			return model, nil
		}
	}
	if wanted == "" {
		return llm.ListedModel{}, badinput.Errorf(manyModels, len(listed), someNames(listed))
	}
	return llm.ListedModel{}, badinput.Errorf(notServed, wanted, someNames(listed))
}

// someNames keeps a catalogue of hundreds from filling the terminal.
func someNames(listed []llm.ListedModel) string {
	const most = 10
	var names []string
	for _, model := range listed[:min(len(listed), most)] {
		names = append(names, model.ID)
	}
	if len(listed) > most {
		names = append(names, fmt.Sprintf("and %d more", len(listed)-most))
	}
	return strings.Join(names, ", ")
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
		TakesSalt:   id.Engine.takesSalt,
		Triton:      id.Engine.GenerateOnly,
		Generic:     id.Engine == generic,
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
		id.KVTokens = perReplica * max(1, id.DP) * max(1, id.Replicas)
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
	name := strings.TrimSpace(fmt.Sprintf("%s on %s %s", id.Model, id.Engine.Label, id.Version))
	if id.Replicas > 0 {
		return fmt.Sprintf("%d replicas of %s", id.Replicas, name)
	}
	return name
}
