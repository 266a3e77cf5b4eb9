package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"infercard/internal/badinput"
)

const (
	dialTimeout   = 10 * time.Second
	answerTimeout = 30 * time.Second
	maxRedirects  = 10
	maxTries      = 3
	// maxWait is a little over the five minutes for which the Hub counts requests.
	maxWait = 310 * time.Second
)

// ErrOffline means that something is in no cache, and a variable forbids fetching it.
var ErrOffline = errors.New("HF_HUB_OFFLINE is set, or TRANSFORMERS_OFFLINE")

// A passingError may be gone on another try. wait is how long the Hub asked to be left alone.
type passingError struct {
	error
	wait time.Duration
}

func (p passingError) Unwrap() error { return p.error }

// A consumer takes an answer's body, once for each try. size is -1 when it is not known.
type consumer func(body io.Reader, size int64) error

// get tries again after a passing failure. page is the repository's path on the Hub's site.
func (h Hub) get(ctx context.Context, page, path string, consume consumer) error {
	if h.Offline {
		return ErrOffline
	}
	pause := h.pause
	for try := 1; ; try++ {
		err := h.tryOnce(ctx, page, path, consume)
		var passing passingError
		mayPass := errors.As(err, &passing) && passing.wait <= maxWait
		if !mayPass || try == maxTries || ctx.Err() != nil {
			return err
		}
		wait := max(pause, passing.wait)
		h.say("Trying %s again in %v: %v", h.name(), wait, err)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
		pause *= 2
	}
}

func (h Hub) tryOnce(ctx context.Context, page, path string, consume consumer) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	response, err := h.open(ctx, page, path)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	stalled := time.AfterFunc(answerTimeout, func() { cancel(errors.New("the download stalled")) })
	defer stalled.Stop()
	return consume(watchedBody{response.Body, stalled}, response.ContentLength)
}

// A watchedBody holds off a timer while bytes arrive, and marks a broken transfer as worth another try.
type watchedBody struct {
	body    io.Reader
	stalled *time.Timer
}

func (w watchedBody) Read(p []byte) (int, error) {
	n, err := w.body.Read(p)
	w.stalled.Reset(answerTimeout)
	if err != nil && !errors.Is(err, io.EOF) {
		err = passingError{error: err}
	}
	return n, err
}

// open returns an answer of 200. The Hub refuses a stale token even for a public file, so it then asks with none.
func (h Hub) open(ctx context.Context, page, path string) (*http.Response, error) {
	response, err := h.send(ctx, path, h.Token)
	if err != nil {
		return nil, err
	}
	var tokenRefused error
	if response.StatusCode == http.StatusUnauthorized && h.Token != "" {
		response.Body.Close()
		tokenRefused = h.withReason(fmt.Errorf("the Hub refused the token in %s", h.tokenOrigin), response)
		response, err = h.send(ctx, path, "")
		if err != nil {
			return nil, err
		}
	}
	if response.StatusCode == http.StatusOK {
		if tokenRefused != nil {
			h.say("Reading %s with no token, as %v", page, tokenRefused)
		}
		return response, nil
	}
	response.Body.Close()
	if tokenRefused != nil && deniesAccess(response) {
		const remedy = "make a new one at https://huggingface.co/settings/tokens, and set HF_TOKEN to it"
		return nil, badinput.Errorf("%w, and gives %s to no one without a token; %s", tokenRefused, page, remedy)
	}
	return nil, h.refusal(response, page)
}

func (h Hub) send(ctx context.Context, path, token string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, h.Endpoint+path, nil)
	if err != nil {
		return nil, badinput.Errorf("HF_ENDPOINT is not a URL: %w", err)
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	dialer := net.Dialer{Timeout: dialTimeout}
	transport := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           dialer.DialContext,
		ForceAttemptHTTP2:     true,
		TLSHandshakeTimeout:   answerTimeout,
		ResponseHeaderTimeout: answerTimeout,
		DisableKeepAlives:     true,
	}
	client := http.Client{Transport: transport, CheckRedirect: checkRedirect}
	response, err := client.Do(request)
	if err == nil {
		return response, nil
	}
	err = fmt.Errorf("cannot reach %s: %w", h.name(), err)
	var failed *net.OpError
	hasNoRoute := errors.As(err, &failed) && failed.Op == "dial"
	if hasNoRoute { // a machine with no internet would only wait longer
		return nil, err
	}
	return nil, passingError{error: err}
}

// checkRedirect keeps the token on the Hub. Go would pass it on to a subdomain or another port, where storage may be.
func checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0].URL
	if next.URL.Host != first.Host || next.URL.Scheme != first.Scheme {
		next.Header.Del("Authorization")
	}
	if len(via) > maxRedirects {
		return errors.New("too many redirects")
	}
	return nil
}
