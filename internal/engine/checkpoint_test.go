package engine

import (
	"slices"
	"strings"
	"testing"
)

func TestPrecisionsThatQuantisedWeightsAllow(t *testing.T) {
	const groups = `"quant_method":"compressed-tensors","config_groups":{"g":{"weights":`
	precisions := strings.Fields("bf16 float16 f32 fp8 int8 w8a8 int4 w4a16 awq nvfp4")
	for config, want := range map[string]string{
		`{"quantization_config":{"quant_method":"fp8"}}`:                          "fp8 w8a8",
		`{"quantization_config":{` + groups + `{"num_bits":8,"type":"float"}}}}}`: "fp8 w8a8",
		`{"compression_config":{` + groups + `{"num_bits":8,"type":"int"}}}}}`:    "int8 w8a8 awq",
		`{"text_config":{"quantization_config":{"quant_method":"awq","bits":4}}}`: "int4 w4a16 awq",
		`{"quantization_config":{"quant_method":"mxfp4"},"limit":[0,Infinity]}`:   "w4a16 nvfp4",
		`{"quantization":{"quant_algo":"NVFP4"}}`:                                 "w4a16 nvfp4",
		`{"quantization_config":{"quant_method":"new","bits":"mixed"}}`:           "fp8 int8 w8a8 int4 w4a16 awq nvfp4",
	} {
		found, err := ReadQuantisation([]byte(config))
		if found == nil {
			t.Fatalf("%s: %v", config, err)
		}
		allowed := slices.DeleteFunc(slices.Clone(precisions), func(name string) bool { return !found.Allows(name) })
		if strings.Join(allowed, " ") != want || !found.Allows(found.Precision()) {
			t.Errorf("%s: allows %v, and is called %s", config, allowed, found.Precision())
		}
	}
	for _, config := range []string{`{}`, `{"quantization_config":null}`, `{"text_config":{}}`} {
		found, err := ReadQuantisation([]byte(config))
		if found != nil || err != nil {
			t.Errorf("%s: got %v, %v", config, found, err)
		}
	}
}
