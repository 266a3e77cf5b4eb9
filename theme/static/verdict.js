// Says which of two runs is ahead. It repeats internal/compare/verdict.go, under a reader's own terms.
"use strict";

/**
 * @typedef {{topic: string, ahead: string, text: string}} Verdict
 * @typedef {{verdicts: Verdict[], doubts: string[], terms?: Terms, rivalry?: Rivalry}} ProfileVerdict
 */
const verdicts = (() => {
  /** @typedef {{letter: string, profile: Profile, curve: Curve, standing: Standing, terms: Terms}} Side */

  const { fewQuestions, enoughForPercentiles } = judgeRules;
  const say = format.sayer(compareRules.sentences);

  /** @type {(topic: string, text: string, ahead?: string) => Verdict} */
  const verdict = (topic, text, ahead = "") => ({ topic, ahead, text });

  /** @param {Side} side */
  function holds({ profile: { kind }, curve: { batch }, standing }) {
    const load = `${format.capacity(standing, kind.step)} ${kind.unit}`;
    return load.replace(/(?<=^| )1 users$/, "1 user") + (batch ? say("atBatch", batch) : "");
  }

  /** @param {Side} side */
  function doubtsOf({ letter, curve, standing, terms }) {
    const at = Math.max(0, standing.at);
    const level = curve.entry.levels[at];
    const fewSamples = judging.hasFewSamples(level, terms.limits);
    const doubts = format.warningsAt({ ...standing, fewSamples }, level);
    const { requests = 0 } = level;
    if (requests > 0 && requests < enoughForPercentiles) doubts.push(`only ${format.countOf(requests, "request")}`);
    return doubts.length > 0 ? [say("doubts", letter, curve.levels[at].name, doubts.join(", "))] : [];
  }

  /**
   * Puts a run ahead only if it passed a load at which the other failed.
   * @type {(a: Side, b: Side) => Verdict}
   */
  function onCapacity(a, b) {
    if (!a.standing.judged || !b.standing.judged) return verdict("Capacity", say("noFigures"));
    if (a.standing.at < 0 && b.standing.at < 0) return verdict("Capacity", say("neitherMeets"));
    for (const [first, second] of [[a, b], [b, a]]) {
      const { firstFail } = second.standing;
      if (firstFail > 0 && first.standing.max >= firstFail) {
        return verdict("Capacity", say("holdsMore", first.letter, holds(first), holds(second)), first.letter);
      }
    }
    return verdict("Capacity", say("holdAlike", holds(a), holds(b)));
  }

  /**
   * Takes two figures of which more is better.
   * @type {(topic: string, better: string, ofA: number, ofB: number, figures: string) => Verdict}
   */
  function onFigures(topic, better, ofA, ofB, figures) {
    const areAlike = Math.max(ofA, ofB) <= compareRules.aboutTheSame * Math.min(ofA, ofB);
    if (areAlike) return verdict(topic, say("same", figures));
    const ahead = ofB > ofA ? "B" : "A";
    return verdict(topic, say("ahead", ahead, better, figures), ahead);
  }

  /**
   * Looks at the heaviest load that both pass, or else at the lightest that both measured.
   * @type {(a: Side, b: Side) => Verdict}
   */
  function onSpeed(a, b) {
    /** @param {Level | undefined} level */
    const pace = (level) => (a.profile.embedding ? level?.tokS : level?.speed) ?? 0;
    let chosen;
    for (const [i, ofA] of a.curve.entry.levels.entries()) {
      const ofB = b.curve.entry.levels.find((level) => level.load === ofA.load);
      if (!ofB || !pace(ofA) || !pace(ofB)) continue;
      const bothPass = [ofA, ofB].every((level) => judging.verdictOf(level, a.terms.limits) === "pass");
      if (!chosen || bothPass) chosen = { load: a.curve.levels[i].name, ofA: pace(ofA), ofB: pace(ofB) };
    }
    if (!chosen) return verdict("Speed", say("noSpeed"));
    const { load, ofA, ofB } = chosen;
    const figures = say(a.profile.embedding ? "throughputs" : "speeds", load, format.figure(ofA), format.figure(ofB));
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
    if (!api.curve.entry.rates) return undefined;
    const { perKRequest } = judging.standingUnder(api.curve.entry, terms);
    return breakEven.between(machine.curve.entry, machine.letter, { name: api.letter, perKRequest }, terms);
  }

  /**
   * Takes each run at its own capacity or, if neither has one or the reader asks, at its peak.
   * @type {(a: Side, b: Side) => Verdict}
   */
  function onCost(a, b) {
    const batch = costsAtPeak(a, b);
    const [ofA, ofB] = judging.rank([a.curve.entry, b.curve.entry], { ...a.terms, batch }).standings;
    const where = say(batch ? "atPeak" : "withinSLO");
    if (ofA.at < 0 || ofB.at < 0) return verdict("Cost", say("noCost", where));
    const didOtherWork = judging.didOtherWork(a.curve.entry, ofA) || judging.didOtherWork(b.curve.entry, ofB);
    if (didOtherWork) return verdict("Cost", say("noRank"));
    if (!ofA.cost || !ofB.cost) return verdict("Cost", say("noPrice"));
    const rivalry = rivalryOf(a, b);
    const ending = rivalry ? ` ${breakEven.inWords(rivalry)}` : "";
    if (ofA.monthly && ofB.monthly) {
      const monthly = `$${format.figure(ofA.monthly)} a month on A and $${format.figure(ofB.monthly)} on B`;
      const figures = `${where}, your load costs ${monthly}.${ending}`;
      return onFigures("Cost", "cheaper", 1 / ofA.monthly, 1 / ofB.monthly, figures);
    }
    const figures = say("costs", where, format.dollars(ofA.cost), format.dollars(ofB.cost));
    return onFigures("Cost", "cheaper", 1 / ofA.cost, 1 / (ofA.tied ? ofA : ofB).cost, figures + ending);
  }

  /**
   * Holds both runs to A's SLO, with the reader's changes. Of several batch sizes, it takes the first that both have.
   * @type {(pair: ProfilePair, termsOver: (profile: Profile) => Terms) => ProfileVerdict}
   */
  function onProfile({ a: profile, b: other, curves: [first] }, termsOver) {
    if (!first || profile.counts !== other.counts) return { verdicts: [], doubts: [] };
    const terms = termsOver(profile);
    /** @type {(letter: string, curve: Curve) => Side} */
    function sideOf(letter, curve) {
      const standing = judging.standingUnder(curve.entry, { ...terms, batch: false });
      return { letter, profile, curve, terms, standing };
    }
    const a = sideOf("A", first.a);
    const b = sideOf("B", first.b);
    const doubts = [...doubtsOf(a), ...doubtsOf(b)];
    if (terms.standInNote) doubts.push(terms.standInNote);
    return { verdicts: [onCapacity(a, b), onSpeed(a, b), onCost(a, b)], doubts, terms, rivalry: rivalryOf(a, b) };
  }

  /** @param {Verdict} verdict */
  const isKnown = ({ text }) => !text.startsWith(say("notKnown"));

  /** @param {ProfilePair} pair */
  const titleOf = ({ a, b }) => (a.name === b.name ? a.name : `${a.name} in A, against ${b.name} in B`);

  /**
   * Counts the workloads in which each run is ahead on one topic, and quotes the first that has a winner.
   * @param {(Verdict & {profile: string})[]} all
   */
  function tally(all) {
    /** @param {string} letter */
    const wins = (letter) => all.filter(({ ahead }) => ahead === letter).length;
    const known = all.filter(isKnown);
    const { topic, ahead, text, profile } = all.find((each) => each.ahead) ?? known[0] ?? all[0];
    if (known.length === 0) return verdict(topic, text);
    if (!ahead && known.length < all.length) {
      return verdict(topic, say("partlyKnown", known.length, all.length, profile, text));
    }
    if (!ahead) return verdict(topic, say("neitherAhead", all.length, profile, text));
    if (wins("A") && wins("B")) {
      return verdict(topic, say("bothAhead", wins("A"), all.length, wins("B"), profile, text));
    }
    return verdict(topic, say("oneAhead", ahead, wins(ahead), all.length, profile, text), ahead);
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
    if (warning) return say("askedDifferently");
    if (!test) return say("notTested");
    if (test.isReal) {
      const points = format.figure(Math.round(1000 * Math.abs(difference)) / 10);
      return say("better", leaderOf(pair), points);
    }
    return say(test.questions < fewQuestions ? "tooFew" : "byChance", format.countOf(test.questions, "question"));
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
    if (compared.length === 0) return verdict("Accuracy", say("noTask"));
    if (compared.length === 1 || !compared.every(couldTell)) {
      return verdict("Accuracy", compared.map(sentence).join(" "));
    }
    return verdict("Accuracy", say("tasksAlike", compared.length));
  }

  /**
   * One verdict on each topic, over all profiles.
   * @type {(profiles: (ProfilePair & ProfileVerdict)[], scores: ScorePair[]) => Verdict[]}
   */
  function sumUp(profiles, scores) {
    const judged = profiles.filter((pair) => pair.verdicts.length > 0);
    const areStrangers = judged.some(({ a, b }) => a.name !== b.name && a.key !== b.key);
    const onLoads = ["Capacity", "Speed", "Cost"].map((topic, i) => {
      if (judged.length === 0 || (judged.length > 1 && areStrangers)) return verdict(topic, say("noWorkload"));
      if (judged.length > 1) return tally(judged.map((pair) => ({ ...pair.verdicts[i], profile: titleOf(pair) })));
      const only = judged[0].verdicts[i];
      if (!areStrangers || !isKnown(only)) return only;
      return { ...only, text: say("unlikeWork", only.text, titleOf(judged[0])) };
    });
    return [...onLoads, onAccuracy(scores)];
  }

  return { onProfile, sumUp, testInWords, titleOf };
})();
