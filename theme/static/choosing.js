// Sorts a model's setups, for one question, into the measured, the predicted and those that are left out.
"use strict";

/**
 * @typedef {{limits: Limits, figures: string[], standIns: Record<string, string>}} Basis
 * @typedef {BoardRow & {grid?: Grid, whyNot?: string}} FrontSetup
 * @typedef {{id: string, label: string, board: string, sending: string, lengths?: Lengths, basis: Basis,
 *   rows: (BoardRow & {setup: number})[]}} FrontWorkload
 * @typedef {{id: string, name: string, setups: FrontSetup[], workloads: FrontWorkload[], basis: Basis,
 *   tasks: {Text: string, Path: string}[]}} FrontModel
 *
 * @typedef {object} Question
 * @property {FrontModel} model
 * @property {FrontWorkload} [workload] where some setup measured it
 * @property {Lengths} [lengths] where it can be predicted
 * @property {Basis} basis
 * @property {Terms} terms
 * @property {number} pauseSeconds between a person's requests
 * @property {{task: string, score: number}} [accuracy] the lowest, in points
 * @property {Record<string, string>} filters
 *
 * @typedef {object} Option a setup that can serve the load
 * @property {BoardRow} row its levels are its curve
 * @property {Standing} standing
 * @property {Level} level at its capacity
 * @property {Interval} [interval] where it is predicted
 *
 * @typedef {object} Interval
 * @property {Standing} best at the most users that it may hold
 * @property {Standing} [worst] at the fewest. Without it, the setup may be too slow for even one.
 * @property {Record<string, number>} slowest the slow end of each figure's interval, at its capacity
 * @property {boolean} isFull it may hold more than the best, if it has more room than was seen
 * @property {boolean} isLonger than any request that was measured, on a server whose limit is not known
 *
 * @typedef {{row: BoardRow, reason: string, isPredicted: boolean}} LeftOut
 * @typedef {{measured: Option[], predicted: Option[], leftOut: LeftOut[], ifSteady: Option[]}} Choice
 *   ifSteady predicts steady users for the setups whose measured users may have started all at once
 */
