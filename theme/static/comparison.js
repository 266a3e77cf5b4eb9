// Works out how two runs differ, for compare.js to show. It repeats Compare of internal/card,
// and the vector tests in render hold it to Go's answers.
"use strict";

/**
 * @typedef {{value: number | null, text: string}} MeasuredMean
 *
 * @typedef {object} MeasuredLoad what a level really put on the server
 * @property {string} name
 * @property {MeasuredMean} inFlight
 * @property {MeasuredMean} inputTokens
 * @property {MeasuredMean} outputTokens
 * @property {boolean} setsInFlight false where the number in flight is a result
 * @property {boolean} manyFailed
 */

/**
 * @typedef {object} ComparedLevel
 * @property {number} load
 * @property {Record<string, number | null>} figures
 * @property {MeasuredLoad} measured
 * @property {boolean} stopped
 */

/**
 * @typedef {object} Curve a profile's levels at one batch size
 * @property {number} profile the same for the curves of one profile
 * @property {string} key the same for curves of one protocol
 * @property {string} name
 * @property {string} shape
 * @property {string} axis
 * @property {string} capacity the name of its highest load within the SLO
 * @property {string} unit
 * @property {boolean} open
 * @property {string} pause
 * @property {[string, string][]} protocol
 * @property {number | null} batch
 * @property {ComparedLevel[]} levels
 * @property {Entry} entry the same levels, for judging
 * @property {Limits} limits its own
 * @property {string[]} figures those that a reader can put a limit on
 * @property {boolean} embedding
 */

/**
 * @typedef {object} ComparedScore
 * @property {string} key the same for scores that were put and graded alike
 * @property {string} task
 * @property {string} label
 * @property {number} score
 * @property {string} text
 * @property {string} sampling
 * @property {Record<string, string>} asking the part of the sampling that can move a score
 * @property {string} verdicts a mark for each question: 1 is right, and 0 is wrong
 * @property {number} samples replies to each question
 * @property {string} rightCounts with several samples, how many were right for each question
 * @property {[string, string][]} details the task's other metrics and its subjects, each with its score
 */

/**
 * @typedef {object} Compared a run
 * @property {string} id
 * @property {string} title
 * @property {string[]} flags
 * @property {[string, string][]} facts
 * @property {Curve[]} profiles
 * @property {ComparedScore[]} scores
 * @property {string} drift the same for runs whose greedy replies can be compared, and empty without any
 * @property {{answer: string, headings: string[], rows: {text: string, heat: number | null}[][]}} needles
 */

/**
 * @typedef {{name: string, key: string, curves: Curve[]}} Profile
 * @typedef {{name: string, a: string, b: string}} Difference
 * @typedef {Record<string, number | null>} Figures
 * @typedef {{load: number, a: Figures, b: Figures, ratios: Figures, warnings: string[]}} LevelPair
 * @typedef {{a: Curve, b: Curve, levels: LevelPair[]}} CurvePair
 * @typedef {{a: Profile, b: Profile, curves: CurvePair[], warnings: string[]}} ProfilePair
 * @typedef {{a: ComparedScore, b: ComparedScore, difference?: number, test?: PairedTest, warning?: string}} ScorePair
 */
