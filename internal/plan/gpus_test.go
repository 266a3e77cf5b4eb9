package plan

import (
	"strings"
	"testing"
)

func TestALaunchUsesAllItsGPUs(t *testing.T) {
	const (
		sglang = `engine = "sglang"; `
		trtllm = `engine = "trtllm"; `
	)
	// Each is added to a model on four GPUs. A want of "" means that the plan is sound.
	for settings, want := range map[string]string{
		``:                "would use 1 of its 4 GPUs, and its card would count and price them all; set tp = 4",
		`tp = 2`:          "would use 2 of its 4",
		`tp = 4`:          "",
		`tp = 2; dp = 2`:  "",
		`tp = 4; pp = 2`:  "needs 8 GPUs",
		`skip = "no fit"`: "",

		`args = { tensor_parallel_size = 4 }`:         "",
		`args = { "-tp" = 2, "-pp" = 2 }`:             "",
		`args = { tensor-parallel-size = 8 }`:         "needs 8 GPUs",
		`tp = 4; args = { tensor-parallel-size = 2 }`: "make its args, sweep or command agree",
		`args = { config = "vllm.yaml" }`:             "set tp = 4",

		sglang + `ep = 4`:            "would use 1 of",
		sglang + `args = { tp = 4 }`: "",
		sglang + `tp = 4; dp = 4; args = { enable-dp-attention = true }`: "",
		sglang + `tp = 2; dp = 2; args = { enable-dp-attention = true }`: "would use 2 of",

		trtllm + `command = ["trtllm-serve", "{model}", "--port", "{port}"]`:                        "would use 1 of",
		trtllm + `command = ["trtllm-serve", "{model}", "--port", "{port}", "--tp_size=4"]`:         "",
		trtllm + `tp = 4; command = ["trtllm-serve", "m", "--port", "{port}", "--config", "c.yml"]`: "",

		`tp = 4; command = ["/opt/bin/vllm", "serve", "m", "--port", "{port}"]`:       "a command takes {tp}",
		`tp = 4; command = ["vllm", "serve", "m", "--port", "{port}", "-tp", "{tp}"]`: "",
		`command = ["sh", "-c", "vllm serve m --port {port} -tp 2"]`:                  "would use 2 of",
		`command = ["sh", "-c", "vllm serve m --port {port} -tp $N"]`:                 "",
		`engine = "vllm"; command = ["docker", "run", "image", "{args}"]`:             "would use 1 of",
		`engine = "vllm"; command = ["./replicas.sh", "{port}"]`:                      "",

		`engine = "llama.cpp"`:                                 "",
		`engine = "llama.cpp"; args = { split-mode = "none" }`: "would use 1 of",
		`engine = "llama.cpp"; devices = [0, 1]`:               "list them all in devices",
		`engine = "simulator"`:                                 "",

		`tp = 4; [[sweep]]; args = { max-num-seqs = [8, 16] }`:        "",
		`tp = 4; [[sweep]]; args = { tensor-parallel-size = [2, 4] }`: "tensor-parallel-size=2 would use 2 of",
	} {
		const head = `model.m.repo = "o/m"; [hardware.box]; gpu = "H100"; gpus = 4; price = 10; `
		_, err := readText(t, strings.ReplaceAll(head+settings, "; ", "\n"), nil)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", settings, err, want)
		}
	}
}