const choosing = (() => {
  /**
   * People and rates bunch by chance. Steady users never do, so their figures would promise too much.
   * @param {Terms} terms
   */
  const arrivesAtRandom = ({ unit }) => unit === "people" || unit === "rps";

  /** @type {(workload: FrontWorkload, terms: Terms) => boolean} */
  const canAnswer = ({ sending }, terms) => sending === "random" || !arrivesAtRandom(terms);

  /**
   * By Little's law, a level serves its requests in flight, and the people who are pausing meanwhile.
   * @type {(level: Level, question: Question) => Level}
   */
  function withPeople(level, { pauseSeconds }) {
    if (level.people || !level.requestS || !level.inFlight) return level;
    return { ...level, people: level.inFlight + level.requestS * pauseSeconds };
  }

  /** @type {(setup: FrontSetup, question: Question) => string} */
  function whyUnwanted({ facets, scores }, { filters, accuracy }) {
    const unmet = Object.keys(filters).find((facet) => facets[facet] !== filters[facet]);
    if (unmet) return `you asked for ${unmet} ${filters[unmet]}`;
    if (!accuracy) return "";
    const cited = scores[accuracy.task];
    if (!cited) return "it has no whole score on that test";
    return 100 * cited.score < accuracy.score ? `it scores ${cited.text}%, which is under your lowest` : "";
  }

  /** @type {(figures: string[], limits: Limits) => string} */
  function whyUnjudged(figures, limits) {
    const missing = Object.keys(limits).find((name) => !figures.includes(name));
    return missing ? `its run did not record ${format.figureName(missing)}` : "";
  }

  /** @type {(levels: Level[], terms: Terms) => string} */
  function whyNoCapacity(levels, terms) {
    const { limits } = terms;
    const failed = levels.find((level) => judging.verdictOf(level, limits) === "fail");
    if (!failed) return whyUnjudged(Object.keys(levels[0]?.ms ?? {}), limits) || "its measurements are in doubt";
    const broken = Object.keys(limits).find((name) => failed.ms[name] > limits[name]);
    const fault = broken ? plainWords.reading(broken, failed.ms[broken]) : "it lost requests, or fell behind";
    if (arrivesAtRandom(terms) || !failed.inFlight) {
      return `${failed === levels[0] ? "at the lightest load" : "under load"}, ${fault}`;
    }
    return `with ${format.countOf(failed.inFlight, "user")}, ${fault}`;
  }

  /** @type {(option: Option, isPriced: boolean) => string} */
  function whyUnranked({ row, standing, level }, isPriced) {
    if (!row.complete) return "its measurement is unfinished";
    if (level.unranked) return level.unranked;
    if (standing.writesLess) return "its replies end sooner than those of the model's other setups";
    if (!standing.machines && !standing.monthly) return "its run does not tell how much of such a load it serves";
    const machines = format.countOf(standing.machines, "machine");
    if (isPriced && !standing.monthly) return `it has no price, and takes ${machines}`;
    return "";
  }

  /**
   * Of two at one price, the emptier or faster is better.
   * @type {(a: Option, b: Option) => number}
   */
  const betterBuyFirst = (a, b) => a.standing.full - b.standing.full || (b.level.speed ?? 0) - (a.level.speed ?? 0);

  /** @type {(rows: BoardRow[], question: Question, leftOut: LeftOut[]) => Option[]} */
  function rankMeasured(rows, { terms }, leftOut) {
    const { order, standings, noneMeetsSLO, by } = judging.rank(rows, terms);
    const options = [];
    for (const i of order) {
      const [row, standing] = [rows[i], standings[i]];
      const option = { row, standing, level: row.levels[standing.at] };
      const isTooSlow = noneMeetsSLO || standing.at < 0;
      const reason = isTooSlow ? whyNoCapacity(row.levels, terms) : whyUnranked(option, by === "monthly");
      if (reason || !standing.rank) {
        leftOut.push({ row, reason: reason || "it has neither a price nor a count of GPUs", isPredicted: false });
      } else {
        options.push(option);
      }
    }
    return options.sort((a, b) => {
      return a.standing.rank - b.standing.rank || a.standing.monthly - b.standing.monthly || betterBuyFirst(a, b);
    });
  }

  /**
   * Gives a predicted option, or the reason why there is none.
   * @type {(setup: FrontSetup, question: Question) => Option | string}
   */
  function predict(setup, question) {
    const { grid } = setup;
    const { lengths, terms } = question;
    const unmeasured = `it did not measure this workload${arrivesAtRandom(terms) ? " with random arrivals" : ""}`;
    if (!lengths) return `${unmeasured}, and only plain prompts and replies are predicted here`;
    if (!grid) return `${unmeasured}, and cannot be predicted: ${setup.whyNot}`;
    const reason = predicting.whyNot(grid, lengths) || whyUnjudged(grid.figures, terms.limits);
    if (reason) return reason;
    const forecast = predicting.forecast(grid, lengths, terms.limits, arrivesAtRandom(terms));
    const { curve, likeliest, least, most, slowest, isFull } = forecast;
    if (!likeliest || !most) return `it is predicted to be too slow: ${whyNoCapacity(curve, terms)}`;

    /** @param {Level} level the forecast has judged it already */
    function standingAt(level) {
      return judging.standingUnder({ ...setup, levels: [withPeople(level, question)] }, { ...terms, limits: {} });
    }
    const isLonger = grid.maxLen === 0 && lengths.input + lengths.output > grid.longest;
    const interval = { best: standingAt(most), worst: least && standingAt(least), slowest, isFull, isLonger };
    const level = withPeople(likeliest, question);
    return { row: { ...setup, levels: curve }, standing: standingAt(likeliest), level, interval };
  }

  /**
   * What predictions are set against one another by: money where any has a price, and else GPUs.
   * @type {(row: BoardRow, standing: Standing | undefined) => number}
   */
  const outlayOf = (row, standing) => (standing ? standing.monthly || standing.machines * (row.gpus || 1) : Infinity);

  /** @type {(a: Option, b: Option) => number} */
  function cheapestFirst(a, b) {
    const sureFirst = Number(!a.interval?.worst) - Number(!b.interval?.worst);
    const cheaperFirst = outlayOf(a.row, a.standing) - outlayOf(b.row, b.standing);
    return sureFirst || cheaperFirst || betterBuyFirst(a, b);
  }

  /**
   * Whether the second may cost as little as the first.
   * @type {(first: Option, second: Option) => boolean}
   */
  function isTooClose(first, second) {
    const dearest = first.interval ? first.interval.worst : first.standing;
    return outlayOf(second.row, second.interval?.best ?? second.standing) <= outlayOf(first.row, dearest);
  }

  /** @type {(question: Question) => Choice} */
  function choose(question) {
    /** @type {LeftOut[]} */
    const leftOut = [];
    const rows = [];
    const forecasts = [];
    const ifSteady = [];
    const { workload, terms } = question;
    const measurements = workload && canAnswer(workload, terms) ? workload.rows : [];
    const mayBeBurst = ["burst", "unstated"].includes(workload?.sending ?? "");
    for (const [i, setup] of question.model.setups.entries()) {
      const row = measurements.find((each) => each.setup === i);
      const unwanted = whyUnwanted(setup, question);
      if (row && !unwanted) {
        rows.push({ ...row, levels: row.levels.map((level) => withPeople(level, question)) });
        const steady = mayBeBurst && !row.rates ? predict(setup, question) : "";
        if (typeof steady !== "string") ifSteady.push(steady);
        continue;
      }
      const outcome = unwanted || predict(setup, question);
      if (typeof outcome === "string") {
        leftOut.push({ row: row ?? setup, reason: outcome, isPredicted: !row });
      } else {
        forecasts.push(outcome);
      }
    }
    const measured = rankMeasured(rows, question, leftOut);
    const isPriced = [...measured, ...forecasts].some(({ standing }) => standing.monthly > 0);
    const predicted = [];
    for (const option of forecasts) {
      const reason = whyUnranked(option, isPriced);
      if (reason) leftOut.push({ row: option.row, reason, isPredicted: true });
      else predicted.push(option);
    }
    return { measured, predicted: predicted.sort(cheapestFirst), leftOut, ifSteady: ifSteady.sort(cheapestFirst) };
  }

  return { choose, isTooClose, arrivesAtRandom, canAnswer };
})();
