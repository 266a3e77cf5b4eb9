package sim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"
)

// Server is the simulator, as an http.Handler. Its metrics have vLLM's names.
type Server struct {
	config   Config
	routes   *http.ServeMux
	engine   Engine
	frontend chan struct{} // full while the front end is busy
	cache    *prefixCache
	requests atomic.Int64
	// outputTokens counts those of every request, as they are written.
	outputTokens atomic.Int64
}

// New returns a simulator.
func New(config Config) *Server {
	config.Model = cmp.Or(config.Model, "simulated-model")
	s := &Server{
		config:   config,
		routes:   http.NewServeMux(),
		cache:    newPrefixCache(config),
		engine:   config.Engine,
		frontend: make(chan struct{}, 1),
	}
	if s.engine == nil {
		s.engine = &scheduler{config: config}
	}
	s.routes.HandleFunc("GET /health", func(http.ResponseWriter, *http.Request) {})
	s.routes.HandleFunc("GET /v1/models", s.models)
	s.routes.HandleFunc("GET /server_info", s.info)
	s.routes.HandleFunc("GET /metrics", s.metrics)
	s.routes.HandleFunc("POST /v1/chat/completions", s.generate)
	s.routes.HandleFunc("POST /v1/completions", s.generate)
	s.routes.HandleFunc("POST /v1/embeddings", s.embed)
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	needsKey := s.config.Key != "" && strings.HasPrefix(r.URL.Path, "/v1/")
	if needsKey && r.Header.Get("Authorization") != "Bearer "+s.config.Key {
		refuse(w, http.StatusUnauthorized, "invalid API key")
		return
	}
	s.routes.ServeHTTP(w, r)
}

type object = map[string]any

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // a client that has gone needs no answer
}

func refuse(w http.ResponseWriter, status int, format string, args ...any) {
	answer(w, status, object{"error": object{"message": fmt.Sprintf(format, args...), "code": status}})
}

func (s *Server) models(w http.ResponseWriter, _ *http.Request) {
	model := object{
		"id":            s.config.Model,
		"object":        "model",
		"owned_by":      OwnedBy,
		"max_model_len": s.config.contextLength(),
	}
	answer(w, http.StatusOK, object{"object": "list", "data": []object{model}})
}

func (s *Server) info(w http.ResponseWriter, _ *http.Request) {
	// These two hide the config's own, as set times say nothing of another engine.
	settings := struct {
		Config
		TTFT *time.Duration `json:"ttft,omitempty"`
		ITL  *time.Duration `json:"itl,omitempty"`
	}{Config: s.config}
	if s.config.Engine == nil {
		settings.TTFT = &s.config.TTFT
		settings.ITL = &s.config.ITL
	}
	answer(w, http.StatusOK, settings)
}

func (s *Server) metrics(w http.ResponseWriter, _ *http.Request) {
	var page strings.Builder
	add := func(name, kind string, value any) {
		fmt.Fprintf(&page, "# TYPE vllm:%s %s\n", name, kind)
		fmt.Fprintf(&page, "vllm:%s %v\n", name, value)
	}
	state := s.engine.State()
	add("num_requests_running", "gauge", state.Running)
	add("num_requests_waiting", "gauge", state.Waiting)
	add("num_preemptions_total", "counter", state.Preemptions)
	if s.config.KVTokens > 0 {
		add("kv_cache_usage_perc", "gauge", float64(state.KVUsed)/float64(s.config.KVTokens))
	}
	add("prompt_tokens_total", "counter", state.PromptTokens)
	add("generation_tokens_total", "counter", s.outputTokens.Load())
	s.cache.mu.Lock()
	add("prefix_cache_queries_total", "counter", s.cache.queries)
	add("prefix_cache_hits_total", "counter", s.cache.hits)
	s.cache.mu.Unlock()
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	fmt.Fprint(w, page.String())
}
