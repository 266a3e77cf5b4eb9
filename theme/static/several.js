// Ranks more than two runs in each workload and task that they share. It repeats internal/compare/several.go.
"use strict";

/**
 * @typedef {{index: number, letter: string, name: string}} Lettered
 * @typedef {Lettered & {profile: Profile, curve: Curve}} CurveOfRun
 * @typedef {Lettered & {score: ComparedScore}} ScoreOfRun
 * @typedef {{title: string, answer: string}} Answered
 * @typedef {{headings: string[], rows: string[][]}} TextTable
 * @typedef {Answered & TextTable & {terms: Terms, profile: Profile, contenders: CurveOfRun[]}} SharedWorkload
 * @typedef {Answered & {contenders: ScoreOfRun[]}} SharedTask
 */
const several = (() => {
  const say = format.sayer(compareRules.sentences);

  /** @param {number} index */
  const letterOf = (index) => String.fromCharCode("A".charCodeAt(0) + index);

  /** @type {(runs: Compared[]) => Lettered[]} */
  function lettered(runs) {
    return runs.map(({ words }, index) => {
      const distinct = words.filter((word, k) => word && runs.some((other) => other.words[k] !== word));
      const letter = letterOf(index);
      return { index, letter, name: distinct.length > 0 ? `${letter} (${distinct.join(" · ")})` : letter };
    });
  }

  /**
   * Puts like items together, at most one of each run.
   * @type {<T extends Lettered>(items: T[], areAlike: (a: T, b: T) => boolean) => T[][]}
   */
  function grouped(items, areAlike) {
    /** @type {(typeof items)[]} */
    const groups = [];
    for (const item of items) {
      const group = groups.find(([first]) => areAlike(first, item));
      if (!group) groups.push([item]);
      else if (group.at(-1)?.index !== item.index) group.push(item);
    }
    return groups;
  }

  /** @param {CurveOfRun} contender */
  const workloadName = ({ profile, curve }) => profile.name + (curve.batch ? say("atBatch", curve.batch) : "");

  /** @type {(leaders: string[], ranking: Ranking, terms: Terms) => string} */
  function answerOn(leaders, ranking, terms) {
    if (leaders.length === 0) return say("noLeader");
    let where = say("withinLimits", format.slo(terms.limits));
    if (ranking.batch) where = say(terms.batch ? "atPeak" : "peakInstead");
    const by = compareRules.rankedBy[ranking.by];
    return say(leaders.length === 1 ? "leads" : "shareLead", leaders.join(", "), by, where);
  }

  /** @type {(contenders: CurveOfRun[], termsOver: (profile: Profile) => Terms) => SharedWorkload} */
  function rankWorkload(contenders, termsOver) {
    const [{ profile }] = contenders;
    const terms = termsOver(profile);
    const ranking = judging.rank(contenders.map(({ curve }) => curve.entry), terms);
    const isSized = ranking.by === "monthly";
    const rows = ranking.order.map((i) => {
      const standing = ranking.standings[i];
      const { levels } = contenders[i].curve.entry;
      const level = levels[standing.at];
      return [
        format.rank(standing),
        contenders[i].name,
        ...(isSized ? [format.figure(standing.monthly), format.figure(standing.machines)] : []),
        format.dollars(standing.cost),
        ranking.batch ? format.figure(standing.max) : format.capacity(standing, profile.kind.step),
        format.figure(standing.tokS),
        format.figure(level?.speed),
        format.warningsAt(standing, level ?? levels.find((each) => each.void)).join(", "),
      ];
    });
    const figures = ["$/1M tok", ranking.batch ? "Peak at" : profile.kind.capacity, "tok/s", "tok/s/user"];
    const headings = ["Rank", "Run", ...(isSized ? ["Monthly, $", "Machines"] : []), ...figures, "Warnings"];
    const leaders = ranking.order.filter((i) => ranking.standings[i].rank === 1).map((i) => contenders[i].name);
    const answer = answerOn(leaders, ranking, terms);
    return { title: workloadName(contenders[0]), answer, terms, profile, contenders, headings, rows };
  }

  /** @type {(a: ScoreOfRun, b: ScoreOfRun) => boolean} */
  function wereAskedAlike({ score: a }, { score: b }) {
    if (a.task !== b.task || a.metric !== b.metric) return false;
    const { difference, warning } = comparison.compareScores(a, b);
    return difference !== undefined && !warning;
  }

  /**
   * Names a best run only if the paired test puts it ahead of every other.
   * @type {(scores: ScoreOfRun[]) => SharedTask}
   */
  function rankTask(scores) {
    const contenders = [...scores].sort((a, b) => b.score.score - a.score.score);
    const [top, ...others] = contenders;
    const unbeaten = others.filter(({ score }) => {
      const test = paired.test(top.score, score);
      return !test?.isReal || test.difference > 0;
    });
    const letters = unbeaten.map(({ letter }) => letter).join(", ");
    const answer = letters ? say("noneScoresBest", top.letter, letters) : say("scoresBest", top.name);
    return { title: top.score.label, answer, contenders };
  }

  /** @param {Compared[]} runs */
  function unlikeSettings(runs) {
    const unlike = runs.flatMap((other) => comparison.differences(runs[0].settings, other.settings));
    return [...new Set(unlike.map(({ name }) => name))].map((name) => {
      const values = runs.map(({ settings }) => settings.find((setting) => setting.name === name)?.text);
      return [name, ...values.map((text) => text ?? format.dash)];
    });
  }

  /**
   * @param {Compared[]} runs
   * @param {(profile: Profile) => Terms} termsOver
   */
  function compare(runs, termsOver) {
    const named = lettered(runs);
    const curves = runs.flatMap((run, i) => {
      return run.profiles.flatMap((profile) => profile.curves.map((curve) => ({ ...named[i], profile, curve })));
    });
    const scores = runs.flatMap((run, i) => {
      return run.scores.filter((score) => score.headline).map((score) => ({ ...named[i], score }));
    });
    const byWorkload = grouped(curves, (a, b) => a.profile.key === b.profile.key && a.curve.batch === b.curve.batch);
    const byTask = grouped(scores, wereAskedAlike);
    /** @param {Lettered[]} group */
    const isShared = (group) => group.length > 1;
    /** @param {Lettered[]} group */
    const isAlone = (group) => group.length === 1;
    return {
      workloads: byWorkload.filter(isShared).map((contenders) => rankWorkload(contenders, termsOver)),
      tasks: byTask.filter(isShared).map(rankTask),
      settings: unlikeSettings(runs),
      warnings: [
        ...byWorkload.filter(isAlone).map(([only]) => say("ranAlone", only.letter, workloadName(only))),
        ...byTask.filter(isAlone).map(([only]) => say("ranAlone", only.letter, only.score.label)),
      ],
    };
  }

  return { compare, letterOf };
})();
