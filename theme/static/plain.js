// Puts a latency figure, such as ttft_p99, into words for a reader who knows none of the site's terms.
"use strict";

const plainWords = (() => {
  /** @type {Record<string, {subject: string, limit: string}>} */
  const delays = {
    ttft: { subject: "a reply starts after", limit: "Reply starts within" },
    e2e: { subject: "a whole reply takes", limit: "Whole reply within" },
    pace: { subject: "a reply is written at", limit: "Writing speed" },
  };

  /** @param {string} name */
  const isPace = (name) => /^(itl|tpot)_/.test(name);

  /** @param {string} name */
  const delayOf = (name) => delays[isPace(name) ? "pace" : name.split("_")[0]];

  /** @param {string} name */
  function howOften(name) {
    const rank = name.split("_")[1];
    if (rank === "mean") return "on average";
    return rank === "p50" ? "typically" : `${rank.slice(1)} times in 100`;
  }

  /**
   * A pace is in tokens a second, and any other delay in seconds.
   * @type {(name: string, ms: number) => number}
   */
  const fromMS = (name, ms) => (isPace(name) ? 1000 / ms : ms / 1000);

  /** @type {(name: string, value: number) => number} */
  const toMS = (name, value) => (isPace(name) ? 1000 / value : 1000 * value);

  /** @param {string} name */
  const unit = (name) => (isPace(name) ? "tokens/s" : "s");

  /** @type {(name: string, ms: number) => string} */
  const amount = (name, ms) => `${format.figure(fromMS(name, ms))} ${unit(name)}`;

  /** @type {(name: string, ms: number) => string} */
  const reading = (name, ms) => `${delayOf(name).subject} ${amount(name, ms)}`;

  /** @param {string} name */
  const limit = (name) => delayOf(name).limit;

  /** @param {string} name */
  function heading(name) {
    if (isPace(name)) return "Writing speed";
    return name.startsWith("ttft") ? "Reply starts after" : "Whole reply takes";
  }

  return { isPace, howOften, fromMS, toMS, unit, amount, reading, limit, heading };
})();
