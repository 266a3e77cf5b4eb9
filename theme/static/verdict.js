// Says which of two runs is ahead. It repeats internal/card/compare_verdict.go, under a reader's own terms.
"use strict";

/**
 * @typedef {{topic: string, ahead: string, text: string}} Verdict
 * @typedef {{verdicts: Verdict[], doubts: string[], terms?: Terms, rivalry?: Rivalry}} ProfileVerdict
 */
const verdicts = (() => {
  /** @typedef {{letter: string, curve: Curve, standing: Standing, terms: Terms}} Side */

  /** The ratio up to which two figures are not told apart. */
  const aboutTheSame = 1.03;
  /** The number below which finding no difference says next to nothing. */
  const fewQuestions = 100;
  const enoughForPercentiles = 20;

  /** @type {(topic: string, text: string, ahead?: string) => Verdict} */
  const verdict = (topic, text, ahead = "") => ({ topic, ahead, text });

  /** @param {Side} side */
  function holds({ curve, standing }) {
    return `${format.capacity(standing, curve.open)} ${curve.unit}`;
  }

  /** @param {Side} side */
  function doubtsOf({ letter, curve, standing, terms }) {
    const at = Math.max(0, standing.at);
    const level = curve.entry.levels[at];
    const fewSamples = judging.hasFewSamples(level, terms.limits);
    const doubts = format.warningsAt({ ...standing, fewSamples }, level);
    const { requests = 0 } = level;
    if (requests > 0 && requests < enoughForPercentiles) doubts.push(`only ${format.countOf(requests, "request")}`);
    return doubts.length > 0 ? [`${letter} at ${curve.levels[at].measured.name}: ${doubts.join(", ")}.`] : [];
  }

  /**
   * Puts a run ahead only if it passed a load at which the other failed.
   * @type {(a: Side, b: Side) => Verdict}
   */
  function onCapacity(a, b) {
    if (!a.standing.judged || !b.standing.judged) {
      return verdict("Capacity", "Not known: a run lacks the figures that the SLO needs.");
    }
    if (a.standing.at < 0 && b.standing.at < 0) {
      return verdict("Capacity", "Neither meets the SLO at any measured load.");
    }
    for (const [first, second] of [[a, b], [b, a]]) {
      const { firstFail } = second.standing;
      if (firstFail > 0 && first.standing.max >= firstFail) {
        const text = `${first.letter} holds more within the SLO: ${holds(first)}, against ${holds(second)}.`;
        return verdict("Capacity", text, first.letter);
      }
    }
    return verdict("Capacity", `No difference shown: within the SLO, A holds ${holds(a)} and B ${holds(b)}.`);
  }

  /**
   * Takes two figures of which more is better.
   * @type {(topic: string, better: string, ofA: number, ofB: number, figures: string) => Verdict}
   */
  function onFigures(topic, better, ofA, ofB, figures) {
    if (Math.max(ofA, ofB) <= aboutTheSame * Math.min(ofA, ofB)) return verdict(topic, `About the same: ${figures}`);
    const ahead = ofB > ofA ? "B" : "A";
    return verdict(topic, `${ahead} is ${better}: ${figures}`, ahead);
  }

  /**
   * Looks at the heaviest load that both pass, or else at the lightest that both measured.
   * @type {(a: Side, b: Side) => Verdict}
   */
  function onSpeed(a, b) {
    /** @param {Level | undefined} level */
    const pace = (level) => (a.curve.embedding ? level?.tokS : level?.speed) ?? 0;
    let chosen;
    for (const [i, ofA] of a.curve.entry.levels.entries()) {
      const ofB = b.curve.entry.levels.find((level) => level.load === ofA.load);
      if (!ofB || !pace(ofA) || !pace(ofB)) continue;
      const bothPass = [ofA, ofB].every((level) => judging.verdictOf(level, a.terms.limits) === "pass");
      if (!chosen || bothPass) chosen = { load: a.curve.levels[i].measured.name, ofA: pace(ofA), ofB: pace(ofB) };
    }
    if (!chosen) return verdict("Speed", "Not known: the runs have no speed at a load that both measured.");
    const { load, ofA, ofB } = chosen;
    const unit = a.curve.embedding ? "tok/s" : "tok/s for each user";
    const figures = `at ${load}, A gives ${format.figure(ofA)} ${unit} and B ${format.figure(ofB)}.`;
    return onFigures("Speed", "faster", ofA, ofB, figures);
  }

  /** @type {(a: Side, b: Side) => boolean} */
  const costsAtPeak = (a, b) => a.terms.batch || (a.standing.at < 0 && b.standing.at < 0);

  /**
   * Is undefined unless one side is a priced machine and the other an API.
   * @type {(a: Side, b: Side) => Rivalry | undefined}
   */
  function rivalryOf(a, b) {
    const [machine, api] = a.curve.entry.rates ? [b, a] : [a, b];
    const terms = { ...a.terms, batch: costsAtPeak(a, b) };
    const { price, at } = judging.standingUnder(machine.curve.entry, terms);
    const { perKRequest } = judging.standingUnder(api.curve.entry, terms);
    const requestS = machine.curve.entry.levels[at]?.requestS;
    if (!api.curve.entry.rates || !price || !requestS || !perKRequest) return undefined;
    const steadiness = breakEven.steadinessOf(terms);
    return { machine: machine.letter, api: api.letter, price, requestS, perKRequest, steadiness };
  }

  /**
   * Takes each run at its own capacity or, if neither has one or the reader asks, at its peak.
   * @type {(a: Side, b: Side) => Verdict}
   */
  function onCost(a, b) {
    const batch = costsAtPeak(a, b);
    const [ofA, ofB] = [a, b].map(({ curve, terms }) => judging.standingUnder(curve.entry, { ...terms, batch }));
    const where = batch ? "at peak throughput" : "within the SLO";
    if (ofA.at < 0 || ofB.at < 0) return verdict("Cost", `Not known: a run has no cost ${where}.`);
    if (!ofA.cost || !ofB.cost) return verdict("Cost", "Not known: a run has no price, or no throughput.");
    const rivalry = rivalryOf(a, b);
    const ending = rivalry ? `. ${breakEven.inWords(rivalry)}` : ".";
    if (ofA.monthly && ofB.monthly) {
      const monthly = `$${format.figure(ofA.monthly)} a month on A and $${format.figure(ofB.monthly)} on B`;
      const figures = `${where}, your load costs ${monthly}${ending}`;
      return onFigures("Cost", "cheaper", 1 / ofA.monthly, 1 / ofB.monthly, figures);
    }
    const costs = `$${format.dollars(ofA.cost)} on A and $${format.dollars(ofB.cost)} on B`;
    return onFigures("Cost", "cheaper", 1 / ofA.cost, 1 / ofB.cost, `${where}, 1M tokens cost ${costs}${ending}`);
  }

  /**
   * Holds both runs to A's SLO, with the reader's changes. Of several batch sizes, it takes the first that both have.
   * @type {(pair: ProfilePair, termsOver: (curve: Curve) => Terms) => ProfileVerdict}
   */
  function onProfile({ curves: [first] }, termsOver) {
    const kinds = /** @type {const} */ (["axis", "pause", "embedding"]);
    const areComparable = first && kinds.every((kind) => first.a[kind] === first.b[kind]);
    if (!areComparable) return { verdicts: [], doubts: [] };
    const terms = termsOver(first.a);
    /** @type {(letter: string, curve: Curve) => Side} */
    function sideOf(letter, curve) {
      return { letter, curve, terms, standing: judging.standingUnder(curve.entry, { ...terms, batch: false }) };
    }
    const a = sideOf("A", first.a);
    const b = sideOf("B", first.b);
    const doubts = [...doubtsOf(a), ...doubtsOf(b)];
    return { verdicts: [onCapacity(a, b), onSpeed(a, b), onCost(a, b)], doubts, terms, rivalry: rivalryOf(a, b) };
  }

  /**
   * Counts the workloads in which each run is ahead on one topic, and quotes the first that has a winner.
   * @param {(Verdict & {profile: string})[]} all
   */
  function tally(all) {
    /** @param {string} letter */
    const wins = (letter) => all.filter(({ ahead }) => ahead === letter).length;
    const { topic, ahead, text, profile } = all.find((each) => each.ahead) ?? all[0];
    const example = `In ${profile}: ${text}`;
    if (!ahead) return verdict(topic, `Neither is ahead in any of ${all.length} workloads. ${example}`);
    if (wins("A") > 0 && wins("B") > 0) {
      return verdict(topic, `A is ahead in ${wins("A")} of ${all.length} workloads, and B in ${wins("B")}. ${example}`);
    }
    return verdict(topic, `${ahead} is ahead in ${wins(ahead)} of ${all.length} workloads. ${example}`, ahead);
  }

  /** @param {ScorePair} pair */
  const leaderOf = ({ difference = 0 }) => (difference > 0 ? "B" : "A");

  /**
   * What the paired test found.
   * @param {ScorePair} pair
   */
  function testInWords(pair) {
    const { difference, test, warning } = pair;
    if (difference === undefined) return "not comparable, as the data, prompts or scorer differ";
    if (warning) return "asked differently, so any gap may come from that";
    if (!test) return "not tested, as there are no verdicts on the same questions";
    if (test.isReal) {
      const points = format.figure(Math.round(1000 * Math.abs(difference)) / 10);
      return `${leaderOf(pair)} is better by ${points} points, which is more than chance`;
    }
    const questions = format.countOf(test.questions, "question");
    if (test.questions < fewQuestions) return `${questions} are too few to tell`;
    return `no difference beyond chance in ${questions}`;
  }

  /**
   * False where finding no difference says nothing of whether there is one.
   * @param {ScorePair} pair
   */
  const couldTell = ({ test, warning }) => !warning && (test?.questions ?? 0) >= fewQuestions;

  /** @param {ScorePair[]} scores */
  function onAccuracy(scores) {
    /** @param {ScorePair} pair */
    const sentence = (pair) => `${pair.a.label}: ${testInWords(pair)}.`;
    const compared = scores.filter((pair) => pair.difference !== undefined);
    const differing = compared.filter((pair) => pair.test?.isReal && !pair.warning);
    if (differing.length > 0) {
      const leaders = [...new Set(differing.map(leaderOf))];
      return verdict("Accuracy", differing.map(sentence).join(" "), leaders.length === 1 ? leaders[0] : "");
    }
    if (compared.length === 0) return verdict("Accuracy", "Not known: the runs have no task in common.");
    if (compared.length === 1 || !compared.every(couldTell)) {
      return verdict("Accuracy", compared.map(sentence).join(" "));
    }
    return verdict("Accuracy", `No difference is shown on any of ${compared.length} tasks.`);
  }

  /**
   * One verdict on each topic, over all profiles.
   * @type {(profiles: (ProfilePair & ProfileVerdict)[], scores: ScorePair[]) => Verdict[]}
   */
  function sumUp(profiles, scores) {
    const judged = profiles.filter((pair) => pair.verdicts.length > 0);
    const onLoads = ["Capacity", "Speed", "Cost"].map((topic, i) => {
      if (judged.length === 0) return verdict(topic, "Not known: the runs have no workload in common.");
      if (judged.length === 1) return judged[0].verdicts[i];
      return tally(judged.map((pair) => ({ ...pair.verdicts[i], profile: pair.a.name })));
    });
    return [...onLoads, onAccuracy(scores)];
  }

  return { onProfile, sumUp, testInWords };
})();
