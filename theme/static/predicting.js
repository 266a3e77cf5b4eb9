// Predicts a setup's levels by interpolating the Grid of internal/predict. The vector tests in render hold it to
// the capacities that the model itself gives.
"use strict";

/**
 * @typedef {object} Grid
 * @property {string[]} figures
 * @property {number} maxLen
 * @property {number} longest
 * @property {number} furthest
 * @property {(number[][] | null)[][]} curves
 *
 * @typedef {{input: number, output: number}} Lengths
 *
 * @typedef {object} Forecast
 * @property {Level[]} curve from one user to as many as the server was seen to have room for
 * @property {Level} [likeliest] the level at the most users within the limits
 * @property {Level} [least] the same at the low end of its interval
 * @property {Level} [most]
 * @property {boolean} isFull the room, and no limit, ends the most
 */
const predicting = (() => {
  const { inputs, outputs, scale, allowance } = gridRules;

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

  /** @type {(grid: Grid, lengths: Lengths) => {curve: number[][] | null, weight: number}[]} */
  function cornersOf(grid, { input, output }) {
    return around(inputs, input).flatMap((row) => around(outputs, output).map((column) => {
      return { curve: grid.curves[row.index][column.index], weight: row.weight * column.weight };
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
    const hasRoom = cornersOf(grid, lengths).every(({ curve }) => curve);
    return hasRoom ? "" : "it was not seen to have the memory for requests this long";
  }

  /**
   * A curve's rows at these lengths, as plain numbers.
   * @type {(grid: Grid, lengths: Lengths) => number[][]}
   */
  function rowsAt(grid, lengths) {
    const corners = /** @type {{curve: number[][], weight: number}[]} */ (cornersOf(grid, lengths));
    return corners[0].curve.map((row, step) => row.map((_, column) => {
      const scaled = corners.reduce((sum, { curve, weight }) => sum + weight * curve[step][column], 0);
      return Math.exp(scaled / scale);
    }));
  }

  /**
   * Each user adds about the same time to a step, so times lie on a straight line between two rows.
   * @type {(rows: number[][], users: number) => number[]}
   */
  function rowFor(rows, users) {
    const above = rows.findIndex((row) => row[0] >= users);
    if (above <= 0) return rows.at(above) ?? [];
    const [lighter, heavier] = [rows[above - 1], rows[above]];
    const share = (users - lighter[0]) / (heavier[0] - lighter[0]);
    return lighter.map((value, column) => value + share * (heavier[column] - value));
  }

  /** @type {(grid: Grid, lengths: Lengths, limits: Limits) => Forecast} */
  function forecast(grid, lengths, limits) {
    const rows = rowsAt(grid, lengths);
    const room = Math.round(rows[rows.length - 1][0]);

    /**
     * Slowness is 1 for the slow end of each interval, 0 for the likeliest figures and -1 for the fast end.
     * @type {(users: number, slowness?: number) => Level}
     */
    function levelAt(users, slowness = 0) {
      const [, ...pairs] = rowFor(rows, users);
      /** @param {number} i */
      const figureAt = (i) => pairs[2 * i] * pairs[2 * i + 1] ** slowness;
      const ms = Object.fromEntries(grid.figures.map((name, i) => [name, figureAt(i + 1)]));
      const requestS = (1000 * users) / figureAt(0);
      const pace = ms.itl_p50 ?? ms.tpot_mean;
      const tokens = [lengths.input, 0, lengths.output];
      const speed = pace ? 1000 / pace : 0;
      return { load: users, inFlight: users, ms, requestS, tokS: requestS * lengths.output, speed, tokens };
    }

    /** @param {number} slowness */
    function mostUsers(slowness) {
      let users = 0;
      while (users < room && judging.verdictOf(levelAt(users + 1, slowness), limits) === "pass") users++;
      return users;
    }

    /** @type {(users: number, slowness: number) => Level | undefined} */
    const levelIfAny = (users, slowness) => (users > 0 ? levelAt(users, slowness) : undefined);

    const likeliest = mostUsers(0);
    // As in predict's Answer, the error in throughput counts too.
    const ofThroughput = rowFor(rows, likeliest)[2];
    const surest = mostUsers(1);
    const least = Math.floor(Math.min(surest, likeliest / ofThroughput) / allowance);
    const luckiest = mostUsers(-1);
    const most = Math.ceil(Math.max(luckiest, likeliest * ofThroughput) * allowance);
    const loads = new Set(rows.map(([users]) => Math.round(users)));
    if (likeliest > 0) loads.add(likeliest);
    return {
      curve: [...loads].sort((a, b) => a - b).map((users) => levelAt(users)),
      likeliest: levelIfAny(likeliest, 0),
      least: levelIfAny(surest > 0 ? Math.max(1, least) : 0, 1),
      most: levelIfAny(most, -1),
      isFull: luckiest === room,
    };
  }

  return { whyNot, forecast };
})();
