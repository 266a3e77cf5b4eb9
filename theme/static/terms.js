// The reader's own terms: filters, SLO, prices and load. They go with every link, and stay in view.
"use strict";

const readerTerms = (() => {
  const { node } = format;
  const filters = ["model", "hardware", "gpus", "precision", "engine"];
  const bar = node("aside", { id: "your-terms", ariaLabel: "Your terms", hidden: "hidden" });
  const unitWords = new Map([["rps", "requests a second"], ["people", "people"]]);
  let areUsedHere = false;

  /** @param {string} name */
  const isCarried = (name) => [...filters, "task", "view", "unit"].includes(name) || Boolean(typed.kindOf(name));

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

  /**
   * The reader's terms for a workload, which has limits of its own and takes others on some figures.
   * @type {(workload: {limits: Limits, figures: string[]}) => Terms}
   */
  function over({ limits, figures }) {
    const chosen = { ...limits, ...numbersUnder("slo.") };
    const limited = figures.filter((figure) => chosen[figure] > 0);
    return {
      limits: Object.fromEntries(limited.map((figure) => [figure, chosen[figure]])),
      batch: view.state.get("view") === "batch",
      gpuPrices: numbersUnder("gpu."),
      need: numbersUnder("need")[""] ?? 0,
      average: numbersUnder("average")[""] ?? 0,
      apiPrices: numbersUnder("api."),
      unit: view.state.get("unit") ?? "users",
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
    const { need, average, unit } = over({ limits: {}, figures: [] });
    const counted = unitWords.get(unit ?? "") ?? "users";
    if (need) parts.push(`a load of ${format.figure(need)} ${counted}`);
    if (need && average) parts.push(`${format.figure(average)} on average`);
    return parts;
  }

  function showBar() {
    const parts = inWords();
    const reset = node("button", { type: "button" }, "Reset");
    reset.addEventListener("click", () => {
      view.set(Object.fromEntries([...carried().keys()].map((name) => [name, null])));
    });
    const unused = areUsedHere ? "" : " This page does not use them.";
    bar.replaceChildren(node("strong", {}, "Your terms: "), `${parts.join(" · ")}.${unused} `, reset);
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

  /** Tells the bar that this page's figures follow the terms. */
  function markUsed() {
    areUsedHere = true;
    showBar();
  }

  document.querySelector("main")?.prepend(bar);
  view.follow(() => {
    showBar();
    carryInLinks(document);
  });

  return { over, changeFigures, carry, carryInLinks, markUsed };
})();
