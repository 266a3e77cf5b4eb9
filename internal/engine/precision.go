package engine

import (
	"slices"
	"strings"

	"infercard/internal/badinput"
)

// dtypeOf gives the --dtype of each precision that is a float type.
var dtypeOf = map[string]string{
	"bf16": "bfloat16",
	"fp16": "float16",
	"f16":  "float16",
	"fp32": "float32",
	"f32":  "float32",
}

// quantisers are the values of --quantization that some version of vLLM or SGLang takes.
var quantisers = strings.Fields(`
	aqlm auto-round auto-round-int8 auto_awq auto_gptq awq awq_marlin bitblas bitsandbytes blockwise_int8
	compressed-tensors cpu_awq deepseek_v4_fp8 deepspeedfp experts_int8 fbgemm_fp8 fp8 fp8_per_block
	fp8_per_channel fp8_per_tensor fp_quant gguf gpt_oss_mxfp4 gptq gptq_bitblas gptq_marlin gptq_marlin_24
	hqq humming inc inkling2 int8_per_channel_weight_only ipex lut_b_moe marlin mlx_q4 mlx_q8 modelopt
	modelopt_fp4 modelopt_fp8 modelopt_int8 modelopt_mixed modelopt_mxfp8 modelslim moe_wna16 mxfp4
	mxfp4_hadamard32 mxfp8 mxfp_w4a8 nvfp4_online nvfp4_per_token nvfp4_weight_only online petit_nvfp4
	ptpc_fp8 qoq quark quark_int4fp8_moe quark_mxfp4 rtn torchao tpu_int8 unquant w4afp8 w8a8_fp8 w8a8_int8`)

// precisionFlags asks for a float type with --dtype, and for any other precision with --quantization.
func precisionFlags(s Spec) []flag {
	dtype, isFloat := dtypeOf[s.Precision]
	if isFloat {
		return []flag{{"dtype", dtype}}
	}
	if s.Checkpoint {
		return nil
	}
	return withValues(flag{"quantization", s.Precision})
}

// ConvertsWeights reports whether the engine is one that can load weights in another precision than they have.
func (s Spec) ConvertsWeights() bool { return s.Engine == vllm || s.Engine == sglang }

// namesQuantiser reports whether the plan passes --quantization itself.
func (s Spec) namesQuantiser() bool { return s.hasArg("quantization", "q") }

// ExpectsQuantised reports whether the precision is true only if the weights are quantised already.
func (s Spec) ExpectsQuantised() bool {
	_, isFloat := dtypeOf[s.Precision]
	return s.Checkpoint && !isFloat && !s.namesQuantiser()
}

// CheckQuantiser refuses a precision that would be passed as a method that the engine does not have.
func (s Spec) CheckQuantiser() error {
	isPassed := slices.Contains(precisionFlags(s), flag{"quantization", s.Precision})
	reachesEngine := s.ConvertsWeights() && s.usesEngineFlags() && !s.namesQuantiser()
	if !isPassed || !reachesEngine || slices.Contains(quantisers, s.Precision) {
		return nil
	}
	const unknown = `precision: %s has no method %q to quantise with; use bf16, fp16 or fp8, ` +
		`name weights that are quantised already with %[2]s.repo = "OWNER/NAME", ` +
		`or name the method with args = { quantization = "METHOD" }`
	return badinput.Errorf(unknown, s.Engine.Label, s.Precision)
}
