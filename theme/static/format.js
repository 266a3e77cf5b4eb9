// Prints figures and cells as render/cells.go and render/boardtable.go do,
// and builds nodes without ever parsing text as HTML.
"use strict";

/** @typedef {{text: string, note?: string}} Cell a figure, and the small print under it */

const format = (() => {
  const dash = "–";
  const threeDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
  const wholeNumber = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
  const wholeFrom = 100;
  const oneCent = 0.01;
  /** The least that three decimals would show as 1.000. */
  const roundsToADollar = 0.9995;
  /** The widest gaps that a search leaves between a pass and a fail: in users, and as a share of a rate. */
  const userGap = 4;
  const rateGap = 0.05;

  /**
   * Three digits, or a whole number. 0 is not known.
   * @param {number | null | undefined} value
   */
  function figure(value) {
    if (!value) return dash;
    return value >= wholeFrom ? wholeNumber.format(value) : threeDigits.format(value);
  }

  /** @param {number} value */
  function dollars(value) {
    if (value < oneCent || value >= wholeFrom) return figure(value);
    return value.toFixed(value < roundsToADollar ? 3 : 2);
  }

  /**
   * One number where the capacity is exact, and otherwise its bounds.
   * @type {(standing: Standing, isRate: boolean) => string}
   */
  function capacity({ judged, max, firstFail }, isRate) {
    if (!judged) return dash;
    if (!firstFail) return `≥ ${figure(max)}`;
    const widestGap = isRate ? rateGap * max : userGap;
    const isExact = firstFail - max <= widestGap;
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
   * @type {(shown: Shown, isRate: boolean) => Record<string, Cell>}
   */
  function boardCells({ row, standing, level, cited }, isRate) {
    const warnings = [...(level?.doubts ?? [])];
    if (standing.fewSamples) warnings.unshift("few-samples");
    const isReadersPrice = standing.price !== (row.price ?? 0);
    return {
      rank: { text: rank(standing) },
      capacity: { text: capacity(standing, isRate), note: warnings.join(", ") },
      cost: { text: dollars(standing.cost) },
      machines: { text: figure(standing.machines) },
      monthly: { text: figure(standing.monthly) },
      tokS: { text: figure(standing.tokS) },
      perGPU: { text: figure(standing.perGPU) },
      speed: { text: figure(level?.speed) },
      perJoule: { text: figure(level?.perJoule) },
      accuracy: { text: cited?.text ?? dash, note: cited?.note },
      price: { text: dollars(standing.price), note: isReadersPrice ? "yours" : row.priceNote },
    };
  }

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

  return { dash, figure, dollars, capacity, rank, boardCells, node };
})();
