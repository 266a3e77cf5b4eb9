package workload

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"infercard/internal/llm"
)

// speakersName finds the one value among what is left out. It may be a person's name.
var speakersName = regexp.MustCompile(`"role .*?, read as`)

// ReplayChanges says how a replay's requests to a server differ from its records. It is published,
// so it holds names and counts, and no value. It is empty for any other shape.
func (s Shape) ReplayChanges(d llm.Dialect) string {
	r := s.Replay
	if r == nil {
		return ""
	}
	sentences := []string{fmt.Sprintf("Records in the replay: %d", len(r.records)+len(r.chats))}
	add := func(heading, list string) {
		if list != "" {
			sentences = append(sentences, heading+list)
		}
	}
	if r.left.hasMore {
		add("", "The file has more")
	}
	if r.left.noPrompt+r.left.noImage > 0 {
		add("Left out: ", r.left.records("its folder"))
	}
	add("Not sent: ", speakersName.ReplaceAllString(r.left.parts(), `"an unknown role, read as`))
	add("Overruled by the plan, the endpoint or the server: ", s.overruled(d))
	add("Only text can be sent here: ", s.TextOnlyRemark(d))
	add("Added: ", s.added(d))
	add("Models: ", r.modelsRemark())
	return strings.Join(sentences, ". ") + "."
}

func (s Shape) forcesLengths() bool { return s.Output != Length{} || s.Replay.RecordedLengths }

// overruled counts the fields and headers that were read, and do not reach the server as they are.
func (s Shape) overruled(d llm.Dialect) string {
	var overruled leftOut
	isKept := map[string]bool{}
	for _, request := range s.Replay.requests() {
		var names []string
		for name := range request.fields {
			if _, isKnown := isKept[name]; !isKnown {
				isKept[name] = d.KeepsRecorded(s.Endpoint, name, !s.forcesLengths())
			}
			if !isKept[name] {
				names = append(names, name)
			}
		}
		for name := range request.header {
			if !d.KeepsRecordedHeader(name) {
				names = append(names, headerLabel(name))
			}
		}
		if request.limit > 0 && s.Output != (Length{}) {
			names = append(names, llm.MaxTokens)
		}
		overruled.add(unsent{fields: names})
	}
	return overruled.parts()
}

func (s Shape) added(d llm.Dialect) string {
	if s.Endpoint == llm.Embeddings {
		return ""
	}
	r := s.Replay
	const repeatMark = "a short mark in a prompt that is sent again"
	var added []string
	unlimited := slices.DeleteFunc(r.requests(), func(asked request) bool { return asked.limit > 0 })
	switch {
	case s.forcesLengths():
		added = append(added, "a forced length of reply")
	case len(unlimited) > 0:
		added = append(added, fmt.Sprintf("a token limit (%d)", len(unlimited)))
	}
	if !r.isLog && d.KeepsRecorded(s.Endpoint, "temperature", true) {
		added = append(added, "temperature 0")
	}
	if r.Template != "" {
		added = append(added, "the profile's template")
	}
	switch {
	case r.Conversations:
		added = append(added, "the server's own replies as history", "a short mark that starts each conversation")
	case !d.SendsSalt(s.Endpoint):
		added = append(added, repeatMark)
	case slices.ContainsFunc(r.records, func(rec record) bool { return rec.own.preamble > 0 }):
		added = append(added, "a cache_salt", repeatMark)
	default:
		added = append(added, "a cache_salt")
	}
	return strings.Join(added, ", ")
}

// modelsRemark is empty unless the records name several.
func (r *Replay) modelsRemark() string {
	models := map[string]bool{}
	for _, request := range r.requests() {
		models[request.model] = true
	}
	delete(models, "")
	if len(models) < 2 {
		return ""
	}
	const remark = "its records name %d models, and all go to the one that is measured; " +
		"for adapters, give each a file and a class of a mix"
	return fmt.Sprintf(remark, len(models))
}

// TextOnlyRemark counts what a loaded replay loses where there is no chat API. It is empty if that is nothing.
func (s Shape) TextOnlyRemark(d llm.Dialect) string {
	if s.Endpoint == llm.Chat && !d.Triton {
		return ""
	}
	r := s.Replay
	count := 0
	for _, rec := range r.records {
		losesTurns := s.Endpoint == llm.Embeddings && len(rec.before) > 0
		if len(rec.turns) > 0 || rec.hasTools() || losesTurns {
			count++
		}
	}
	for _, c := range r.chats {
		if c.hasTools() || slices.ContainsFunc(c.turns, turn.exceedsText) {
			count++
		}
	}
	if count == 0 {
		return ""
	}
	lost := "tools, tool calls or content parts"
	if s.Endpoint == llm.Embeddings {
		lost = "earlier turns, " + lost
	}
	return fmt.Sprintf("%d of %d prompts have %s, which are left out", count, len(r.records)+len(r.chats), lost)
}
