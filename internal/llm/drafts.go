package llm

// Drafts is what llama.cpp's timings say of speculative decoding. They name no count where nothing was drafted.
type Drafts struct {
	AreKnown         bool
	Tokens, Accepted int
}

func (d *Drafts) read(s *scanner) {
	if !s.enter('{') {
		return
	}
	for s.more() {
		switch string(s.key()) {
		case "predicted_n":
			d.AreKnown = s.count() >= 0
		case "draft_n":
			d.Tokens = max(0, s.count())
		case "draft_n_accepted":
			d.Accepted = max(0, s.count())
		default:
			s.value()
		}
	}
}
