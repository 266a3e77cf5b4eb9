// Judges and ranks measured levels under a reader's own terms. It repeats
// render/internal/board/judge.go, and both pass the same test vectors. 0 is not known.
"use strict";

/**
 * @typedef {{load: number, ms: Record<string, number>, fails?: boolean, requests?: number, tokS?: number, spread?: number[],
 *   requestS?: number, inFlight?: number, speed?: number, perJoule?: number, doubts?: string[]}} Level
 * @typedef {{levels: Level[], hardware: string, price?: number, gpus?: number, complete: boolean}} Entry
 * @typedef {{limits: Record<string, number>, prices?: Record<string, number>, need?: number, unit?: string}} Terms
 * @typedef {{judged: boolean, max: number, firstFail: number, at: number, fewSamples: boolean, price: number, tokS: number,
 *   perGPU: number, cost: number, machines: number, monthly: number, rank: number, tied: boolean}} Standing
 */
const judging = (() => {
  const hoursAMonth = 730;
  const enoughRequests = 299;

  /** @type {(a: number, b?: number) => number} */
  const over = (a, b) => (b ? a / b : 0);

  /** @type {(level: Level, limits: Terms["limits"]) => "pass" | "fail" | ""} */
  function verdict(level, limits) {
    const figures = Object.keys(limits);
    if (level.fails || figures.some((figure) => level.ms[figure] > limits[figure])) return "fail";
    return figures.every((figure) => figure in level.ms) ? "pass" : "";
  }

  /** @type {(entry: Entry, terms: Terms) => Standing} */
  function stand(entry, terms) {
    const verdicts = entry.levels.map((level) => verdict(level, terms.limits));
    /** @param {string} wanted */
    const loads = (wanted) => entry.levels.filter((_, i) => verdicts[i] === wanted).map((level) => level.load);
    const lowestFail = Math.min(...loads("fail"));
    const max = Math.max(0, ...loads("pass").filter((load) => load < lowestFail));
    const at = entry.levels.findIndex((level, i) => level.load === max && verdicts[i] === "pass");
    /** @type {Level} */
    const level = entry.levels[at] ?? { load: 0, ms: {} };
    const price = (Object.hasOwn(terms.prices ?? {}, entry.hardware) && terms.prices?.[entry.hardware]) || entry.price || 0;
    const tokS = level.tokS ?? 0;
    const machines = Math.ceil(over(terms.need ?? 0, terms.unit === "rps" ? level.requestS : level.inFlight) * (1 - 1e-12));
    const nearTail = Object.entries(terms.limits).some(([figure, most]) => !figure.endsWith("_p50") && level.ms[figure] > most / 2);
    return {
      judged: verdicts.some(Boolean), max, firstFail: lowestFail === Infinity ? 0 : lowestFail, at,
      fewSamples: nearTail && (level.requests ?? Infinity) < enoughRequests,
      price, tokS, perGPU: over(tokS, entry.gpus), cost: over(price * 1e6, tokS * 3600),
      machines, monthly: machines * price * hoursAMonth, rank: 0, tied: false,
    };
  }

  /** @type {(entries: Entry[], terms: Terms) => {standings: Standing[], order: number[], by: "cost" | "perGPU" | "tokS"}} */
  function judge(entries, terms) {
    const standings = entries.map((entry) => stand(entry, terms));
    const by = /** @type {const} */ (["cost", "perGPU"]).find((key) => standings.some((s, i) => entries[i].complete && s[key] > 0)) ?? "tokS";
    const merits = standings.map((s, i) => {
      const value = by === "cost" ? over(1, s.cost) : s[by];
      if (!entries[i].complete || value <= 0) return { ranked: false, value: s.perGPU || s.tokS, low: 0, high: 0 };
      const [low, high] = entries[i].levels[s.at].spread?.map((tokS) => (value * tokS) / s.tokS) ?? [value, value];
      return { ranked: true, value, low, high };
    });
    const order = [...merits.keys()].sort((a, b) => Number(merits[b].ranked) - Number(merits[a].ranked) || merits[b].value - merits[a].value);
    let leader = -1;
    order.forEach((i, position) => {
      if (!merits[i].ranked) return;
      if (leader >= 0 && merits[i].high >= merits[leader].low) {
        standings[i].rank = standings[leader].rank;
        standings[i].tied = standings[leader].tied = true;
      } else {
        standings[i].rank = position + 1;
        leader = i;
      }
    });
    return { standings, order, by };
  }

  /**
   * The points that no other beats on both axes, where more is better on each.
   * @template {{x: number, y: number}} Point
   * @param {Point[]} points
   */
  function frontier(points) {
    /** @type {Point[]} */
    const best = [];
    for (const point of [...points].sort((a, b) => b.x - a.x || b.y - a.y)) {
      const last = best.at(-1);
      if (!last || point.y > last.y || (point.x === last.x && point.y === last.y)) best.push(point);
    }
    return best;
  }

  /**
   * McNemar's exact test: the chance of a split this uneven between two equally good runs.
   * @param {number} onlyA questions that only the first got right
   * @param {number} onlyB
   */
  function pairedP(onlyA, onlyB) {
    const n = onlyA + onlyB;
    let logTerm = -n * Math.LN2;
    let tail = 0;
    for (let k = 0; k <= Math.min(onlyA, onlyB); k++) {
      tail += Math.exp(logTerm);
      logTerm += Math.log((n - k) / (k + 1));
    }
    return Math.min(1, 2 * tail);
  }

  return { judge, frontier, pairedP };
})();
