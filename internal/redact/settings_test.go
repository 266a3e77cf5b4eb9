package redact

import (
	"encoding/base64"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
)

const (
	lower = "abcdefghijklmnopqrstuvwxyz"
	upper = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	ten   = "0123456789"
)

func drawKey(random *rand.Rand, alphabet string, length int) string {
	key := make([]byte, length)
	for i := range key {
		key[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(key)
}

func TestRandomKeysAreNoSettings(t *testing.T) {
	alphabets := []string{lower + upper + ten, lower + ten, upper + ten, "abcdef" + ten, lower + upper}
	for length, mostMissed := range map[int]int{16: 200, 24: 15, 34: 2} {
		random := rand.New(rand.NewPCG(1, 2))
		for _, alphabet := range alphabets {
			missed := 0
			for range 2000 {
				if !IsOpaque(drawKey(random, alphabet, length)) {
					missed++
				}
			}
			t.Logf("%d of %.8s (%d): missed %d of 2000", length, alphabet, len(alphabet), missed)
			if missed > mostMissed {
				t.Errorf("%d keys of %d characters from %s pass for settings", missed, length, alphabet)
			}
		}
	}
}

func TestSettingsArePublished(t *testing.T) {
	const commit = "9c925d64d72725edaf899c6cb9c377fd0709d9c5"
	for _, line := range []string{
		"vllm serve meta-llama/Llama-4-Scout-17B-16E-Instruct --revision " + commit + " --code-revision=" + commit,
		`serve --kv-transfer-config {"kv_connector":"LMCacheConnectorV1","kv_role":"kv_both"} -tp 2`,
		`serve --kv-transfer-config {"kv_connector":"P2pNcclConnector","kv_buffer_size":"8000000000"}`,
		`serve --hf-overrides {"architectures":["Qwen3MoeForCausalLM","Qwen2VLForConditionalGeneration"]}`,
		"serve --enable-request-id-headers --quantization w4a8g128 --eos-token-id 151645 --auth none --pin 1",
		"serve --attention-backend FLASHINFER --kv-cache-dtype fp8_e4m3 --bypass all --override-tensor exps=CPU",
		"docker run vllm/vllm-openai@sha256:" + commit + commit[:24] + " --model /hub/snapshots/" + commit,
		"serve mistralai/Mixtral-8x7B-Instruct-v0.1 --load-format safetensors --mode hyperparameters",
	} {
		args := strings.Fields(line)
		for _, args := range [][]string{args, {"sh", "-c", line}} {
			r := Redactor{}.WithCommand(args)
			got := r.Command(args)
			if strings.Contains(got, Hidden) || r.CommandHoldsKey(got) || len(r.Withheld(args)) > 0 {
				t.Errorf("got %s", got)
			}
		}
	}
}

func TestCredentialsInCommandsAreHiddenAndFound(t *testing.T) {
	for _, key := range []string{"q7Xk2Lm9Zp4Rt8Vw1Yb6Nc3Df5Gh0Js2Aa", "sesame"} {
		for _, line := range []string{
			`serve --kv-transfer-config {"password":"KEY"}`,
			`serve --config={"redis":{"pass":"KEY","db":1}}`,
			`serve --config {"headers":{"x-team":"KEY"}}`,
			`serve --config {\"clientSecret\":\"KEY\"}`,
			"serve --otlp-headers x-honeycomb-team=KEY --seed 1",
			"serve --otlp-headers=x-honeycomb-team=KEY",
			"serve --redis-pass KEY",
			"REDIS_PASS=KEY serve",
			"serve --api-key A KEY --seed 1",
		} {
			line = strings.ReplaceAll(line, "KEY", key)
			if !(Redactor{}).CommandHoldsKey(line) {
				t.Errorf("no key is found in %s", line)
			}
			for _, args := range [][]string{strings.Fields(line), {"sh", "-c", line}} {
				got := Redactor{}.Command(args)
				withheld := Redactor{}.Withheld(args)
				if strings.Contains(got, key) || (Redactor{}).CommandHoldsKey(got) || len(withheld) > 0 {
					t.Errorf("%q is published as %s, and withholds %q", args, got, withheld)
				}
			}
		}
	}
}

func TestAnUnknownValueIsWithheldAndStillShapesTheSetup(t *testing.T) {
	const key = "q7Xk2Lm9Zp4Rt8Vw1Yb6Nc3Df5Gh0Js2Aa"
	for _, line := range []string{"serve --licence KEY", "serve --licence=KEY", `serve -x {"a":["KEY"]}`, "serve KEY"} {
		args := strings.Fields(strings.ReplaceAll(line, "KEY", key))
		withheld := Redactor{}.Withheld(args)
		if got := (Redactor{}).Command(args); strings.Contains(got, key) || len(withheld) != 1 || withheld[0] != key {
			t.Errorf("published %s, and withheld %q", got, withheld)
		}
	}
}

func TestEchoesOfAKey(t *testing.T) {
	const key = "q7Xk2Lm9Zp4Rt8Vw+1Yb6Nc3D/f5Gh0Js2Aa"
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	r := Redactor{}.WithCredential("Basic " + encode("me:"+key)).WithKeys("ollama")
	for _, echo := range []string{key, url.QueryEscape(key), key[:9], key[5:16], encode(key), encode("u:" + key)} {
		got := r.RealKeys("ollama saw " + echo)
		if !strings.HasPrefix(got, "ollama saw ") || len(got) > 27 || got[11:] == echo {
			t.Errorf("%s became %s", echo, got)
		}
	}
}
