package main

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"infercard/internal/badinput"
)

//go:embed all:starter
var starter embed.FS

const afterInit = "" +
	"Next: put your models and hardware in infercard.toml, then run `infercard collect --dry-run` beside it."

func (a app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "init [DIR]",
		Short:   "Write a starter plan and content",
		Long:    "Write a starter plan and content. Files that exist are left as they are.",
		Example: "  infercard init my-board",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			dir := "."
			if len(args) > 0 && args[0] != "" {
				dir = args[0]
			}
			if err := a.writeStarter(dir); err != nil {
				return badinput.Mark(err)
			}
			a.progress.Line(afterInit)
			return nil
		},
	}
}

func (a app) writeStarter(dir string) error {
	files, _ := fs.Sub(starter, "starter") // embedded files can always be read
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, _ error) error {
		target := filepath.Join(dir, name)
		if entry.IsDir() {
			return os.MkdirAll(target, 0o755)
		}
		if _, err := os.Lstat(target); !errors.Is(err, fs.ErrNotExist) {
			a.progress.Line("Kept %s, which exists", target)
			return nil
		}
		content, _ := fs.ReadFile(files, name)
		fmt.Fprintln(a.stdout, target)
		return os.WriteFile(target, content, 0o644)
	})
}
