// Reads a number as a reader typed it, or says why it cannot.
"use strict";

/**
 * @typedef {"limit" | "price" | "load"} TypedKind a limit is in milliseconds
 * @typedef {{value?: number, problem?: string}} Reading neither is set for an empty field
 */
const typed = (() => {
  /**
   * What each kind's units multiply by.
   * @type {Record<TypedKind, Map<string, number>>}
   */
  const units = {
    limit: new Map([["", 1], ["ms", 1], ["s", 1e3], ["sec", 1e3], ["second", 1e3], ["seconds", 1e3], ["min", 6e4]]),
    price: new Map([["", 1], ["/h", 1], ["/hr", 1], ["/hour", 1], ["¢", 0.01]]),
    load: new Map([["", 1], ["k", 1e3], ["m", 1e6]]),
  };
  const examples = { limit: "500 or 1.5 s", price: "2.50", load: "200 or 1.5k" };
  const writesDecimalCommas = (1.5).toLocaleString(globalThis.navigator?.language).includes(",");

  /**
   * Digits with one separator and three digits after it, such as 1,500, may be a thousand or a decimal.
   * @type {(digits: string, kind: TypedKind, unit: string) => number | undefined} undefined where it is ambiguous
   */
  function numberOf(digits, kind, unit) {
    const mayBeGrouped = /^[1-9]\d{0,2}[.,]\d{3}$/.test(digits);
    const isOftenLarge = kind !== "price" && ["", "ms"].includes(unit);
    if (mayBeGrouped && digits.includes(",")) {
      return isOftenLarge && !writesDecimalCommas ? Number(digits.replace(",", "")) : undefined;
    }
    if (mayBeGrouped && isOftenLarge && writesDecimalCommas) return undefined;
    if (/^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/.test(digits)) return Number(digits.replaceAll(",", ""));
    if (/^[1-9]\d{0,2}(\.\d{3})+,\d+$/.test(digits)) return Number(digits.replaceAll(".", "").replace(",", "."));
    return Number(digits.replace(",", "."));
  }

  /** @type {(text: string, kind: TypedKind) => Reading} */
  function read(text, kind) {
    const compact = text.toLowerCase().replace(/[\s'’]/g, "");
    const bare = kind === "price" ? compact.replace(/\$|usd/g, "") : compact;
    if (compact === "") return {};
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
    if (number <= 0) return { problem: "Write a number above 0, or leave it empty." };
    if (kind === "limit" && unit === "" && number < 1) {
      return { problem: `Add the unit: ${number} s or ${number} ms.` };
    }
    return { value: Number((number * factor).toPrecision(12)) };
  }

  /**
   * An address holds plain numbers, which mean the same in any language. It may also have been typed by hand.
   * @type {(text: string, kind: TypedKind) => Reading}
   */
  function readSaved(text, kind) {
    if (!/^\d+(\.\d+)?(e[+-]?\d+)?$/.test(text)) return read(text, kind);
    return Number(text) > 0 ? { value: Number(text) } : {};
  }

  /** @type {(name: string) => TypedKind | undefined} */
  function kindOf(name) {
    if (name.startsWith("slo.")) return "limit";
    if (/^(price|gpu|api)\./.test(name)) return "price";
    return name === "need" || name === "average" ? "load" : undefined;
  }

  return { read, readSaved, kindOf };
})();
