package render

import (
	"bytes"
	"encoding/json"
	"fmt"

	"infercard/internal/compare"
	"infercard/internal/drift"
	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/predict"
	"infercard/internal/slo"
)

// sharedRules are the constants and sentences that the theme's scripts take from Go.
// Each set is defined in the first script that needs it, so that a page loads only its own.
var sharedRules = []struct {
	script, name string
	rules        map[string]any
}{
	{"format.js", "figureRules", map[string]any{
		"wholeFrom":       figure.WholeFrom,
		"oneCent":         figure.OneCent,
		"roundsToADollar": figure.RoundsToADollar,
	}},
	{"format.js", "judgeRules", map[string]any{
		"hoursAMonth":          judge.HoursAMonth,
		"defaultHeadroom":      judge.DefaultHeadroom,
		"figures":              slo.Figures(),
		"standIns":             judge.StandInSentence,
		"roundingSlack":        judge.RoundingSlack,
		"rateGap":              judge.RateGap,
		"enoughRequests":       judge.EnoughRequests,
		"enoughForPercentiles": judge.EnoughForPercentiles,
		"fewQuestions":         judge.FewQuestions,
		"fewSamples":           judge.FewSamplesCode,
		"writesLess":           judge.WritesLessCode,
		"alikeLengths":         judge.AlikeLengths,
		"breakEven":            judge.BreakEvenSentences,
	}},
	{"answer.js", "answerRules", map[string]any{"fewModels": fewModels, "sentences": answerSentences}},
	{"predicting.js", "gridRules", map[string]any{
		"inputs":    predict.GridInputs,
		"outputs":   predict.GridOutputs,
		"scale":     predict.GridScale,
		"allowance": predict.GridAllowance,
	}},
	{"question.js", "frontRules", map[string]any{
		"presets":      presets,
		"users":        defaultUsers,
		"pauseSeconds": defaultPauseSeconds,
		"sentences":    frontSentences,
	}},
	{"paired.js", "compareRules", compare.Rules()},
	{"drift.js", "driftRules", drift.Rules()},
}

// withRules puts a script's rules at its top.
func withRules(script string, source []byte) []byte {
	for _, set := range sharedRules {
		if set.script == script {
			source = withConstant(source, set.name, set.rules)
		}
	}
	return source
}

func withConstant(source []byte, name string, value any) []byte {
	const strict = "\"use strict\";\n"
	encoded, _ := json.Marshal(value) // it is numbers and text
	definition := fmt.Appendf(nil, "%sconst %s = %s;\n", strict, name, encoded)
	return bytes.Replace(source, []byte(strict), definition, 1)
}
