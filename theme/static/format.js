// Prints figures and cells as internal/figure and render/boardtable.go do,
// and builds nodes without ever parsing text as HTML.
"use strict";

/** @typedef {{text: string, note?: string, value?: number}} Cell a figure, and the small print under it */

const format = (() => {
  const dash = "–";
  const threeDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
  const wholeNumber = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

  /**
   * Three digits, or a whole number. 0 is not known.
   * @param {number | null | undefined} value
   */
  function figure(value) {
    if (!value) return dash;
    return value >= figureRules.wholeFrom ? wholeNumber.format(value) : threeDigits.format(value);
  }

  /** @param {number} value */
  function dollars(value) {
    if (value < figureRules.oneCent || value >= figureRules.wholeFrom) return figure(value);
    return value.toFixed(value < figureRules.roundsToADollar ? 3 : 2);
  }

  /**
   * How far the larger of two figures exceeds the smaller.
   * @type {(larger: number, smaller: number) => string}
   */
  function margin(larger, smaller) {
    const times = larger / smaller;
    if (times >= 2) return `${figure(Math.round(10 * times) / 10)} times as much`;
    const points = Math.round(100 * (times - 1));
    return points === 0 ? "under 1% more" : `${figure(points)}% more`;
  }

  /** @type {(n: number, noun: string) => string} */
  const countOf = (n, noun) => (n === 1 ? `1 ${noun}` : `${figure(n)} ${noun}s`);

  /** @param {number} share */
  const percent = (share) => `${(100 * share).toFixed(1)}%`;

  /**
   * Gives a function that fills in one of these sentences, each %s with the next part.
   * @type {(sentences: Sentences) => (name: string, ...parts: (string | number)[]) => string}
   */
  const sayer = (sentences) => (name, ...parts) => {
    return sentences[name].replace(/%[s%]/g, (mark) => (mark === "%%" ? "%" : String(parts.shift())));
  };

  /** @param {number} ms */
  function duration(ms) {
    if (ms < 999.95) return `${Number(ms.toFixed(ms < 0.995 ? 2 : 1))} ms`;
    return `${(ms / 1000).toFixed(ms < 9995 ? 2 : 1)} s`;
  }

  /**
   * Turns a limit's name, such as ttft_p99, into words: "p99 TTFT".
   * @param {string} name
   */
  function figureName(name) {
    const dot = name.lastIndexOf("."); // a mix's class comes before it
    const [delay, rank = ""] = name.slice(dot + 1).split("_");
    const words = `${rank.replace("p50", "median")} ${delay === "itl" ? "inter-token" : delay.toUpperCase()}`;
    return dot < 0 ? words : `${name.slice(0, dot)} ${words}`;
  }

  /** @param {Limits} limits */
  function slo(limits) {
    const parts = Object.entries(limits).map(([name, ms]) => `${figureName(name)} ≤ ${duration(ms)}`);
    return parts.join(", ") || "no limits";
  }

  /** @type {(standing: Standing, level?: Level) => string[]} */
  function warningsAt(standing, level) {
    const before = standing.fewSamples ? [judgeRules.fewSamples] : [];
    const after = standing.writesLess ? [judgeRules.writesLess] : [];
    return [...before, ...(level?.doubts ?? []), ...after];
  }

  /**
   * One number where the capacity is exact, and otherwise its bounds.
   * @type {(standing: Standing, step: number) => string}
   */
  function capacity({ judged, max, firstFail }, step) {
    if (!judged) return dash;
    if (!firstFail) return `≥ ${figure(max)}`;
    const isExact = firstFail - max <= Math.max(judgeRules.rateGap * max, step);
    if (isExact) return max ? figure(max) : "0";
    if (!max) return `< ${figure(firstFail)}`;
    return `≥ ${figure(max)}, < ${figure(firstFail)}`;
  }

  /** @param {Standing} standing */
  function rank(standing) {
    if (!standing.rank) return dash;
    return standing.tied ? `=${standing.rank}` : `${standing.rank}`;
  }

  /**
   * A leaderboard row's cells, by their columns' names.
   * @type {(shown: Shown, step: number) => Record<string, Cell>}
   */
  function boardCells({ row, standing, level, cited }, step) {
    const warnings = warningsAt(standing, level ?? row.levels.find((each) => each.void)).join(", ");
    const isReadersPrice = standing.price !== (row.price ?? 0);
    const lostEveryPeak = !level && row.levels.some((each) => each.lossy);
    return {
      rank: { text: rank(standing), value: standing.rank },
      capacity: { text: capacity(standing, step), note: warnings, value: standing.max },
      peak: { ...figureCell(level?.load), note: lostEveryPeak ? "errors" : warnings },
      inFlight: figureCell(level?.inFlight),
      cached: level?.cached === 0 ? { text: "0", value: 0 } : figureCell(level?.cached),
      cost: dollarsCell(standing.cost),
      perKRequest: dollarsCell(standing.perKRequest),
      machines: figureCell(standing.machines),
      full: figureCell(100 * standing.full),
      monthly: figureCell(standing.monthly),
      tokS: figureCell(standing.tokS),
      perGPU: figureCell(standing.perGPU),
      speed: figureCell(level?.speed),
      wait: figureCell((level?.ms.ttft_p99 ?? 0) / 1000),
      perJoule: figureCell(level?.perJoule),
      accuracy: { text: cited?.text ?? dash, note: cited?.note, value: 100 * (cited?.score ?? 0) },
      price: { ...dollarsCell(standing.price), note: isReadersPrice ? "yours" : row.priceNote },
    };
  }

  const figureCell = (value = 0) => ({ text: figure(value), value });
  const dollarsCell = (value = 0) => ({ text: dollars(value), value });

  /**
   * @param {string} tag
   * @param {Record<string, string>} properties
   * @param {(string | Node)[]} children
   */
  function node(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }

  const words = { margin, countOf, percent, sayer, duration, figureName, slo, warningsAt };
  return { dash, figure, dollars, capacity, rank, boardCells, node, ...words };
})();
