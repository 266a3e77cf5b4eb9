// Predicts a setup's levels by interpolating the Grid of internal/predict. The vector tests in render hold it to
// the capacities that the model itself gives.
"use strict";

/**
 * @typedef {object} Grid
 * @property {string[]} figures
 * @property {number} maxLen
 * @property {number} longest
 * @property {number} furthest
 * @property {(number[][] | null)[][]} curves of steady users
 * @property {(number[][] | null)[][]} rates of requests that arrive at random
 *
 * @typedef {{input: number, output: number}} Lengths
 *
 * @typedef {object} Forecast
 * @property {Level[]} curve from a light load to as much as the server was seen to have room for
 * @property {Level} [likeliest] the level at the highest load within the limits
 * @property {Record<string, number>} slowest the slow end of the interval of each of the likeliest level's figures
 * @property {Level} [least] the same at the low end of its interval
 * @property {Level} [most]
 * @property {boolean} isFull the room, and no limit, ends the most
 */
const predicting = (() => {
  const { inputs, outputs, scale, allowance } = gridRules;
  /** Each rate that is tried is so many times the last. */
  const rateStep = 1.02;

  /**
   * The lengths of the grid that lie around one, each with its weight.
   * @type {(steps: number[], length: number) => {index: number, weight: number}[]}
   */
  function around(steps, length) {
    const above = steps.findIndex((step) => step >= length);
    if (steps[above] === length) return [{ index: above, weight: 1 }];
    const weight = Math.log(length / steps[above - 1]) / Math.log(steps[above] / steps[above - 1]);
    return [{ index: above - 1, weight: 1 - weight }, { index: above, weight }];
  }

  /** @type {(curves: Grid["curves"], lengths: Lengths) => {curve: number[][] | null, weight: number}[]} */
  function cornersOf(curves, { input, output }) {
    return around(inputs, input).flatMap((row) => around(outputs, output).map((column) => {
      return { curve: curves[row.index][column.index], weight: row.weight * column.weight };
    }));
  }

  /** @type {(steps: number[], length: number) => boolean} */
  const spans = (steps, length) => length >= steps[0] && length <= Math.max(...steps);

  /** @param {number[]} steps */
  const spanOf = (steps) => `${format.figure(steps[0])} to ${format.figure(steps.at(-1))}`;

  /**
   * Says why the grid cannot speak for these lengths. It is empty where it can.
   * @type {(grid: Grid, lengths: Lengths) => string}
   */
  function whyNot(grid, lengths) {
    const { input, output } = lengths;
    if (grid.maxLen > 0 && input + output > grid.maxLen) {
      return `it takes at most ${format.figure(grid.maxLen)} tokens, prompt and reply together`;
    }
    if (!spans(inputs, input) || !spans(outputs, output)) {
      return `this page predicts only prompts of ${spanOf(inputs)} tokens, and replies of ${spanOf(outputs)}`;
    }
    if (grid.furthest > 0 && input + output / 2 > grid.furthest) {
      return "it was measured at only one length, which says too little of requests this long";
    }
    const hasRoom = cornersOf(grid.curves, lengths).every(({ curve }) => curve);
    return hasRoom ? "" : "it was not seen to have the memory for requests this long";
  }

  /**
   * A curve's rows at these lengths, as plain numbers.
   * @type {(curves: Grid["curves"], lengths: Lengths) => number[][]}
   */
  function rowsAt(curves, lengths) {
    const corners = /** @type {{curve: number[][], weight: number}[]} */ (cornersOf(curves, lengths));
    return corners[0].curve.map((row, step) => row.map((_, column) => {
      const scaled = corners.reduce((sum, { curve, weight }) => sum + weight * curve[step][column], 0);
      return Math.exp(scaled / scale);
    }));
  }

  /**
   * Each user adds about the same time to a step, so times lie on a straight line between two rows. Under a rate they
   * curve upward, so the line errs on the slow side.
   * @type {(rows: number[][], load: number) => number[]}
   */
  function rowFor(rows, load) {
    const above = rows.findIndex((row) => row[0] >= load);
    if (above <= 0) return rows.at(above) ?? [];
    const [lighter, heavier] = [rows[above - 1], rows[above]];
    const share = (load - lighter[0]) / (heavier[0] - lighter[0]);
    return lighter.map((value, column) => value + share * (heavier[column] - value));
  }

  /**
   * The load is in steady users or, where isRate, in requests a second that arrive at random.
   * @type {(grid: Grid, lengths: Lengths, limits: Limits, isRate?: boolean) => Forecast}
   */
  function forecast(grid, lengths, limits, isRate = false) {
    const rows = rowsAt(isRate ? grid.rates : grid.curves, lengths);
    const loads = rows.map(([load]) => (isRate ? load : Math.round(load)));
    const [lightest, room] = [loads[0], loads[loads.length - 1]];

    /**
     * Slowness is 1 for the slow end of each interval, 0 for the likeliest figures and -1 for the fast end.
     * @type {(load: number, slowness?: number) => Level}
     */
    function levelAt(load, slowness = 0) {
      const [, requestMS, ofThroughput, ...pairs] = rowFor(rows, load);
      const ms = Object.fromEntries(grid.figures.map((name, i) => [name, pairs[2 * i] * pairs[2 * i + 1] ** slowness]));
      const requestS = isRate ? load : (1000 * load) / (requestMS * ofThroughput ** slowness);
      const inFlight = isRate ? (load * requestMS) / 1000 : load;
      const pace = ms.itl_p50 ?? ms.tpot_mean;
      const tokens = [lengths.input, 0, lengths.output];
      const speed = pace ? 1000 / pace : 0;
      return { load, inFlight, ms, requestS, tokS: requestS * lengths.output, speed, tokens };
    }

    /** @param {number} slowness */
    function highestLoad(slowness) {
      let passed = 0;
      let next = lightest;
      while (passed < room && judging.verdictOf(levelAt(next, slowness), limits) === "pass") {
        passed = next;
        next = Math.min(room, isRate ? next * rateStep : next + 1);
      }
      return passed;
    }

    /** @type {(load: number, slowness: number) => Level | undefined} */
    const levelIfAny = (load, slowness) => (load > 0 ? levelAt(load, slowness) : undefined);

    const likeliest = highestLoad(0);
    // As in predict's Answer, the error in throughput counts too.
    const ofThroughput = rowFor(rows, likeliest)[2];
    const surest = highestLoad(1);
    const luckiest = highestLoad(-1);
    let least = Math.min(surest, likeliest / ofThroughput) / allowance;
    let most = Math.max(luckiest, likeliest * ofThroughput) * allowance;
    if (!isRate) [least, most] = [Math.max(1, Math.floor(least)), Math.ceil(most)];
    const drawn = new Set([...loads, likeliest || lightest]);
    return {
      curve: [...drawn].sort((a, b) => a - b).map((load) => levelAt(load)),
      likeliest: levelIfAny(likeliest, 0),
      slowest: levelAt(likeliest, 1).ms,
      least: levelIfAny(surest > 0 ? least : 0, 1),
      most: levelIfAny(most, -1),
      isFull: luckiest === room,
    };
  }

  return { whyNot, forecast };
})();
