// Judges and ranks measured levels under a reader's own terms. It repeats internal/judge,
// and the vector tests in render hold it to Go's answers. A figure of 0 is not known.
"use strict";

/**
 * @typedef {object} Level
 * @property {number} load users, or requests a second
 * @property {Record<string, number>} ms latency figures, by the limit's name
 * @property {boolean} [fails] whatever the limits are
 * @property {boolean} [lossy] so many requests were lost that it cannot be the peak
 * @property {boolean} [stopped] it ended once it was sure to fail, so ms holds lower bounds
 * @property {boolean} [void] a doubt can flatter its figures
 * @property {number} [scatter] the share by which a capacity that rests on it may be off by chance
 * @property {number} [leeway] how many times its figure the time between tokens may truly have been
 * @property {string} [unranked] why a doubt keeps it from any rank
 * @property {number} [requests]
 * @property {number} [tokS]
 * @property {number[]} [spread] the least and most tokS of its repeats
 * @property {number} [requestS]
 * @property {number} [inFlight]
 * @property {boolean} [even] its requests never bunched by chance
 * @property {number[]} [tokens] the mean request's input, cached input, output and cache writes
 * @property {number} [people] the load, where users pause
 * @property {number} [cached] a percentage
 * @property {number} [speed]
 * @property {number} [perJoule]
 * @property {string[]} [doubts] the codes of its warnings
 */

/**
 * @typedef {object} Standing an entry's figures at its capacity
 * @property {boolean} judged
 * @property {number} max the highest pass below the lowest fail
 * @property {number} firstFail
 * @property {number} at the index of the level at max, or -1
 * @property {boolean} fewSamples
 * @property {boolean} writesLess than is usual for its model
 * @property {number} price
 * @property {number} tokS
 * @property {number} perGPU
 * @property {number} cost
 * @property {number} perKRequest
 * @property {number} machines with any spare
 * @property {number} full the share of their capacity that the peak load takes
 * @property {number} monthly
 * @property {number} rank
 * @property {boolean} tied
 */

/**
 * @typedef {object} Terms
 * @property {Limits} limits
 * @property {boolean} [batch] takes each entry at its peak throughput, with no limits
 * @property {Record<string, number>} [gpuPrices] for one GPU, by kind
 * @property {number} [need]
 * @property {number} [average] the load over a month, where need is only its peak
 * @property {string} [unit]
 * @property {number} [headroom] the share of each machine's capacity that is kept free, if not the default
 * @property {boolean} [spare] adds one machine
 * @property {string} [standInNote] says which limits were moved to figures that the results have
 * @property {Record<string, number>} [apiPrices] input, cached and output, of an API that the reader has in mind
 */

/**
 * @typedef {{hardware: string, kind: string, price?: number, gpus?: number, rates?: number[]}} Priced APIs have rates
 * @typedef {Priced & {levels: Level[], complete: boolean, guest?: boolean, replies?: Replies}} Entry
 * @typedef {{model: string, low: number, high: number}} Replies their mean length, where they end by themselves
 * @typedef {Record<string, number>} Limits
 * @typedef {"monthly" | "cost" | "perGPU" | "tokS"} RankedBy
 * @typedef {{standings: Standing[], order: number[], by: RankedBy, batch: boolean, noneMeetsSLO: boolean}} Ranking
 */
