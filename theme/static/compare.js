// Shows any two runs side by side. Each run's figures come from its own compare.js, so no page is needed for a pair.
"use strict";

/**
 * Each run's script puts it here.
 * @type {Map<string, Compared>}
 */
const comparedRuns = new Map();

(() => {
  /** @typedef {{letter: string, run: Compared, colour: string, line: "solid" | "dashed"}} Side */
  /** @typedef {{figure: string, title: string, unit: string}} Chart */

  const { node } = format;
  const form = /** @type {HTMLFormElement} */ (view.part("pair"));
  /** @type {Chart[]} */
  const allCharts = [
    { figure: "output_tok_s", title: "Throughput", unit: "tok/s" },
    { figure: "inputs_s", title: "Throughput", unit: "inputs/s" },
    { figure: "ttft_p99_ms", title: "TTFT p99", unit: "ms" },
    { figure: "itl_p50_ms", title: "Inter-token median", unit: "ms" },
    { figure: "e2e_p99_ms", title: "E2E p99", unit: "ms" },
  ];

  /**
   * Loads a script, since a page opened from disk may not fetch.
   * @type {(id: string) => Promise<Compared>}
   */
  async function loadRun(id) {
    if (!comparedRuns.has(id)) {
      await new Promise((resolve, reject) => {
        const script = node("script", { src: `runs/${encodeURIComponent(id)}/compare.js` });
        script.addEventListener("load", resolve);
        script.addEventListener("error", () => reject(new Error(`The figures of ${id} could not be loaded.`)));
        document.head.append(script);
      });
    }
    const run = comparedRuns.get(id);
    if (!run) throw new Error(`The figures of ${id} could not be loaded.`);
    return run;
  }

  /** @param {string} text */
  const notice = (text) => node("p", { className: "notice" }, text);

  /** @type {(headings: string[], rows: string[][], textColumns: number[]) => HTMLElement} */
  function table(headings, rows, textColumns) {
    /** @param {number} column */
    function classOf(column) {
      if (!textColumns.includes(column)) return "";
      return column === 0 ? "text" : "text wrap";
    }
    /** @type {(text: string, column: number) => HTMLElement} */
    const headCell = (text, column) => node("th", { scope: "col", className: classOf(column) }, text);
    /** @type {(text: string, column: number) => HTMLElement} */
    function bodyCell(text, column) {
      const className = classOf(column);
      return column === 0 ? node("th", { scope: "row", className }, text) : node("td", { className }, text);
    }
    const head = node("thead", {}, node("tr", {}, ...headings.map(headCell)));
    const body = node("tbody", {}, ...rows.map((row) => node("tr", {}, ...row.map(bodyCell))));
    return node("div", { className: "scroll medium", tabIndex: "0" }, node("table", {}, head, body));
  }

  /** @param {Side[]} sides */
  function legend(sides) {
    const items = sides.map(({ letter, run, colour, line }) => {
      const stroke = node("span", { className: line === "dashed" ? "stroke dashed" : "stroke" });
      stroke.style.color = colour;
      const link = node("a", { href: `runs/${run.id}/index.html` }, run.title);
      const flags = run.flags.map((flag) => node("span", { className: "flag" }, flag));
      return node("li", {}, stroke, ` ${letter}: `, link, " ", ...flags);
    });
    const symbols = node("li", { className: "quiet" }, "● passes its SLO ▲ fails it");
    return node("ul", { className: "keys" }, ...items, symbols);
  }

  /** @param {Difference[]} settings */
  function settingsSection(settings) {
    const heading = node("h2", {}, "Settings that differ");
    if (settings.length === 0) return [heading, node("p", {}, "None.")];
    const rows = settings.map(({ name, a, b }) => [name, a, b]);
    return [heading, table(["Setting", "A", "B"], rows, [0, 1, 2])];
  }

  /** @param {number | undefined} share */
  function pointsText(share) {
    if (share === undefined) return format.dash;
    const points = (100 * share).toFixed(1).replace("-", "−");
    return share > 0 ? `+${points}` : points;
  }

  /** @param {ScorePair} pair */
  function testText({ difference, test, warning }) {
    if (difference === undefined) return "Not comparable: the data, prompts or scorer differ";
    if (!test) return "Not tested: no verdicts on the same questions";
    const finding = test.isReal ? "Real" : "Noise";
    const verdict = warning ? "Asked differently" : finding;
    const p = test.p < 0.001 ? "p < 0.001" : `p = ${test.p.toFixed(3)}`;
    const split = `only A got ${test.onlyA} right, and only B ${test.onlyB}`;
    return `${verdict} (${p}; of ${format.figure(test.questions)} questions ${split})`;
  }

  /** @param {ScorePair[]} scores */
  function accuracySection(scores) {
    if (scores.length === 0) return [];
    const headings = ["Task", "A", "B", "B − A, points", "Paired test"];
    /** @param {ScorePair} pair */
    const rowOf = (pair) => [pair.a.label, pair.a.text, pair.b.text, pointsText(pair.difference), testText(pair)];
    const notices = scores.flatMap(({ warning }) => (warning ? [notice(warning)] : []));
    return [node("h2", {}, "Accuracy"), ...notices, table(headings, scores.map(rowOf), [0, 4])];
  }

  /** @type {(curve: Curve, chart: Chart) => ComparedLevel[]} */
  const levelsOn = (curve, chart) => curve.levels.filter((level) => (level.figures[chart.figure] ?? 0) > 0);

  /** @type {(curve: Curve, chart: Chart, side: Side) => object} */
  function seriesOf(curve, chart, side) {
    const data = levelsOn(curve, chart).map((level) => {
      const value = level.figures[chart.figure];
      const reading = `${format.figure(value)} ${chart.unit} ${level.verdict}`;
      return {
        value: [level.load, value],
        symbol: level.verdict === "fail" ? "triangle" : "circle",
        itemStyle: { color: side.colour },
        name: `${side.letter} · ${curve.axis} ${level.load} · ${reading}`,
      };
    });
    return { type: "line", color: side.colour, lineStyle: { type: side.line }, data };
  }

  /** @type {(pair: CurvePair, chart: Chart, sides: Side[]) => HTMLElement} */
  function chartFigure(pair, chart, [sideA, sideB]) {
    const ariaLabel = `${chart.title}. The table below has the ratios.`;
    const plot = node("div", { className: "plot", role: "img", ariaLabel });
    const options = () => ({
      animation: false,
      series: [seriesOf(pair.a, chart, sideA), seriesOf(pair.b, chart, sideB)],
      xAxis: [{ name: pair.a.axis, type: "log" }],
      yAxis: [{ name: chart.unit, type: chart.unit === "ms" ? "log" : "value" }],
    });
    // A chart can only be drawn once its element is on the page.
    queueMicrotask(() => charts.show(plot, options));
    return node("figure", {}, node("figcaption", {}, `${chart.title} as the load rises`), plot);
  }

  /** @type {(pair: CurvePair, drawn: Chart[]) => HTMLElement} */
  function ratioTable(pair, drawn) {
    if (pair.levels.length === 0) return notice("The two runs measured no load in common.");
    /** @param {number | null} ratio */
    const ratioText = (ratio) => (ratio === null ? format.dash : `${ratio.toFixed(2)}×`);
    const headings = [pair.a.axis, ...drawn.map((chart) => `${chart.title}, B ÷ A`)];
    const rows = pair.levels.map((level) => {
      const ratios = drawn.map((chart) => ratioText(level.ratios[chart.figure]));
      return [format.figure(level.load), ...ratios];
    });
    return table(headings, rows, []);
  }

  /** @type {(pair: CurvePair, sides: Side[]) => HTMLElement[]} */
  function overlay(pair, sides) {
    const shape = node("p", { className: "quiet" }, pair.a.shape);
    // Users and rates cannot share an axis.
    if (pair.a.axis !== pair.b.axis) return [shape];
    /** @param {Chart} chart */
    const bothHave = (chart) => levelsOn(pair.a, chart).length > 0 && levelsOn(pair.b, chart).length > 0;
    const drawn = allCharts.filter(bothHave);
    const figures = drawn.map((chart) => chartFigure(pair, chart, sides));
    return [shape, node("div", { className: "charts" }, ...figures), ratioTable(pair, drawn)];
  }

  /** @type {(pair: ProfilePair, sides: Side[]) => HTMLElement[]} */
  function profileSection({ a, b, curves, warnings }, sides) {
    const title = a.name === b.name ? a.name : `${a.name} against ${b.name}`;
    const overlays = curves.flatMap((pair) => overlay(pair, sides));
    return [node("h2", {}, title), ...warnings.map(notice), ...overlays];
  }

  /** @type {(side: Side, paired: Curve[]) => HTMLElement[]} */
  function unpairedNotices({ letter, run }, paired) {
    const unpaired = run.profiles.filter((curve) => !paired.includes(curve));
    return unpaired.map(({ name, shape }) => notice(`Only ${letter} ran ${name} (${shape}), so it is not compared.`));
  }

  /** @type {(a: Compared, b: Compared) => HTMLElement[]} */
  function sections(a, b) {
    /** @type {Side[]} */
    const sides = [
      { letter: "A", run: a, colour: charts.setupColour(a.colour), line: "solid" },
      { letter: "B", run: b, colour: charts.setupColour(b.colour), line: "dashed" },
    ];
    const { settings, profiles, scores } = comparison.compare(a, b);
    const pairedCurves = profiles.flatMap((pair) => pair.curves).flatMap((pair) => [pair.a, pair.b]);
    return [
      legend(sides),
      ...settingsSection(settings),
      ...accuracySection(scores),
      ...profiles.flatMap((pair) => profileSection(pair, sides)),
      ...sides.flatMap((side) => unpairedNotices(side, pairedCurves)),
    ];
  }

  /** Counts the reader's choices, so that a slow load cannot replace a later one. */
  let latestChoice = 0;

  async function show() {
    latestChoice++;
    const choice = latestChoice;
    const fields = new FormData(form);
    const result = view.part("comparison");
    const ids = [String(fields.get("a")), String(fields.get("b"))];
    if (ids.includes("")) {
      result.replaceChildren(node("p", { className: "quiet" }, "Pick two runs."));
      return;
    }
    try {
      const [a, b] = await Promise.all(ids.map(loadRun));
      if (choice === latestChoice) result.replaceChildren(...sections(a, b));
    } catch (error) {
      result.replaceChildren(notice(String(error)));
    }
  }

  form.hidden = false;
  view.bind(form, show);
})();
