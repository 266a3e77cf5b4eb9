// Reads a number as a reader typed it, or says why it cannot.
"use strict";

/**
 * @typedef {"limit" | "price" | "rate" | "load" | "percent"} TypedKind a limit is in milliseconds, a price is for an
 *   hour, and a rate is for a million tokens
 * @typedef {{value?: number, problem?: string, counts?: string}} Reading nothing is set for an empty field; counts is
 *   the unit that a load named
 */
const typed = (() => {
  /**
   * What each kind's units multiply by.
   * @type {Record<TypedKind, Map<string, number>>}
   */
  const units = {
    limit: new Map([["", 1], ["ms", 1], ["s", 1e3], ["min", 6e4]]),
    price: new Map([["", 1], ["/h", 1], ["¢", 0.01], ["¢/h", 0.01]]),
    rate: new Map([["", 1], ["/1m", 1], ["/m", 1], ["/1k", 1e3], ["/k", 1e3], ["¢", 0.01]]),
    load: new Map([["", 1], ["k", 1e3], ["m", 1e6]]),
    percent: new Map([["", 1], ["%", 1]]),
  };
  /**
   * Each turns one way of saying a unit into the one above. They apply in order.
   * @type {[RegExp, string][]}
   */
  const synonyms = [
    [/\b(per|an?)\b/g, "/"],
    [/[\s'’]|simultaneous|concurrent/g, ""],
    [/(?<=\/.+)tok(ens?)?$/, ""],
    [/(milliseconds?|msecs?)$/, "ms"],
    [/(seconds?|secs?)$/, "s"],
    [/(minutes?|mins)$/, "min"],
    [/(hours?|hrs?)$/, "h"],
    [/million/, "m"],
    [/[rq]ps$/, "req/s"],
    [/rpm$/, "req/min"],
    [/requests?|reqs/, "req"],
  ];
  const countedAtEnd = /(users?|people|req)$|(?:req)?\/(s|min|h|day)$/;
  const secondsIn = new Map([["s", 1], ["min", 60], ["h", 3600], ["day", 86400]]);
  const examples = { limit: "500 or 1.5 s", price: "2.50", rate: "0.15", load: "200 or 1.5k", percent: "20" };
  /** A bare limit below this is as likely to be in seconds. */
  const leastBareMS = 10;
  const mostPercent = 90;
  const writesDecimalCommas = (1.5).toLocaleString(globalThis.navigator?.language).includes(",");

  /** @param {TypedKind} kind */
  const isMoney = (kind) => kind === "price" || kind === "rate";

  /**
   * Digits with one separator and three digits after it, such as 1,500, may be a thousand or a decimal.
   * @type {(digits: string, kind: TypedKind, unit: string) => number | undefined} undefined where it is ambiguous
   */
  function numberOf(digits, kind, unit) {
    const mayBeGrouped = /^[1-9]\d{0,2}[.,]\d{3}$/.test(digits);
    const isOftenLarge = !isMoney(kind) && ["", "ms"].includes(unit);
    if (mayBeGrouped && digits.includes(",")) {
      return isOftenLarge && !writesDecimalCommas ? Number(digits.replace(",", "")) : undefined;
    }
    if (mayBeGrouped && isOftenLarge && writesDecimalCommas) return undefined;
    if (/^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/.test(digits)) return Number(digits.replaceAll(",", ""));
    if (/^[1-9]\d{0,2}(\.\d{3})+,\d+$/.test(digits)) return Number(digits.replaceAll(".", "").replace(",", "."));
    return Number(digits.replace(",", "."));
  }

  /**
   * Takes what a load counts off its end, as in "1k users" or "5 req/s".
   * @type {(text: string) => {rest: string, counts?: string, seconds: number}}
   */
  function splitLoad(text) {
    const [ending, noun, period] = countedAtEnd.exec(text) ?? [];
    if (!ending) return { rest: text, seconds: 1 };
    const rest = text.slice(0, -ending.length);
    if (period) return { rest, counts: "rps", seconds: secondsIn.get(period) ?? 1 };
    return { rest, counts: noun === "people" ? "people" : "users", seconds: 1 };
  }

  /** @type {(text: string, kind: TypedKind) => Reading} */
  function read(text, kind) {
    if (text.trim() === "") return {};
    let compact = synonyms.reduce((said, [words, unit]) => said.replace(words, unit), text.toLowerCase());
    if (isMoney(kind)) compact = compact.replace(/\$|usd/g, "");
    const { rest: bare, counts, seconds } = kind === "load" ? splitLoad(compact) : { rest: compact, seconds: 1 };
    const [, digits = "", unit = ""] = /^(-?[\d.,]+)(.*)$/.exec(bare) ?? [];
    const factor = units[kind].get(unit);
    const number = numberOf(digits, kind, unit);
    if (number === undefined) {
      const [whole, rest] = digits.split(/[.,]/);
      return { problem: `That could be a thousand or a decimal. Write ${whole}${rest} or ${whole}.${rest}0.` };
    }
    if (digits === "" || factor === undefined || !Number.isFinite(number)) {
      return { problem: `Write a number, such as ${examples[kind]}.` };
    }
    if (kind === "percent") {
      return number >= 0 && number <= mostPercent ? { value: number } : { problem: `Write 0 to ${mostPercent}.` };
    }
    if (number <= 0) return { problem: "Write a number above 0, or leave it empty." };
    if (kind === "limit" && unit === "" && number < leastBareMS) {
      return { problem: `Add the unit: ${number} s or ${number} ms.` };
    }
    const value = Number(((number * factor) / seconds).toPrecision(12));
    return counts ? { value, counts } : { value };
  }

  /**
   * An address holds plain numbers, which mean the same in any language. It may also have been typed by hand.
   * @type {(text: string, kind: TypedKind) => Reading}
   */
  function readSaved(text, kind) {
    if (kind === "percent" || !/^\d+(\.\d+)?(e[+-]?\d+)?$/.test(text)) return read(text, kind);
    return Number(text) > 0 ? { value: Number(text) } : {};
  }

  /** @type {(name: string) => TypedKind | undefined} */
  function kindOf(name) {
    if (name.startsWith("slo.")) return "limit";
    if (name.startsWith("api.")) return "rate";
    if (/^(price|gpu)\./.test(name)) return "price";
    if (name === "headroom") return "percent";
    return name === "need" || name === "average" ? "load" : undefined;
  }

  return { read, readSaved, kindOf };
})();