const comparison = (() => {
  /** Measured loads are alike up to these ratios. */
  const alikeInFlight = 1.25;
  const alikeLength = 1.1;
  const unlikeLoads = "The loads were not alike: ";

  /** @type {(a: [string, string][], b: [string, string][]) => Difference[]} */
  function differences(a, b) {
    const inA = new Map(a);
    const inB = new Map(b);
    const names = [...new Set([...inA.keys(), ...inB.keys()])];
    const all = names.map((name) => ({ name, a: inA.get(name) ?? format.dash, b: inB.get(name) ?? format.dash }));
    return all.filter((setting) => setting.a !== setting.b);
  }

  /** @param {Compared} run */
  function profilesOf(run) {
    /** @type {Profile[]} */
    const profiles = [];
    for (const curve of run.profiles) {
      const last = profiles.at(-1);
      if (last?.curves[0].profile === curve.profile) {
        last.curves.push(curve);
      } else {
        profiles.push({ name: curve.name, key: curve.key, curves: [curve] });
      }
    }
    return profiles;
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
        const sameBatch = ofA.batch === null || ofB.batch === null || ofA.batch === ofB.batch;
        if (sameBatch) curves.push(compareCurves(ofA, ofB));
      }
    }
    const levels = curves.flatMap((curve) => curve.levels);
    const warnings = protocolWarnings(a.curves[0], b.curves[0]);
    warnings.push(...levels.flatMap((level) => level.warnings));
    if (levels.length === 0) warnings.push(noSharedLevel(mostInFlight(a), mostInFlight(b)));
    return { a, b, curves, warnings };
  }

  /** @type {(a: Curve, b: Curve) => CurvePair} */
  function compareCurves(a, b) {
    const levels = [];
    for (const ofA of a.levels) {
      const ofB = b.levels.find((other) => a.axis === b.axis && other.load === ofA.load);
      if (!ofB || ofA.stopped || ofB.stopped) continue;
      // The name should tell the batch size, if either level has one.
      const { name } = a.batch === null ? ofB.measured : ofA.measured;
      const warnings = levelWarnings(name, ofA, ofB);
      levels.push({ load: ofA.load, a: ofA.figures, b: ofB.figures, ratios: ratiosOf(ofA, ofB), warnings });
    }
    return { a, b, levels };
  }

  /** @type {(a: ComparedLevel, b: ComparedLevel) => LevelPair["ratios"]} */
  function ratiosOf(a, b) {
    /** @type {LevelPair["ratios"]} */
    const ratios = {};
    for (const [figure, ofA] of Object.entries(a.figures)) {
      const ofB = b.figures[figure];
      ratios[figure] = ofA && ofB !== null ? ofB / ofA : null;
    }
    return ratios;
  }

  /** @type {(a: Curve, b: Curve) => string[]} */
  function protocolWarnings(a, b) {
    const parts = differences(a.protocol, b.protocol).map((d) => `${d.name} ${d.a} against ${d.b}`);
    return parts.length > 0 ? [`${unlikeLoads}${parts.join(", ")}.`] : [];
  }

  /** @type {(name: string, a: ComparedLevel, b: ComparedLevel) => string[]} */
  function levelWarnings(name, a, b) {
    /** @type {string[]} */
    const parts = [];
    /** @type {(what: string, ofA: MeasuredMean, ofB: MeasuredMean, alikeUpTo: number) => void} */
    function check(what, ofA, ofB, alikeUpTo) {
      if (ofA.value === null || ofB.value === null) return;
      const isUnlike = Math.max(ofA.value, ofB.value) > alikeUpTo * Math.min(ofA.value, ofB.value);
      if (isUnlike) parts.push(`${ofA.text} ${what} against ${ofB.text}`);
    }
    if (a.measured.setsInFlight) check("requests in flight", a.measured.inFlight, b.measured.inFlight, alikeInFlight);
    check("input tokens", a.measured.inputTokens, b.measured.inputTokens, alikeLength);
    check("output tokens", a.measured.outputTokens, b.measured.outputTokens, alikeLength);

    /** @param {string} side */
    const failures = (side) => `At ${name} over 1% of ${side}'s requests failed, and its latencies leave them out.`;
    const warnings = [];
    if (parts.length > 0) warnings.push(`${unlikeLoads}at ${name}, ${parts.join(", ")}.`);
    if (a.measured.manyFailed) warnings.push(failures("A"));
    if (b.measured.manyFailed) warnings.push(failures("B"));
    return warnings;
  }

  /** @param {Profile} profile */
  function mostInFlight(profile) {
    /** @param {MeasuredLoad} load */
    const inFlight = (load) => load.inFlight.value ?? -Infinity;
    const loads = profile.curves.flatMap((curve) => curve.levels).map((level) => level.measured);
    return loads.reduce((most, load) => (inFlight(load) > inFlight(most) ? load : most));
  }

  /** @type {(a: MeasuredLoad, b: MeasuredLoad) => string} */
  function noSharedLevel(a, b) {
    let text = `the runs share no level. A went up to ${a.name} and B to ${b.name}`;
    if (a.inFlight.value !== null && b.inFlight.value !== null) {
      text += `, with ${a.inFlight.text} and ${b.inFlight.text} requests in flight`;
    }
    return `${unlikeLoads}${text}.`;
  }

  /**
   * Is empty for scores that were asked alike.
   * @type {(a: ComparedScore, b: ComparedScore) => string}
   */
  function samplingWarning(a, b) {
    const names = Object.keys({ ...a.asking, ...b.asking }).sort();
    const unlike = names.filter((name) => a.asking[name] !== b.asking[name]);
    if (unlike.length === 0) return "";
    /** @param {ComparedScore} score */
    const fields = (score) => unlike.map((name) => `${name} ${score.asking[name] ?? "not set"}`).join(", ");
    const sides = `A with ${fields(a)}, and B with ${fields(b)}`;
    return `${a.label} was asked differently: ${sides}. A gap may come from that alone.`;
  }

  /**
   * Scores that were not put and graded alike get no difference.
   * @type {(a: ComparedScore, b: ComparedScore) => ScorePair}
   */
  function compareScores(a, b) {
    if (a.key !== b.key) return { a, b };
    const warning = samplingWarning(a, b);
    const test = paired.test(a, b);
    return { a, b, difference: test?.difference ?? b.score - a.score, test, warning };
  }

  /** @type {(a: Compared, b: Compared) => {settings: Difference[], profiles: ProfilePair[], scores: ScorePair[]}} */
  function compare(a, b) {
    const settings = differences(a.facts, b.facts);
    const scores = [];
    for (const ofA of a.scores) {
      const ofB = b.scores.find((other) => other.task === ofA.task);
      if (!ofB) continue;
      const pair = compareScores(ofA, ofB);
      scores.push(pair);
      if (pair.warning) {
        settings.push({ name: `${ofA.task} sampling`, a: ofA.sampling, b: ofB.sampling });
      }
    }
    return { settings, profiles: pairProfiles(profilesOf(a), profilesOf(b)), scores };
  }

  return { compare };
})();
