// Judges a card again under the reader's own SLO, prices and load.
"use strict";

(() => {
  const { node } = format;
  const runID = document.querySelector("h1")?.dataset.run ?? "";
  const verdictTexts = { pass: "✓ pass", fail: "✕ fail", "": format.dash };
  const verdictSymbols = { pass: "circle", fail: "triangle", "": "emptyCircle" };
  /**
   * Each changed element's own form, to put back.
   * @type {Map<Element, Element>}
   */
  const originals = new Map();

  /**
   * Swaps an element for a copy that may be changed.
   * @param {Element | null} element
   */
  function editable(element) {
    if (!element) return undefined;
    const copy = /** @type {HTMLElement} */ (element.cloneNode(true));
    originals.set(copy, element);
    element.replaceWith(copy);
    return copy;
  }

  /** @type {(level: Level, limits: Limits) => string[]} */
  const brokenLimits = (level, limits) => Object.keys(limits).filter((figure) => level.ms[figure] > limits[figure]);

  /** @type {(curve: Curve, standing: Standing, limits: Limits) => string} */
  function whatBroke(curve, standing, limits) {
    if (!standing.judged) return "No level has the figures that these limits need.";
    if (!standing.firstFail) return "No measured load broke it.";
    const at = curve.entry.levels.findIndex((level) => level.load === standing.firstFail);
    const level = curve.entry.levels[at];
    const reasons = brokenLimits(level, limits).map((figure) => {
      const measured = `${level.stopped ? "over " : ""}${format.duration(level.ms[figure])}`;
      return `${format.figureName(figure)} was ${measured}, against a limit of ${format.duration(limits[figure])}`;
    });
    return `At ${curve.levels[at].name}, ${reasons.join(", and ") || "it fails any SLO"}.`;
  }

  /** @param {Standing} standing */
  function figuresAt({ tokS, cost, machines, monthly }) {
    const parts = [
      tokS && `${format.figure(tokS)} tok/s`,
      cost && `$${format.dollars(cost)} per 1M tok`,
      machines && `${format.countOf(machines, "machine")} for your load`,
      monthly && `$${format.figure(monthly)} a month`,
    ];
    return parts.filter(Boolean).join(" · ");
  }

  /**
   * Where no load keeps the SLO, they are those at the peak, as on a leaderboard.
   * @type {(curve: Curve, standing: Standing, terms: Terms) => string}
   */
  function figuresOf(curve, standing, terms) {
    if (standing.at >= 0) return figuresAt(standing);
    const peak = judging.standingUnder(curve.entry, { ...terms, batch: true });
    return peak.at < 0 ? "" : `Peak, at ${curve.levels[peak.at].name}: ${figuresAt(peak)}`;
  }

  /**
   * The range of a capacity that is printed as one number, as Profile.Likely gives it. Bounds speak for themselves.
   * @type {(kind: LoadKind, curve: Curve, standing: Standing) => string}
   */
  function likely(kind, curve, standing) {
    const open = judging.rangeOf(curve.entry, standing);
    if (!open || format.capacity(standing, kind.step) !== format.figure(standing.max)) return "";
    const isWhole = kind.step > 0;
    const [low, high] = (isWhole ? [Math.round(open[0]), Math.round(open[1]) - 1] : open).map(format.figure);
    return low === high ? "" : `likely ${low} to ${high}`;
  }

  /** @type {(kind: LoadKind, curve: Curve, standing: Standing, terms: Terms) => {load: string, name: string}} */
  function headlineOf(kind, curve, standing, terms) {
    const load = terms.batch ? format.figure(standing.max) : format.capacity(standing, kind.step);
    const batch = curve.batch ? ` at batch ${curve.batch}` : "";
    const name = terms.batch ? `${kind.axis.toLowerCase()} at peak` : kind.capacity.toLowerCase();
    return { load, name: name + batch };
  }

  /** @type {(kind: LoadKind, curve: Curve, standing: Standing, terms: Terms) => HTMLElement[]} */
  function answerUnder(kind, curve, standing, terms) {
    const { load, name } = headlineOf(kind, curve, standing, terms);
    const basis = terms.batch ? "with no latency limit" : `within your SLO (${format.slo(terms.limits)})`;
    const conditions = [basis, likely(kind, curve, standing)].filter(Boolean).join(" · ");
    const reason = terms.batch ? "" : whatBroke(curve, standing, terms.limits);
    return [
      node("p", {}, `Under your terms, ${name}: `, node("strong", {}, load), ` ${conditions}. ${reason}`),
      node("p", {}, figuresOf(curve, standing, terms)),
    ];
  }

  /** @type {(table: HTMLTableElement, rows: HTMLTableRowElement[], curve: Curve, terms: Terms) => void} */
  function judgeRows(table, rows, curve, terms) {
    const standing = judging.standingUnder(curve.entry, terms);
    const columns = [...(table.tHead?.rows[0].cells ?? [])].map((heading) => heading.dataset.column ?? "");
    for (const [i, level] of curve.entry.levels.entries()) {
      const verdict = judging.verdictOf(level, terms.limits);
      const broken = brokenLimits(level, terms.limits).map((figure) => `${figure}_ms`);
      rows[i].classList.toggle("capacity", i === standing.at);
      for (const [k, cell] of [...rows[i].cells].entries()) {
        cell.classList.toggle("broken", broken.includes(columns[k]));
        cell.removeAttribute("title");
        if (columns[k] === "slo") {
          cell.className = `text verdict ${verdict}`;
          cell.textContent = verdictTexts[verdict];
        }
        const { cost, perKRequest } = judging.costsOf(curve.entry, level, terms);
        if (columns[k].startsWith("usd_per_") && level.tokS && cost) {
          cell.textContent = `$${format.dollars(columns[k] === "usd_per_krequest" ? perKRequest : cost)}`;
        }
      }
    }
  }

  /**
   * Moves a chart's line to the reader's limit, and gives each point its new verdict.
   * @type {(options: any, chart: HTMLElement, profile: Profile, limits: Limits) => any}
   */
  function judgeChart(options, { dataset }, profile, limits) {
    const { levels } = profile.curves[Number(dataset.curve)].entry;
    const [series] = options.series;
    for (const point of series.data) {
      const verdict = judging.verdictOf(levels[point.value[2]], limits);
      point.symbol = verdictSymbols[verdict];
      point.name = [point.name.replace(/ · (pass|fail)$/, ""), verdict].filter(Boolean).join(" · ");
    }
    const limit = limits[dataset.limit ?? ""];
    if (!limit) {
      delete series.markLine;
      return options;
    }
    series.markLine.data = [{ name: `SLO ${format.duration(limit)}`, yAxis: limit }];
    const [axis] = options.yAxis;
    const roomForLabel = 1.3;
    axis.min = Math.min(axis.min, 10 ** Math.floor(Math.log10(limit)));
    axis.max = Math.max(axis.max, 10 ** Math.ceil(Math.log10(limit * roomForLabel)));
    return options;
  }

  /** @type {(part: ParentNode, change: (options: any, chart: HTMLElement) => any) => void} */
  function drawCharts(part, change) {
    for (const chart of /** @type {NodeListOf<HTMLElement>} */ (part.querySelectorAll(".chart"))) {
      charts.show(chart, () => change(charts.embeddedOptions(chart), chart));
    }
  }

  /** @type {(profile: Profile, curve: Curve, standing: Standing, terms: Terms) => void} */
  function judgeTile({ index, kind }, curve, standing, terms) {
    const tile = editable(document.querySelector(`.headlines [data-profile="${index}"]`));
    const { load, name } = headlineOf(kind, curve, standing, terms);
    const headline = node("span", {}, node("strong", {}, load), " ", node("small", {}, likely(kind, curve, standing)));
    const notes = [`${name}, on your terms`, figuresOf(curve, standing, terms)].filter(Boolean);
    const warnings = format.warningsAt(standing, curve.entry.levels[standing.at]).join(", ");
    const smallPrint = notes.map((note) => node("small", {}, note));
    tile?.replaceChildren(tile.children[0], headline, ...smallPrint, node("small", { className: "doubt" }, warnings));
  }

  /**
   * Changes only what the terms change. The cause and the advice hold for as long as the SLO is the run's own.
   * @type {(section: Element, profile: Profile) => void}
   */
  function judgeProfile(section, profile) {
    const terms = readerTerms.over(profile);
    const { limits } = judging.withStandIns(profile.limits, profile.standIns);
    const keepsSLO = !terms.batch && format.slo(terms.limits) === format.slo(limits);
    const judged = profile.curves.map((curve) => ({ curve, standing: judging.standingUnder(curve.entry, terms) }));
    const keepsPrice = judged.every(({ curve, standing }) => standing.price === (curve.entry.price ?? 0));
    if (keepsSLO && keepsPrice && !terms.need) return;

    const table = /** @type {HTMLTableElement} */ (editable(section.querySelector("table")));
    const rows = [...table.tBodies[0].rows];
    for (const { curve } of judged) judgeRows(table, rows.splice(0, curve.entry.levels.length), curve, terms);
    const best = judged.reduce((most, each) => (each.standing.tokS > most.standing.tokS ? each : most));
    judgeTile(profile, best.curve, best.standing, terms);

    const answer = editable(section.querySelector(".answer"));
    if (keepsSLO) {
      const costs = figuresOf(best.curve, best.standing, terms);
      if (costs) answer?.children[0].after(node("p", {}, `On your terms: ${costs}`));
      return;
    }
    const own = node("details", {}, node("summary", {}, "Under the run's own SLO"), ...(answer?.childNodes ?? []));
    const answers = judged.flatMap(({ curve, standing }) => answerUnder(profile.kind, curve, standing, terms));
    answer?.append(...answers, own);
    drawCharts(section, (options, chart) => judgeChart(options, chart, profile, terms.limits));
  }

  async function show() {
    const run = readerTerms.changeFigures() ? await loadRun(runID) : undefined;
    originals.forEach((original, copy) => copy.replaceWith(original));
    if (originals.size > 0) drawCharts(document, (options) => options);
    originals.clear();
    if (!run || !readerTerms.changeFigures()) return;
    for (const profile of run.profiles) {
      const section = document.querySelector(`section[data-profile="${profile.index}"]`);
      if (section) judgeProfile(section, profile);
    }
    glossary.link(/** @type {HTMLElement} */ (document.querySelector("main")));
  }

  readerTerms.markUsed();
  view.follow(show);
})();
