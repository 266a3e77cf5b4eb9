// Puts a latency figure, such as ttft_p99, into words for a reader who knows none of the site's terms.
"use strict";

const plainWords = (() => {
  /** @type {Record<string, {subject: string, limit: string}>} */
  const delays = {
    ttft: { subject: "a reply starts after", limit: "Reply starts within" },
    e2e: { subject: "a whole reply takes", limit: "Whole reply within" },
    pace: { subject: "a reply is written at", limit: "Writing speed" },
  };

  /**
   * A mix's class comes before the last dot.
   * @param {string} name
   */
  function partsOf(name) {
    const dot = name.lastIndexOf(".");
    const [delay, rank] = name.slice(dot + 1).split("_");
    return { delay, rank, ofClass: dot < 0 ? "" : `, for ${name.slice(0, dot)}` };
  }

  /**
   * The figures that have a limit in any of these.
   * @param {Limits[]} all
   */
  function limited(...all) {
    const names = new Set([...judgeRules.figures, ...all.flatMap(Object.keys)]);
    return [...names].filter((name) => all.some((limits) => limits[name]));
  }

  /** @param {string} name */
  const isPace = (name) => ["itl", "tpot"].includes(partsOf(name).delay);

  /** @param {string} name */
  const delayOf = (name) => delays[isPace(name) ? "pace" : partsOf(name).delay];

  /** @param {string} name */
  function howOften(name) {
    const { rank, ofClass } = partsOf(name);
    if (rank === "mean") return `on average${ofClass}`;
    return (rank === "p50" ? "typically" : `${rank.slice(1)} times in 100`) + ofClass;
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
    return partsOf(name).delay === "ttft" ? "Reply starts after" : "Whole reply takes";
  }

  return { limited, isPace, howOften, fromMS, toMS, unit, amount, reading, limit, heading };
})();
