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
	j := job{output: 1, fault: s.config.faultFor(int(s.requests.Add(1)))}
	var data []object
	for i, input := range inputs {
		tokens := countTokens(strings.Fields(input))
		if longest := s.config.longest(); longest > 0 && tokens > longest {
			refuse(w, http.StatusBadRequest, "the context holds %d tokens, and an input has %d", longest, tokens)
			return
		}
		j.input += tokens
		data = append(data, object{"object": "embedding", "index": i, "embedding": []float64{0.6, 0.8}})
	}
	if j.fault != "" {
		refuse(w, http.StatusInternalServerError, "simulated fault")
	} else if s.run(r.Context(), j, func(int) bool { return true }) {
		answer(w, http.StatusOK, object{"object": "list", "data": data, "usage": object{"prompt_tokens": j.input, "total_tokens": j.input}})
	}
}
