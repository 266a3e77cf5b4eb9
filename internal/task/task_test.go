package task

import "testing"

func TestEveryBuiltInFileHasAChecksum(t *testing.T) {
	for _, name := range BuiltIn() {
		loaded, err := Load(name, "")
		if err != nil {
			t.Fatal(err)
		}
		splits := []Split{loaded.Shots.Split}
		for _, part := range loaded.Dataset.Files() {
			splits = append(splits, part.Split, part.Answers)
		}
		for _, split := range splits {
			if split.File != "" && len(split.SHA256) != 64 {
				t.Errorf("%s: the checksum of %s is %q", name, split.File, split.SHA256)
			}
		}
	}
}
