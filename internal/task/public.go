package task

import (
	"path/filepath"
	"slices"
	"strings"

	"infercard/internal/dataset"
)

// privateFolder is where a project keeps questions out of git.
const privateFolder = "private"

// IsPublicIn reports whether those who clone a project get the task's questions too, and so may have its replies.
func (t *Task) IsPublicIn(project string) bool {
	if t.Dataset.Private {
		return false
	}
	if t.Dataset.Repo != "" || t.Dataset.Generate != "" {
		return true
	}
	isKeptOut := func(part Part) bool { return !isCloned(project, dataset.Resolve(t.Dir, part.File)) }
	return !slices.ContainsFunc(t.Dataset.Files(), isKeptOut)
}

func isCloned(project, file string) bool {
	project, _ = filepath.Abs(project) // where these fail, so does Rel
	file, _ = filepath.Abs(file)
	inside, err := filepath.Rel(project, file)
	top, _, _ := strings.Cut(filepath.ToSlash(inside), "/")
	return err == nil && filepath.IsLocal(inside) && top != privateFolder
}
