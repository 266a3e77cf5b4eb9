package scorer

import "strings"

// exact compares the whole reply, apart from its case, spacing, quotes, emphasis and final full stop.
func exact(key *Key) (Grader, error) {
	gold := plainText(key.Gold)
	return func(reply Reply) Verdict {
		if strings.TrimSpace(reply.Text) == "" {
			return notFound()
		}
		return verdict(strings.TrimSpace(reply.Text), plainText(reply.Text) == gold)
	}, nil
}

func plainText(text string) string {
	const wrapping = "\"'`* "
	text = strings.ToLower(strings.Join(strings.Fields(text), " "))
	bare := strings.Trim(text, wrapping)
	bare = strings.TrimSuffix(bare, ".")
	bare = strings.Trim(bare, wrapping)
	if bare != "" {
		return bare
	}
	return text
}
