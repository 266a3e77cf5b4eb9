// Says from what volume a machine is cheaper than an API, and draws it. It repeats BreakEven of internal/judge
// and render/breakeven.go.
"use strict";

/**
 * @typedef {object} Rivalry a machine against an API
 * @property {string} machine its name
 * @property {string} api
 * @property {number} price the machine's, for an hour
 * @property {number} requestS what it serves
 * @property {number} perKRequest the API's cost
 * @property {number} steadiness the average load over the peak, which is as busy as a machine can be kept
 */
const breakEven = (() => {
  const secondsADay = 86400;
  const daysAMonth = judgeRules.hoursAMonth / 24;
  const say = format.sayer(judgeRules.breakEven);
  const fewestSteps = 3;
  const mostSteps = 200;
  const cacheWriteMarkup = 1.25; // as in internal/results

  /** @param {Terms} terms */
  const steadinessOf = ({ need, average }) => (need && average ? Math.min(1, average / need) : 1);

  /** @param {Rivalry} rivalry */
  function of({ price, requestS, perKRequest }) {
    const requestsADay = (price * 24) / (perKRequest / 1000);
    return { requestsADay, busy: requestsADay / (requestS * secondsADay) };
  }

  /** @param {Rivalry} rivalry */
  function inWords(rivalry) {
    const { machine, api, steadiness } = rivalry;
    const { requestsADay, busy } = of(rivalry);
    if (busy > steadiness) {
      const peaks = busy <= 1 ? `, and your peaks allow ${format.percent(steadiness)}` : "";
      return say("never", api, machine, format.percent(busy), peaks);
    }
    return say("above", machine, api, format.figure(Math.ceil(requestsADay)), format.percent(busy));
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
   * Sets each model's cheapest machine against the reader's API, or else against its own cheapest.
   * @type {(byRank: Shown[], terms: Terms) => {model: string, rivalry: Rivalry}[]}
   */
  function onBoard(byRank, terms) {
    const priced = byRank.filter(({ standing }) => standing.rank > 0 && standing.perKRequest > 0);
    priced.sort((a, b) => a.standing.perKRequest - b.standing.perKRequest);
    const found = [];
    const seen = new Set();
    for (const { row, standing, level } of priced) {
      const model = row.model.toLowerCase();
      if (row.rates || !level || seen.has(model)) continue;
      seen.add(model);
      const listed = priced.find((other) => other.row.rates && other.row.model.toLowerCase() === model);
      const api = typedAPI(level, terms) ?? (listed && { ...listed.standing, name: listed.row.name });
      if (!api) continue;
      const machine = { machine: row.name, price: standing.price, requestS: level.requestS ?? 0 };
      const rivalry = { ...machine, api: api.name, perKRequest: api.perKRequest, steadiness: steadinessOf(terms) };
      found.push({ model: row.model, rivalry });
    }
    return found;
  }

  /** @type {(rivalry: Rivalry, terms: Terms) => object} */
  function chartOptions(rivalry, { need = 0, unit }) {
    const { price, requestS, perKRequest, steadiness } = rivalry;
    const perMachine = requestS * secondsADay * steadiness;
    const needed = unit === "rps" ? Math.ceil(need / requestS) + 1 : 0;
    const steps = Math.min(mostSteps, Math.max(fewestSteps, needed));
    /** @type {(name: string, requests: number, usd: number) => object} */
    const point = (name, requests, usd) => ({
      value: [requests, usd],
      name: `${name}: $${format.figure(usd)} a month at ${format.figure(requests)} requests a day`,
    });
    const machines = [];
    for (let count = 1; count <= steps; count++) {
      const monthly = count * price * 24 * daysAMonth;
      const name = format.countOf(count, "machine");
      machines.push(point(name, (count - 1) * perMachine, monthly), point(name, count * perMachine, monthly));
    }
    const bills = [0, steps * perMachine].map((requests) => {
      return point("The API", requests, (requests * daysAMonth * perKRequest) / 1000);
    });
    return {
      animation: false,
      series: [
        { type: "line", color: charts.modelColour(0), data: machines },
        { type: "line", color: charts.modelColour(1), lineStyle: { type: "dashed" }, data: bills },
      ],
      xAxis: [{ name: "requests a day", type: "value" }],
      yAxis: [{ name: "$ a month", type: "value" }],
    };
  }

  /** @type {(caption: string, rivalry: Rivalry, terms: Terms) => HTMLElement} */
  function figure(caption, rivalry, terms) {
    const { node } = format;
    const ariaLabel = "Monthly cost against volume. The caption has the answer.";
    const plot = node("div", { className: "plot", role: "img", ariaLabel });
    const legend = node("p", { className: "legend" }, "Steps: machines. Dashed: the API.");
    // A chart can only be drawn once its element is on the page.
    queueMicrotask(() => charts.show(plot, () => chartOptions(rivalry, terms)));
    return node("figure", {}, node("figcaption", {}, caption), plot, legend);
  }

  return { of, inWords, onBoard, figure, steadinessOf };
})();
