// Package llm speaks to a model server: requests out, streams in. It knows the wire only.
package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"infercard/internal/redact"
	"infercard/internal/wiretime"
)

const (
	maxPageBytes = 16 << 20
	maxRedirects = 10
	// Servers drop idle connections after 5 s, and Go does not replay a POST on a dead one.
	idleTimeout = 4 * time.Second
	// DefaultSilence is how long a request may go without an event.
	DefaultSilence = 10 * time.Minute
)

// A DialFunc opens a connection. Tests give one that stays in memory.
type DialFunc func(ctx context.Context, network, address string) (net.Conn, error)

// Client is one server. It is safe for concurrent use.
type Client struct {
	// Base is the server's root. The API is under its /v1, unless its path names a version already.
	Base string
	Key  string
	HTTP *http.Client
	// Headers go with every request.
	Headers map[string]string
	// ProfileHeaders go only with some requests. Like the others, they reach no other origin and no message.
	ProfileHeaders []map[string]string
	// BodyHoldsKey is true where the plan puts a credential in a request's body.
	BodyHoldsKey bool
	// Meter is nil unless the server charges by the token.
	Meter Meter
	// Silence is the longest wait for a stream's next event.
	Silence time.Duration
	// OneShot is for a server that offers keep-alive, then closes after every stream.
	OneShot bool
	// OnWait, if set, is told of each wait that the server imposes.
	OnWait func(time.Duration)

	served atomic.Int64 // counts the requests that Patiently saw through
}

// NewClient returns a client for a URL that BaseURL has checked. A nil dial uses the network.
func NewClient(base, key string, dial DialFunc) *Client {
	transport := &http.Transport{
		DialContext:         dial, // setting it also keeps HTTP/2, with its shared connection, off
		MaxIdleConnsPerHost: 1 << 16,
		IdleConnTimeout:     idleTimeout,
		TLSHandshakeTimeout: 10 * time.Second,
		DisableCompression:  true,
		// Every connection has both buffers, so they are small.
		ReadBufferSize:  1 << 10, // fits an event
		WriteBufferSize: 2 << 10, // fits a short prompt
	}
	if dial == nil {
		transport.DialContext = wiretime.Dial
		transport.Proxy = http.ProxyFromEnvironment
	}
	client := &Client{Base: base, Key: key, Silence: DefaultSilence}
	client.HTTP = &http.Client{Transport: transport, CheckRedirect: client.checkRedirect}
	return client
}

// checkRedirect keeps the key and the user's headers at their origin, since any header may hold a credential.
// Go would drop only Authorization and Cookie, and only for another domain.
func (c *Client) checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) >= maxRedirects {
		return errors.New("too many redirects")
	}
	isElsewhere := func(request *http.Request) bool { return originOf(request.URL) != originOf(via[0].URL) }
	if !isElsewhere(next) && !slices.ContainsFunc(via, isElsewhere) {
		return nil
	}
	if c.BodyHoldsKey && next.ContentLength != 0 {
		const refusal = "it redirects to %s, where the key in body may not follow; use that address"
		return fmt.Errorf(refusal, originOf(next.URL))
	}
	next.Header.Del("Authorization")
	for name := range c.privateHeaders() {
		next.Header.Del(name)
	}
	return nil
}

func (c *Client) privateHeaders() http.Header {
	all := http.Header{}
	for _, headers := range append([]map[string]string{c.Headers}, c.ProfileHeaders...) {
		for name, value := range headers {
			all.Add(name, value)
		}
	}
	return all
}

func originOf(u *url.URL) string {
	defaultPorts := map[string]string{"http": "80", "https": "443"}
	return u.Scheme + "://" + net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), defaultPorts[u.Scheme]))
}

var (
	errNotAnAddress = errors.New("is not a server's address; write it like http://localhost:8000")
	errKeyInAddress = errors.New("holds credentials or a query; " + keyAdvice)
)

const keyAdvice = "put the key in a variable and name that with key_env or --key-env"

