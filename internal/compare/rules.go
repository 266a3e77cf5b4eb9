package compare

import (
	"infercard/internal/figure"
	"infercard/internal/judge"
)

const (
	// aboutTheSame is the ratio up to which two figures are not told apart.
	aboutTheSame = 1.03
	// significance is the p-value under which a difference in accuracy is called real.
	significance = 0.05
)

// A likeness is a mean in which two levels of the same load must be alike, up to a ratio.
type likeness struct {
	What string  `json:"what"`
	UpTo float64 `json:"upTo"`
	of   func(judge.Level) float64
}

// inFlight counts as a likeness only where the load sets it.
const inFlight = "requests in flight"

var likenesses = []likeness{
	{What: inFlight, UpTo: 1.25, of: judge.Level.InFlight},
	{What: "input tokens", UpTo: 1.1, of: judge.Level.InputTokens},
	{What: "output tokens", UpTo: 1.1, of: judge.Level.OutputTokens},
}

// Rules are the constants and sentences that the compare page's scripts share with this package.
func Rules() map[string]any {
	return map[string]any{
		"aboutTheSame": aboutTheSame,
		"significance": significance,
		"inFlight":     inFlight,
		"rankedBy":     judge.RankedByWords,
		"likenesses":   likenesses,
		"sentences":    sentences,
	}
}

func say(name string, parts ...any) string { return sentences.Say(name, parts...) }

var sentences = figure.Sentences{
	"unlikeLoads":   "The loads were not alike: %s.",
	"against":       "%s %s against %s",
	"unlikeAt":      "at %s, %s",
	"noSharedLevel": "the runs share no level. A went up to %s and B to %s",
	"withInFlight":  ", with %s and %s requests in flight",
	"manyFailed":    "At %s over 1%% of %s's requests failed, and its latencies leave them out.",
	"doubts":        "%s at %s: %s.",

	"notKnown":     "Not known:",
	"noWorkload":   "Not known: the runs have no workload in common.",
	"noFigures":    "Not known: a run lacks the figures that the SLO needs.",
	"neitherMeets": "Neither meets the SLO at any measured load.",
	"holdAlike":    "No difference shown: within the SLO, A holds %s and B %s.",
	"holdsMore":    "%s holds more within the SLO: %s, against %s.",
	"atBatch":      " at batch %s",
	"noSpeed":      "Not known: the runs have no speed at a load that both measured.",
	"speeds":       "at %s, A gives %s tok/s for each user and B %s.",
	"throughputs":  "at %s, A gives %s tok/s and B %s.",
	"withinSLO":    "within the SLO",
	"atPeak":       "at peak throughput",
	"noCost":       "Not known: a run has no cost %s.",
	"noRank":       "Not known: a run has no rank, for its speculation or the length of its replies.",
	"noPrice":      "Not known: a run has no price, or no throughput.",
	"costs":        "%s, 1M tokens cost $%s on A and $%s on B.",
	"same":         "About the same: %s",
	"ahead":        "%s is %s: %s",
	"oneAhead":     "%s is ahead in %s of %s workloads. In %s: %s",
	"bothAhead":    "A is ahead in %s of %s workloads, and B in %s. In %s: %s",
	"neitherAhead": "Neither is ahead in any of %s workloads. In %s: %s",
	"partlyKnown":  "Known for %s of %s workloads, and neither is ahead there. In %s: %s",
	"unlikeWork":   "%s The workloads differ: %s.",

	"leads":          "%s is first by %s, %s.",
	"shareLead":      "Too close to call between %s, by %s, %s.",
	"noLeader":       "No run has the figures for a rank.",
	"withinLimits":   "within the SLO (%s)",
	"peakInstead":    "at peak throughput, as none is shown to meet the SLO",
	"scoresBest":     "%s is better than each of the others, by more than chance.",
	"noneScoresBest": "No run is shown to be best: the highest score, of %s, cannot be told from that of %s.",
	"ranAlone":       "%s ran %s in a way that no other run did, so it is not compared.",
	"nothingShared":  "Not known: no two of the runs have a workload or a task in common.",

	"noTask":           "Not known: the runs have no task in common.",
	"tasksAlike":       "No difference is shown on any of %s tasks.",
	"samplingWarning":  "%s was asked differently: A with %s, and B with %s. A gap may come from that alone.",
	"askedDifferently": "asked differently, so any gap may come from that",
	"notTested":        "not tested, as there are no verdicts on the same questions",
	"better":           "%s is better by %s points, which is more than chance",
	"tooFew":           "%s are too few to tell",
	"byChance":         "no difference beyond chance in %s",
	"context":          "A: %s B: %s",

	"drift":        "%s they disagree on %s, and A with itself on %s.",
	"driftSame":    "The same, within the noise:",
	"driftDiffers": "B differs from A:",
	"otherTemplate": "The chat templates or tokenizers differ, as the same prompts have other lengths. " +
		"Mend that first:",
	"driftAcross": "B against A",
	"driftFloorA": "A against itself (the noise floor)",
	"driftFloorB": "B against itself",
}
