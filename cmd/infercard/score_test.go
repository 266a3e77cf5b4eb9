package main

import "testing"

const ownTask = "prompt = '{{question}}'\nscorer = 'number'\n[dataset]\nfile = 'sums.csv'\nsubject = 'kind'"

func TestScoreAFile(t *testing.T) {
	f := newFolder(t)
	f.write("sums.toml", ownTask)
	f.write("sums.csv", "question,answer,kind\n1+1,2,easy\n2+2,4,easy\n9*9,81,hard\n")
	f.write("replies.jsonl", `{"id": 2, "response": "81"}`+"\n"+`{"id": "0", "response": null}`)
	out, _ := f.run(exitDone, "score --task sums.toml replies.jsonl --verdicts verdicts.jsonl")
	contains(t, out, "50.0%", "2 of 3", "hard")
	const want = `{"id":2,"correct":true}
{"id":"0","correct":false}
`
	if got := f.read("verdicts.jsonl"); got != want {
		t.Errorf("got %s", got)
	}
	f.run(exitBadInput, "score --task sums.toml replies.jsonl --verdicts ./replies.jsonl")
	f.write("replies.jsonl", "\n"+`{"id": 7, "response": ""}`)
	_, stderr := f.run(exitBadInput, "score --task sums.toml replies.jsonl")
	contains(t, stderr, `replies.jsonl:2: sums has no question with the id "7"`)
}

func TestAPlanRewordsATaskAndARunIsRegraded(t *testing.T) {
	f := newFolder(t)
	config := quick
	answers := map[string]string{"Say 1+1": "2", "Say 2+2": "4"}
	config.Reply = func(question string) string { return answers[question] }
	f.write("infercard.toml", `
profiles = []
tasks = ['sums.toml']
[task.sums]
prompt = 'Say {{question}}'
[attach.a]
url = '`+serve(t, config)+`'`)
	f.write("sums.toml", ownTask)
	f.write("sums.csv", "question,answer,kind\n1+1,2,easy\n2+2,5,easy\n")
	card, _ := f.run(exitDone, "collect")
	contains(t, card, "50.0%")

	f.write("sums.csv", "question,answer,kind\n1+1,2,easy\n2+2,4,easy\n")
	_, stderr := f.run(exitDone, "score", f.runs()[0].Run.RunID)
	contains(t, stderr, "was 50.0%, and is now 100.0%")
	stored := f.runs()[0]
	if *stored.Scores[0].Score != 1 {
		t.Error("the new score was not stored")
	}
}
