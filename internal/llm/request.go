package llm

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
)

// Endpoints that a profile can load.
const (
	Chat        = "chat"
	Completions = "completions"
	Embeddings  = "embeddings"
)

// A Turn is one message of a conversation.
type Turn struct{ Role, Content string }

// A Prompt is what one request asks.
type Prompt struct {
	// Before is the conversation that leads up to Text.
	Before []Turn
	Text   string
	// Recorded is the rest of a replayed request.
	Recorded Recorded
	// Images are whole files, such as JPEG or PNG.
	Images [][]byte
	// Inputs are the texts of an embedding request. If there are none, Text is the one.
	Inputs []string
	// InputTokens is the length that the server should count, or 0 if that is not known.
	InputTokens  int
	OutputTokens int
	// MayStop lets the model end its reply before OutputTokens.
	MayStop bool
	// CacheSalt, if set, lets the prefix cache find only what was sent with the same salt.
	CacheSalt string
	// Mark is not in the prompt until it is Marked.
	Mark Mark
	// Conversation names the conversation that the prompt is a turn of, for a router.
	Conversation string
	// Ideal is nil for a prompt that is not meant to be found in the prefix cache.
	Ideal *IdealHits
	// SharedPart stands for Ideal in a replayed prompt: the share of its bytes that an earlier one began with.
	SharedPart *float64
}

// IdealHits is how many of a prompt's tokens a cache of unlimited size would hold.
type IdealHits struct {
	// WithReplies also counts the last reply, which most servers keep and some do not.
	PromptsAlone, WithReplies int
}

// A Dialect is how one server wants its requests written.
type Dialect struct {
	Model string
	// Fields go into every chat request, such as the switch for thinking.
	Fields map[string]any
	// ExactLength holds the fields that make the server write all of max_tokens.
	ExactLength map[string]any
	// TakesSalt marks a server that knows cache_salt.
	TakesSalt bool
	// Triton selects Triton's own generate_stream.
	Triton bool
	// Generic marks a server of no known engine, which may be a hosted API.
	Generic bool
	// Body holds the user's changes to every request. A field that is nil is left out.
	Body Fields
	// Header goes with every request. It is shared, so it is never changed.
	Header http.Header
	// ClientHeaders names, in canonical form, the plan's headers that the client adds itself.
	ClientHeaders []string
	// Negotiation holds the fields that the server refuses.
	Negotiation *Negotiation
}

// A Request is ready to send, so that building it is never timed.
type Request struct {
	Path string
	Body []byte
	// Vectors is how many embeddings the reply must hold. It is 0 for a stream.
	Vectors int
	Header  http.Header
	// KeepsText asks for the reply's text in the result.
	KeepsText bool
}

type object = map[string]any

// Request writes a request for the prompt.
func (d Dialect) Request(endpoint string, prompt Prompt) Request {
	request := d.withoutHeader(endpoint, prompt)
	request.Header = d.headerWith(prompt.Recorded.Header)
	return request
}

func (d Dialect) withoutHeader(endpoint string, prompt Prompt) Request {
	body := d.LoadFields(endpoint, prompt)
	if endpoint == Embeddings {
		return d.embeddingRequest(prompt, body)
	}
	if d.Triton {
		return d.tritonRequest(prompt, body)
	}
	body["model"] = d.Model
	body["stream"] = true
	if endpoint == Completions {
		body["prompt"] = prompt.plain()
		return Request{Path: "/v1/completions", Body: encode(body)}
	}
	body["messages"] = prompt.messages()
	if len(prompt.Recorded.Messages) > 0 {
		body["messages"] = prompt.recordedMessages()
	}
	return Request{Path: "/v1/chat/completions", Body: encode(body)}
}

func (d Dialect) embeddingRequest(prompt Prompt, body object) Request {
	inputs := prompt.Inputs
	if len(inputs) == 0 {
		inputs = []string{prompt.Text}
	}
	body["model"] = d.Model
	body["input"] = inputs
	return Request{Path: "/v1/embeddings", Body: encode(body), Vectors: len(inputs)}
}

// tritonRequest uses the tensor names of Triton's vLLM backend, which applies no chat template.
func (d Dialect) tritonRequest(prompt Prompt, sampling object) Request {
	body := object{
		"text_input":               prompt.plain(),
		"stream":                   true,
		"sampling_parameters":      string(encode(sampling)), // it must be a string
		"exclude_input_in_output":  true,
		"return_finish_reason":     true,
		"return_num_input_tokens":  true,
		"return_num_output_tokens": true,
	}
	if len(prompt.Images) > 0 {
		body["image"] = prompt.Images // each is written as bare base64
	}
	return Request{Path: "/v2/models/" + url.PathEscape(d.Model) + "/generate_stream", Body: encode(body)}
}

func (p Prompt) plain() string {
	var text strings.Builder
	for _, turn := range p.Before {
		text.WriteString(turn.Content + "\n\n")
	}
	return text.String() + p.Text
}

func (p Prompt) messages() []object {
	var messages []object
	for _, turn := range p.Before {
		messages = append(messages, object{"role": turn.Role, "content": turn.Content})
	}
	return append(messages, object{"role": "user", "content": p.content()})
}

// content is the text alone or, with images, a list of parts.
func (p Prompt) content() any {
	if len(p.Images) == 0 {
		return p.Text
	}
	var parts []object
	for _, image := range p.Images {
		data := "data:" + http.DetectContentType(image) + ";base64," + base64.StdEncoding.EncodeToString(image)
		parts = append(parts, object{"type": "image_url", "image_url": object{"url": data}})
	}
	return append(parts, object{"type": "text", "text": p.Text})
}

func encode(body object) []byte {
	encoded, err := json.Marshal(body)
	if err != nil {
		panic(err) // a body holds only text, numbers, and lists and maps of them
	}
	return encoded
}
