package evals

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestEveryBuiltInFileHasAChecksumThatLeavesPlanDigestsAlone(t *testing.T) {
	inFirstRelease := map[string]bool{"gsm8k/test": true, "mmlu_pro/test": true, "ifeval/input_data": true}
	for _, name := range reservedNames {
		task, err := Load(name, "")
		if err != nil {
			t.Fatal(err)
		}
		encoded, err := json.Marshal(task)
		if err != nil {
			t.Fatal(err)
		}
		for _, split := range []Split{task.Dataset.Split, task.Shots.Split} {
			if split.File == "" {
				continue
			}
			inDigest := strings.Contains(string(encoded), split.SHA256)
			if len(split.SHA256) != 64 || inDigest != inFirstRelease[split.Local] {
				t.Errorf("%s: the checksum is %q, and in the digest: %v", split.Local, split.SHA256, inDigest)
			}
		}
	}
}