// BaseURL reduces the ways in which people write a server's address to its root.
func BaseURL(address string) (string, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" {
		return "", errNotAnAddress
	}
	if u.Scheme != "http" && u.Scheme != "https" {
		return "", errNotAnAddress
	}
	if u.User != nil || u.RawQuery != "" {
		return "", errKeyInAddress
	}
	base := u.Scheme + "://" + u.Host + u.EscapedPath()
	for _, suffix := range []string{"/", "/chat/completions", "/completions", "/embeddings", "/metrics"} {
		base = strings.TrimSuffix(base, suffix)
	}
	root := strings.TrimSuffix(base, "/v1")
	if namesVersion(root) { // without its /v1, it would be taken for the API itself
		return base, nil
	}
	return root, nil
}

// versionInPath finds a segment such as v4 or v1beta, after the host.
var versionInPath = regexp.MustCompile(`://.*/v\d{1,2}((alpha|beta)\d*)?(/|$)`)

func namesVersion(address string) bool { return versionInPath.MatchString(address) }

// API is the address under which OpenAI's interface lies.
func (c *Client) API() string {
	if namesVersion(c.Base) {
		return c.Base
	}
	return c.Base + "/v1"
}

// address finds a page. Those of OpenAI's interface are written as under /v1, wherever it lies.
func (c *Client) address(path string) string {
	if page, inAPI := strings.CutPrefix(path, "/v1/"); inAPI {
		return c.API() + "/" + page
	}
	return strings.TrimSuffix(c.Base, "/v1") + path
}

func (c *Client) newRequest(ctx context.Context, method, path string, body io.Reader) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.address(path), body)
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	c.prepare(request)
	return request, nil
}

// prepare adds what every request to this server needs.
func (c *Client) prepare(request *http.Request) {
	if c.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.Key)
	}
	for name, value := range c.Headers {
		request.Header.Set(name, value)
	}
	request.Close = c.OneShot
}

// send returns a response of the status 2xx, or else a *Failure.
func (c *Client) send(request *http.Request) (*http.Response, error) {
	response, err := c.HTTP.Do(request)
	if err != nil {
		return nil, connectionFailure(err)
	}
	if response.StatusCode/100 != 2 {
		defer response.Body.Close()
		return nil, c.withoutHeaders(statusFailure(response))
	}
	return response, nil
}

// Get returns a page's body. Its errors are of the type *Failure.
func (c *Client) Get(ctx context.Context, path string) ([]byte, error) {
	return c.fetch(ctx, http.MethodGet, path, nil)
}

func (c *Client) fetch(ctx context.Context, method, path string, body io.Reader) ([]byte, error) {
	request, err := c.newRequest(ctx, method, path, body)
	if err != nil {
		return nil, err
	}
	response, err := c.send(request)
	if err != nil {
		return nil, err
	}
	return readPage(response)
}

// readPage reads a response's body, and closes it.
func readPage(response *http.Response) ([]byte, error) {
	defer response.Body.Close()
	page, err := io.ReadAll(io.LimitReader(response.Body, maxPageBytes))
	if err != nil {
		return nil, connectionFailure(err)
	}
	return page, nil
}

// GetJSON decodes a page into out.
func (c *Client) GetJSON(ctx context.Context, path string, out any) error {
	return c.fetchJSON(ctx, http.MethodGet, path, nil, out)
}

// PostJSON is GetJSON for a page that must be asked for with a body.
func (c *Client) PostJSON(ctx context.Context, path, body string, out any) error {
	return c.fetchJSON(ctx, http.MethodPost, path, strings.NewReader(body), out)
}

func (c *Client) fetchJSON(ctx context.Context, method, path string, body io.Reader, out any) error {
	page, err := c.fetch(ctx, method, path, body)
	if err != nil {
		return err
	}
	return decodePage(path, page, out)
}

func decodePage(path string, page []byte, out any) error {
	if err := json.Unmarshal(page, out); err != nil {
		return fmt.Errorf("%s is not the JSON that was expected: %w", path, err)
	}
	return nil
}

// withoutHeaders hides the values of the user's headers, which a server may quote in an error. f may be nil.
func (c *Client) withoutHeaders(f *Failure) *Failure {
	const shortest = 3 // anything less would be found in any text
	if f == nil {
		return nil
	}
	for _, values := range c.privateHeaders() {
		for _, value := range values {
			if len(value) >= shortest {
				f.Message = strings.ReplaceAll(f.Message, value, redact.Hidden)
			}
		}
	}
	return f
}
