// Prints figures as render/cells.go does, and builds nodes without ever parsing text as HTML.
"use strict";

const format = (() => {
  const dash = "–";
  const digits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
  const whole = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

  /** Three digits, or a whole number. @param {number | null | undefined} value */
  const figure = (value) => (!value ? dash : (value >= 100 ? whole : digits).format(value));

  /** @param {number | undefined} value */
  const dollars = (value) => (!value || value < 0.01 || value >= 100 ? figure(value) : value.toFixed(value < 0.9995 ? 3 : 2));

  /** @param {Standing} s @param {boolean} rates */
  function capacity(s, rates) {
    if (!s.judged) return dash;
    if (!s.firstFail) return `≥ ${figure(s.max)}`;
    if (s.firstFail - s.max <= (rates ? 0.05 * s.max : 4)) return s.max ? figure(s.max) : "0";
    return s.max ? `≥ ${figure(s.max)}, < ${figure(s.firstFail)}` : `< ${figure(s.firstFail)}`;
  }

  /** @param {Standing} s */
  const rank = (s) => (s.rank ? `${s.tied ? "=" : ""}${s.rank}` : dash);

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

  return { dash, figure, dollars, capacity, rank, node };
})();
