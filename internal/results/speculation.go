package results

import (
	"regexp"
	"slices"
	"strings"
)

// SpeculationGauges is what a metrics page says of speculative decoding: three counters or, from SGLang, two means.
type SpeculationGauges struct {
	Drafts         *float64 `json:"drafts" doc:"Its count of speculative drafts so far."`
	DraftTokens    *float64 `json:"draft_tokens" unit:"tokens" doc:"Its count of the tokens in those."`
	AcceptedTokens *float64 `json:"accepted_tokens" unit:"tokens" doc:"Its count of those that were accepted."`
	AcceptanceRate *float64 `json:"acceptance_rate" unit:"share" doc:"Its own recent acceptance rate, where it has no counters."`
	AcceptedLength *float64 `json:"accepted_length" unit:"tokens" doc:"Its own recent mean of the tokens that a step gave."`
}

// Speculation holds a level's figures of speculative decoding.
type Speculation struct {
	Speculated     *int     `json:"speculated" merge:"sum" doc:"1 if the server drafted tokens, 0 if its counters show that it did not, and else null; with no counters, its settings decide when the level is judged. Merged repeats add it up."`
	AcceptanceRate *float64 `json:"acceptance_rate" label:"Accepted" unit:"share" doc:"Speculative decoding: accepted tokens over drafted ones, in the window."`
	AcceptedLength *float64 `json:"accepted_length" label:"Tokens/draft" doc:"The tokens that a step with a draft gave: 1 + accepted tokens over drafts."`
}

var (
	// speculationFlag is such as speculative-config, spec-type or LLAMA_ARG_MODEL_DRAFT.
	speculationFlag = regexp.MustCompile(`(?i)(^|[-_])(spec|speculative|draft)([-_.]|$)|^(md|hfd)$`)
	// flagInCommand has a group for a flag's name, and one for a value that may follow it.
	flagInCommand = regexp.MustCompile(`(?:^|[\s'"])--?([\w.-]+)(?:[= ](\w+))?`)
	offValues     = []string{"none", "false", "off", "0"}
)

// IsSetToSpeculate reports whether a setting, or a flag of the launch's command, turns speculative decoding on.
func (s Setup) IsSetToSpeculate() bool {
	settings := s.SettingsMap()
	for _, flag := range flagInCommand.FindAllStringSubmatch(settings["command"], -1) {
		settings[flag[1]] = flag[2]
	}
	for name, value := range settings {
		if speculationFlag.MatchString(name) && !slices.Contains(offValues, strings.ToLower(value)) {
			return true
		}
	}
	return false
}

// Natural names the built-in profile of real text.
const Natural = "natural"

// NaturalSource begins the prompt source of that profile, which is a replay.
const NaturalSource = "replay:" + Natural + "-"

// IsNatural reports whether the prompts are those of the built-in profile of real text.
func (p Protocol) IsNatural() bool { return strings.HasPrefix(p.PromptSource, NaturalSource) }

// WritesOnRandomWords reports whether replies are to generated prompts, in any class.
func (p Protocol) WritesOnRandomWords() bool {
	isGenerated := p.PromptSource == "random" || p.IsCalibration() || strings.HasPrefix(p.PromptSource, "trace:")
	ofAClass := slices.ContainsFunc(p.Parts(), Part.WritesOnRandomWords)
	return isGenerated && !p.IsEmbedding() || ofAClass
}
