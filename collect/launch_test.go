package collect

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"infercard/collect/internal/gpu"
	"infercard/internal/badinput"
	"infercard/internal/hub"
	"infercard/internal/plan"
	"infercard/internal/redact"
	"infercard/internal/sim"
	"infercard/internal/sim/simtest"
)

// launchedPair reads a plan of one model. A semicolon parts its settings as a new line does.
func launchedPair(t *testing.T, settings string) plan.Pair {
	t.Helper()
	path := filepath.Join(t.TempDir(), "infercard.toml")
	write(t, path, "[model.m]\n"+strings.ReplaceAll(settings, "; ", "\n"))
	p, err := plan.Read(path, nil)
	if err != nil {
		t.Fatal(err)
	}
	return p.Pairs[0]
}

func TestAContainerGetsItsVariables(t *testing.T) {
	const settings = `repo = "o/m"; env = { A = "1" }; command = ["docker", "run", "--gpus", "%s", "image", "{port}"]`
	const both = "-e CUDA_DEVICE_ORDER -e CUDA_VISIBLE_DEVICES "
	for _, c := range []struct {
		gpus, inherited string
		devices         []int
		want            string
	}{
		{gpus: "all", devices: []int{2}, want: both},
		{gpus: "all", inherited: "3", want: "-e CUDA_VISIBLE_DEVICES "},
		{gpus: "all"},
		{gpus: "device=2", devices: []int{2}},
	} {
		pair := launchedPair(t, fmt.Sprintf(settings, c.gpus))
		pair.Hardware.Devices = c.devices
		env := map[string]string{"CUDA_VISIBLE_DEVICES": c.inherited}
		l := launcher{pair: pair, host: &host{getenv: func(name string) string { return env[name] }}}
		config, err := l.processConfig()
		got := strings.Join(config.Argv, " ")
		if err != nil || !strings.HasPrefix(got, "docker run -e A "+c.want+"--gpus") {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
		published := launchCommand(pair.Server, redact.New(""))
		if !strings.Contains(published, "docker run -e A --gpus") {
			t.Errorf("published %s", published)
		}
	}
}

func TestIdleGPUsAreNotMetered(t *testing.T) {
	set := func(indices ...int) (gpus gpu.Set) {
		for _, index := range indices {
			gpus = append(gpus, gpu.Device{Index: index})
		}
		return gpus
	}
	for _, c := range []struct {
		named, seen gpu.Set
		want        bool
	}{
		{set(2), set(0), true},
		{set(1, 2), set(0, 1), true},
		{set(1, 2), set(1), false},
		{set(2), set(0, 2), false}, // a neighbour started at the same time
		{set(2), nil, false},
	} {
		finder := instrumentFinder{launcher: &launcher{gpus: c.seen}}
		if finder.startedElsewhere(c.named) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestPrecisionIsHeldToTheWeights(t *testing.T) {
	files := map[string]string{
		"/o/plain/resolve/main/config.json":        `{}`,
		"/o/fp8/resolve/main/config.json":          `{"quantization_config":{"quant_method":"fp8"}}`,
		"/o/opt/resolve/main/config.json":          `{}`,
		"/o/opt/resolve/main/hf_quant_config.json": `{"quantization":{"quant_algo":"NVFP4"}}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if files[r.URL.Path] == "" {
			w.Header().Set("X-Error-Code", "EntryNotFound")
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, files[r.URL.Path])
	}))
	defer server.Close()
	const named = `; args = { quantization = "fp8_per_tensor" }`
	for _, c := range []struct{ settings, passed, refusal, warning string }{
		{settings: `repo = "o/plain"; precision = "fp8"`, passed: "fp8"},
		{settings: `repo = "o/plain"; precision = "fp8"` + named, passed: "fp8_per_tensor"},
		{settings: `repo = "o/plain"; precision = "own"` + named, passed: "fp8_per_tensor"},
		{settings: `repo = "o/plain"; precision = "int4"`, refusal: `no method "int4"`},
		{settings: `repo = "o/fp8"; precision = "fp8"`},
		{settings: `repo = "o/fp8"; precision = "bf16"`, refusal: `set precision = "fp8"`},
		{settings: `repo = "o/fp8"; precision = "int4"`, refusal: `set precision = "fp8"`},
		{settings: `repo = "o/opt"; precision = "nvfp4"`},
		{settings: `repo = "./local"; precision = "fp16"`, refusal: `set precision = "int4"`},
		{settings: `repo = "o/unread"; precision = "bf16"`, warning: "cannot tell"},
		{settings: `precision = "fp8"; fp8.repo = "o/plain"`, warning: "names no quantisation"},
	} {
		pair := launchedPair(t, c.settings)
		const awq = `{"quantization_config":{"quant_method":"awq","bits":4}}`
		write(t, filepath.Join(pair.Dir, "local/config.json"), awq)
		var log fixture
		err := checkPrecision(t.Context(), &pair, hub.Hub{Endpoint: server.URL}, &log)
		if c.refusal != "" {
			if !badinput.Is(err) || !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("%s: got %v", c.settings, err)
			}
			continue
		}
		_, passed, _ := strings.Cut(strings.Join(pair.Server.Argv(), " "), "--quantization ")
		warnedRightly := log.said(c.warning) && (c.warning == "") == (log.output() == "")
		if err != nil || passed != c.passed || !warnedRightly {
			t.Errorf("%s: passed %q, said %q, %v", c.settings, passed, log.output(), err)
		}
	}
}

func TestTooFewCPUs(t *testing.T) {
	pair := launchedPair(t, `repo = "o/m"; tp = 2`)
	if cpuWarning(pair, false, 1) != "" || cpuWarning(pair, true, 6) != "" {
		t.Error("warned with no GPU, or with enough CPUs")
	}
	pair.Hardware.GPUs = 4
	warning := cpuWarning(pair, false, 7)
	if !strings.Contains(warning, "4 GPUs needs at least 8 CPUs, and can use 7") {
		t.Errorf("got %q", warning)
	}
}

// withPages is the simulator, but for these pages.
func withPages(pages map[string]string) http.Handler {
	simulator := sim.New(healthy)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page, isOwn := pages[r.URL.Path]
		if !isOwn {
			simulator.ServeHTTP(w, r)
			return
		}
		fmt.Fprint(w, page)
	})
}

const oneShortLevel = `profiles = ["p-16-16"]; users = [1]; duration = "2s"`

func TestAPartitionedGPUHasNoEnergy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const page = `DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-0",modelName="A100",GPU_I_ID="3"} 250`
		f := newFixture(t, withPages(map[string]string{"/dcgm/metrics": page}))
		c := f.collect(oneShortLevel, `dcgm = "`+simtest.URL+`/dcgm"`)
		if c.Explained[0].Levels[0].Watts != nil || c.Run.GPUName != "A100" || !f.said("split by MIG") {
			t.Errorf("got %+v\n%s", c.Run, f.output())
		}
	})
}

func TestTRTLLMsQueueIsRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, withPages(map[string]string{
			"/v1/models":          `{"data":[{"id":"simulated-model","owned_by":"tensorrt_llm"}]}`,
			"/metrics":            "[]",
			"/prometheus/metrics": "trtllm_num_requests_running 0\ntrtllm_kv_cache_utilization 0.5",
		}))
		expect(t, f.firstLevel(oneShortLevel), map[string]float64{"kv_use_max": 0.5})
	})
}

func TestARunThatLackedSlotsIsContinued(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pages := map[string]string{
			"/v1/models":   `{"data":[{"id":"simulated-model","owned_by":"sglang"}]}`,
			"/server_info": `{}`,
		}
		f := newFixture(t, withPages(pages))
		f.collect(oneShortLevel)
		pages["/server_info"] = `{"internal_states":[{"effective_max_running_requests_per_dp":4096}]}`
		f.collect(oneShortLevel)
		if len(f.runs()) != 1 {
			t.Error(f.output())
		}
	})
}
