// Compares any two runs. Each run's figures come from its own compare.js, so no page is needed for a pair.
"use strict";

/**
 * @typedef {{load: number, verdict: string, figures: Record<string, number>}} ComparedLevel
 * @typedef {{key: string, name: string, shape: string, axis: string, levels: ComparedLevel[]}} ComparedProfile
 * @typedef {{key: string, task: string, label: string, score: number, text: string, verdicts: string}} ComparedScore
 * @typedef {{id: string, title: string, flags: string[], colour: number, facts: string[][], profiles: ComparedProfile[], scores: ComparedScore[]}} Compared
 */

/** Each run's script puts it here. @type {Map<string, Compared>} */
const comparedRuns = new Map();

(() => {
  const { node } = format;
  const form = /** @type {HTMLFormElement} */ (view.part("pair"));
  const significance = 0.05;
  const curves = [
    { figure: "output_tok_s", title: "Throughput", unit: "tok/s" }, { figure: "inputs_s", title: "Throughput", unit: "inputs/s" },
    { figure: "ttft_p99_ms", title: "TTFT p99", unit: "ms" }, { figure: "itl_p50_ms", title: "Inter-token median", unit: "ms" },
    { figure: "e2e_p99_ms", title: "E2E p99", unit: "ms" },
  ];

  /** A script, since a page opened from disk may not fetch. @param {string} id @returns {Promise<Compared>} */
  const load = (id) => new Promise((resolve, reject) => {
    const known = comparedRuns.get(id);
    if (known) return resolve(known);
    const script = node("script", { src: `runs/${encodeURIComponent(id)}/compare.js` });
    script.addEventListener("load", () => resolve(/** @type {Compared} */ (comparedRuns.get(id))));
    script.addEventListener("error", () => reject(new Error(`The figures of ${id} could not be loaded.`)));
    document.head.append(script);
  });

  /** @param {string[]} head @param {string[][]} rows @param {number[]} textColumns */
  function table(head, rows, textColumns) {
    /** @param {number} i */
    const className = (i) => (textColumns.includes(i) ? (i ? "text wrap" : "text") : "");
    const body = rows.map((row) => node("tr", {}, ...row.map((text, i) => (i ? node("td", { className: className(i) }, text) : node("th", { scope: "row", className: className(i) }, text)))));
    const header = node("tr", {}, ...head.map((text, i) => node("th", { scope: "col", className: className(i) }, text)));
    return node("div", { className: "scroll medium", tabIndex: "0" }, node("table", {}, node("thead", {}, header), node("tbody", {}, ...body)));
  }

  /** @param {Compared} a @param {Compared} b */
  function settings(a, b) {
    const [ofA, ofB] = [a, b].map((run) => new Map(run.facts.map(([label, value]) => [label, value])));
    const rows = [...new Set([...ofA.keys(), ...ofB.keys()])].filter((label) => ofA.get(label) !== ofB.get(label))
      .map((label) => [label, ofA.get(label) ?? format.dash, ofB.get(label) ?? format.dash]);
    return [node("h2", {}, "Settings that differ"), rows.length ? table(["Setting", "A", "B"], rows, [0, 1, 2]) : node("p", {}, "None.")];
  }

  /** @param {ComparedProfile[]} pair @param {string[]} colours */
  function overlay(pair, colours) {
    const drawn = curves.filter(({ figure }) => pair.every((profile) => profile.levels.some((level) => level.figures[figure] > 0)));
    const figures = drawn.map(({ figure, title, unit }) => {
      const plot = node("div", { className: "plot", role: "img", ariaLabel: `${title}. The table below has the ratios.` });
      const series = pair.map((profile, i) => ({
        type: "line", color: colours[i], lineStyle: { type: i ? "dashed" : "solid" },
        data: profile.levels.filter((level) => level.figures[figure] > 0).map((level) => ({
          value: [level.load, level.figures[figure]], symbol: level.verdict === "fail" ? "triangle" : "circle", itemStyle: { color: colours[i] },
          name: `${"AB"[i]} · ${profile.axis} ${level.load} · ${format.figure(level.figures[figure])} ${unit} ${level.verdict}`,
        })),
      }));
      queueMicrotask(() => charts.show(plot, () => structuredClone({
        animation: false, series, xAxis: [{ name: pair[0].axis, type: "log" }], yAxis: [{ name: unit, type: unit === "ms" ? "log" : "value" }],
      })));
      return node("figure", {}, node("figcaption", {}, `${title} as the load rises`), plot);
    });
    const rows = pair[0].levels.flatMap((level) => {
      const other = pair[1].levels.find(({ load }) => load === level.load);
      /** @param {string} figure */
      const ratio = (figure) => (other?.figures[figure] && level.figures[figure] ? `${(other.figures[figure] / level.figures[figure]).toFixed(2)}×` : format.dash);
      return other ? [[format.figure(level.load), ...drawn.map(({ figure }) => ratio(figure))]] : [];
    });
    const ratios = rows.length ? table([pair[0].axis, ...drawn.map(({ title }) => `${title}, B ÷ A`)], rows, []) : node("p", { className: "notice" }, "The two runs measured no load in common.");
    return [node("h2", {}, pair[0].name), node("p", { className: "quiet" }, pair[0].shape), node("div", { className: "charts" }, ...figures), ratios];
  }

  /** @param {Compared} a @param {Compared} b @param {string[]} colours */
  const profiles = (a, b, colours) => [
    ...a.profiles.flatMap((ofA) => b.profiles.filter(({ key }) => key === ofA.key).slice(0, 1).flatMap((ofB) => overlay([ofA, ofB], colours))),
    ...[[a, b], [b, a]].flatMap(([own, other], i) => own.profiles.filter(({ key }) => !other.profiles.some((profile) => profile.key === key))
      .map(({ name, shape }) => node("p", { className: "notice" }, `Only ${"AB"[i]} ran ${name} (${shape}), so it is not compared.`))),
  ];

  /** The difference on the questions that both were graded on, and what to make of it. @param {ComparedScore} a @param {ComparedScore} b */
  function difference(a, b) {
    /** @param {number} share */
    const points = (share) => `${share > 0 ? "+" : ""}${(100 * share).toFixed(1).replace("-", "−")}`;
    if (a.key !== b.key) return [format.dash, "Not comparable: the data, prompts or scorer differ"];
    const pairs = [...a.verdicts].map((mark, i) => mark + b.verdicts[i]).filter((pair) => /^[01]{2}$/.test(pair));
    if (pairs.length === 0) return [points(b.score - a.score), "Not tested: no verdicts on the same questions"];
    const [onlyA, onlyB] = ["10", "01"].map((wanted) => pairs.filter((pair) => pair === wanted).length);
    const p = judging.pairedP(onlyA, onlyB);
    const evidence = `p ${p < 0.001 ? "< 0.001" : `= ${p.toFixed(3)}`}; of ${format.figure(pairs.length)} questions only A got ${onlyA} right, and only B ${onlyB}`;
    return [points((onlyB - onlyA) / pairs.length), `${p < significance ? "Real" : "Noise"} (${evidence})`];
  }

  /** @param {Compared} a @param {Compared} b */
  function accuracy(a, b) {
    const rows = a.scores.flatMap((ofA) => b.scores.filter(({ task }) => task === ofA.task).map((ofB) => {
      const [change, reading] = difference(ofA, ofB);
      return [ofA.label, ofA.text, ofB.text, change, reading];
    }));
    return rows.length ? [node("h2", {}, "Accuracy"), table(["Task", "A", "B", "B − A, points", "Paired test"], rows, [0, 4])] : [];
  }

  /** @param {Compared} run @param {number} i @param {string} colour */
  function key(run, i, colour) {
    const line = node("span", { className: `stroke ${i ? "dashed" : ""}` });
    line.style.color = colour;
    return node("li", {}, line, ` ${"AB"[i]}: `, node("a", { href: `runs/${run.id}/index.html` }, run.title), " ", ...run.flags.map((flag) => node("span", { className: "flag" }, flag)));
  }

  let latest = 0;
  async function show() {
    const asked = ++latest;
    const fields = new FormData(form);
    const result = view.part("comparison");
    const ids = ["a", "b"].map((name) => String(fields.get(name)));
    try {
      const [a, b] = ids.every(Boolean) ? await Promise.all(ids.map(load)) : [];
      if (asked !== latest) return;
      if (!a || !b) return result.replaceChildren(node("p", { className: "quiet" }, "Pick two runs."));
      const colours = [a.colour, b.colour].map(charts.setupColour);
      const legend = node("ul", { className: "keys" }, key(a, 0, colours[0]), key(b, 1, colours[1]), node("li", { className: "quiet" }, "● passes its SLO ▲ fails it"));
      result.replaceChildren(legend, ...settings(a, b), ...accuracy(a, b), ...profiles(a, b, colours));
    } catch (error) {
      result.replaceChildren(node("p", { className: "notice" }, String(error)));
    }
  }

  form.hidden = false;
  view.bind(form, show);
})();
