// Works out how two runs differ, for compare.js to show. It repeats internal/compare on the same input,
// whose fields input.go explains, and the vector tests in render hold it to Go's answers.
"use strict";

/**
 * @typedef {{name: string, text: string}} Setting
 * @typedef {{name: string, axis: string, capacity: string, unit: string, step: number, setsInFlight: boolean}} LoadKind
 * @typedef {Record<string, number>} Figures
 * @typedef {{value: number, text: string}} Mean
 * @typedef {{name: string, figures: Figures, means: Record<string, Mean>, manyFailed: boolean}} ComparedLevel
 * @typedef {{batch: number, levels: ComparedLevel[], entry: Entry}} Curve
 *
 * @typedef {object} Profile
 * @property {number} index
 * @property {string} name
 * @property {string} key
 * @property {Setting[]} protocol
 * @property {LoadKind} kind
 * @property {string} counts
 * @property {boolean} embedding
 * @property {Limits} limits
 * @property {Record<string, string>} standIns
 * @property {string[]} figures
 * @property {Curve[]} curves
 * @property {ComparedLevel} busiest
 *
 * @typedef {object} ComparedScore
 * @property {string} task
 * @property {string} metric
 * @property {string} label
 * @property {boolean} headline
 * @property {Setting[]} protocol
 * @property {number} score
 * @property {string} sampling
 * @property {Record<string, string>} asking
 * @property {string} verdicts
 * @property {number} samples
 * @property {string} rightCounts
 *
 * @typedef {object} Compared a run
 * @property {string} id
 * @property {string[]} words
 * @property {Setting[]} settings
 * @property {Profile[]} profiles
 * @property {ComparedScore[]} scores
 * @property {string} context
 * @property {string} drift
 * @property {string} title this and the rest are only shown
 * @property {string[]} flags
 * @property {string[][]} shapes
 * @property {Record<string, {text: string, doubts: string, details: [string, string][]}>} tasks
 * @property {{headings: string[], rows: {text: string, heat: number | null}[][]}} needles
 */

/**
 * @typedef {{name: string, a: string, b: string}} Difference
 * @typedef {{load: number, a: Figures, b: Figures, warnings: string[]}} LevelPair
 * @typedef {{a: Curve, b: Curve, levels: LevelPair[]}} CurvePair
 * @typedef {{a: Profile, b: Profile, curves: CurvePair[], warnings: string[]}} ProfilePair
 * @typedef {{a: ComparedScore, b: ComparedScore, difference?: number, test?: PairedTest, warning?: string}} ScorePair
 */
