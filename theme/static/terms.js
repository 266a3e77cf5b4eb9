// The reader's own terms: filters, SLO, prices and load. They go with every link, and stay in view.
"use strict";

const readerTerms = (() => {
  const { node } = format;
  const filters = ["model", "hardware", "gpus", "precision", "engine"];
  const bar = node("aside", { id: "your-terms", ariaLabel: "Your terms", hidden: "hidden" });
  const unitWords = new Map([["rps", "requests a second"], ["people", "people"]]);
  let remark = "This page does not use them.";

  /** @param {string} name */
  const isCarried = (name) => [...filters, "task", "view", "unit", "spare"].includes(name) || !!typed.kindOf(name);

  const carried = () => new URLSearchParams([...view.state].filter(([name]) => isCarried(name)));

  /**
   * The readable numbers whose names have the prefix, by the rest of the name. One that was emptied is 0.
   * @type {(prefix: string) => Record<string, number>}
   */
  function numbersUnder(prefix) {
    const numbers = [];
    for (const [name, text] of view.state) {
      const kind = typed.kindOf(name);
      if (!kind || !name.startsWith(prefix)) continue;
      const { value = 0, problem } = typed.readSaved(text, kind);
      if (!problem) numbers.push([name.slice(prefix.length), value]);
    }
    return Object.fromEntries(numbers);
  }

  /** The address holds the headroom as a percentage, and spare=1 for a spare machine. */
  function load() {
    const percent = numbersUnder("headroom")[""];
    return {
      need: numbersUnder("need")[""] ?? 0,
      average: numbersUnder("average")[""] ?? 0,
      unit: view.state.get("unit") ?? "users",
      headroom: view.state.get("headroom") && percent !== undefined ? percent / 100 : judgeRules.defaultHeadroom,
      spare: view.state.get("spare") === "1",
    };
  }

  /**
   * The reader's terms for a workload, which has limits of its own and takes others on some figures.
   * A limit on a figure that its results lack goes to the stand-in, and the page must then show standInNote.
   * @type {(workload: {limits: Limits, figures: string[], standIns?: Record<string, string>}) => Terms}
   */
  function over({ limits, figures, standIns = {} }) {
    const chosen = Object.entries({ ...limits, ...numbersUnder("slo.") });
    const asked = chosen.filter(([figure]) => figures.includes(figure) || Object.hasOwn(standIns, figure));
    return {
      ...judging.withStandIns(Object.fromEntries(asked), standIns),
      ...load(),
      batch: view.state.get("view") === "batch",
      gpuPrices: numbersUnder("gpu."),
      apiPrices: numbersUnder("api."),
    };
  }

  /** Whether the reader has set anything that changes a figure. */
  const changeFigures = () => Object.keys(numbersUnder("")).length > 0 || view.state.get("view") === "batch";

  function inWords() {
    const parts = filters.filter((name) => view.state.get(name)).map((name) => `${name} ${view.state.get(name)}`);
    if (view.state.get("view") === "batch") parts.push("batch view");
    for (const [figure, ms] of Object.entries(numbersUnder("slo."))) {
      parts.push(ms ? format.slo({ [figure]: ms }) : `no limit on ${format.figureName(figure)}`);
    }
    const priced = Object.entries(numbersUnder("gpu.")).filter(([, price]) => price > 0);
    parts.push(...priced.map(([hardware, price]) => `${hardware} at $${format.dollars(price)}/h each`));
    const rates = Object.entries(numbersUnder("api.")).filter(([, price]) => price > 0);
    const rateTexts = rates.map(([kind, price]) => `$${format.dollars(price)} ${kind}`);
    if (rates.length > 0) parts.push(`an API at ${rateTexts.join(", ")} per 1M`);
    const { need, average, unit, headroom, spare } = load();
    const counted = unitWords.get(unit ?? "") ?? "users";
    if (need) parts.push(`a load of ${format.figure(need)} ${counted}`);
    if (need && average) parts.push(`${format.figure(average)} on average`);
    if (view.state.has("headroom")) parts.push(`${Math.round(100 * headroom)}% headroom`);
    if (spare) parts.push("a spare machine");
    return parts;
  }

  function showBar() {
    const parts = inWords();
    const reset = node("button", { type: "button" }, "Reset");
    reset.addEventListener("click", () => {
      view.set(Object.fromEntries([...carried().keys()].map((name) => [name, null])));
    });
    const said = node("strong", { className: "doubt" }, remark);
    bar.replaceChildren(node("strong", {}, "Your terms: "), `${parts.join(" · ")}. `, said, " ", reset);
    bar.hidden = parts.length === 0;
  }

  /**
   * Gives an address of the site the reader's terms. Any other address stays as it is.
   * @param {string} href
   */
  function carry(href) {
    const page = /^([^:?#]+\.html)(?:\?[^#]*)?(#.*)?$/.exec(href);
    if (!page || href.startsWith("//")) return href;
    const query = carried().toString();
    return page[1] + (query && `?${query}`) + (page[2] ?? "");
  }

  /** @param {ParentNode} part */
  function carryInLinks(part) {
    for (const link of part.querySelectorAll("a[href]")) {
      const href = link.getAttribute("href") ?? "";
      if (carry(href) !== href) link.setAttribute("href", carry(href));
    }
  }

  /** Tells the bar that this page's figures follow the terms, and of any way in which they do not. */
  function markUsed(exception = "") {
    remark = exception;
    showBar();
  }

  document.querySelector("main")?.prepend(bar);
  view.follow(() => {
    showBar();
    carryInLinks(document);
  });

  return { over, changeFigures, carry, carryInLinks, markUsed };
})();
