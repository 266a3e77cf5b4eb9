package scorer

import (
	"strings"

	"infercard/evals/internal/tools"
)

// callsVerdict takes what is wrong with a reply's calls, or nil.
func callsVerdict(reply Reply, fault error) Verdict {
	var names []string
	for _, call := range reply.Calls {
		names = append(names, call.Name)
	}
	v := Verdict{Extracted: strings.Join(names, ", "), Found: len(names) > 0, Correct: []bool{fault == nil}}
	if fault != nil {
		v.Why = fault.Error()
	}
	return v
}

// berkeley grades by the rules of the Berkeley Function-Calling Leaderboard.
func berkeley(key *Key) (Grader, error) {
	question, err := tools.NewBerkeley(key.Tools, key.Gold)
	return func(reply Reply) Verdict { return callsVerdict(reply, question.Check(reply.Calls)) }, err
}

// sameCalls accepts the gold's calls, in any order.
func sameCalls(key *Key) (Grader, error) {
	gold, err := tools.ParseGold(key.Gold)
	return func(reply Reply) Verdict { return callsVerdict(reply, gold.Check(reply.Calls)) }, err
}

// validCalls judges only the replies that call a tool.
func validCalls(key *Key) (Grader, error) {
	offered, err := tools.ParseOffered(key.Tools)
	return func(reply Reply) Verdict {
		if len(reply.Calls) == 0 {
			return Verdict{Correct: []bool{}}
		}
		return callsVerdict(reply, offered.Validate(reply.Calls))
	}, err
}