const comparison = (() => {
  const { inFlight, likenesses } = compareRules;
  const say = format.sayer(compareRules.sentences);

  /** @type {(a: Setting[], b: Setting[]) => Difference[]} */
  function differences(a, b) {
    /** @type {(settings: Setting[], name: string) => string} */
    const textIn = (settings, name) => settings.find((setting) => setting.name === name)?.text ?? format.dash;
    const names = [...new Set([...a, ...b].map((setting) => setting.name))];
    const all = names.map((name) => ({ name, a: textIn(a, name), b: textIn(b, name) }));
    return all.filter((setting) => setting.a !== setting.b);
  }

  /**
   * The ways in which two profiles can be alike, closest first.
   * @type {((a: Profile, b: Profile) => boolean)[]}
   */
  const profileMatches = [
    (a, b) => a.name === b.name && a.key === b.key,
    (a, b) => a.key === b.key,
    (a, b) => a.name === b.name,
  ];

  /**
   * Uses each profile at most once. Where nothing matches, a run's only profile is set against each of the other's.
   * @type {(a: Profile[], b: Profile[]) => ProfilePair[]}
   */
  function pairProfiles(a, b) {
    const leftA = new Set(a);
    const leftB = new Set(b);
    const pairs = [];
    for (const matches of profileMatches) {
      for (const ofA of [...leftA]) {
        const ofB = [...leftB].find((other) => matches(ofA, other));
        if (!ofB) continue;
        pairs.push(compareProfiles(ofA, ofB));
        leftA.delete(ofA);
        leftB.delete(ofB);
      }
    }
    if (pairs.length === 0 && Math.min(a.length, b.length) === 1) {
      return a.flatMap((ofA) => b.map((ofB) => compareProfiles(ofA, ofB)));
    }
    return pairs;
  }

  /** @type {(a: Profile, b: Profile) => ProfilePair} */
  function compareProfiles(a, b) {
    const curves = [];
    for (const ofA of a.curves) {
      for (const ofB of b.curves) {
        const sameBatch = !ofA.batch || !ofB.batch || ofA.batch === ofB.batch;
        const levels = sameBatch && a.kind.name === b.kind.name ? sharedLevels(ofA, ofB, a.kind) : [];
        if (sameBatch) curves.push({ a: ofA, b: ofB, levels });
      }
    }
    const levels = curves.flatMap((curve) => curve.levels);
    const unlike = differences(a.protocol, b.protocol).map((d) => say("against", d.name, d.a, d.b));
    const warnings = unlike.length > 0 ? [say("unlikeLoads", unlike.join(", "))] : [];
    warnings.push(...levels.flatMap((level) => level.warnings));
    if (levels.length === 0) warnings.push(noSharedLevel(a.busiest, b.busiest));
    return { a, b, curves, warnings };
  }

  /** @type {(a: Curve, b: Curve, kind: LoadKind) => LevelPair[]} */
  function sharedLevels(a, b, kind) {
    const levels = [];
    for (const [i, { load, stopped }] of a.entry.levels.entries()) {
      const k = b.entry.levels.findIndex((other) => other.load === load);
      if (k < 0 || stopped || b.entry.levels[k].stopped) continue;
      const [ofA, ofB] = [a.levels[i], b.levels[k]];
      const { name } = a.batch ? ofA : ofB;
      levels.push({ load, a: ofA.figures, b: ofB.figures, warnings: levelWarnings(name, ofA, ofB, kind) });
    }
    return levels;
  }

  /** @type {(name: string, a: ComparedLevel, b: ComparedLevel, kind: LoadKind) => string[]} */
  function levelWarnings(name, a, b, kind) {
    const parts = [];
    for (const { what, upTo } of likenesses) {
      const [ofA, ofB] = [a.means[what], b.means[what]];
      const counts = ofA && ofB && (what !== inFlight || kind.setsInFlight);
      if (counts && Math.max(ofA.value, ofB.value) > upTo * Math.min(ofA.value, ofB.value)) {
        parts.push(say("against", ofA.text, what, ofB.text));
      }
    }
    const warnings = parts.length > 0 ? [say("unlikeLoads", say("unlikeAt", name, parts.join(", ")))] : [];
    if (a.manyFailed) warnings.push(say("manyFailed", name, "A"));
    if (b.manyFailed) warnings.push(say("manyFailed", name, "B"));
    return warnings;
  }

  /** @type {(a: ComparedLevel, b: ComparedLevel) => string} */
  function noSharedLevel(a, b) {
    const [ofA, ofB] = [a.means[inFlight], b.means[inFlight]];
    const ending = ofA && ofB ? say("withInFlight", ofA.text, ofB.text) : "";
    return say("unlikeLoads", say("noSharedLevel", a.name, b.name) + ending);
  }

  /**
   * Is empty for scores that were asked alike.
   * @type {(a: ComparedScore, b: ComparedScore) => string}
   */
  function samplingWarning(a, b) {
    const names = Object.keys({ ...a.asking, ...b.asking }).sort();
    const unlike = names.filter((name) => a.asking[name] !== b.asking[name]);
    /** @param {ComparedScore} score */
    const fields = (score) => unlike.map((name) => `${name} ${score.asking[name] ?? "not set"}`).join(", ");
    return unlike.length > 0 ? say("samplingWarning", a.label, fields(a), fields(b)) : "";
  }

  /**
   * Scores that were not put and graded alike get no difference.
   * @type {(a: ComparedScore, b: ComparedScore) => ScorePair}
   */
  function compareScores(a, b) {
    if (differences(a.protocol, b.protocol).length > 0) return { a, b };
    const test = paired.test(a, b);
    return { a, b, difference: test?.difference ?? b.score - a.score, test, warning: samplingWarning(a, b) };
  }

  /** @type {(a: Compared, b: Compared) => {settings: Difference[], profiles: ProfilePair[], scores: ScorePair[]}} */
  function compare(a, b) {
    const settings = differences(a.settings, b.settings);
    const scores = [];
    for (const ofA of a.scores.filter((score) => score.headline)) {
      const ofB = b.scores.find((other) => other.task === ofA.task && other.metric === ofA.metric);
      if (!ofB) continue;
      const pair = compareScores(ofA, ofB);
      scores.push(pair);
      if (pair.warning) settings.push({ name: `${ofA.task} sampling`, a: ofA.sampling, b: ofB.sampling });
    }
    return { settings, profiles: pairProfiles(a.profiles, b.profiles), scores };
  }

  return { compare, compareScores, differences };
})();
