// Sets a setup's machines against an API, at the reader's load and at every other volume, and draws it.
// It repeats internal/judge/breakeven.go and render/breakeven.go. For one recommended setup:
//   const api = breakEven.typedAPI(level, terms);                       // or {name, perKRequest} of a listed one
//   const rivalry = api && breakEven.between(entry, name, api, terms);  // undefined without a price or a capacity
//   breakEven.inWords(rivalry), breakEven.figure(caption, rivalry)
"use strict";

/**
 * @typedef {object} Rivalry machines against an API. Volumes are requests a day.
 * @property {string} machine its name
 * @property {string} api
 * @property {Standing} standing the machine's
 * @property {number} perRequest the API's cost
 * @property {number} capacity the volume that one machine could serve
 * @property {number} mostBusy as busy as the headroom and the peaks let it be kept
 * @property {number} spares
 * @property {number} volume that of the reader's load, or 0
 */
const breakEven = (() => {
  const secondsADay = 86400;
  const daysAMonth = judgeRules.hoursAMonth / 24;
  const say = format.sayer(judgeRules.breakEven);
  const fewestSteps = 3;
  const mostSteps = 200;
  const cacheWriteMarkup = 1.25; // as in internal/results

  /**
   * @type {(entry: Entry, machine: string, api: {name: string, perKRequest: number}, terms: Terms) =>
   *   Rivalry | undefined}
   */
  function between(entry, machine, api, terms) {
    const standing = judging.standingUnder(entry, terms);
    if (!standing.price || !standing.perKRequest || !api.perKRequest) return undefined;
    const level = entry.levels[standing.at];
    const steadiness = terms.need ? judging.averageLoad(terms) / terms.need : 1;
    return {
      machine,
      api: api.name,
      standing,
      perRequest: api.perKRequest / 1000,
      capacity: (level.requestS ?? 0) * secondsADay,
      mostBusy: judging.usable(terms) * steadiness,
      spares: terms.spare ? 1 : 0,
      volume: judging.requestsASecond(level, terms) * secondsADay,
    };
  }

  /**
   * The volumes above which machines are first cheaper, and always cheaper. Both are 0 where they never are.
   * @param {Rivalry} rivalry
   */
  function volumesOf({ standing, perRequest, capacity, mostBusy, spares }) {
    const paysForOne = (standing.price * 24) / perRequest;
    const busy = paysForOne / capacity;
    const saving = mostBusy - busy;
    if (saving <= 0) return { busy, firstAbove: 0, alwaysAbove: 0 };
    const firstWin = Math.floor((spares * busy) / saving) + 1;
    const lastLoss = Math.ceil(((spares + 1) * busy) / saving);
    return { busy, firstAbove: (firstWin + spares) * paysForOne, alwaysAbove: (lastLoss + spares) * paysForOne };
  }

  /** @param {Rivalry} rivalry */
  function atLoad({ machine, api, standing, perRequest, volume }) {
    if (!standing.machines) return "";
    const billed = volume * perRequest * daysAMonth;
    const cheaper = standing.monthly < billed ? machine : api;
    const machines = format.countOf(standing.machines, "machine");
    const monthly = format.figure(standing.monthly);
    const about = format.figure(Number(volume.toPrecision(3)));
    return say("atLoad", about, cheaper, monthly, machines, format.figure(billed));
  }

  /** @param {Rivalry} rivalry */
  function inWords(rivalry) {
    const { machine, api, mostBusy } = rivalry;
    const { busy, firstAbove, alwaysAbove } = volumesOf(rivalry);
    if (!alwaysAbove) {
      const allowed = busy <= 1 ? say("allowed", format.percent(mostBusy)) : "";
      return atLoad(rivalry) + say("never", api, machine, format.percent(busy), allowed);
    }
    const above = say("above", machine, api, format.figure(Math.ceil(alwaysAbove)));
    const below = firstAbove < alwaysAbove ? say("between", format.figure(Math.ceil(firstAbove))) : "";
    return atLoad(rivalry) + above + below;
  }

  /**
   * The API that the reader has typed, at a level's tokens. It needs a price for each kind that the level has.
   * @type {(level: Level, terms: Terms) => {name: string, perKRequest: number} | undefined}
   */
  function typedAPI({ tokens }, { apiPrices = {} }) {
    const { input, cached, output = 0 } = apiPrices;
    if (!tokens || !input || (tokens[2] > 0 && !output)) return undefined;
    const rates = [input, cached || input, output, cacheWriteMarkup * input];
    return { name: "Your API", perKRequest: 1000 * judging.costAt(tokens, rates) };
  }

  /**
   * Sets each model's best-ranked machine against the reader's API, or else against the model's best-ranked one.
   * @type {(byRank: Shown[], terms: Terms) => {model: string, rivalry: Rivalry}[]} terms are those that ranked them
   */
  function onBoard(byRank, terms) {
    const priced = byRank.filter(({ standing }) => standing.rank > 0 && standing.perKRequest > 0);
    const found = [];
    const seen = new Set();
    for (const { row, level } of priced) {
      const model = row.model.toLowerCase();
      if (row.rates || !level || seen.has(model)) continue;
      seen.add(model);
      const listed = priced.find((other) => other.row.rates && other.row.model.toLowerCase() === model);
      const api = typedAPI(level, terms) ?? (listed && { ...listed.standing, name: listed.row.name });
      const rivalry = api && between(row, row.name, api, terms);
      if (rivalry) found.push({ model: row.model, rivalry });
    }
    return found;
  }

  /** @param {Rivalry} rivalry */
  function chartOptions(rivalry) {
    const { standing, perRequest, capacity, mostBusy, spares, volume } = rivalry;
    const perMachine = capacity * mostBusy;
    const needed = Math.ceil(Math.max(volume, volumesOf(rivalry).alwaysAbove) / perMachine) + 1;
    const steps = Math.min(mostSteps, Math.max(fewestSteps, needed));
    /** @type {(name: string, requests: number, usd: number) => object} */
    const point = (name, requests, usd) => ({
      value: [requests, usd],
      name: `${name}: $${format.figure(usd)} a month at ${format.figure(requests)} requests a day`,
    });
    const machines = [];
    for (let working = 1; working <= steps; working++) {
      const monthly = (working + spares) * standing.price * judgeRules.hoursAMonth;
      const name = format.countOf(working + spares, "machine");
      machines.push(point(name, (working - 1) * perMachine, monthly), point(name, working * perMachine, monthly));
    }
    const bills = [0, steps * perMachine].map((requests) => {
      return point("The API", requests, requests * daysAMonth * perRequest);
    });
    const markLine = volume ? { data: [{ name: "your load", xAxis: volume }] } : undefined;
    return {
      animation: false,
      series: [
        { type: "line", color: charts.modelColour(0), showSymbol: steps < 10, data: machines, markLine },
        { type: "line", color: charts.modelColour(1), lineStyle: { type: "dashed" }, data: bills },
      ],
      xAxis: [{ name: "requests a day", type: "value" }],
      yAxis: [{ name: "$ a month", type: "value" }],
    };
  }

  /** @type {(caption: string, rivalry: Rivalry) => HTMLElement} */
  function figure(caption, rivalry) {
    const { node } = format;
    const ariaLabel = `Monthly cost against volume. ${inWords(rivalry)}`;
    const plot = node("div", { className: "plot", role: "img", ariaLabel });
    const legend = node("p", { className: "legend" }, "Steps: machines. Dashed: the API.");
    // A chart can only be drawn once its element is on the page.
    queueMicrotask(() => charts.show(plot, () => chartOptions(rivalry)));
    return node("figure", {}, node("figcaption", {}, caption), plot, legend);
  }

  return { between, typedAPI, inWords, onBoard, figure };
})();