const judging = (() => {
  /** @typedef {{rankable: boolean, value: number, low: number, high: number}} Estimate more is better */

  const { hoursAMonth, enoughRequests, roundingSlack } = judgeRules;
  const secondsAnHour = 3600;

  /** @type {(numerator: number, denominator?: number) => number} */
  const divideOrZero = (numerator, denominator) => (denominator ? numerator / denominator : 0);

  /** @type {(level: Level, limits: Limits) => "pass" | "fail" | ""} */
  function verdictOf(level, limits) {
    const figures = Object.keys(limits);
    const isOverLimit = figures.some((figure) => level.ms[figure] > limits[figure]);
    if (level.fails || isOverLimit) return "fail";
    const hasEveryFigure = figures.every((figure) => figure in level.ms);
    return hasEveryFigure && !level.stopped && !level.void && !mayBreakUnseen(level, limits) ? "pass" : "";
  }

  /** @type {(level: Level, limits: Limits) => boolean} */
  function mayBreakUnseen({ ms, leeway = 0 }, limits) {
    const paces = Object.keys(limits).filter((figure) => /(^|\.)(itl|tpot)_[^.]*$/.test(figure));
    return paces.some((figure) => ms[figure] <= limits[figure] && ms[figure] * leeway > limits[figure]);
  }

  /** @type {(levels: Level[], limits: Limits) => Pick<Standing, "judged" | "max" | "firstFail" | "at">} */
  function capacityOf(levels, limits) {
    const passes = levels.filter((level) => verdictOf(level, limits) === "pass");
    const fails = levels.filter((level) => verdictOf(level, limits) === "fail");
    // A fail at a load that is not known bounds nothing.
    const failedLoads = fails.map((level) => level.load).filter((load) => load > 0);
    const lowestFail = Math.min(...failedLoads);
    const passedLoads = passes.map((level) => level.load).filter((load) => load < lowestFail);
    const max = Math.max(0, ...passedLoads);
    return {
      judged: passes.length + fails.length > 0,
      max,
      firstFail: failedLoads.length > 0 ? lowestFail : 0,
      at: levels.findIndex((level) => level.load === max && passes.includes(level)),
    };
  }

  /** @type {(level: Level, limits: Limits) => boolean} */
  function hasFewSamples(level, limits) {
    if (level.stopped || !level.requests || level.requests >= enoughRequests) return false;
    const tails = Object.keys(limits).filter((figure) => /_p9.$/.test(figure));
    return tails.some((figure) => level.ms[figure] > limits[figure] / 2);
  }

  /** @type {(levels: Level[]) => Pick<Standing, "judged" | "max" | "firstFail" | "at">} */
  function peakOf(levels) {
    const served = levels.map((level) => (level.lossy || level.void ? 0 : (level.tokS ?? 0)));
    const most = Math.max(0, ...served);
    if (most === 0) return { judged: false, max: 0, firstFail: 0, at: -1 };
    const at = served.indexOf(most);
    return { judged: true, max: levels[at].load, firstFail: 0, at };
  }

  /** @type {(entry: Entry, terms: Terms) => number} */
  function priceOf(entry, { gpuPrices = {} }) {
    if (entry.rates) return 0;
    const ofOneGPU = Object.hasOwn(gpuPrices, entry.kind) ? gpuPrices[entry.kind] : 0;
    return ofOneGPU * Math.max(1, entry.gpus ?? 0) || entry.price || 0;
  }

  /** @type {(level: Level, unit?: string) => number | undefined} */
  function loadIn(level, unit) {
    if (unit === "rps") return level.even ? 0 : level.requestS;
    return unit === "people" ? level.people : level.inFlight;
  }

  /** @param {Terms} terms */
  const usable = ({ headroom = judgeRules.defaultHeadroom }) => 1 - headroom;

  /** @type {(capacity: number, terms: Terms) => number} 0 without a load or a capacity */
  function machinesFor(capacity, terms) {
    const working = Math.ceil(divideOrZero(terms.need ?? 0, capacity * usable(terms)) * (1 - roundingSlack));
    return working && terms.spare ? working + 1 : working;
  }

  /** @param {Terms} terms */
  const averageLoad = ({ need = 0, average }) => Math.min(need, average || need);

  /** @type {(level: Level, terms: Terms) => number} of the average load, where it is served as the level was */
  function requestsASecond(level, terms) {
    return divideOrZero(averageLoad(terms), loadIn(level, terms.unit)) * (level.requestS ?? 0);
  }

  /** @type {(tokens: number[], rates: number[]) => number} */
  function costAt([input, cachedTokens, output, writtenTokens = 0], rates) {
    const cached = Math.min(cachedTokens, input);
    const written = Math.min(writtenTokens, input - cached);
    const plain = input - cached - written;
    return (plain * rates[0] + cached * rates[1] + output * rates[2] + written * (rates[3] ?? 0)) / 1e6;
  }

  /**
   * @type {(entry: Entry, level: Level, terms: Terms) =>
   *   Pick<Standing, "cost" | "perKRequest" | "machines" | "full" | "monthly">}
   */
  function costsOf(entry, level, terms) {
    const { need = 0, unit } = terms;
    if (level.stopped) return { cost: 0, perKRequest: 0, machines: 0, full: 0, monthly: 0 };
    if (entry.rates) {
      const tokens = level.tokens ?? [0, 0, 0];
      const perRequest = costAt(tokens, entry.rates);
      return {
        cost: divideOrZero(perRequest, tokens[2] || tokens[0]) * 1e6,
        perKRequest: perRequest * 1000,
        machines: 0,
        full: 0,
        monthly: requestsASecond(level, terms) * perRequest * (hoursAMonth * secondsAnHour),
      };
    }
    const price = priceOf(entry, terms);
    const capacity = loadIn(level, unit) ?? 0;
    const machines = machinesFor(capacity, terms);
    return {
      cost: divideOrZero(price, level.tokS) * (1e6 / secondsAnHour),
      perKRequest: divideOrZero(price, level.requestS) * (1000 / secondsAnHour),
      machines,
      full: divideOrZero(need, machines * capacity),
      monthly: machines * price * hoursAMonth,
    };
  }

  /**
   * All but the rank and writesLess, which depend on the other entries.
   * @type {(entry: Entry, terms: Terms) => Standing}
   */
  function standingUnder(entry, terms) {
    const capacity = terms.batch ? peakOf(entry.levels) : capacityOf(entry.levels, terms.limits);
    /** @type {Level} */
    const level = entry.levels[capacity.at] ?? { load: 0, ms: {} };
    const tokS = level.tokS ?? 0;
    return {
      ...capacity,
      fewSamples: !terms.batch && hasFewSamples(level, terms.limits),
      writesLess: false,
      price: priceOf(entry, terms),
      tokS,
      perGPU: divideOrZero(tokS, entry.gpus),
      ...costsOf(entry, level, terms),
      rank: 0,
      tied: false,
    };
  }

  /**
   * Leaves out an entry that is unfinished, or that did other work than the board's at its capacity.
   * @type {(entry: Entry, standing: Standing) => boolean}
   */
  function canRank(entry, standing) {
    return entry.complete && standing.at >= 0 && !didOtherWork(entry, standing);
  }

  /** @type {(entry: Entry, standing: Standing) => boolean} */
  function didOtherWork(entry, standing) {
    return Boolean(entry.levels[standing.at].unranked) || standing.writesLess;
  }

  /** @type {(entry: Entry, all: Entry[]) => boolean} than the median entry of its model, or the wordier of two */
  function writesLess({ replies, guest }, all) {
    if (!replies) return false;
    const peers = all.filter((other) => other.replies?.model === replies.model && (guest || !other.guest));
    const lengths = peers.map((peer) => peer.replies?.low ?? 0).sort((a, b) => a - b);
    return replies.high * judgeRules.alikeLengths < lengths[Math.floor(lengths.length / 2)];
  }

  /** @type {(entries: Entry[], standings: Standing[]) => RankedBy} */
  function rankedBy(entries, standings) {
    const rankable = standings.filter((standing, i) => canRank(entries[i], standing));
    const hosts = standings.filter((standing, i) => canRank(entries[i], standing) && !entries[i].guest);
    const deciding = hosts.length > 0 ? hosts : rankable;
    /** @type {RankedBy[]} */
    const figures = ["monthly", "cost", "perGPU"];
    return figures.find((figure) => deciding.some((standing) => standing[figure] > 0)) ?? "tokS";
  }

  /** @param {RankedBy} by */
  const isByPrice = (by) => by === "cost" || by === "monthly";

  /**
   * The loads between which the true capacity should lie. It needs both a pass and a fail.
   * @type {(entry: Entry, standing: Standing) => number[] | undefined}
   */
  function rangeOf(entry, { at, max, firstFail }) {
    if (!max || !firstFail) return undefined;
    const { scatter = 0 } = entry.levels[at];
    return [max * (1 - scatter), firstFail * (1 + scatter)];
  }

  /**
   * How many times its throughput an entry has at each end of that range.
   * @type {(entry: Entry, standing: Standing) => number[]}
   */
  function gainsOf(entry, standing) {
    const open = rangeOf(entry, standing);
    if (!open) return [1, 1];
    let most = open[1] / standing.max;
    const failedTokS = entry.levels.find((level) => level.load === standing.firstFail)?.tokS;
    if (failedTokS) most = Math.min(most, (Math.max(1, failedTokS / standing.tokS) * open[1]) / standing.firstFail);
    return [open[0] / standing.max, most];
  }

  /**
   * How many times cheaper a month would be at each end of that range, where gains are those in throughput.
   * @type {(entry: Entry, standing: Standing, terms: Terms, gains: number[]) => number[]}
   */
  function savingsOf(entry, standing, terms, gains) {
    const open = rangeOf(entry, standing);
    const ends = open && terms.unit !== "rps" ? open.map((load) => load / standing.max) : gains;
    const capacity = loadIn(entry.levels[standing.at], terms.unit) ?? 0;
    return ends.map((gain) => divideOrZero(standing.machines, machinesFor(capacity * gain, terms)));
  }

  /**
   * Gives the ranked value the range that the capacity leaves open, or the spread of the repeats if wider.
   * @type {(entry: Entry, standing: Standing, terms: Terms, by: RankedBy) => Estimate}
   */
  function estimateOf(entry, standing, terms, by) {
    const value = isByPrice(by) ? divideOrZero(1, standing[by]) : standing[by];
    if (!canRank(entry, standing) || value <= 0) {
      return { rankable: false, value: standing.perGPU || standing.tokS, low: 0, high: 0 };
    }
    if (isByPrice(by) && entry.rates) return { rankable: true, value, low: value, high: value };
    const spread = (standing.tokS && entry.levels[standing.at].spread) || [];
    const gains = [...gainsOf(entry, standing), ...spread.map((tokS) => tokS / standing.tokS)];
    const ends = [Math.min(...gains), Math.max(...gains)];
    const [least, most] = by === "monthly" ? savingsOf(entry, standing, terms, ends) : ends;
    return { rankable: true, value, low: value * least, high: value * most };
  }

  /** @type {(a: Estimate, b: Estimate) => number} */
  function bestFirst(a, b) {
    if (a.rankable !== b.rankable) return a.rankable ? -1 : 1;
    return b.value - a.value;
  }

  /**
   * An entry whose range overlaps that of the best of its group shares that group's rank.
   * @type {(entries: Entry[], terms: Terms) => Ranking}
   */
  function judge(entries, terms) {
    const standings = entries.map((entry) => standingUnder(entry, terms));
    for (const [i, standing] of standings.entries()) {
      standing.writesLess = standing.at >= 0 && writesLess(entries[i], entries);
    }
    const by = rankedBy(entries, standings);
    const estimates = entries.map((entry, i) => estimateOf(entry, standings[i], terms, by));
    const order = [...estimates.keys()].sort((a, b) => bestFirst(estimates[a], estimates[b]));
    let bestOfGroup = -1;
    for (const [position, i] of order.entries()) {
      if (!estimates[i].rankable) break;
      if (bestOfGroup >= 0 && estimates[i].high >= estimates[bestOfGroup].low) {
        standings[bestOfGroup].tied = true;
        standings[i].tied = true;
        standings[i].rank = standings[bestOfGroup].rank;
      } else {
        standings[i].rank = position + 1;
        bestOfGroup = i;
      }
    }
    return { standings, order, by, batch: Boolean(terms.batch), noneMeetsSLO: false };
  }

  /**
   * Judges the entries by the SLO or, where none meets it, at their peaks.
   * @type {(entries: Entry[], terms: Terms) => Ranking}
   */
  function rank(entries, terms) {
    /** @param {Ranking} ranking */
    const hasCapacity = (ranking) => ranking.standings.some((standing) => standing.at >= 0);
    const ranking = judge(entries, terms);
    if (terms.batch || entries.length === 0 || hasCapacity(ranking)) return ranking;
    const atPeaks = judge(entries, { ...terms, batch: true });
    return { ...(hasCapacity(atPeaks) ? atPeaks : ranking), noneMeetsSLO: true };
  }

  /**
   * The points that no other beats on both axes, where more is better on each. Of equal points, the first.
   * @template {{x: number, y: number}} Point
   * @param {Point[]} points
   */
  function frontier(points) {
    const rightToLeft = [...points].sort((a, b) => b.x - a.x || b.y - a.y);
    /** @type {Point[]} */
    const best = [];
    for (const point of rightToLeft) {
      const last = best.at(-1);
      if (!last || point.y > last.y) best.push(point);
    }
    return best;
  }

  /**
   * Moves each limit to its figure's stand-in, and says so. Where two meet, the tighter holds.
   * @type {(asked: Limits, standIns: Record<string, string>) => {limits: Limits, standInNote: string}}
   */
  function withStandIns(asked, standIns) {
    const limited = judgeRules.figures.filter((figure) => asked[figure] > 0);
    /** @type {Limits} */
    const limits = {};
    for (const figure of judgeRules.figures) {
      const meeting = limited.filter((other) => (standIns[other] ?? other) === figure);
      if (meeting.length > 0) limits[figure] = Math.min(...meeting.map((other) => asked[other]));
    }
    for (const [figure, ms] of Object.entries(asked)) {
      if (figure.includes(".") && ms > 0) limits[figure] = ms; // a mix's classes need no stand-ins
    }
    const moved = limited.filter((figure) => standIns[figure]);
    if (moved.length === 0) return { limits, standInNote: "" };
    const used = new Set(moved.map((figure) => format.figureName(standIns[figure])));
    const say = format.sayer({ note: judgeRules.standIns });
    return { limits, standInNote: say("note", moved.map(format.figureName).join(" or "), [...used].join(" and ")) };
  }

  const sizing = { rangeOf, usable, averageLoad, requestsASecond };
  const costs = { costsOf, costAt, isByPrice };
  return { rank, standingUnder, verdictOf, hasFewSamples, didOtherWork, frontier, withStandIns, ...costs, ...sizing };
})();
