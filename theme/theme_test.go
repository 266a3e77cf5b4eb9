package theme_test

import (
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"infercard/internal/testenv"
	"infercard/theme"
)

func TestThePublicRuntimeIsThePinnedOne(t *testing.T) {
	data, err := os.ReadFile("package.json")
	if err != nil {
		t.Fatal(err)
	}
	var manifest struct{ Dependencies map[string]string }
	if err := json.Unmarshal(data, &manifest); err != nil {
		t.Fatal(err)
	}
	version := manifest.Dependencies["echarts"]
	if !strings.Contains(theme.RuntimeURL, "@"+version+"/") {
		t.Errorf("%s is not version %s", theme.RuntimeURL, version)
	}
	runtime, err := theme.Folder("").Read(theme.Runtime)
	if err != nil {
		testenv.Missing(t, "needs the chart runtime, which make build installs with npm")
	}
	sum := sha512.Sum384(runtime)
	want := "sha384-" + base64.StdEncoding.EncodeToString(sum[:])
	if theme.RuntimeIntegrity != want {
		t.Errorf("RuntimeIntegrity should be %s", want)
	}
}
