// Judges a card again under the reader's own SLO, prices and load.
"use strict";

(() => {
  const { node } = format;
  const runID = document.querySelector("h1")?.dataset.run ?? "";
  const verdictTexts = { pass: "✓ pass", fail: "✕ fail", "": format.dash };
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
    const reason = terms.batch ? "" : whatBroke(curve, standing, terms.limits);
    return [
      node("p", {}, `Under your terms, ${name}: `, node("strong", {}, load), ` ${basis}. ${reason}`),
      node("p", {}, figuresAt(standing)),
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

  /** @type {(section: Element, profile: Profile) => void} */
  function judgeProfile(section, profile) {
    const table = /** @type {HTMLTableElement} */ (editable(section.querySelector("table")));
    const rows = [...table.tBodies[0].rows];
    const answer = editable(section.querySelector(".answer"));
    const own = node("details", {}, node("summary", {}, "Under the run's own SLO, as the charts show it"));
    own.append(...(answer?.childNodes ?? []));

    let best;
    const terms = readerTerms.over(profile);
    for (const curve of profile.curves) {
      const standing = judging.standingUnder(curve.entry, terms);
      answer?.append(...answerUnder(profile.kind, curve, standing, terms));
      judgeRows(table, rows.splice(0, curve.entry.levels.length), curve, terms);
      if (!best || standing.tokS > best.standing.tokS) best = { curve, standing };
    }
    answer?.append(own);
    if (!best) return;

    const tile = editable(document.querySelector(`.headlines [data-profile="${profile.index}"]`));
    const { load, name } = headlineOf(profile.kind, best.curve, best.standing, terms);
    const warnings = format.warningsAt(best.standing, best.curve.entry.levels[best.standing.at]);
    const notes = [`${name}, on your terms`, figuresAt(best.standing), warnings.join(", ")].filter(Boolean);
    const smallPrint = notes.map((note) => node("small", {}, note));
    tile?.replaceChildren(tile.children[0], node("strong", {}, load), ...smallPrint);
  }

  async function show() {
    const run = readerTerms.changeFigures() ? await loadRun(runID) : undefined;
    originals.forEach((original, copy) => copy.replaceWith(original));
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
