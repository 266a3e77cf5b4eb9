package collect

import (
	"strings"
	"testing"

	"infercard/internal/engine"
	"infercard/internal/results"
)

func TestARunThatPublishedItsFlagsIsStillOfItsServer(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	const licence = "q7Xk2Lm9Zp4Rt8Vw1Yb6Nc3Df5Gh0Js2Aa"
	const settings = `repo = "o/m"; args = { licence = "` + licence + `", redis-pass = "hunter22" }`
	stored := results.Run{Source: results.Measured, Status: results.Complete}
	for plan, want := range map[string]bool{settings: true, strings.Replace(settings, "q7X", "z8Y", 1): false} {
		pair := launchedPair(t, plan)
		redactor := (&host{getenv: func(string) string { return "" }}).redactorFor(pair)
		described := describeServer(pair, engine.Identity{Engine: pair.Server.Engine}, gpuInfo{}, redactor)
		stored.Setup = described.Setup
		stored.Settings = `{"licence":"` + licence + `","redis-pass":"hunter22"}`
		stored.Unpublished = ""
		if got := asServer(described, pair).Made(stored); got != want {
			t.Errorf("%s: Made is %v", plan, got)
		}
	}
}
