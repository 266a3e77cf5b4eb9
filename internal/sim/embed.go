package sim

import (
	"encoding/json"
	"net/http"
	"strings"
)

// embed serves a batch as one request whose prompt is all of its inputs.
func (s *Server) embed(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		Model string
		Input json.RawMessage
	}
	if !s.decode(w, r, &asked, &asked.Model) {
		return
	}
	var inputs []string
	if json.Unmarshal(asked.Input, &inputs) != nil {
		inputs = make([]string, 1)
		_ = json.Unmarshal(asked.Input, &inputs[0]) // anything else is an empty input
	}
	j := job{output: 1, fault: s.nextFault()}
	limit := s.config.contextLength()
	var data []object
	for i, input := range inputs {
		tokens := countTokens(strings.Fields(input))
		if limit > 0 && tokens > limit {
			refuse(w, http.StatusBadRequest, "the context holds %d tokens, and an input has %d", limit, tokens)
			return
		}
		j.input += tokens
		data = append(data, object{"object": "embedding", "index": i, "embedding": []float64{0.6, 0.8}})
	}
	if j.fault != "" {
		refuse(w, http.StatusInternalServerError, "simulated fault")
		return
	}
	finished := s.run(r.Context(), j, func(int) bool { return true })
	if !finished {
		return
	}
	usage := object{"prompt_tokens": j.input, "total_tokens": j.input}
	answer(w, http.StatusOK, object{"object": "list", "data": data, "usage": usage})
}
