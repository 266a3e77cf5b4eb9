package redact

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// A variable is one of three kinds. One that is known to be harmless is published with its value.
// A credential is hidden, and does not shape a server. Any other is hidden, and may shape it.

const (
	engineFamilies  = `VLLM|SGLANG|SGL|LLAMA|GGML|OLLAMA|TRITON|TRTLLM|TLLM|FLASHINFER|RAY`
	libraryFamilies = `CUDA|CUBLAS|CUDNN|NVIDIA|NCCL|HIP|ROCR|HSA|OMP|KMP|MKL|OPENBLAS|TORCH|TORCHINDUCTOR|PYTORCH`
	hubFamilies     = `HF|TRANSFORMERS|TOKENIZERS|SAFETENSORS`

	switchValue   = `true|false|on|off|yes|no|auto|all|none`
	numberValue   = `-?\d{1,10}(\.\d+)?[a-z]{0,3}` // with any unit
	listValue     = `\d{1,3}([-,|]\d{1,3})+`
	loopbackValue = `(127\.0\.0\.1|0\.0\.0\.0|localhost)(:(\d+|\{port\}))?`
)

var (
	tuningName  = regexp.MustCompile(`^` + anyOf(engineFamilies, libraryFamilies, hubFamilies) + `_`)
	tuningValue = regexp.MustCompile(`(?i)^` + anyOf(switchValue, numberValue, listValue, loopbackValue) + `$`)
	// choiceName is that of a variable which picks one of a few words.
	choiceName  = regexp.MustCompile(`_(BACKEND|LEVEL|D?TYPE|METHOD|MODE|DEVICE|ORDER|ALGO|PROTO|DEBUG|ALLOC_CONF)$`)
	choiceValue = regexp.MustCompile(`^[\w:,.-]{1,80}$`)
	// reference stands for a value that is given elsewhere.
	reference = regexp.MustCompile(`^"?(\$[A-Z_]+|\$\{\w+\}|\{[a-z_]+\})"?$`)

	// credentialName adds to IsSecret the names that only variables have.
	credentialName = regexp.MustCompile(`(?i)(^|_)(keys|secrets|pass|pw|pin|auth|creds)$|_pwd$|(secret|token)$`)
	// variant ends the name of a second or older credential.
	variant = regexp.MustCompile(`(?i)(_?\d+|_id|_old|_new)$`)
	// carrierName is that of a variable which may hold a credential among other things.
	carrierName = regexp.MustCompile(`(?i)(^|_)(headers?|proxy|dsn|cookie)$`)

	// looseName may also be that of an ordinary variable, such as SORT_KEY or EOS_TOKEN.
	looseName  = regexp.MustCompile(`(?i)(keys?|token|pass|pin|auth)$`)
	apiKeyName = regexp.MustCompile(`(?i)(api|access|auth|secret|hf|hub)_?(keys?|token)$`)
	plainWords = regexp.MustCompile(`^([a-z_,]{1,15}|[A-Z_,]{1,15}|<.*>)$`)
)

func namesCredential(name string) bool {
	name = variant.ReplaceAllString(name, "")
	return IsSecret(name) || credentialName.MatchString(name)
}

// IsCredential reports whether a variable of this name lets a server in somewhere, and so does not shape it.
func IsCredential(name string) bool { return namesCredential(name) || carrierName.MatchString(name) }

// IsHarmless reports whether a variable is known to be fit to publish: it tunes an engine or one of
// its libraries, and holds a number, a switch or the name of a choice.
func IsHarmless(name, value string) bool {
	switch {
	case IsCredential(name):
		return false
	case value == "" || reference.MatchString(value):
		return true
	case !tuningName.MatchString(name):
		return false
	}
	isChoice := choiceName.MatchString(name) && choiceValue.MatchString(value)
	return isChoice || tuningValue.MatchString(value)
}

// secretsIn lists the credentials that a variable holds.
func secretsIn(name, value string) (secrets []string) {
	value = strings.TrimSpace(value)
	var parts []string
	if namesCredential(name) && !isOrdinary(name, value) {
		secrets = append(secrets, value)
		parts = strings.Fields(strings.ReplaceAll(value, ",", " ")) // of a list of keys
	}
	for _, text := range []string{value, unescaped(value)} {
		for _, match := range namedSecret.FindAllStringSubmatch(text, -1) {
			parts = append(parts, match[2])
		}
		for _, match := range urlPassword.FindAllStringSubmatch(text, -1) {
			parts = append(parts, match[2])
		}
	}
	for _, part := range parts {
		if isDistinctive(part) && !plainWords.MatchString(part) {
			secrets = append(secrets, part)
		}
	}
	return secrets
}

// isOrdinary reports whether a variable that is named like a credential holds something else.
func isOrdinary(name, value string) bool {
	if !isDistinctive(value) || isExistingPath(value) {
		return true
	}
	mayBeOrdinary := looseName.MatchString(name) && !apiKeyName.MatchString(name)
	return mayBeOrdinary && plainWords.MatchString(value)
}

func isExistingPath(value string) bool {
	if !filepath.IsAbs(value) {
		return false
	}
	_, err := os.Stat(value)
	return err == nil
}

func unescaped(text string) string {
	plain, err := url.PathUnescape(text)
	if err != nil {
		return text
	}
	return plain
}
