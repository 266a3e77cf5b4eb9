package importer

import (
	"encoding/json"
	"maps"
	"strings"

	"infercard/internal/redact"
)

// publicSettings redacts each setting as a flag of a command. Inside JSON, escaped quotes would hide a secret's name.
func publicSettings(encoded string, redactor redact.Redactor) string {
	var settings map[string]json.RawMessage
	if json.Unmarshal([]byte(encoded), &settings) != nil {
		return strings.Join(redact.WithoutSecrets(wordsOf(encoded)), " ")
	}
	public := maps.Clone(settings)
	changed := false
	for name, raw := range settings {
		var value string
		if json.Unmarshal(raw, &value) != nil {
			value = string(raw)
		}
		publicName, publicValue := redactor.Text(name), publicSetting(name, value, redactor)
		if publicName != name || publicValue != value {
			delete(public, name)
			public[publicName], _ = json.Marshal(publicValue) // text always encodes
			changed = true
		}
	}
	if !changed {
		return encoded
	}
	text, _ := json.Marshal(public) // its values are JSON
	return string(text)
}

// publicSetting has a digest in place of a value that is withheld, so that unlike setups stay apart.
func publicSetting(name, value string, redactor redact.Redactor) string {
	if value == "true" {
		return value
	}
	flag := []string{"--" + name, value}
	withoutCredentials := redact.WithoutCredentials(flag)[1]
	if redactor.Text(redact.WithoutSecrets(flag)[1]) == withoutCredentials {
		return withoutCredentials
	}
	return hiddenValue(withoutCredentials)
}

func hiddenValue(value string) string { return "hidden-" + digest(node{value})[:8] }
