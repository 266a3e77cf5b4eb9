// The tables, key and curves of the compare page, for any number of runs.
"use strict";

/**
 * @typedef {{letter: string, run: Compared, colour: string, line: "solid" | "dashed"}} Side
 * @typedef {{side: Side, curve: Curve}} SideCurve
 * @typedef {{figure: string, title: string, unit: string}} Chart
 */
const sideBySide = (() => {
  const { node } = format;
  /** @type {Chart[]} */
  const allCharts = [
    { figure: "output_tok_s", title: "Throughput", unit: "tok/s" },
    { figure: "inputs_s", title: "Throughput", unit: "inputs/s" },
    { figure: "cached_share", title: "Cached share", unit: "of 1" },
    { figure: "ttft_p99_ms", title: "TTFT p99", unit: "ms" },
    { figure: "itl_p50_ms", title: "Inter-token median", unit: "ms" },
    { figure: "ttft_mean_ms", title: "TTFT mean", unit: "ms" },
    { figure: "tpot_mean_ms", title: "TPOT mean", unit: "ms" },
    { figure: "e2e_p99_ms", title: "E2E p99", unit: "ms" },
  ];

  /** The throughput that costs and ranks rest on, which an import may only imply. */
  const rankedThroughput = { figure: "", title: "Throughput", unit: "tok/s" };

  /** @type {(runs: Compared[]) => Side[]} */
  function sidesOf(runs) {
    return runs.map((run, i) => {
      return { letter: several.letterOf(i), run, colour: charts.modelColour(i), line: i % 2 ? "dashed" : "solid" };
    });
  }

  /** @param {string} text */
  const notice = (text) => node("p", { className: "notice" }, text);

  /** @type {(headings: string[], rows: string[][], textColumns: number[]) => HTMLElement} */
  function table(headings, rows, textColumns) {
    /** @param {number} column */
    function classOf(column) {
      if (!textColumns.includes(column)) return "";
      return column === 0 ? "text name" : "text wrap";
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

  /** @param {Side} side */
  function strokeOf({ colour, line }) {
    const stroke = node("span", { className: `stroke ${line}` });
    stroke.style.color = colour;
    return stroke;
  }

  /** @param {Side[]} sides */
  function legend(sides) {
    const items = sides.map((side) => {
      const { letter, run } = side;
      const link = node("a", { href: `runs/${run.id}/index.html` }, run.title);
      const flags = run.flags.flatMap((flag) => [" ", node("span", { className: "flag" }, flag)]);
      return node("li", {}, strokeOf(side), ` ${letter}: `, link, ...flags);
    });
    return node("ul", { className: "keys" }, ...items);
  }

  /**
   * What makes a run's scores say less than they seem to.
   * @param {Side} side
   */
  function scoreNotices({ letter, run }) {
    const doubted = run.scores.filter(({ task, headline }) => headline && run.tasks[task]?.doubts);
    return doubted.map(({ task, label }) => notice(`${letter}: ${label}: ${run.tasks[task].doubts}.`));
  }

  /** @type {(curve: Curve, chart: Chart) => {level: Level, value: number}[]} */
  function pointsOn(curve, chart) {
    const all = curve.entry.levels.map((level, i) => {
      return { level, value: (chart === rankedThroughput ? level.tokS : curve.levels[i].figures[chart.figure]) ?? 0 };
    });
    return all.filter(({ level, value }) => value && !level.stopped);
  }

  /**
   * The charts on which two or more of the curves have points.
   * @param {SideCurve[]} curves
   */
  function chartsOf(curves) {
    return allCharts.filter((chart) => curves.filter(({ curve }) => pointsOn(curve, chart).length > 0).length > 1);
  }

  /** @type {(shown: SideCurve, chart: Chart, profile: Profile, against: "load" | "speed") => object} */
  function seriesOf({ side, curve }, chart, profile, against) {
    const { limits } = readerTerms.over(profile);
    const points = pointsOn(curve, chart).filter(({ level }) => level[against]);
    const data = points.map(({ level, value }) => {
      const verdict = judging.verdictOf(level, limits);
      const reading = `${format.figure(value)} ${chart.unit} ${verdict}`;
      return {
        value: [level[against], value],
        symbol: verdict === "fail" ? "triangle" : "circle",
        itemStyle: { color: side.colour },
        name: `${side.letter} · ${profile.kind.axis} ${level.load} · ${reading}`,
      };
    });
    return { type: "line", color: side.colour, lineStyle: { type: side.line }, data };
  }

  /** @type {(curves: SideCurve[], chart: Chart, profile: Profile, against?: "load" | "speed") => HTMLElement} */
  function chartFigure(curves, chart, profile, against = "load") {
    const title = `${chart.title} ${against === "load" ? "as the load rises" : "against each user's speed"}`;
    const plot = node("div", { className: "plot", role: "img", ariaLabel: `${title}. The tables have the figures.` });
    const options = () => ({
      animation: false,
      series: curves.map((shown) => seriesOf(shown, chart, profile, against)),
      xAxis: [against === "load" ? { name: profile.kind.axis, type: "log" } : { name: "tok/s/user", type: "value" }],
      yAxis: [{ name: chart.unit, type: chart.unit === "ms" ? "log" : "value" }],
    });
    // A chart can only be drawn once its element is on the page.
    queueMicrotask(() => charts.show(plot, options));
    return node("figure", {}, node("figcaption", {}, title), plot);
  }

  /** @param {HTMLElement[]} figures */
  function chartGrid(figures) {
    const symbols = node("p", { className: "legend" }, "● passes the SLO ▲ fails it");
    return figures.length > 0 ? [node("div", { className: "charts" }, ...figures), symbols] : [];
  }

  /** @type {(workload: SharedWorkload, sides: Side[]) => HTMLElement[]} */
  function workloadSection({ title, profile, contenders, headings, rows }, sides) {
    const curves = contenders.map(({ index, curve }) => ({ side: sides[index], curve }));
    const figures = chartsOf(curves).map((chart) => chartFigure(curves, chart, profile));
    const hasTradeOff = curves.some(({ curve }) => curve.entry.levels.some(({ speed, tokS }) => speed && tokS));
    if (hasTradeOff) figures.unshift(chartFigure(curves, rankedThroughput, profile, "speed"));
    const ranks = table(headings, rows, [0, 1, headings.length - 1]);
    ranks.querySelectorAll("td:last-child").forEach((warnings) => warnings.classList.add("explained"));

    const [first] = contenders;
    const shape = sides[first.index].run.shapes[profile.index][profile.curves.indexOf(first.curve)];
    const keys = curves.map(({ side }) => node("span", {}, strokeOf(side), ` ${side.letter}`));
    return [
      node("h2", {}, title),
      node("p", { className: "quiet" }, shape),
      ranks,
      ...(figures.length > 0 ? [node("p", { className: "scores" }, ...keys)] : []),
      ...chartGrid(figures),
    ];
  }

  /** @type {(task: SharedTask, sides: Side[]) => HTMLElement[]} */
  function taskSection({ title, contenders }, sides) {
    const rows = contenders.map(({ index, name, score }) => [name, sides[index].run.tasks[score.task].text]);
    return [node("h2", {}, title), table(["Run", "Score"], rows, [0])];
  }

  /**
   * The page for more than two runs.
   * @param {Compared[]} runs
   */
  function sections(runs) {
    const sides = sidesOf(runs);
    const { workloads, tasks, settings, warnings } = several.compare(runs, readerTerms.over);
    const answers = [...workloads, ...tasks].map(({ title, answer }) => {
      return node("li", {}, node("strong", { className: "name" }, `${title}:`), ` ${answer}`);
    });
    if (answers.length === 0) answers.push(node("li", {}, compareRules.sentences.nothingShared));
    const standInNotes = new Set(workloads.flatMap(({ terms }) => terms.standInNote || []));
    const headings = ["Setting", ...sides.map(({ letter }) => letter)];
    const settingsTable = table(headings, settings, [...headings.keys()]);
    return [
      node("section", { className: "answer" }, node("ul", {}, ...answers)),
      ...[...standInNotes].map(notice),
      legend(sides),
      ...sides.flatMap(scoreNotices),
      ...workloads.flatMap((workload) => workloadSection(workload, sides)),
      ...tasks.flatMap((task) => taskSection(task, sides)),
      ...(settings.length > 0 ? [node("h2", {}, "Settings that differ"), settingsTable] : []),
      ...warnings.map(notice),
    ];
  }

  return { sidesOf, notice, table, legend, scoreNotices, chartsOf, chartFigure, chartGrid, sections };
})();
