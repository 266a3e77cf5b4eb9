package engine

import (
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"infercard/internal/redact"
)

// IsPath reports whether a model's name has folders, which PublicName leaves out.
func IsPath(name string) bool { return PublicName(name) != name && strings.ContainsAny(name, `/\`) }

// PathDigest tells apart paths that PublicName makes alike. It is empty if none of the names is a path.
func PathDigest(names ...string) string {
	var paths []string
	for _, name := range redact.WithoutCredentials(names) {
		if IsPath(name) {
			paths = append(paths, canonicalPath(name))
		}
	}
	if len(paths) == 0 {
		return ""
	}
	digest := sha256.Sum256([]byte("weights\n" + strings.Join(paths, "\n")))
	return fmt.Sprintf("%x", digest[:4])
}

func canonicalPath(name string) string {
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	_, inHubCache, cached := strings.Cut(name, "/models--")
	if cached { // a snapshot is the same wherever the cache lies
		return inHubCache
	}
	return name
}
