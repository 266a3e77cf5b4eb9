package collect

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"infercard/internal/engine"
	"infercard/internal/redact"
)

// launchWords is all that the plan itself says of a launch, as one command.
func launchWords(spec engine.Spec) []string {
	if !spec.Launched {
		return nil
	}
	words := slices.Concat([]string{"env"}, assignments(spec.Env), spec.Command)
	for _, name := range slices.Sorted(maps.Keys(spec.Args)) {
		words = append(words, "--"+strings.TrimLeft(name, "-"), engine.FormatValue(spec.Args[name]))
	}
	return words
}

// unpublishedDigest tells apart launches that differ only in what is not published. It is salted, so that no
// guess at a value can be tried against it, and reads SALT-VALUES: two compare only if their first parts agree.
func unpublishedDigest(spec engine.Spec, redactor redact.Redactor) string {
	withheld := redactor.Withheld(launchWords(spec))
	if len(withheld) == 0 {
		return ""
	}
	salt := userSalt()
	saltID := saltedDigest(salt, "")[:2]
	values := saltedDigest(salt, strings.Join(withheld, "\x00"))[:4]
	return fmt.Sprintf("%x-%x", saltID, values)
}

func saltedDigest(salt []byte, text string) []byte {
	digest := hmac.New(sha256.New, salt)
	digest.Write([]byte(text))
	return digest.Sum(nil)
}

// processSalt is the salt that this process would store, and stands in where it can store none.
var processSalt = sync.OnceValue(func() []byte { return []byte(rand.Text()) })

// userSalt is kept with the user's settings, far from any folder that is published.
func userSalt() []byte {
	dir, err := os.UserConfigDir()
	if err != nil {
		return processSalt()
	}
	path := filepath.Join(dir, "infercard", "salt")
	if _, err := os.Stat(path); err != nil {
		_ = createOnce(path, processSalt()) // another job may have been first; reading tells
	}
	salt, err := os.ReadFile(path)
	if err != nil || len(salt) == 0 {
		return processSalt()
	}
	return salt
}

// createOnce writes a private file whole, unless it exists.
func createOnce(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft := path + "." + rand.Text()
	defer os.Remove(draft) //nolint:errcheck // it is only a leftover
	if err := os.WriteFile(draft, data, 0o600); err != nil {
		return err
	}
	return os.Link(draft, path)
}
