package workload

// Len is the number of prompts that a loaded replay goes through before it sends one again.
func (r *Replay) Len() int { return len(r.records) }
