package collect

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"infercard/collect/internal/gpu"
	"infercard/collect/internal/process"
	"infercard/collect/internal/telemetry"
	"infercard/internal/badinput"
	"infercard/internal/llm"
	"infercard/internal/plan"
	"infercard/internal/redact"
	"infercard/internal/results"
)

// DefaultKeyEnv holds the server's key unless another variable is named. It is
// not OPENAI_API_KEY, so that a key for OpenAI never goes to a stranger's server.
const DefaultKeyEnv = "INFERCARD_API_KEY"

// A host is the machine that collect runs on: its GPUs, variables, network and terminal.
type host struct {
	// gpus is nil where they cannot be read, and whyNoGPUs then gives the reason.
	gpus      *gpu.Machine
	whyNoGPUs error
	// stateDir holds the locks and the records of launched servers.
	stateDir string
	getenv   func(string) string
	dial     llm.DialFunc
	lookup   telemetry.LookupFunc
	progress Progress
	// isFresh is set by --fresh, which suggests that a server has been measured before.
	isFresh bool
	// planKeys knows the keys of the whole plan, and not only of the pairs that are run.
	planKeys redact.Redactor
}

func openHost(options Options) *host {
	name, _ := os.Hostname() // machines of a cluster share a home folder, but not their processes
	h := &host{
		stateDir: filepath.Join(options.Cache, "servers", cmp.Or(name, "localhost")),
		getenv:   options.Getenv,
		dial:     options.Dial,
		lookup:   options.Lookup,
		progress: options.Progress,
		isFresh:  options.Fresh,
		planKeys: RedactorOfFile(options.PlanPath, options.Getenv),
	}
	h.gpus, h.whyNoGPUs = gpu.Open(options.Getenv)
	return h
}

func (h *host) close() { h.gpus.Close() }

func (h *host) stopOrphans() error {
	stopped, err := process.StopOrphans(h.stateDir)
	if err == nil && stopped > 0 {
		h.progress.Line("Stopped %d server(s) that a killed collect left behind", stopped)
	}
	return err
}

// sendsFirst notes that the prompts go to a server, and reports whether this machine has sent it none of them before.
func (h *host) sendsFirst(address string, fingerprints []string) bool {
	path := filepath.Join(h.stateDir, "replayed-"+results.Checksum([]byte(address))[:16])
	noted, _ := os.ReadFile(path) // most servers have none
	earlier := strings.Fields(string(noted))
	own := slices.Compact(slices.Sorted(slices.Values(fingerprints)))
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(earlier, own))))
	err := errors.Join(os.MkdirAll(h.stateDir, 0o755), os.WriteFile(path, []byte(strings.Join(all, "\n")), 0o644))
	areAllNew := len(all) == len(earlier)+len(own)
	return areAllNew && err == nil && !h.isFresh
}

func keyVariable(pair plan.Pair) string { return cmp.Or(pair.KeyEnv, DefaultKeyEnv) }

func (h *host) keyFor(pair plan.Pair) string { return strings.TrimSpace(h.getenv(keyVariable(pair))) }

// clientFor returns a client for the pair's server at this address.
func (h *host) clientFor(pair plan.Pair, address string) *llm.Client {
	client := llm.NewClient(address, h.keyFor(pair), h.dial)
	client.Silence = pair.Timeout
	client.Headers, _ = filledIn(pair.Headers, h.getenv) // preflight has checked them
	for _, changes := range pair.RequestChanges() {
		headers, _ := filledIn(changes.Headers, h.getenv)
		client.ProfileHeaders = append(client.ProfileHeaders, headers)
		client.BodyHoldsKey = client.BodyHoldsKey || holdsCredential(changes.Body)
	}
	return client
}

// locate gives a page for each address that the names stand for.
func (h *host) locate(ctx context.Context, names []string) []telemetry.Address {
	return telemetry.Locate(ctx, names, h.dial, h.lookup)
}

var variableInHeader = regexp.MustCompile(`\$\{(\w+)\}`)

// filledIn fills in each ${VARIABLE}, so that a secret need not stand in the plan.
func filledIn(planned map[string]string, getenv func(string) string) (headers map[string]string, err error) {
	headers = map[string]string{}
	for name, written := range planned {
		headers[name] = variableInHeader.ReplaceAllStringFunc(written, func(marker string) string {
			value := strings.TrimSpace(getenv(strings.Trim(marker, "${}")))
			if value == "" {
				err = badinput.Errorf("the header %s needs %s, which is not set; export it", name, marker)
			}
			return value
		})
	}
	return headers, err
}
