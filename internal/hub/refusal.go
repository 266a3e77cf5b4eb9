package hub

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"infercard/internal/badinput"
)

// ErrNoFile means that a repository lacks a file.
var ErrNoFile = errors.New("no such file")

// passingStatuses are those after which the Hub's own client tries again.
var passingStatuses = []int{408, 429, 500, 502, 503, 504}

func deniesAccess(response *http.Response) bool {
	return response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden
}

// refusal is the error for an answer other than 200.
func (h Hub) refusal(response *http.Response, page string) error {
	err := explain(response, page)
	if h.isGitHub {
		err = fmt.Errorf("GitHub answered %s", response.Status)
	}
	if response.StatusCode == http.StatusForbidden && h.Token != "" {
		const permission = "a fine-grained token also needs the permission to read public gated repositories"
		err = fmt.Errorf("%w; %s", err, permission)
	}
	err = h.withReason(err, response)
	if slices.Contains(passingStatuses, response.StatusCode) {
		return passingError{error: err, wait: askedWait(response)}
	}
	return err
}

func explain(response *http.Response, page string) error {
	link := "https://huggingface.co/" + page
	switch response.Header.Get("X-Error-Code") {
	case "GatedRepo":
		const gated = "%s is gated: accept its terms at %s, then set HF_TOKEN to a token of that account"
		return badinput.Errorf(gated, page, link)
	case "RepoNotFound":
		return badinput.Errorf("the Hub has no %s; check the name, or set HF_TOKEN if it is private", page)
	case "RevisionNotFound":
		return badinput.Errorf("%s has no such revision; give a branch, tag or commit that it has", page)
	case "EntryNotFound":
		return badinput.Errorf("%s has %w at that revision; check the file's path", page, ErrNoFile)
	}
	switch {
	case response.StatusCode == http.StatusTooManyRequests:
		return errors.New("the Hub's rate limit is reached; wait five minutes, or set HF_TOKEN for a higher one")
	case deniesAccess(response):
		remedy := "if it is gated or private, get access at " + link + " and set HF_TOKEN"
		return fmt.Errorf("the Hub answered %s for %s; %s", response.Status, page, remedy)
	}
	return fmt.Errorf("the Hub answered %s for %s", response.Status, page)
}

// withReason adds the Hub's own words, less the token.
func (h Hub) withReason(err error, response *http.Response) error {
	reason := response.Header.Get("X-Error-Message")
	if reason == "" {
		return err
	}
	if h.Token != "" {
		reason = strings.ReplaceAll(reason, h.Token, "TOKEN")
	}
	return fmt.Errorf("%w (it says %.300q)", err, reason)
}

// The header reads "api";r=0;t=55 when no request remains for 55 seconds.
var secondsToReset = regexp.MustCompile(`;\s*t\s*=\s*(\d+)`)

// askedWait is 0 where the answer names no time.
func askedWait(response *http.Response) time.Duration {
	asked := response.Header.Get("Retry-After")
	reset := secondsToReset.FindStringSubmatch(response.Header.Get("RateLimit"))
	// Every answer carries RateLimit, so it counts only where the limit is the cause.
	if reset != nil && response.StatusCode == http.StatusTooManyRequests {
		asked = reset[1]
	}
	date, err := http.ParseTime(asked)
	if err == nil {
		return max(0, time.Until(date).Round(time.Second))
	}
	wait, _ := time.ParseDuration(asked + "s")
	return wait
}
